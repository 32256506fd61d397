"""What votes on pairs cannot tell, and what could decide their ranking unseen."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.estimates import MIN_POSTS, Claim
from annotation.stats.gaps import Gap
from models_core.errors import gettext as _

_MOST_NAMED = 5


def vote_cautions(analysis: VoteAnalysis) -> Iterator[str]:
    for kind in (_not_votes, _no_scale, _thin, _sides, _indirect):
        yield from kind(analysis)


def _not_votes(analysis: VoteAnalysis) -> Iterator[str]:
    study, votes = analysis.study, analysis.votes
    if len(votes.value) and (votes.value == 0.5).all():
        yield _("All votes are ties, so they cannot tell the systems apart.")
    if void := len(study.answers) - len(votes.value):
        said = _("Answers that are “does not apply”, and enter no figure: {count:,} of {all:,}.")
        yield said.format(count=void, all=len(study.answers))
    if missing := study.missing.get(study.criterion.name):
        yield _("Rows with no winner, which enter no figure: {value:,}.").format(value=missing)
    if within := len(votes.value) - len(analysis.fit.votes.value):
        yield _(
            "Votes between two seeds of one system, which show only the spread between its seeds: "
            "{count:,}."
        ).format(count=within)


def _no_scale(analysis: VoteAnalysis) -> Iterator[str]:
    fit, ranking = analysis.fit, analysis.fit.ranking

    def names(numbers: Iterable[int]) -> str:
        return ", ".join(fit.entries[each].name for each in numbers)

    if len(ranking.islands) > 1:
        yield _(
            "These groups of systems never met each other, so no ranking covers them: {groups}. "
            "Collect votes between the groups, or score each group alone."
        ).format(groups="; ".join(map(names, ranking.islands)))
        return
    others = []
    for tier in (each for each in ranking.tiers if each != ranking.ranked):
        entry = fit.entries[tier[0]]
        record, facts = analysis.record(entry), {"name": entry.name}
        if record.wins == record.votes:
            said = _("{name} won every vote ({count:,}), so it has no finite strength.")
            yield said.format(**facts, count=record.votes)
        elif record.losses == record.votes:
            said = _("{name} lost every vote ({count:,}), so it has no finite strength.")
            yield said.format(**facts, count=record.votes)
        else:
            others += tier
    if others:
        yield _(
            "All votes between some groups of systems went one way, so these have no finite "
            "strength: {names}."
        ).format(names=names(others))
    if len(ranking.tiers) > 1 and not analysis.is_sequential:
        yield _("A system with no strength is compared with another by their own votes alone.")
    if len(ranking.tiers) > 1 and ranking.ranked:
        yield _("Strengths and win rates rest on the votes among the systems that have them.")


def _thin(analysis: VoteAnalysis) -> Iterator[str]:
    few = [each.name for each in analysis.ranking if analysis.rated_posts_of(each) < MIN_POSTS]
    if few and analysis.rated_posts >= MIN_POSTS and not analysis.is_sequential:
        yield _(
            "Intervals and tests need {least} posts, and these systems have votes on fewer: "
            "{names}."
        ).format(least=MIN_POSTS, names=", ".join(few))


def _sides(analysis: VoteAnalysis) -> Iterator[str]:
    sides, write = analysis.sides, analysis.measure_of("win_rate").written
    if sides.overall.is_clear:
        share = sides.overall.left_share
        low, high = map(write, share.intervals[Claim.THESE])
        lead = _(
            "The response on the left won {share} of the votes that chose a side (95% CI {low} "
            "to {high})."
        ).format(share=f"{write(share.value or 0)}%", low=low, high=high)
        evened = _("Each system stood on both sides about as often, so the bias favours none.")
        yield lead if sides.lopsided else f"{lead} {evened}"
    if sides.lopsided:
        yield _(
            "These systems stood mostly on one side, so a bias to a side would pass for a gap "
            "between systems: {names}."
        ).format(names=_some([analysis.study.systems[each] for each in sides.lopsided]))


def _indirect(analysis: VoteAnalysis) -> Iterator[str]:
    told = (gap for gap in analysis.gaps if gap.holds_for and np.isfinite(gap.value))
    if unmet := [gap for gap in told if not analysis.record(*analysis.entries_in(gap)).votes]:
        yield _(
            "Some verdicts are on systems that never met, and assume that one scale fits all "
            "systems: {pairs}."
        ).format(pairs=_pairs(analysis, unmet))
    if analysis.contradicted:
        yield _(
            "In these pairs, the votes between the two clearly favour the one that the ranking "
            "does not, so one scale may not fit all systems: {pairs}."
        ).format(pairs=_pairs(analysis, analysis.contradicted))


def _pairs(analysis: VoteAnalysis, gaps: Sequence[Gap]) -> str:
    pair = _("{first} against {second}")
    names = map(analysis.names_in, gaps)
    return _some([pair.format(first=first, second=second) for first, second in names])


def _some(names: Sequence[str]) -> str:
    """List the first few, and count the rest."""
    first, more = ", ".join(names[:_MOST_NAMED]), len(names) - _MOST_NAMED
    return _("{names} and {count:,} more").format(names=first, count=more) if more > 0 else first
