"""All that is said of a study's scorers on one criterion: sentences, tables and JSON."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial

from annotation.scoring import scorer_report
from annotation.scoring.analysis import Analysis
from annotation.scoring.assisted import Assistance
from annotation.scoring.automatic_measures import TERMS, Automatic, correlations_with_labels
from annotation.scoring.exports.english import counted, listed
from annotation.scoring.matches import LabelledUnits
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.report import Json
from annotation.scoring.scored import Scored
from annotation.scoring.scorer_verdicts import (
    assisted_notes,
    assisted_verdict,
    marked,
    trust_verdict,
)
from annotation.scoring.scorers import Score, Scorer, ScorerInfo
from annotation.scoring.tables import agreement, scorers
from annotation.scoring.tables.table import Table
from annotation.scoring.trust import Trust, pooled_alt_test
from annotation.stats.alt_test import AltTest
from models_core.errors import gettext as _

SCORER_TABLES = (
    *("scorers", "tracking", "scorer-agreement", "scorer-biases"),
    *("assisted", "assisted-comparisons"),
)


class ScorerResults:
    def __init__(
        self,
        analysis: Analysis,
        automatic: Automatic | None,
        other_criteria: Callable[[], Iterable["ScorerResults"]] = tuple,
    ) -> None:
        self.analysis, self._other_criteria = analysis, other_criteria
        self._automatic = automatic if automatic and automatic.systems else None

    @cached_property
    def checks(self) -> dict[str, Trust]:
        """The checks of each of the study's scorers. There are none until it has labels."""
        names = self.analysis.whole.scorers if self.analysis.entries else ()
        return {name: self._check_of(name) for name in names}

    @cached_property
    def built_in(self) -> dict[str, Trust]:
        """The same for each automatic measure that scores single responses, by its key."""
        analysis, automatic = self.analysis, self._automatic
        if not (automatic and analysis.entries and analysis.study.has_texts):
            return {}
        keys = (k for k in automatic.keys if any(k in each for each in automatic.firsts.values()))
        found = {
            key: Trust(Scored(analysis, _as_scorer(automatic, key), is_built_in=True), self._units)
            for key in keys
        }
        if isinstance(analysis, RatingAnalysis):  # A system's BLEU is no mean of its responses'.
            tracked = correlations_with_labels(analysis, automatic)
            for key, trust in found.items():
                trust.correlation = tracked[key]
        return found

    @property
    def verdicts(self) -> dict[str, list[str]]:
        return {name: trust_verdict(each) for name, each in self.checks.items()}

    @property
    def built_in_verdicts(self) -> dict[str, list[str]]:
        return {each.name: trust_verdict(each) for each in self.built_in.values()}

    @property
    def assisted(self) -> Assistance | None:
        """The figures that the chosen scorer assists."""
        name = self.analysis.choice.assist
        return self._check_of(name).assistance if name and self.analysis.entries else None

    @property
    def assisted_verdict(self) -> list[str]:
        """What the main comparison shows with that help. Its conditions are the tables' notes."""
        gap = self.assisted and self.assisted.main_gap
        return assisted_verdict(self.assisted, gap) if self.assisted and gap else []

    def table(self, name: str) -> Table | None:
        """Makes one of `SCORER_TABLES`, or gives None if it would have no rows."""
        if not self.analysis.entries:
            return None
        analysis, assisted = self.analysis, self.assisted
        makers: dict[str, Callable[[], Table]] = {
            "scorers": lambda: scorers.coverage_table(analysis, list(self.checks.values())),
            "tracking": self._tracking_table,
            "scorer-agreement": lambda: scorers.agreement_table(analysis, self._all, self._overall),
            "scorer-biases": lambda: scorers.biases_table(analysis, self._all),
        }
        if assisted:
            makers["assisted"] = partial(scorers.assisted_table, assisted)
            makers["assisted-comparisons"] = partial(scorers.assisted_comparisons, assisted)
        table = makers[name]() if name in makers else None
        return table if table and table.rows else None

    def report(self) -> Json:
        """Gives the keys that scorers add to a criterion's JSON. With no scorers there are none."""
        if not self.checks:
            return {}
        found = {name: scorer_report.trust_report(each) for name, each in self.checks.items()}
        for name, test in self._overall.items():
            found[name]["alt_test_on_all_criteria"] = scorer_report.alt_test_report(test)
        report: Json = {"scorers": found}
        if self.built_in:
            report["built_in_scorers"] = {
                key: scorer_report.trust_report(each) for key, each in self.built_in.items()
            }
        if self.assisted:
            report["assisted"] = scorer_report.assisted_report(self.assisted)
        return report

    def methods(self) -> Iterator[str]:
        """Gives the sentences for the methods paragraph, which is in English."""
        if not (infos := [each.info for each in self.analysis.whole.scorers.values()]):
            return
        names = [
            each.name + f" ({each.model})" * (each.model not in ("", each.name)) for each in infos
        ]
        yield (
            f"We also had {counted(len(names), 'automatic scorer')}, {listed(names)}, whose scores "
            "are model-labelled and entered none of the figures above."
        )
        yield from (_how_asked(each) for each in infos if each.prompts)
        if self.assisted:
            yield (
                f"Beside those figures, we estimated assisted ones with {self.assisted.name} by "
                "prediction-powered inference (PPI++; Angelopoulos et al., 2023), with each "
                "labelled post's weight tuned on the other labelled posts."
            )
            yield from assisted_notes(self.assisted)[1:]
            yield from self.assisted_verdict

    @cached_property
    def _units(self) -> LabelledUnits:
        return LabelledUnits(self.analysis)

    @cached_property
    def _check_of(self) -> Callable[[str], Trust]:
        """Checks one scorer, once, without reading the others' scores."""
        analysis = self.analysis
        return cache(
            lambda name: Trust(Scored(analysis, analysis.whole.scorers[name]), self._units)
        )

    @property
    def _all(self) -> list[Trust]:
        return [*self.checks.values(), *self.built_in.values()]

    @cached_property
    def _overall(self) -> dict[str, AltTest | None]:
        """Each scorer's alt-test on all the study's criteria together, if there are several."""
        others = (
            [each.checks for each in self._other_criteria() if each.checks] if self.checks else []
        )
        return {
            name: pooled_alt_test([own, *(each[name] for each in others)])
            for name, own in self.checks.items()
            if others
        }

    def _tracking_table(self) -> Table:
        rows = {marked(name): each.correlation for name, each in self.checks.items()}
        if not isinstance(self.analysis, RatingAnalysis):
            rows = {each.name: each.correlation for each in self.built_in.values()} | rows
        return agreement.tracking_table(self.analysis, self._automatic, rows)


def _how_asked(judge: ScorerInfo) -> str:
    own = (
        f" It is also the model of {listed(list(judge.own_systems))}." if judge.own_systems else ""
    )
    return (
        f"{judge.name} answered the labelers' criteria under their guidelines and without the "
        f"systems' names, in JSON, with the settings {judge.settings} and defaults otherwise. Any "
        f"pairs were asked both ways round. Its prompt is in the archive's study.json.{own}"
    )


def _as_scorer(automatic: Automatic, key: str) -> Scorer:
    """Make a scorer of an automatic measure. It does not score a reference against itself."""
    left_out = automatic.references * TERMS[key].needs_references
    return Scorer(ScorerInfo(name=_(TERMS[key].title)), partial(_firsts, automatic, key, left_out))


def _firsts(automatic: Automatic, key: str, left_out: list[str]) -> Iterator[Score]:
    for system, measures in automatic.firsts.items():
        for post_id, value in zip(automatic.post_ids, measures.get(key, ()), strict=False):
            if value is not None and system not in left_out:
                yield Score(post_id, system, 1, value)
