"""How ratings were collected and scored, in the English of the methods paragraph."""

from collections.abc import Iterator, Set

from annotation.scoring.exports.account import CROSSED, Account, what_was_judged
from annotation.scoring.exports.asked import (
    how_counted,
    how_rated,
    kind_of_judgment,
    what_was_asked,
)
from annotation.scoring.exports.conduct import conduct
from annotation.scoring.exports.english import counted, listed
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.registry import Section
from annotation.stats.estimates import Claim
from annotation.stats.gaps import RESAMPLES
from annotation.stats.labels import Sheets, combinations

_SHOWN = (
    "Each labeler saw a post's distinct responses in a random order of their own, and was not "
    "told their systems. A text that several systems gave was rated once and credited to each."
)
_KEPT = "only the labelers who rated all of them are counted"


class RatingAccount(Account):
    item, sample = "response", "Systems, and responses rated"
    test = "two-sided t tests paired by post"

    def __init__(self, analysis: RatingAnalysis) -> None:
        self._analysis = analysis

    def counts(self) -> list[float]:
        return list(self._analysis.as_labelled.lengths.sum(axis=0))

    def kind_of_judgment(self) -> str:
        return kind_of_judgment(self._analysis.study)

    def task(self) -> Iterator[str]:
        analysis, study = self._analysis, self._analysis.study
        protocol, judged = (
            study.about.protocol,
            what_was_judged(analysis, len(Sheets.of(study.arrays))),
        )
        yield f"{counted(len(study.labelers), 'labeler')} rated {judged}, {how_rated(study)}."
        yield from what_was_asked(study)
        if protocol:
            yield from conduct(protocol, _SHOWN, _KEPT)
        whose = f" of {study.criterion.name}" * (len(study.criteria) > 1)
        yield (
            f"This gave {counted(len(study.labels), 'label')}{whose} on "
            f"{counted(_rated_responses(analysis), 'response')}, each of which weighs "
            "the same; there is no majority vote."
        )
        if protocol and len(study.labels) > len(study.arrays.one_each[1]):
            yield "These counts have a shared text once for each list that holds it."
        if study.grouped and analysis.pool:
            pool = listed([study.systems[each] for each in analysis.pool])
            yield (
                "Labelers also grouped the acceptable responses by meaning. Diversity precision is "
                "a system's groups for each response, and recall its share of the groups of "
                f"{pool}."
            )

    def estimates(self, claims: Set[Claim]) -> Iterator[str]:
        analysis = self._analysis
        if analysis.measure.kind.section == Section.MEANS:
            yield from how_counted(analysis.study)
        if claims:
            yield (
                "Intervals are 95%. They treat posts as the sampling unit, with the variance of "
                "the post bootstrap in closed form; a system's own are Korn-Graubard intervals."
            )
        if Claim.OTHERS in claims:
            yield CROSSED
        if claims and analysis.measure.kind.tail_posts:
            yield (
                "Variances have an allowance for long tails, which few posts or labelers can miss."
            )
        if any(each.kind.is_standardised for each in analysis.measures):
            yield (
                "For mean z, each labeler's answers were standardised by their own mean and sample "
                "standard deviation, and intervals allow for those being estimated."
            )

    def further_tests(self) -> Iterator[str]:
        if any(gap.p_values for gap in self._analysis.gaps_to_best_depth):
            yield (
                "Against an elastic system, the best fixed k was chosen anew in each of "
                f"{RESAMPLES:,} resamples of the posts (seed {self._analysis.choice.seed})."
            )


def _rated_responses(analysis: RatingAnalysis) -> int:
    """Counts the responses that have a label, and not only "does not apply"."""
    labels = analysis.study.arrays.where(analysis.study.arrays.applies)
    return len(combinations(labels.post, labels.system, labels.rank)[1])
