"""The job that computes a campaign's automatic measures."""

import tempfile
from pathlib import Path

from annotation.campaigns.models import Campaign
from annotation.jobs.attempts import Attempt, SupersededError
from annotation.results.measuring import MEASURE_TASK, finish_measuring, posts_and_responses
from annotation.results.models import Measuring
from annotation.results.tracking import measure_automatically
from annotation.trained import storage
from models_core.vectors import WordVectors
from worker.app import job


@job(MEASURE_TASK)
def measure_campaign(attempt: Attempt) -> None:
    measuring = Measuring.objects.filter(run__jobs=attempt.job_id).first()
    if measuring is None:
        raise SupersededError
    posts, listed = posts_and_responses(measuring.campaign)
    vectors = _vectors(measuring.campaign) if any(post.references for post in posts) else None
    finish_measuring(attempt, measuring, measure_automatically(posts, listed, vectors))


def _vectors(campaign: Campaign) -> WordVectors | None:
    """Those of its first trained model, for all systems."""
    fill = campaign.fills.filter(model__ready=True).exclude(model__folder="").first()
    if fill is None:
        return None
    from models_core.checkpoint import Checkpoint  # Few of this queue's jobs need torch.

    with tempfile.TemporaryDirectory() as scratch:
        folder = storage.fetch_checkpoint(fill.model.folder, Path(scratch))
        return Checkpoint.load(folder, "cpu").vectors
