"""Results in plain sentences, and what cannot be known."""

import math

import numpy as np

from annotation.results.analysis import Analysis
from annotation.results.choice import Skipped
from annotation.results.outlook import Outlook
from annotation.results.study import About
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


def marks(about: About) -> list[str]:
    """What every page and export must say."""
    simulated = _("Simulated: the systems are invented, and no person gave these labels.")
    interim = _("Interim: labelling is not over, so figures and verdicts can still change.")
    return [simulated] * about.simulated + [interim] * about.interim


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
    return [
        findings[gap.holds_for].format(**facts) if gap.holds_for else unsure,
        grounds(these, Claim.THESE),
        grounds(others, Claim.OTHERS)
        if Claim.OTHERS in gap.p_values
        else _("With one labeler, nothing can be said of others."),
        *_correction(analysis, gap),
        _scope(gap),
    ]


def is_planned(analysis: Analysis, gap: Gap) -> bool:
    plan = analysis.study.about.plan
    if plan is None or gap.best_depth or plan.measure != analysis.measure.key:
        return False
    return {plan.first, plan.second} == set(analysis.names_in(gap))


def cautions(analysis: Analysis) -> list[str]:
    """What the labels cannot tell, and what could decide a ranking unseen."""
    study, found = analysis.study, []
    if not analysis.entries:
        return []
    if (posts := int(analysis.posts.sum())) < MIN_POSTS:
        few = _("Intervals and tests need {least} posts. These figures rest on {posts}.")
        found.append(few.format(least=MIN_POSTS, posts=posts))
    if len(study.labelers) == 1:
        found.append(_("There is one labeler, so nothing can be known of agreement or of others."))
    if np.ptp(study.arrays.level) == 0:
        found.append(_("All labels are the same, so they cannot tell the systems' quality apart."))
    if not analysis.common_posts.all():
        found.append(_skipped_posts(analysis))
    usual = {analysis.usual_length(entry) for entry in analysis.entries}
    if (analysis.measure.depth or max(usual)) > analysis.common_depth and len(usual) > 1:
        uneven = _(
            "The lists behind {measure} differ in length, and longer lists reach weaker responses. "
            "All of these systems reach k = {k}."
        )
        found.append(uneven.format(measure=analysis.measure.title, k=analysis.common_depth))
    return found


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
    return paragraphs


def _correction(analysis: Analysis, gap: Gap) -> list[str]:
    plan, alone = analysis.study.about.plan, gap.p_values
    if plan and plan.before_opening and is_planned(analysis, gap):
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


def _skipped_posts(analysis: Analysis) -> str:
    sentences = {
        Skipped.COMMON: _(
            "These figures cover the {used} of {all} labelled posts that every system answered."
        ),
        Skipped.OWN: _(
            "Each system is scored on the posts that it answered, so the rows are not strictly "
            "comparable. Each comparison uses the posts that both answered."
        ),
        Skipped.BAD: _(
            "A skipped post counts as a list of the system's usual length, all at the lowest level."
        ),
    }
    return sentences[analysis.skipped].format(used=analysis.posts.sum(), all=len(analysis.posts))


def _equals(p: float) -> str:
    return written_p(p) if p < SMALLEST_WRITTEN_P else f"= {written_p(p)}"
