"""When labelers are given what: a campaign's stages, and its rounds of additions."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.campaigns.display import display_of
from annotation.campaigns.goals import append_posts, note_revision, seats_in, start_pursuit
from annotation.campaigns.models import Campaign, Event, Post, Response, Stage
from annotation.campaigns.pairing import extend_pairs
from annotation.jobs.status import all_done
from models_core.errors import UserError
from models_core.text.posts import pooled_text

ANSWERED = Exists(Response.objects.judged().filter(post=OuterRef("pk")))
_POSTS_AT_ONCE = 5_000
_NEXT_STAGES = {
    Stage.DRAFT: [Stage.OPEN],
    Stage.OPEN: [Stage.PAUSED, Stage.CLOSED],
    Stage.PAUSED: [Stage.OPEN, Stage.CLOSED],
    Stage.CLOSED: [Stage.OPEN],
}


def dealable(campaign: Campaign) -> Exists:
    """Match the posts that have something to ask about: a response, or else a pair."""
    if campaign.has_singles:
        return ANSWERED
    # Counted and not joined: just after an import, PostgreSQL plans such a join very badly.
    own = Response.objects.judged().filter(post=OuterRef("pk")).values("post")
    paired = own.annotate(systems=Count("system", distinct=True)).filter(systems__gt=1)
    if campaign.baseline:
        of_baseline = Count("pk", filter=Q(system__name=campaign.baseline))
        paired = paired.annotate(of_baseline=of_baseline).filter(of_baseline__gt=0)
    return Exists(paired)


def open_seats(campaign: Campaign) -> None:
    """Give seats to the posts of a campaign that is opening, but for those with nothing to ask."""
    # Retrieval can find nothing for a post, and one system alone makes no pair.
    campaign.posts.filter(dealable(campaign)).update(free_seats=seats_in(campaign))
    campaign.posts.exclude(dealable(campaign)).update(free_seats=0)


def lock(campaign: Campaign) -> Campaign:
    """Read the campaign as it is now, and hold its row until the transaction ends.

    SQLite ignores the row lock, but there a transaction already has the database to itself.
    """
    return Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)


def is_filled(campaign: Campaign) -> bool:
    return all_done(list(campaign.fills.values_list("run", flat=True)))


def has_responses(campaign: Campaign) -> bool:
    return Response.objects.judged().filter(system__campaign=campaign).exists()


def next_stages(campaign: Campaign) -> list[Stage]:
    # A post's pool must be whole before anyone is given it. Later additions wait by themselves.
    if not campaign.collects:
        return []
    if campaign.stage == Stage.DRAFT and not (is_filled(campaign) and has_responses(campaign)):
        return []
    return _NEXT_STAGES[Stage(campaign.stage)]


@transaction.atomic
def move_to(campaign: Campaign, stage: str, *, who: str = "") -> None:
    """Change the stage. To open a draft, use `labelling.release`, which runs the checks first."""
    campaign = lock(campaign)
    if stage == campaign.stage:
        return
    if stage not in next_stages(campaign):
        raise UserError(_("That is not possible at this stage of the campaign."))
    if campaign.stage == Stage.DRAFT:
        start_pursuit(campaign)
        open_seats(campaign)
        campaign.display = display_of(campaign)
    elif stage == Stage.OPEN:
        campaign.resumed_at = timezone.now()
    campaign.stage = stage
    campaign.save(update_fields=["stage", "resumed_at", "display", "main_measure", "margin"])
    note_revision(campaign)  # Closing takes a last look, and opening again takes it back.
    campaign.events.create(who=who, what=Event.What.STAGE, subject=stage)


def lock_draft(campaign: Campaign) -> Campaign:
    """Lock a campaign for a change to what labelers see, and refuse if it has been opened."""
    campaign = lock(campaign)
    if campaign.stage not in {Stage.IMPORTING, Stage.DRAFT}:
        raise UserError(_("Opening the campaign froze what labelers see, so this cannot change."))
    return campaign


def start_round(campaign: Campaign) -> QuerySet[Post]:
    """Make the waiting responses part of their pools, and give the dealt posts whose pools grow.

    The caller holds the campaign's lock.
    """
    grown, next_round = _gaining_texts(campaign) if campaign.has_singles else [], campaign.round + 1
    if campaign.has_pairs:
        grown = sorted(extend_pairs(campaign, set(grown)).union(grown))
    for start in range(0, len(grown), _POSTS_AT_ONCE):
        Post.objects.filter(pk__in=grown[start : start + _POSTS_AT_ONCE]).update(round=next_round)
    if grown:
        campaign.round = next_round
        campaign.save(update_fields=["round"])
    Response.objects.filter(system__campaign=campaign, pending=True).update(pending=False)
    campaign.systems.update(pending=False)
    unseated = campaign.posts.filter(dealable(campaign), free_seats=0, assignments=None)
    if campaign.is_steered:
        append_posts(campaign)
    unseated.update(free_seats=seats_in(campaign))
    return campaign.posts.filter(round=next_round)


def _gaining_texts(campaign: Campaign) -> list[int]:
    """List, in order, the posts with a pool that a waiting response would add to."""
    waiting = Response.objects.waiting_in(campaign).within_depth()
    new = defaultdict(set)
    for post, text in waiting.values_list("post", "text").iterator():
        new[post].add(pooled_text(text))
    dealt, pooled = Response.objects.judged().filter(post__in=waiting.values("post")), set()
    for post, text in dealt.values_list("post", "text").iterator():
        new[post].discard(pooled_text(text))
        pooled.add(post)
    return sorted(post for post in pooled if new[post])
