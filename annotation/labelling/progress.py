"""How much of a campaign is labelled."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.campaigns.models import Campaign, Labeler, Response, Stage
from annotation.labelling.models import Assignment

_COUNTED = Q(leased_until=None, seat__isnull=False)


@dataclass(frozen=True)
class LabelerProgress:
    name: str
    counted: int
    surplus: int
    working: int


@dataclass(frozen=True)
class Progress:
    posts: int
    complete_posts: int
    needed: int
    labelers: list[LabelerProgress]

    @property
    def counted(self) -> int:
        return sum(labeler.counted for labeler in self.labelers)


def counted_assignments(campaign: Campaign) -> QuerySet[Assignment]:
    return Assignment.objects.filter(_COUNTED, labeler__campaign=campaign)


def campaign_progress(campaign: Campaign) -> Progress:
    tallies = (
        Assignment.objects.filter(labeler__campaign=campaign)
        .values_list("labeler__name")
        .annotate(
            counted=Count("pk", filter=_COUNTED),
            surplus=Count("pk", filter=Q(leased_until=None, seat=None)),
            working=Count("leased_until"),
        )
        .order_by("labeler_id")
    )
    posts = campaign.posts.filter(Exists(Response.objects.filter(post=OuterRef("pk")))).count()
    by_post = counted_assignments(campaign).values("post").annotate(labelers=Count("pk"))
    return Progress(
        posts=posts,
        complete_posts=by_post.filter(labelers=campaign.overlap).count(),
        needed=posts * campaign.overlap,
        labelers=[LabelerProgress(*tally) for tally in tallies],
    )


def may_yet_label_counted_posts(campaign: Campaign, labelers: Sequence[Labeler]) -> bool:
    """Whether the counted labels, which name systems, cover a post still ahead of a labeler."""
    if campaign.stage == Stage.CLOSED:
        return False
    here = Assignment.objects.filter(post=OuterRef("pk"))
    unsettled = campaign.posts.filter(
        Exists(here.filter(_COUNTED)),
        Q(free_seats__gt=0) | Exists(here.filter(leased_until__isnull=False)),
    )
    return any(
        unsettled.filter(~Exists(here.filter(labeler=labeler, leased_until=None))).exists()
        for labeler in labelers
    )
