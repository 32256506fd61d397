"""Says in plain sentences what a study can detect, and what more work would buy."""

import math

from annotation.scoring.analysis import Analysis
from annotation.scoring.measures import Measure
from annotation.scoring.power import Option, PowerAnalysis
from annotation.stats.estimates import MIN_POSTS, Claim
from models_core.errors import gettext as _


def written_duration(hours: float) -> str:
    minutes = round(60 * hours)
    if minutes < 2:
        return _("a minute or less")
    return _("%d minutes") % minutes if minutes < 60 else _("%s hours") % f"{hours:,.1f}"


def advice(analysis: Analysis, power: PowerAnalysis) -> list[str]:
    """Gives a paragraph for each claim, or one for both if they take the same test."""
    is_small = power.design.posts < MIN_POSTS
    if (is_small or power.pairs) and analysis.main_gap and math.isnan(analysis.main_gap.value):
        return []  # More posts would not give a figure that the pair cannot have.
    if is_small:
        return [_("No gap can be detected with fewer than %d posts.") % MIN_POSTS]
    if power.design.same_labelers:
        openings = {
            Claim.THESE: (
                _("For these labelers, {posts} posts can show a gap of {gap} or more."),
                _("For these labelers, {posts} posts cannot show any gap reliably."),
            ),
            Claim.OTHERS: (
                _("To speak for other labelers too, the gap must be {gap}."),
                _("No gap is large enough for this study to speak for other labelers."),
            ),
        }
    else:
        openings = {
            Claim.OTHERS: (
                _(
                    "With different labelers for the two, {posts} posts can show a gap of {gap} or "
                    "more."
                ),
                _("With different labelers for the two, {posts} posts show no gap reliably."),
            )
        }
    return [_paragraph(analysis.measure, power, *each) for each in openings.items()]


def for_wanted_gap(measure: Measure, power: PowerAnalysis) -> list[str]:
    """Says how many posts each claim needs, if the reader has named a gap to detect."""
    if power.wanted_gap is None:
        return []
    sentences = {
        Claim.THESE: (
            _("For these labelers, a gap of {gap} takes {posts:,} posts and {time}."),
            _("For these labelers, no number of posts can show a gap of {gap}."),
        ),
        Claim.OTHERS: (
            _("To speak for other labelers too, it takes {posts:,} posts and {time}."),
            _("No number of posts is enough to speak for other labelers too."),
        ),
    }
    gap, said = measure.amount(power.wanted_gap), []
    for claim, (enough, never) in sentences.items():
        if option := power.for_wanted_gap.get(claim):
            time = _work(option)
            said.append(enough.format(gap=gap, posts=option.design.posts, time=time))
        else:
            said.append(never.format(gap=gap))
    return [" ".join(said)]


def _paragraph(
    measure: Measure, power: PowerAnalysis, claim: Claim, opening: tuple[str, str]
) -> str:
    """`opening` has a sentence for when some gap is within reach, and one for when none is."""
    remedies = {
        "more_posts": _("More posts help most: twice as many make it {gap}, and add {time}."),
        "more_labelers": _(
            "More labelers help most: twice as many on each post make it {gap}, and add {time}."
        ),
        "shared_wider": _("Sharing the same hours among twice the labelers makes it {gap}."),
    }
    gaps = {key: option.smallest_gaps[claim] for key, option in power.options.items()}
    best = power.helps_more(claim)
    sentences = {"as_planned": opening[not gaps["as_planned"]]}
    sentences |= {best: remedies[best]} if best else {}
    if best == "more_labelers" and claim == Claim.OTHERS and gaps["shared_wider"]:
        sentences["shared_wider"] = remedies["shared_wider"]
    time, posts = _work(power.as_planned), power.design.posts
    return " ".join(
        sentence.format(posts=posts, time=time, gap=measure.amount(gaps[key] or 0))
        for key, sentence in sentences.items()
    )


def _work(option: Option) -> str:
    time = written_duration(option.hours)
    if option.votes is None:
        return time
    return _("{votes:,} votes ({time})").format(votes=option.votes, time=time)
