"""What the pages say about a campaign."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, F, Max, Q, QuerySet, TextField
from django.db.models.functions import Cast
from msgspec.json import decode

from annotation.campaigns.fills import count_requests
from annotation.campaigns.lifecycle import is_filled
from annotation.campaigns.models import Campaign, Fill, KnownAnswer, Post, Response, Stage, System
from annotation.jobs.status import RunStatus, run_status
from annotation.limits import MAX_RANK
from annotation.trained.trials import Trial, status_behind_trial, trial_of
from models_core.language_models.replies import Problem


@dataclass(frozen=True)
class FillStatus:
    fill: Fill
    generation: RunStatus
    training: RunStatus | None
    """While the model that it waits for is not ready."""
    trial: Trial | None = None
    """That of a language model."""

    @property
    def active(self) -> bool:
        return self.generation.active and not (self.training and self.training.stopped)

    @cached_property
    def requests(self) -> int | None:
        """How many requests a language model's fill makes in all, retries aside."""
        if not self.fill.model.language_model:
            return None
        roles = Post.objects.filter(campaign=self.fill.campaign_id).values_list("roles", flat=True)
        depths = self.fill.systems.values_list("depth", flat=True)
        return count_requests(self.fill.model, roles, depth=max(depths, default=0))

    @cached_property
    def rejection(self) -> str:
        """Why a language model's server rejected a post, if it did."""
        if not self.fill.model.language_model:
            return ""
        rejected = self.fill.replies.filter(problem=Problem.REJECTED).order_by("pk")
        return rejected.values_list("made_by", flat=True).first() or ""


def fill_statuses(campaign: Campaign) -> list[FillStatus]:
    if campaign.stage != Stage.DRAFT and is_filled(campaign):
        return []
    return [_fill_status(fill) for fill in campaign.fills.select_related("run", "model__run")]


def _fill_status(fill: Fill) -> FillStatus:
    model, trial = fill.model, trial_of(fill.model)
    training = run_status(model.run) if model.run and not model.ready else None
    return FillStatus(fill, status_behind_trial(fill.run, trial), training, trial)


def fills_with_seen_posts(campaign: Campaign) -> QuerySet[Fill]:
    return campaign.fills.exclude(seen_as_posts=0, seen_as_responses=0).select_related("model")


def systems_with_coverage(campaign: Campaign) -> QuerySet[System]:
    return (
        campaign.systems.select_related("fill__model")
        .annotate(
            response_count=Count("responses", filter=Q(responses__rank__lte=F("depth"))),
            post_count=Count("responses__post", distinct=True),
        )
        .order_by("pk")
    )


def contents_of(campaign: Campaign) -> tuple[object, ...]:
    """Make a summary that changes whenever its posts, systems, responses or known answers do."""
    responses = Response.objects.filter(system__campaign=campaign)
    systems = list(campaign.systems.values_list("pk", "depth"))
    known = campaign.known_answers.aggregate(Max("pk"), Count("pk"))
    return systems, campaign.posts.count(), responses.count(), known


def has_waiting_additions(campaign: Campaign) -> bool:
    own = Response.objects.filter(system__campaign=campaign, pending=True)
    return campaign.systems.filter(pending=True).exists() or own.exists()


def usual_depth(campaign: Campaign) -> int:
    """Give the depth that an added system is cut to, unless another is asked for."""
    return int(campaign.systems.aggregate(most=Max("depth", default=MAX_RANK))["most"])


def known_answer_counts(campaign: Campaign) -> dict[str, int]:
    return {use: campaign.known_answers.filter(use=use).count() for use in KnownAnswer.Use.values}


def post_texts(posts: QuerySet[Post]) -> dict[int, tuple[str, str]]:
    """Give each post's id and text by its row, five times as fast as the field would decode."""
    rows = posts.values_list("pk", "key", Cast("turns", TextField()))
    return {pk: (key, "\n".join(decode(turns))) for pk, key, turns in rows}
