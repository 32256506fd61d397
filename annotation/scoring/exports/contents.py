"""Which tables, charts and JSON a criterion has: those of a rating, or those of a preference."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, TypeVar

from annotation.scoring import rating_report, vote_report
from annotation.scoring.agreement import LabelerPair, labeler_pairs
from annotation.scoring.analysis import Analysis
from annotation.scoring.automatic_measures import Automatic
from annotation.scoring.charts import Chart, depth_chart, levels_chart, ranking_chart
from annotation.scoring.controlled import ControlledRanking
from annotation.scoring.length import LengthAnalysis
from annotation.scoring.power import PowerAnalysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.report import Json
from annotation.scoring.tables import agreement, comparisons, length, systems, votes
from annotation.scoring.tables.table import Table
from annotation.scoring.vote_analysis import VoteAnalysis

Source = TypeVar("Source")
TableMakers = dict[str, Callable[[], Table | None]]
ChartMakers = dict[str, Callable[[], Chart]]


class Contents(ABC):
    leading_table: ClassVar[str]
    """The name of the table that has a row for each system."""
    analysis: Analysis

    @property
    def lengths(self) -> LengthAnalysis | None:
        return None

    @property
    def controlled(self) -> ControlledRanking | None:
        return None

    @property
    @abstractmethod
    def length_caution(self) -> str: ...

    @property
    def length_methods(self) -> list[str]:
        """What the methods say of length, beyond what they say of a controlled ranking."""
        return []

    @property
    @abstractmethod
    def tables(self) -> TableMakers: ...

    @property
    def automatic_tables(self) -> TableMakers:
        return {}

    @property
    def charts(self) -> ChartMakers:
        return {"ranking": lambda: ranking_chart(self.analysis)}

    @abstractmethod
    def report(self, power: PowerAnalysis) -> Json:
        """Gives every figure of the criterion."""

    @abstractmethod
    def figures(self) -> Json:
        """Gives the part of the report that comes from the labels alone."""

    @cached_property
    def _pairs(self) -> list[LabelerPair]:
        return labeler_pairs(self.analysis.study)

    @property
    def _agreement_tables(self) -> TableMakers:
        study, choice = self.analysis.study, self.analysis.choice
        counted = agreement.whose_labels(study, with_excluded=choice.with_excluded)
        return {
            "agreement": lambda: agreement.agreement_table({counted: study}),
            "labeler-pairs": lambda: agreement.pairs_table(study, self._pairs),
            "confusion": lambda: agreement.confusion_table(study, self._pairs),
        }


class RatingContents(Contents):
    leading_table = "table-1"
    analysis: RatingAnalysis

    def __init__(
        self,
        analysis: RatingAnalysis,
        automatic: Automatic | None,
        must_stay_blind: Callable[[], bool],
    ) -> None:
        self.analysis, self._automatic, self._must_stay_blind = analysis, automatic, must_stay_blind

    @cached_property
    def lengths(self) -> LengthAnalysis | None:
        lengths = self._lengths
        is_withheld = lengths and lengths.tell_systems_apart and self._must_stay_blind()
        return None if is_withheld else lengths

    @property
    def length_caution(self) -> str:
        """It reads only the main pair's texts."""
        caution = self._lengths.caution if self._lengths else ""
        return caution if caution and not self._must_stay_blind() else ""

    @property
    def length_methods(self) -> list[str]:
        return self._lengths.methods if self._lengths and not self._must_stay_blind() else []

    @property
    def tables(self) -> TableMakers:
        analysis = self.analysis
        return {
            "table-1": lambda: systems.table_one(analysis, self._automatic),
            "by-depth": lambda: systems.by_depth(analysis),
            "comparisons": lambda: comparisons.comparisons(analysis),
            "best-fixed-k": lambda: comparisons.best_fixed_k(analysis),
            "length": lambda: _unless_withheld(self.lengths, length.length_table),
            "equal-length": lambda: _unless_withheld(self.lengths, length.equal_length_table),
        } | self._agreement_tables

    @property
    def automatic_tables(self) -> TableMakers:
        if (automatic := self._automatic) is None:
            return {}
        return {
            "automatic": lambda: agreement.automatic_table(
                self.analysis, self._shown_automatic or automatic
            ),
            "tracking": lambda: agreement.tracking_table(self.analysis, automatic),
        }

    @property
    def charts(self) -> ChartMakers:
        return super().charts | {
            "levels": lambda: levels_chart(self.analysis),
            "figure-2": lambda: depth_chart(self.analysis),
        }

    def report(self, power: PowerAnalysis) -> Json:
        report = rating_report.rating_report(self.analysis, self._shown_automatic, power)
        if self.lengths:
            report["length"] = rating_report.length_report(self.lengths)
        return report

    def figures(self) -> Json:
        return rating_report.figures_report(self.analysis)

    @cached_property
    def _lengths(self) -> LengthAnalysis | None:
        has_texts = self.analysis.entries and self.analysis.study.has_texts
        return LengthAnalysis(self.analysis) if has_texts else None

    @cached_property
    def _shown_automatic(self) -> Automatic | None:
        """The automatic measures, less the mean of words where `lengths` are withheld."""
        if self._automatic and self._must_stay_blind() and not self.lengths:
            return self._automatic.without_lengths()
        return self._automatic


class VoteContents(Contents):
    leading_table = "leaderboard"
    analysis: VoteAnalysis

    def __init__(self, analysis: VoteAnalysis, must_stay_blind: Callable[[], bool]) -> None:
        self.analysis, self._must_stay_blind = analysis, must_stay_blind

    @cached_property
    def controlled(self) -> ControlledRanking | None:
        """How far a system moves would tell a labeler whether its responses are the long ones."""
        has_texts = self.analysis.entries and self.analysis.study.has_texts
        is_shown = has_texts and not self._must_stay_blind()
        return ControlledRanking(self.analysis) if is_shown else None

    @property
    def length_caution(self) -> str:
        return self.controlled.caution if self.controlled else ""

    @property
    def tables(self) -> TableMakers:
        analysis = self.analysis
        return {
            "leaderboard": lambda: votes.leaderboard(analysis),
            "matrix": lambda: votes.matrix(analysis),
            "comparisons": lambda: comparisons.comparisons(analysis),
            "controlled": lambda: _unless_withheld(self.controlled, votes.controlled_table),
            **self._agreement_tables,
            "sides": lambda: votes.sides_table(analysis),
        }

    def report(self, power: PowerAnalysis) -> Json:
        return vote_report.vote_report(self.analysis, self.controlled, power)

    def figures(self) -> Json:
        return vote_report.figures_report(self.analysis)


def contents_of(
    analysis: Analysis, automatic: Automatic | None, must_stay_blind: Callable[[], bool]
) -> Contents:
    if isinstance(analysis, VoteAnalysis):
        return VoteContents(analysis, must_stay_blind)
    assert isinstance(analysis, RatingAnalysis)
    return RatingContents(analysis, automatic, must_stay_blind)


def _unless_withheld(source: Source | None, make: Callable[[Source], Table]) -> Table | None:
    return None if source is None else make(source)
