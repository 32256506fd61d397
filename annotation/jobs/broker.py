"""Telling workers about jobs. A message may be lost or doubled without harm."""

from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models.functions import Now

from annotation.jobs.models import Job

if TYPE_CHECKING:
    from celery import Celery


@cache
def _client() -> "Celery":
    from celery import Celery  # With no Redis, the web process never needs it.

    client = Celery(set_as_current=False)
    client.config_from_object(settings.CELERY)
    return client


def publish(jobs: list[Job]) -> None:
    Job.objects.filter(pk__in=[job.pk for job in jobs]).update(published_at=Now())
    for job in jobs:
        send(job.task, job.pk, queue=job.queue)


def send(task: str, row_id: int, *, queue: str) -> None:
    _client().send_task(task, [row_id], queue=queue, retry=False)
