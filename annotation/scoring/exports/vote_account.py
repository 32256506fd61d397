"""How votes were collected and ranked, in the English of the methods paragraph."""

from collections.abc import Iterator, Set

from annotation.criteria.preference import Preference
from annotation.scoring.about import PairDesign
from annotation.scoring.controlled import ControlledRanking
from annotation.scoring.exports.account import CROSSED, Account, what_was_judged
from annotation.scoring.exports.asked import what_was_asked
from annotation.scoring.exports.conduct import conduct
from annotation.scoring.exports.english import counted
from annotation.scoring.tables.table import Cell
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.estimates import Claim
from annotation.stats.labels import combinations
from annotation.stats.votes import outcomes

_SHOWN = (
    "Each labeler saw a post's pairs in a random order of their own, and was not told the systems. "
    "Sides were shuffled and balanced. Two identical texts tied without being shown, and a pair of "
    "texts that several pairs of systems gave was voted on once and credited to each."
)
_KEPT = "the earlier votes still count"


class VoteAccount(Account):
    item, sample = "pair", "Systems, and votes on each"
    test = "two-sided t tests of the gap in fitted win rate"

    def __init__(self, analysis: VoteAnalysis, controlled: ControlledRanking | None) -> None:
        self._analysis, self._study, self._controlled = analysis, analysis.study, controlled

    def counts(self) -> list[float]:
        return list(outcomes(self._analysis.votes, len(self._study.systems)).sum(axis=(1, 2)))

    def kind_of_judgment(self) -> str:
        said = f"Relative and intrinsic: of two responses side by side, labelers {self._choice}."
        return " ".join([said, *what_was_asked(self._study)])

    def task(self) -> Iterator[str]:
        study, votes, protocol = self._study, self._analysis.votes, self._study.about.protocol
        sheets = len(combinations(study.votes.post, study.votes.labeler)[1])
        judged = what_was_judged(self._analysis, sheets)
        yield f"{counted(len(study.labelers), 'labeler')} compared {judged}."
        yield f"Of each pair of responses, they {self._choice}."
        yield from what_was_asked(study)
        if protocol and protocol.pairs:
            has_grown = bool(protocol.replaced_posts or protocol.topped_up_posts)
            if study.about.is_sequential:
                yield _sequential_design(protocol.pairs)
            else:
                yield _design(protocol.pairs, has_grown=has_grown)
            yield from conduct(protocol, _SHOWN, _KEPT)
        whose = f" on {study.criterion.name}" * (len(study.criteria) > 1)
        counts = self._analysis.fit.outcomes
        met, systems = counts.any(axis=2).sum() // 2, len(counts)
        yield (
            f"This gave {counted(len(votes.value), 'vote')}{whose}, with "
            f"{counted(int((votes.value == 0.5).sum()), 'tie')}, covering {met:,} of "
            f"{counted(systems * (systems - 1) // 2, 'pair')} of systems. Each vote weighs the "
            "same; there is no majority vote."
        )
        if identical := int((~votes.shown).sum()):
            yield (
                f"Agreement and the bias to a side leave out {counted(identical, 'vote')} on two "
                "identical texts."
            )
        overall = self._analysis.sides.overall
        if overall.left_share.value is not None and not overall.is_clear:  # Or a caution says it.
            share = " ".join(Cell.of(overall.left_share, factor=100, digits=2).lines[1:])
            left = f"{overall.left_share.value:.1%} {share}".strip()
            yield f"The response on the left won {left} of the votes that chose a side."

    def estimates(self, claims: Set[Claim]) -> Iterator[str]:
        if self._analysis.fit.ranking.ranked:
            yield (
                "Strengths are Bradley-Terry maximum-likelihood estimates in natural logs with a "
                "mean of 0, and a tie is half a win for each side. A win rate is the fitted chance "
                "of beating another system picked at random."
            )
        if claims:
            yield (
                "Intervals are 95%. They treat posts, and not votes, as the sampling unit, with a "
                "cluster-robust (sandwich) variance that is corrected for small samples."
            )
        if Claim.OTHERS in claims:
            yield CROSSED

    def further_tests(self) -> Iterator[str]:
        if self._analysis.all_pairs.pairs:
            yield "A system's range of ranks has every rank that those tests allow."
        if (controlled := self._controlled) and controlled.places:
            yield (
                "A second fit controlled for style, with two covariates: the gaps between the two "
                "responses in log2(1 + words), and in log2(1 + uses of Markdown)."
            )
            yield from controlled.effects
        if controlled and controlled.caution:
            yield controlled.caution

    @property
    def _choice(self) -> str:
        criterion = self._study.criterion
        assert isinstance(criterion, Preference)
        if self._study.about.protocol:
            said = "chose one or a tie" if criterion.ties else "had to choose one"
        else:  # Of votes from elsewhere, only the ties themselves show that there could be any.
            said = "chose one or a tie" if self._analysis.sides.overall.ties else "chose one"
        return said + ", where it is better not to be chosen" * criterion.lower_is_better


def _design(pairs: PairDesign, *, has_grown: bool) -> str:
    if pairs.at_most is None and pairs.baseline:
        return f"On each post, every other system was set against {pairs.baseline}."
    if pairs.at_most is None:
        return "On each post, every two systems were compared."
    against = f", each with {pairs.baseline}" * bool(pairs.baseline)
    drawn = f"a balanced sample of up to {counted(pairs.at_most, 'pair')} of systems{against}"
    if has_grown or pairs.mean > pairs.at_most:
        return (
            f"Each post began with {drawn}. Some gained pairs when responses were added, which "
            f"made {pairs.mean:.3g} on average."
        )
    return f"Each post had {drawn} ({pairs.mean:.3g} on average), the same for all its labelers."


def _sequential_design(pairs: PairDesign) -> str:
    against = f", each with {pairs.baseline}" * bool(pairs.baseline)
    return (
        f"Each post had pairs of the systems that were then dealt{against} ({pairs.mean:.3g} on "
        "average), the same for all its labelers."
    )
