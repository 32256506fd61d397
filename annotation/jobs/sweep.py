"""What every worker does on the side, so that no job is forgotten."""

from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.db.models import F, Q
from django.db.models.functions import Now

from annotation.jobs.broker import publish
from annotation.jobs.models import Job, State, Worker

MAX_STALLS = 3
_MESSAGE_LOST_AFTER = timedelta(seconds=2)


def check_in(*, worker: str, queues: Collection[str]) -> None:
    beat = {"queues": " ".join(queues), "seen_at": Now()}
    Worker.objects.update_or_create(name=worker, defaults=beat)
    Worker.objects.filter(seen_at__lt=Now() - settings.WORKER_TIMEOUT).delete()


def check_out(*, worker: str) -> None:
    Worker.objects.filter(name=worker).delete()


def requeue_abandoned() -> None:
    """Take jobs back from workers that have gone silent, unless the job is what kills them."""
    abandoned = Job.objects.filter(
        state=State.RUNNING, heartbeat_at__lt=Now() - settings.WORKER_TIMEOUT
    )
    abandoned.filter(stalls__gte=MAX_STALLS).update(
        state=State.FAILED,
        error="Its worker died several times in a row. The machine may be short of memory.",
    )
    abandoned.filter(stalls__lt=MAX_STALLS).update(
        state=State.QUEUED, stalls=F("stalls") + 1, published_at=None
    )


def publish_next(*, queues: Collection[str]) -> None:
    """For an idle worker: a job still waiting has no message, or one that was lost."""
    unannounced = Q(published_at=None) | Q(published_at__lt=Now() - _MESSAGE_LOST_AFTER)
    if job := Job.objects.ready().filter(unannounced, queue__in=queues).order_by("pk").first():
        publish([job])
