"""A campaign's goal: whether it makes sense, what opening fixes of it, and its posts' seats."""

from django.db.models import F
from django.db.models.functions import Coalesce, Least
from django.utils.translation import gettext as _

from annotation.campaigns.models import Campaign, Post, Pursuit
from annotation.database import writing
from annotation.scoring.choice import Skipped
from annotation.scoring.course import Yardstick
from annotation.stats.sequential.rule import Goal
from annotation.stats.sequential.spreading import FULL_SHARE, labelers_at
from models_core.errors import UserError


def yardstick_of(campaign: Campaign) -> Yardstick:
    return Yardstick.of(campaign.main_measure, campaign.criterion, grouped=campaign.grouping)


def contenders(campaign: Campaign) -> dict[str, str]:
    """Give the name under which each system competes. Seeds of one system share one."""
    return {name: group or name for name, group in campaign.systems.values_list("name", "seed_of")}


def named_pair(campaign: Campaign) -> tuple[str, ...]:
    """Name the two contenders of the main comparison, or none if it has not two."""
    groups = contenders(campaign)
    pair = tuple(groups.get(name, name) for name in campaign.main_comparison)
    return pair if len(set(pair).intersection(groups.values())) == 2 else ()


def left_out(campaign: Campaign) -> set[str]:
    """Name the systems that are not dealt, as the goal is to compare two others."""
    pair = named_pair(campaign) if campaign.goal == Goal.COMPARE and not campaign.goes_on else ()
    if not pair:
        return set()
    others = {name for name, group in contenders(campaign).items() if group not in pair}
    return others - {campaign.baseline}


def mean_seats(campaign: Campaign) -> float:
    """Say how many labelers a post is planned to have, on average."""
    return 1 + FULL_SHARE * (campaign.overlap - 1) if campaign.spread else campaign.overlap


def check_terms(campaign: Campaign) -> None:
    """Refuse settings that contradict the goal. A draft may still lack its systems and its pair."""
    if campaign.spread and campaign.overlap == 1:
        raise UserError(_("Spreading needs more than one labeler for each post, to share a few."))
    if not campaign.has_goal:
        if campaign.margin is not None:
            raise UserError(
                _("A margin needs a goal: to settle a comparison, or to find the best.")
            )
        return
    widest = yardstick_of(campaign).widest_gap
    if campaign.margin is not None and not 0 <= campaign.margin < widest:
        cause = _(
            "The margin must be at least 0 and less than {widest:g}, the widest possible gap."
        )
        raise UserError(cause.format(widest=widest))
    if campaign.posts_rule == Skipped.BAD:
        raise UserError(
            _(
                "With a goal, a system is not dealt on every post, so a missing response "
                "cannot count as worst."
            )
        )


def goal_fault(campaign: Campaign) -> str:
    """Say why a campaign could not pursue its goal, if it could not."""
    try:
        check_terms(campaign)
    except UserError as error:
        return str(error)
    if not campaign.has_goal:
        return ""
    groups, pair = contenders(campaign), named_pair(campaign)
    if len(set(groups.values())) < 2:
        return _("This goal needs at least two systems.")
    if campaign.goal == Goal.COMPARE and not pair:
        return _("To settle a comparison, name its two systems (--compare, or under Set-up).")
    if campaign.criterion.compares and campaign.baseline and campaign.pairs_a_post == 1:
        entered = pair if campaign.goal == Goal.COMPARE else groups.values()
        if len(set(entered) - {groups.get(campaign.baseline)}) > 1:
            return _(
                "With a baseline, two systems are compared on the posts that have both. So this "
                "goal needs at least two pairs in each post."
            )
    return ""


def start_pursuit(campaign: Campaign) -> None:
    """Fix what an opening campaign left to the defaults. The caller saves the campaign."""
    if not campaign.is_steered:
        return
    if campaign.has_goal:
        yardstick = yardstick_of(campaign)
        campaign.main_measure = yardstick.measure.key
        campaign.margin = yardstick.usual_margin if campaign.margin is None else campaign.margin
    entered = (
        named_pair(campaign) if campaign.goal == Goal.COMPARE else contenders(campaign).values()
    )
    Pursuit.objects.create(campaign=campaign, dealt=list(dict.fromkeys(entered)))
    append_posts(campaign)


def append_posts(campaign: Campaign) -> None:
    """Give the posts that are new to a steered campaign the next turns, and their seats.

    They keep their random order, but cannot mix in with earlier posts, on which decisions rest.
    """
    first = campaign.posts.exclude(seats=None).count()
    posts = list(campaign.posts.filter(seats=None).order_by("place", "pk").only("pk"))
    for turn, post in enumerate(posts, first):
        post.place = turn
        post.seats = labelers_at(turn, campaign.overlap) if campaign.spread else campaign.overlap
    writing.update(posts, "place", "seats")
    note_revision(campaign)


def seats_in(campaign: Campaign, path: str = "") -> Coalesce:
    """Give the number of a post's seats, for a query. `path` leads to the post."""
    return Coalesce(F(f"{path}seats"), campaign.overlap, output_field=Post._meta.get_field("seats"))


def note_revision(campaign: Campaign, place: int = 0) -> None:
    """Record that what the looks read has changed, from the post in this place on."""
    if campaign.is_steered:
        earliest = Least(Coalesce("revised_from", place), place)
        Pursuit.objects.filter(campaign=campaign).update(revised_from=earliest)
