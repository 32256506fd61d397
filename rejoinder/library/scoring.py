"""Scoring a study, and what can be done with its results."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from annotation.scoring.exports.files import Results
from annotation.scoring.exports.preferences import PreferenceData
from annotation.scoring.score_file import score_file
from annotation.scoring.stopping.spreading import spreading_advice
from annotation.scoring.stopping.unfinished import stopping_verdict
from annotation.scoring.tables.table import Table
from annotation.scoring.verdicts import main_verdict
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.settings import check_range
from rejoinder.library.notes import notes_as_warnings, warn
from rejoinder.library.sources import (
    CriteriaSource,
    Encoding,
    Source,
    StrPath,
    criteria_of,
    file_errors_explained,
    file_of,
    is_path,
)
from rejoinder.library.tables import ResultsTable, as_html, as_text

Systems = str | Sequence[str]
"""The name of one system, or those of several."""


class StudyResults:
    """A study's figures, tables and exports. Each is computed when it is asked for."""

    def __init__(self, results: Results) -> None:
        self._results = results

    def to_dict(self) -> dict[str, Any]:
        """Give every figure, as `rejoinder score --json` prints them."""
        return dict(json.loads(json.dumps(self._results.report())))

    @property
    def cautions(self) -> list[str]:
        """What must be said beside these figures, such as that the labels are simulated."""
        return self._results.caveats(self._leading_tables[0])

    @property
    def verdict(self) -> str:
        """What the goal or else the main comparison shows, in words. One system has none."""
        analysis = self._results.analysis
        if not (said := main_verdict(analysis)):
            return ""
        named = [f"{analysis.study.criterion.name}:"] if self._results.criteria else []
        return " ".join([*named, *said])

    @property
    def stopping(self) -> str:
        """Whether an unfinished ordinary study is safe to stop on. For any other it is empty."""
        return " ".join(stopping_verdict(self._results.analysis))

    @property
    def spreading(self) -> str:
        """Whether one labeler a post would save judgments, with this study as the pilot."""
        return " ".join(spreading_advice(self._results.analysis, self._results.power))

    @property
    def scorer_verdicts(self) -> dict[str, str]:
        """Whether each scorer can be trusted, in words, by its name."""
        found = self._results.scorer_results.verdicts
        return {name: " ".join(sentences) for name, sentences in found.items()}

    @property
    def table_names(self) -> list[str]:
        """The tables that this study has."""
        return list(filter(self._results.table, self._results.table_names))

    def table(self, name: str) -> ResultsTable:
        """Give one of `table_names`, such as table-1, leaderboard, comparisons or overview."""
        if (table := self._results.table(name)) is None:
            names = ", ".join(self.table_names)
            raise UserError(f"This study has no table {name}. It has: {names}.")
        return ResultsTable(table, self._results.caveats(name))

    @property
    def methods(self) -> str:
        """The methods paragraph for a paper, in Markdown."""
        return self.export("methods.md").decode()

    @property
    def file_names(self) -> list[str]:
        """The files that this study can export."""
        return self._results.file_names()

    def export(self, name: str) -> bytes:
        """Give one of `file_names`, such as table-1.tex or ranking.pdf."""
        if (data := self._results.file(name)) is None:
            names = ", ".join(self.file_names)
            raise UserError(f"This study has no file {name}. It has: {names}.")
        return data

    @property
    def preferences(self) -> PreferenceData:
        """Preference data to train on: its `rows()`, and the `counts` of what is left out."""
        return self._results.preferences

    def save(self, out: StrPath) -> None:
        """Write every file into a folder, as `rejoinder score --out` does."""
        with file_errors_explained():
            left_out = self._results.save(Path(out))
        for note in left_out:
            warn(note)

    def __repr__(self) -> str:
        return as_text(self._summary())

    def _repr_html_(self) -> str:
        return as_html(self._summary())

    @property
    def _leading_tables(self) -> tuple[str, str]:
        """The table of the systems and that of agreement: on all criteria, or on the one."""
        if self._results.criteria:
            return "overview", "criteria"
        return self._results.contents.leading_table, "agreement"

    def _summary(self) -> list[Table | str]:
        tables = filter(None, map(self._results.table, ("standing", *self._leading_tables)))
        return [*self.cautions, *tables, *filter(None, [self.verdict, self.stopping])]


def score(
    labels: Source | UserFile,
    *,
    criteria: CriteriaSource | None = None,
    scale: str | Sequence[str | float] | None = None,
    acceptable_from: str | float | None = None,
    criterion: str | None = None,
    category: str | None = None,
    system: Systems = (),
    recall_pool: Systems = (),
    elastic: Systems = (),
    seed_of: Mapping[str, str] | None = None,
    measure: str | None = None,
    compare: tuple[str, str] | None = None,
    posts: Literal["common", "own", "bad"] | None = None,
    claim: Literal["these_labelers", "other_labelers"] | None = None,
    with_excluded: bool | None = None,
    seed: int | None = None,
    scores: Source | Sequence[StrPath] | None = None,
    assist: str | None = None,
    out: StrPath | None = None,
    preferences: StrPath | None = None,
    chat: bool = False,
    encoding: Encoding = "",
    column: Mapping[str, str] | None = None,
    join_words: bool = False,
) -> StudyResults:
    """Score a labels file, a pairs file, a campaign's archive, records or a DataFrame.

    The options are those of `rejoinder score`. One that can be repeated there takes a list or a
    dict here. What reading the labels leaves out or changes is told by a `NoteWarning`.
    """
    if seed is not None:
        check_range("seed", seed, 0, sys.maxsize)
    file = file_of(labels, "labels", encoding=encoding, column=column, join_words=join_words)
    scored_by = [
        file_of(each, "scores", encoding=encoding, column=column, join_words=join_words)
        for each in _sources(scores)
    ]
    with notes_as_warnings(file, *scored_by):
        scored = score_file(
            file,
            criteria=criteria_of(criteria, encoding),
            scale=None if scale is None else ",".join(_names(scale)),
            acceptable_from=_text(acceptable_from),
            criterion=_text(criterion),
            category=_text(category),
            systems=_names(system),
            recall_pool=_names(recall_pool),
            elastic=_names(elastic),
            seed_of={str(each): str(name) for each, name in (seed_of or {}).items()},
            measure=measure,
            compare=None if compare is None else _pair(compare),
            posts=posts,
            claim=claim,
            with_excluded=with_excluded,
            seed=seed,
            scores=scored_by,
            assist=_text(assist),
        )
    results = StudyResults(scored)
    if out is not None:
        results.save(out)
    if preferences is not None:
        with file_errors_explained():
            results.preferences.save(Path(preferences), chat=chat)
        warn(f"{preferences}: {results.preferences.counts.told()}")
    return results


def _names(given: object) -> list[str]:
    """A DataFrame's systems or levels may be numbers, which are read as text."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(map(str, given))
    return [str(given)]


def _sources(given: Any) -> list[Source]:
    """Tell a list of paths from one source, which may be a list of records."""
    are_paths = isinstance(given, list | tuple) and all(map(is_path, given))
    return [] if given is None else list(given) if are_paths else [given]


def _pair(given: Iterable[object]) -> tuple[str, str]:
    if len(names := _names(given)) != 2:
        raise UserError("compare takes the names of two systems.")
    return names[0], names[1]


def _text(given: object) -> str | None:
    return None if given is None else str(given)
