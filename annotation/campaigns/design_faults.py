"""Why a campaign could not give a ranking or pursue its goal, in words for an admin."""

from collections import Counter
from collections.abc import Collection
from itertools import groupby
from operator import itemgetter

from django.utils.translation import gettext as _

from annotation.campaigns.designs import Groups, Pair, PairScheme
from annotation.campaigns.goals import goal_fault
from annotation.campaigns.lifecycle import is_filled
from annotation.campaigns.models import Campaign, Response, Stage
from annotation.campaigns.pairing import seed_of
from annotation.limits import MAX_PAIRS_A_POST
from models_core.errors import UserError


def check_design(campaign: Campaign) -> None:
    if fault := design_fault(campaign):
        raise UserError(fault)


def check_baseline(campaign: Campaign) -> None:
    if campaign.baseline and (fault := _unknown_baseline(campaign.baseline, _names(campaign))):
        raise UserError(fault)


def design_fault(campaign: Campaign) -> str:
    """Say what is wrong with the goal, or with the pairs of all its systems, if anything."""
    return _pairs_fault(campaign) or goal_fault(campaign)


def _pairs_fault(campaign: Campaign) -> str:
    """Check the pairs of all its systems, those that wait too."""
    if not (campaign.has_pairs and campaign.collects):
        return ""
    names = _names(campaign)
    if len(names) < 2:
        return _("Comparing responses needs at least two systems.")
    if campaign.baseline and (fault := _unknown_baseline(campaign.baseline, names)):
        return fault
    # Until a model has answered, it is taken to answer every post.
    answered = _answering(campaign) if is_filled(campaign) else None
    most = max(map(campaign.design.count, answered.values() if answered else [names]))
    if most > MAX_PAIRS_A_POST:
        return _too_many(campaign, most)
    return "" if answered is None else _unconnected(campaign, names, answered)


def _names(campaign: Campaign) -> list[str]:
    return list(campaign.systems.values_list("name", flat=True))


def _unknown_baseline(baseline: str, names: Collection[str]) -> str:
    cause = _("The baseline, {baseline}, is none of the systems. They are: {names}.")
    return "" if baseline in names else cause.format(baseline=baseline, names=", ".join(names))


def _answering(campaign: Campaign) -> dict[str, set[str]]:
    """Name the systems that answered each post, by its id and in the order of dealing."""
    responses = Response.objects.filter(system__campaign=campaign).within_depth()
    rows = responses.order_by("post__place", "post").values_list("post__key", "system__name")
    return {key: {name for _key, name in own} for key, own in groupby(rows, itemgetter(0))}


def _too_many(campaign: Campaign, most: int) -> str:
    cause = _("A post would have {most:,} pairs, and a labeler is given at most {limit} at once.")
    if campaign.stage in {Stage.IMPORTING, Stage.DRAFT}:
        advice = _("Set the number of pairs in each post (pairs_a_post), for a balanced sample.")
    else:
        advice = _("To compare so many systems, make a new campaign with a sample of the pairs.")
    return f"{cause.format(most=most, limit=MAX_PAIRS_A_POST)} {advice}"


def _unconnected(campaign: Campaign, names: list[str], answered: dict[str, set[str]]) -> str:
    if apart := _left_apart(campaign, PairScheme(campaign.baseline), names, answered):
        cause = _(
            "No chain of pairs could connect these systems with {system}, as they answered no "
            "post in common: {names}."
        )
        return cause.format(system=campaign.baseline or names[0], names=", ".join(apart))
    if _left_apart(campaign, campaign.design, names, answered):
        cause = _(
            "With so few pairs in each post, there are too few posts to connect all {count} "
            "systems. Give each post more pairs, or add posts."
        )
        return cause.format(count=len(names))
    return ""


def _left_apart(
    campaign: Campaign, design: PairScheme, names: list[str], answered: dict[str, set[str]]
) -> list[str]:
    """Draw pairs as dealing would, and list the systems that they leave apart from the first."""
    groups, met = Groups(), Counter[Pair]()
    for key, systems in answered.items():
        if not systems <= groups.of(min(systems)):  # Otherwise the post can connect nothing.
            for pair in design.draw(systems, met, seed=seed_of(campaign, key)):
                groups.connect(pair)
                met[pair] += 1
    connected = groups.of(design.baseline or names[0])
    return [name for name in names if name not in connected]
