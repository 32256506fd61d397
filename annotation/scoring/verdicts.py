"""Results in plain sentences."""

import math

from annotation.scoring.analysis import Analysis
from annotation.scoring.measures import Measure
from annotation.scoring.registry import Section
from annotation.scoring.stopping import sentences as sequential
from annotation.scoring.study import Study
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.bradley_terry import STRENGTH, WIN_RATE
from annotation.stats.estimates import MIN_POSTS, Claim
from annotation.stats.gaps import Gap
from annotation.stats.student import ALPHA
from models_core.errors import gettext as _

SMALLEST_WRITTEN_P = 0.00001


def written_p(p: float) -> str:
    if p < SMALLEST_WRITTEN_P:
        return f"< {SMALLEST_WRITTEN_P:.5f}"
    digits = max(2, 1 - math.floor(math.log10(p)))
    # Rounding must not carry a p-value across the line.
    return f"{min(p, ALPHA - 0.001) if p < ALPHA else p:.{digits}f}"


def short_verdict(gap: Gap) -> str:
    return claim_in_short(gap.holds_for)


def claim_in_short(claim: Claim | None) -> str:
    if claim is None:
        return _("Cannot tell")
    return _("Others too") if claim == Claim.OTHERS else _("These labelers only")


def main_verdict(analysis: Analysis) -> list[str]:
    """Words what the study shows: of its goal if it has one, and else of the main comparison."""
    if analysis.goal:
        return sequential.goal_verdict(analysis.goal)
    return verdict(analysis, analysis.main_gap) if analysis.main_gap else []


def chosen_verdict(analysis: Analysis) -> list[str]:
    """Words the main comparison of a study with a goal, if a reader chose it or its measure."""
    if not (analysis.goal and (gap := analysis.main_gap)):
        return []
    usual, choice = analysis.study.about.usual_choice, analysis.choice
    is_usual = (choice.first, choice.second) == (usual.first, usual.second)
    return [] if is_usual and analysis.is_of_goal(analysis.measure) else verdict(analysis, gap)


def verdict(analysis: Analysis, gap: Gap) -> list[str]:
    """Words the finding, its grounds, and what must be said beside them."""
    if analysis.is_sequential:
        return sequential.pair_verdict(analysis, gap)
    said = [*finding(analysis, gap), *analysis.remarks_on(gap)]
    return [*said, *_correction(analysis, gap), _scope(gap)] if gap.p_values else said


def finding(analysis: Analysis, gap: Gap) -> list[str]:
    """Words what the tests of a gap show, and then their figures."""
    measure, (first, second) = analysis.measure_in(gap), analysis.names_in(gap)
    if gap.best_depth:
        second = _("{system} at its best k ({k})").format(system=second, k=gap.best_depth)
    ahead, behind = (second, first) if measure.direction * gap.sign < 0 else (first, second)
    found = _findings(analysis, measure)[gap.holds_for].format(
        ahead=ahead, behind=behind, measure=measure.title, criterion=analysis.study.criterion.name
    )
    return [found, *_grounds(analysis, gap)]


def heading(analysis: Analysis, gap: Gap) -> str:
    """Says how the pair that gets the verdict was picked."""
    if is_planned(analysis, gap):
        return _("The main comparison")
    if set(analysis.named_pair).intersection(analysis.names_in(gap)):
        return _("Your comparison")
    if isinstance(analysis, VoteAnalysis) and len(analysis.fit.ranking.islands) > 1:
        return _("Two of the systems")  # With no ranking, none is the best.
    if analysis.is_sequential and analysis.findings:
        return _("The leader and its nearest rival")
    return _("The best two") if gap.second == 1 else _("The best two of those shown")


def is_planned(analysis: Analysis, gap: Gap) -> bool:
    plan = analysis.study.about.plan
    if analysis.choice.category:
        return False
    if plan is None or gap.best_depth or plan.measure not in {"", analysis.measure.key}:
        return False
    return {plan.first, plan.second} == set(analysis.names_in(gap))


def _grounds(analysis: Analysis, gap: Gap) -> list[str]:
    measure, sign = analysis.measure_in(gap), gap.sign or 1
    if math.isnan(gap.value):
        return [analysis.why_no_gap(gap, measure), *_own_votes(gap)]
    facts = {"gap": measure.amount(abs(gap.value)), "posts": str(gap.estimate.crossing.posts)}
    if not gap.p_values and gap.estimate.supports(Claim.THESE):
        apart = _("The gap is {gap}, but they had different labelers, and one had only one.")
        return [apart.format(**facts)]
    if not gap.p_values:
        few = _("The gap is {gap}, but an interval needs {least} posts. They share {posts}.")
        if measure.kind.section == Section.VOTES:
            few = _("The gap is {gap}, but an interval needs {least} posts. It rests on {posts}.")
        return [few.format(**facts, least=MIN_POSTS)]

    def grounds(sentence: str, claim: Claim) -> str:
        low, high = sorted(sign * end for end in gap.intervals[claim])
        ends = {"low": measure.written(low), "high": measure.written(high)}
        return sentence.format(**facts, **ends, p=_equals(gap.corrected[claim]))

    these = _("The gap is {gap} on {posts} posts (95% CI {low} to {high}; corrected p {p}).")
    if measure.kind.key == STRENGTH:
        these = _(
            "The gap in strength is {gap} on {posts} posts (95% CI {low} to {high}; corrected p "
            "{p})."
        )
    elif measure.kind.key == WIN_RATE:
        these = _(
            "The gap in win rate is {gap} on {posts} posts (95% CI {low} to {high}; corrected p "
            "{p})."
        )
    others = _("Allowing for other labelers, the interval is {low} to {high} (corrected p {p}).")
    alone = _("With one labeler, nothing can be said of others.")
    if not gap.same_labelers:
        others = (
            _("The labelers' shares of the two differ, and that interval allows for it.")
            if gap.same_people
            else _("The two had different labelers, and that interval allows for it.")
        )
    return [
        grounds(these, Claim.THESE),
        grounds(others, Claim.OTHERS) if Claim.OTHERS in gap.p_values else alone,
    ]


def _own_votes(gap: Gap) -> list[str]:
    """Gives the tests of two systems that share no scale, but have met."""
    tests = {
        Claim.THESE: _("The test is of their own votes, on {posts} posts (corrected p {p})."),
        Claim.OTHERS: _("Allowing for other labelers, corrected p {p}."),
    }
    posts = gap.head_to_head.crossing.posts if gap.head_to_head else 0
    return [tests[claim].format(posts=posts, p=_equals(p)) for claim, p in gap.corrected.items()]


def _findings(analysis: Analysis, measure: Measure) -> dict[Claim | None, str]:
    """Gives a sentence for each claim, and for none, in which the better system is `ahead`."""
    if analysis.study.criterion.compares:
        sentences = _preferences(analysis.study)
    elif measure.direction < 0:
        sentences = (
            _("Cannot tell whether {ahead} or {behind} is better on {measure}."),
            _(
                "{ahead} is better than {behind} on {measure}, where lower is better, for these "
                "labelers only."
            ),
            _(
                "{ahead} is better than {behind} on {measure}, where lower is better, and that can "
                "be expected of other labelers too."
            ),
        )
    else:
        sentences = (
            _("Cannot tell whether {ahead} or {behind} is higher on {measure}."),
            _("{ahead} is higher than {behind} on {measure}, for these labelers only."),
            _(
                "{ahead} is higher than {behind} on {measure}, and that can be expected of other "
                "labelers too."
            ),
        )
    return dict(zip((None, *Claim), sentences, strict=True))


def _preferences(study: Study) -> tuple[str, str, str]:
    if study.criterion.lower_is_better:
        return (
            _("Cannot tell whether {ahead} or {behind} is chosen less often on {criterion}."),
            _(
                "{ahead} is chosen less often than {behind} on {criterion}, which is better, for "
                "these labelers only."
            ),
            _(
                "{ahead} is chosen less often than {behind} on {criterion}, which is better, and "
                "that can be expected of other labelers too."
            ),
        )
    return (
        _("Cannot tell whether {ahead} or {behind} is preferred."),
        _("{ahead} is preferred to {behind}, by these labelers only."),
        _("{ahead} is preferred to {behind}, and that can be expected of other labelers too."),
    )


def _correction(analysis: Analysis, gap: Gap) -> list[str]:
    plan, alone = analysis.study.about.plan, gap.p_values
    if gap.capped:
        return [_("The corrected p is raised, as the study's own settings support no more.")]
    as_named = plan and plan.before_opening and plan.measure and not analysis.departures
    if as_named and is_planned(analysis, gap):
        named = {
            Claim.THESE: _(
                "It was named before opening, so it may be reported uncorrected: p {p}."
            ),
            Claim.OTHERS: _("Uncorrected and allowing for other labelers, p {p}."),
        }
        return [named[claim].format(p=_equals(p)) for claim, p in alone.items()]
    if any(alone[claim] < ALPHA <= gap.corrected[claim] for claim in alone):
        many = _("An interval here leaves out 0, but among {count} comparisons that can be luck.")
        return [many.format(count=analysis.family_of(gap).tested)]
    return []


def _scope(gap: Gap) -> str:
    return (
        _("This is about these checkpoints or sets of responses, not about other training runs."),
        _("This allows for the spread between the seeds of one of the two."),
        _("This allows for the spread between seeds."),
    )[len(gap.estimate.seeds)]


def _equals(p: float) -> str:
    return written_p(p) if p < SMALLEST_WRITTEN_P else f"= {written_p(p)}"
