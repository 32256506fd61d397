"""What the admin's page, the API and the commands say of a campaign's scorers."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from annotation.campaigns.models import Campaign, Response
from annotation.jobs.status import RunStatus
from annotation.results.models import Judging
from annotation.results.scorers.storage import described_scorers, judging_of
from annotation.scoring.scorers import ScorerInfo
from annotation.trained.trials import Trial, status_behind_trial, trial_of
from models_core.language_models.replies import Problem


@dataclass(frozen=True)
class JudgeStatus:
    run: RunStatus
    trial: Trial | None
    requests: int
    """How many it was last allowed to make, retries aside."""
    posts: int
    """How many it has judged."""
    unasked: int
    """How many responses it has yet to be asked about."""
    problems: dict[str, int]
    """How many of its replies held no verdict, by the cause."""
    rejection: str
    """Why its server rejected a request, if it did."""


@dataclass(frozen=True)
class ScorerStatus:
    id: int
    info: ScorerInfo
    scores: int
    unreadable: int
    judge: JudgeStatus | None


def scorer_statuses(campaign: Campaign) -> list[ScorerStatus]:
    statuses = []
    for row, info in described_scorers(campaign):
        sums = row.bundles.aggregate(
            scores=Sum("readable", default=0), none=Sum("unreadable", default=0)
        )
        judging = judging_of(row)
        judge = _judge_status(judging, campaign) if judging else None
        statuses.append(ScorerStatus(row.pk, info, sums["scores"], sums["none"], judge))
    return statuses


def _judge_status(judging: Judging, campaign: Campaign) -> JudgeStatus:
    trial, faulty = trial_of(judging.model), judging.replies.exclude(problem="")
    done = judging.scorer.bundles.aggregate(posts=Count("pk"), seen=Sum("responses", default=0))
    rejections = faulty.filter(problem=Problem.REJECTED).values_list("made_by", flat=True)
    return JudgeStatus(
        run=status_behind_trial(judging.run, trial),
        trial=trial,
        requests=judging.requests,
        posts=done["posts"],
        unasked=Response.objects.judged_in(campaign).count() - done["seen"],
        problems=dict(faulty.values_list("problem").annotate(Count("pk")).order_by("problem")),
        rejection=rejections.first() or "",
    )
