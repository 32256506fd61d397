"""Taking a look at a steered campaign's labels, and keeping what dealing needs of it.

No lock is held while the labels are read. Meanwhile others deal by the last look's decisions.
"""

import random
from collections import defaultdict
from itertools import pairwise

from django.db import transaction
from django.db.models import Q, Sum
from django.utils import timezone
from msgspec import convert, to_builtins

from annotation.campaigns.designs import Groups
from annotation.campaigns.models import Campaign, Event, Lineup, Pursuit
from annotation.labelling.counting import SKIPPED
from annotation.labelling.models import Assignment
from annotation.labelling.steering import LONGEST_LOOK
from annotation.results.queries import campaign_study
from annotation.scoring.course import StudyCourse, course_of
from annotation.scoring.dealt import DealingOrder, LoggedDecision
from annotation.stats.sequential.boundary import looks
from annotation.stats.sequential.rule import Action, Ending

_FOUND = ("settled", "spent", "next_look", "ending", "dealt", "leader", "strays", "decisions")


def take_look(campaign: Campaign) -> None:
    """Replay the campaign's labels and log what has changed, unless another request is at it."""
    now, row = timezone.now(), Pursuit.objects.filter(campaign=campaign)
    unclaimed = Q(claimed_at=None) | Q(claimed_at__lt=now - LONGEST_LOOK)
    if not row.filter(unclaimed).update(claimed_at=now, revised_from=None):
        return
    pursuit = row.select_related("campaign").get()
    campaign, before = pursuit.campaign, _milestones(pursuit)
    study = campaign_study(campaign)
    assert study.about.order
    if course := course_of(study):
        _follow(pursuit, course)
    else:
        _count_only(pursuit, study.about.order)
    pursuit.strays = _strays(campaign, pursuit.settled) if campaign.spread else []
    found = {name: getattr(pursuit, name) for name in _FOUND}
    with transaction.atomic():
        if row.filter(claimed_at=now).update(claimed_at=None, **found):
            _log(campaign, before, _milestones(pursuit))


def _follow(pursuit: Pursuit, course: StudyCourse) -> None:
    progression, names = course.progression, course.names
    pursuit.settled, pursuit.next_look = course.order.settled, progression.next_look
    pursuit.spent = int(course.judgments[: pursuit.settled].sum())
    pursuit.ending = progression.ending or ""
    pursuit.leader = "" if progression.pick is None else names[progression.pick]
    # An ending may be taken back, and until the next look there must be something to deal.
    pursuit.dealt = [names[each] for each in progression.dealt] or pursuit.dealt
    pursuit.decisions = to_builtins(course.decisions)


def _count_only(pursuit: Pursuit, order: DealingOrder) -> None:
    """Follow a campaign that has only a budget or spreading, and no gap that the rule can read."""
    lineups = Lineup.objects.filter(campaign=pursuit.campaign, turn__lt=order.settled)
    pursuit.settled = order.settled
    pursuit.spent = lineups.aggregate(spent=Sum("judgments", default=0))["spent"]
    pursuit.next_look = next(posts for posts in looks() if posts > order.settled)
    is_spent = pursuit.campaign.budget is not None and pursuit.spent >= pursuit.campaign.budget
    pursuit.ending = Ending.BUDGET if is_spent else Ending.POSTS if order.is_final else ""


def _strays(campaign: Campaign, seed: int) -> list[int]:
    """Draw a labeler from each group that no chain of shared posts links to the largest one.

    A group with a shared post that still has a free seat may soon be linked, and is passed over.
    """
    work = Assignment.objects.filter(
        ~SKIPPED, labeler__campaign=campaign, labeler__excluded=False, seat__isnull=False
    )
    by_post, everyone, awaiting = defaultdict(list), set(), set()
    for post, labeler, free_seats in work.values_list("post", "labeler", "post__free_seats"):
        by_post[post].append(str(labeler))
        everyone.add(str(labeler))
        if free_seats:
            awaiting.add(str(labeler))
    groups = Groups(pair for labelers in by_post.values() for pair in pairwise(labelers))
    distinct = sorted({tuple(sorted(groups.of(each))) for each in everyone})
    apart, drawn = sorted(distinct, key=len)[:-1], random.Random(seed)
    return [int(drawn.choice(group)) for group in apart if awaiting.isdisjoint(group)]


def _milestones(pursuit: Pursuit) -> list[tuple[Event.What, str]]:
    """List the decisions that claim something, as the campaign's log words them."""
    found = [
        (Event.What.DROPPED, f"{each.system} < {each.rival} (n = {each.posts})")
        for each in convert(pursuit.decisions, list[LoggedDecision])
        if each.action == Action.DROPPED
    ]
    if pursuit.is_met:
        found.append((Event.What.GOAL_MET, "=" if pursuit.ending == Ending.TIE else pursuit.leader))
    elif pursuit.ending == Ending.BUDGET:
        found.append((Event.What.BUDGET_SPENT, ""))
    return found


def _log(
    campaign: Campaign, before: list[tuple[Event.What, str]], after: list[tuple[Event.What, str]]
) -> None:
    for what, subject in before:
        if (what, subject) not in after and what != Event.What.BUDGET_SPENT:
            undone = Event.What.UNDROPPED if what == Event.What.DROPPED else Event.What.GOAL_UNMET
            campaign.events.create(who="", what=undone, subject=subject)
    for what, subject in after:
        if (what, subject) not in before:
            campaign.events.create(who="", what=what, subject=subject)
