"""Every table, chart and text of a study's results, by the name of its file."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import msgspec

from annotation.scoring import charts
from annotation.scoring.analysis import Analysis
from annotation.scoring.automatic_measures import Automatic
from annotation.scoring.breakdown import Breakdown, by_category, by_criterion, cautions_across
from annotation.scoring.cautions import cautions, marks
from annotation.scoring.controlled import ControlledRanking
from annotation.scoring.correlations import Correlation
from annotation.scoring.criterion_pairs import criterion_correlations
from annotation.scoring.exports import rows, typeset
from annotation.scoring.exports.contents import ChartMakers, Contents, TableMakers, contents_of
from annotation.scoring.exports.methods import methods_markdown
from annotation.scoring.exports.preferences import PreferenceData, preference_data
from annotation.scoring.length import LengthAnalysis
from annotation.scoring.power import PowerAnalysis, power_analysis
from annotation.scoring.report import Json, correlation_report
from annotation.scoring.scorer_results import SCORER_TABLES, ScorerResults
from annotation.scoring.stopping import contents as stopping
from annotation.scoring.tables import breakdown, comparisons
from annotation.scoring.tables.notes import (
    criterion_notes,
)
from annotation.scoring.tables.table import Table
from models_core.errors import UserError, gettext_noop, in_english
from models_core.text.posts import PostText

NO_GLYPH = 3
_LONGEST_NAME = 30

TABLE_FORMATS: dict[str, Callable[[Table, list[str]], bytes]] = {
    "tex": lambda *table: typeset.as_latex(*table).encode(),
    "md": lambda *table: typeset.as_markdown(*table).encode(),
    "csv": lambda *table: rows.as_csv(typeset.as_rows(*table)),
    "xlsx": lambda *table: rows.as_xlsx(typeset.as_rows(*table)),
}
CHART_FORMATS = ("svg", "pdf")
CHARTS = {
    "closing": gettext_noop("How the gaps close"),
    "ranking": gettext_noop("Ranking, with intervals"),
    "levels": gettext_noop("Level shares"),
    "figure-2": gettext_noop("Figures against k"),
}
"""The title of each chart that a criterion may have, by the name of its files."""


@dataclass(frozen=True)
class Results:
    """The results of one criterion. Unless a criterion was chosen, the others are beside it."""

    analysis: Analysis
    automatic: Automatic | None
    power: PowerAnalysis
    """It follows any plan that the reader has typed."""
    must_stay_blind: Callable[[], bool] = lambda: False
    """Says whether the reader has yet to label, and so may not learn which system is longer."""
    posts: Sequence[PostText] = ()
    """The posts with their turns and roles, which only preference data needs."""

    @cached_property
    def preferences(self) -> PreferenceData:
        """The clear preferences. They are not among `file_names`, as they can be millions."""
        return preference_data(self.analysis.study, self.posts)

    @cached_property
    def contents(self) -> Contents:
        return contents_of(self.analysis, self.automatic, self.must_stay_blind)

    @cached_property
    def scorer_results(self) -> ScorerResults:
        def of_others() -> list[ScorerResults]:
            return [each.scorer_results for each in self.others.values()]

        return ScorerResults(self.analysis, self.automatic, of_others)

    @property
    def lengths(self) -> LengthAnalysis | None:
        """A rating's lengths, unless there are no texts or they would unblind the reader."""
        return self.contents.lengths

    @property
    def controlled(self) -> ControlledRanking | None:
        """A preference's ranking at equal length and Markdown, on the same conditions."""
        return self.contents.controlled

    @property
    def length_caution(self) -> str:
        """What to say if length or Markdown may be behind the result."""
        return self.contents.length_caution

    @property
    def further_methods(self) -> list[str]:
        """The sentences on length and on scorers, with which the methods paragraph ends."""
        return [*self.contents.length_methods, *self.scorer_results.methods()]

    @cached_property
    def criteria(self) -> Breakdown:
        """Every criterion's analysis, if there are several and the reader has not chosen one."""
        return by_criterion(self.analysis) if self._has_overview else {}

    @cached_property
    def categories(self) -> Breakdown:
        """Every category's analysis, if the reader has not chosen one."""
        return by_category(self.analysis) if self._has_categories else {}

    @cached_property
    def others(self) -> dict[str, "Results"]:
        """The results of each of `criteria` but the main one."""
        return {name: self._of(each) for name, each in list(self.criteria.items())[1:]}

    @cached_property
    def charts(self) -> ChartMakers:
        return stopping.charts_of(self.analysis) | self.contents.charts

    def table(self, name: str) -> Table | None:
        """Make a table by the name of its files, or give None if this study has no such table."""
        if name in SCORER_TABLES and self.analysis.whole.scorers:
            return self.scorer_results.table(name)
        table = self._tables[name]() if name in self._tables else None
        return table if table and table.rows else None

    @property
    def table_names(self) -> list[str]:
        of_scorers = SCORER_TABLES if self.analysis.whole.scorers else ()
        return list(dict.fromkeys([*self._tables, *of_scorers]))

    def file_names(self) -> list[str]:
        tables = [
            f"{name}.{end}"
            for name in self.table_names
            if self.table(name)
            for end in TABLE_FORMATS
        ]
        charts = (name for name in CHARTS if name in self.charts)
        drawn = [f"{name}.{end}" for name in charts for end in CHART_FORMATS]
        return ["results.json", *tables, *(["methods.md", *drawn] if self.analysis.entries else [])]

    def report(self) -> Json:
        """Give every figure. With a criterion chosen, these are its own and nothing else."""
        report = self.contents.report(self.power) | self.scorer_results.report()
        report |= stopping.report_of(self.analysis)
        if self.criteria:
            report["criterion"] = self.analysis.study.criterion.name
            report["criteria"] = {name: each.report() for name, each in self.others.items()}
            report["correlations"] = [
                {"first": first, "second": second, **correlation_report(each)}
                for (first, second), each in self._correlations.items()
            ]
        if not self.analysis.choice.criterion and self.categories:
            report["categories"] = {
                name: contents_of(each, None, self.must_stay_blind).figures()
                for name, each in self.categories.items()
            }
        return report

    def caveats(self, table: str) -> list[str]:
        """Give the sentences that must go wherever a table goes."""
        if table in breakdown.OVERVIEW_TITLES:
            return [*marks(self.analysis), *cautions_across(self.criteria)]
        analysis = self.analysis
        found = [*criterion_notes(analysis.study), *marks(analysis), *cautions(analysis)]
        is_ranking = table in {"leaderboard", "controlled"}
        return [*found, self.length_caution] if is_ranking and self.length_caution else found

    def save(self, folder: Path) -> list[str]:
        """Write every file, with a folder for each further criterion. Say which were left out."""
        folder.mkdir(parents=True, exist_ok=True)
        warnings, names = [], self.file_names()
        # Each chart takes a process about a second to start, so several are drawn at once.
        with ThreadPoolExecutor(os.cpu_count()) as pool, in_english():
            drawings = {name: pool.submit(draw) for name in names if (draw := self._drawing(name))}
            for name in names:
                try:
                    data = drawings[name].result() if name in drawings else self._file(name)
                    (folder / name).write_bytes(data or b"")
                except UserError as error:
                    warnings.append(f"{folder / name} is not written. {error}")
        for number, (name, each) in enumerate(self.others.items(), 2):
            warnings += each.save(folder / file_stem(str(number), name))
        return warnings

    def file(self, file_name: str) -> bytes | None:
        """Write a file in English, as papers are, or give None if this study has no such file."""
        with in_english():
            return self._file(file_name)

    def _file(self, file_name: str) -> bytes | None:
        name, _dot, format_name = file_name.rpartition(".")
        analysis = self.analysis
        if file_name == "results.json":
            return msgspec.json.format(msgspec.json.encode(self.report()))
        if format_name in TABLE_FORMATS and (table := self.table(name)):
            caveats = [each for each in self.caveats(name) if each not in table.notes]
            return TABLE_FORMATS[format_name](table, caveats)
        if draw := self._drawing(file_name):
            return draw()
        if analysis.entries and file_name == "methods.md":
            return methods_markdown(analysis, self.controlled, self.further_methods).encode()
        return None

    def _drawing(self, file_name: str) -> Callable[[], bytes] | None:
        """Lay out the chart of that name, and give the slow step that draws it."""
        name, _dot, format_name = file_name.rpartition(".")
        if self.analysis.entries and name in self.charts and format_name in CHART_FORMATS:
            return partial(_drawn, self.charts[name](), format_name)
        return None

    def _of(self, analysis: Analysis) -> "Results":
        return Results(analysis, self.automatic, power_analysis(analysis), self.must_stay_blind)

    @property
    def _has_overview(self) -> bool:
        return len(self.analysis.whole.ratings) > 1 and not self.analysis.choice.criterion

    @property
    def _has_categories(self) -> bool:
        return bool(self.analysis.whole.categories) and not self.analysis.choice.category

    @cached_property
    def _correlations(self) -> dict[tuple[str, str], Correlation]:
        return criterion_correlations(self.criteria)

    @property
    def _tables(self) -> TableMakers:
        analysis = self.analysis
        makers: TableMakers = {}
        if self._has_overview:
            makers |= {
                "overview": lambda: breakdown.overview_table(self.criteria),
                "criteria": lambda: breakdown.criteria_table(self.criteria),
                "correlations": lambda: breakdown.correlations_table(self._correlations),
            }
        if analysis.entries:
            own = stopping.tables_of(analysis)
            makers |= own | self.contents.tables | own  # They come first, and replace any namesake.
        if analysis.entries and self._has_categories:
            makers["categories"] = lambda: breakdown.categories_table(analysis, self.categories)
        if analysis.entries:
            makers |= self.contents.automatic_tables
        return makers | {"power": lambda: comparisons.power_table(analysis, self.power)}


def file_stem(*names: str) -> str:
    """Join names into one that is short and safe as a file's on any system."""
    words = (re.sub(r"[\W_]+", "-", name)[:_LONGEST_NAME].strip("-") for name in names)
    return "-".join(filter(None, words))


def _drawn(chart: charts.Chart, format_name: str) -> bytes:
    """Draw in a process of its own, as matplotlib is large and not safe in threads."""
    command = [sys.executable, "-P", "-m", "annotation.scoring.exports.drawing", format_name]
    done = subprocess.run(command, input=msgspec.json.encode(chart), stdout=subprocess.PIPE)  # noqa: S603
    if done.returncode == NO_GLYPH:
        raise UserError(
            f"No font here has the character U+{int(done.stdout):04X} of one of the names. A PDF "
            "is drawn in DejaVu Sans and, for Chinese, in Noto Sans CJK, which must be installed "
            "(on Debian and Ubuntu, the package fonts-noto-cjk). The SVG has any name as text."
        )
    done.check_returncode()
    return done.stdout
