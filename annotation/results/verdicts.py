"""Results in plain sentences."""

import math

from annotation.results.analysis import Analysis
from annotation.results.outlook import WITHOUT_SEEDS, Outlook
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
    if gap.holds_for is None:
        return _("Cannot tell")
    return _("Others too") if gap.holds_for == Claim.OTHERS else _("These labelers only")


def verdict(analysis: Analysis, gap: Gap) -> list[str]:
    """The finding, and then its grounds."""
    measure, (first, second) = analysis.measure, analysis.names_in(gap)
    if gap.best_depth:
        measure = analysis.elastic_measure
        second = _("{system} at its best k ({k})").format(system=second, k=gap.best_depth)
    higher, lower, sign = (second, first, -1) if gap.value < 0 else (first, second, 1)
    facts = {"higher": higher, "lower": lower, "measure": measure.title}
    unsure = _("Cannot tell whether {higher} or {lower} is higher on {measure}.").format(**facts)
    if math.isnan(gap.value):
        return [unsure, _("There is no post on which both have this figure.")]
    facts |= {"gap": measure.amount(abs(gap.value)), "posts": str(gap.estimate.crossing.posts)}
    if not gap.p_values and gap.estimate.supports(Claim.THESE):
        return [unsure, _("The gap is {gap}, but each had one labeler of its own.").format(**facts)]
    if not gap.p_values:
        few = _("The gap is {gap}, but an interval needs {least} posts. They share {posts}.")
        return [unsure, few.format(**facts, least=MIN_POSTS)]

    def grounds(sentence: str, claim: Claim) -> str:
        low, high = sorted(sign * end for end in gap.intervals[claim])
        ends = {"low": measure.written(low), "high": measure.written(high)}
        return sentence.format(**facts, **ends, p=_equals(gap.corrected[claim]))

    findings = {
        None: unsure,
        Claim.THESE: _("{higher} is higher than {lower} on {measure}, for these labelers only."),
        Claim.OTHERS: _(
            "{higher} is higher than {lower} on {measure}, and that can be expected of other "
            "labelers too."
        ),
    }
    these = _("The gap is {gap} on {posts} posts (95% CI {low} to {high}; corrected p {p}).")
    others = _("Allowing for other labelers, the interval is {low} to {high} (corrected p {p}).")
    alone = _("With one labeler, nothing can be said of others.")
    if not gap.same_labelers:
        others = _("The two had different labelers, and that interval allows for it.")
    return [
        findings[gap.holds_for].format(**facts) if gap.holds_for else unsure,
        grounds(these, Claim.THESE),
        grounds(others, Claim.OTHERS) if Claim.OTHERS in gap.p_values else alone,
        *_correction(analysis, gap),
        _scope(gap),
    ]


def is_planned(analysis: Analysis, gap: Gap) -> bool:
    plan = analysis.study.about.plan
    if plan is None or gap.best_depth or plan.measure not in {"", analysis.measure.key}:
        return False
    return {plan.first, plan.second} == set(analysis.names_in(gap))


def advice(analysis: Analysis, outlook: Outlook) -> list[str]:
    """A paragraph for each claim."""
    if outlook.design.posts < MIN_POSTS:
        return [_("No gap can be detected with fewer than %d posts.") % MIN_POSTS]
    reach = {
        Claim.THESE: _("For these labelers, {posts} posts can show a gap of {gap} or more."),
        Claim.OTHERS: _("To speak for other labelers too, the gap must be {gap}."),
    }
    out_of_reach = {
        Claim.THESE: _("For these labelers, {posts} posts cannot show any gap reliably."),
        Claim.OTHERS: _("The labelers are too few to speak for others."),
    }
    remedies = {
        "more_posts": _("More posts help most: twice as many, {hours} more hours, make it {gap}."),
        "more_labelers": _(
            "More labelers help most: twice as many on each post, {hours} more hours, make it "
            "{gap}."
        ),
        "shared_wider": _("Sharing the same hours among twice the labelers makes it {gap}."),
    }
    facts = {"posts": outlook.design.posts, "hours": f"{outlook.options['as_planned'].hours:,.1f}"}
    paragraphs = []
    for claim in Claim:
        gaps = {key: option.smallest_gaps[claim] for key, option in outlook.options.items()}
        best, now = outlook.helps_more(claim), gaps["as_planned"]
        sentences = {"as_planned": reach[claim] if now else out_of_reach[claim]}
        sentences |= {best: remedies[best]} if best else {}
        if best == "more_labelers" and claim == Claim.OTHERS and gaps["shared_wider"]:
            sentences["shared_wider"] = remedies["shared_wider"]
        amounts = {key: analysis.measure.amount(gaps[key] or 0) for key in sentences}
        paragraphs.append(" ".join(s.format(**facts, gap=amounts[k]) for k, s in sentences.items()))
    if analysis.main_gap and analysis.main_gap.estimate.seeds:
        paragraphs.append(_(WITHOUT_SEEDS))
    return paragraphs


def _correction(analysis: Analysis, gap: Gap) -> list[str]:
    plan, alone = analysis.study.about.plan, gap.p_values
    if plan and plan.before_opening and plan.measure and is_planned(analysis, gap):
        named = {
            Claim.THESE: _(
                "It was named before opening, so it may be reported uncorrected: p {p}."
            ),
            Claim.OTHERS: _("Uncorrected and allowing for other labelers, p {p}."),
        }
        return [named[claim].format(p=_equals(p)) for claim, p in alone.items()]
    if any(alone[claim] < ALPHA <= gap.corrected[claim] for claim in alone):
        family = analysis.gaps_to_best_depth if gap.best_depth else analysis.gaps
        many = _("An interval here leaves out 0, but among {count} comparisons that can be luck.")
        return [many.format(count=sum(bool(each.p_values) for each in family))]
    return []


def _scope(gap: Gap) -> str:
    return (
        _("This is about these checkpoints or sets of responses, not about other training runs."),
        _("This allows for the spread between the seeds of one of the two."),
        _("This allows for the spread between seeds."),
    )[len(gap.estimate.seeds)]


def _equals(p: float) -> str:
    return written_p(p) if p < SMALLEST_WRITTEN_P else f"= {written_p(p)}"
