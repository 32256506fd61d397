"""The Celery app, and how a message becomes an attempt at a job."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

from celery import Celery
from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections

from annotation.jobs.attempts import Attempt, SupersededError
from models_core.errors import UserError

logger = logging.getLogger(__name__)

TASK_MODULES = {
    "batch": (
        "worker.filling",
        "worker.judging",
        "worker.surveying",
        "worker.training",
        "worker.trials",
    ),
    "quick": ("worker.automatic_measures", "worker.reading", "worker.trials"),
    "demo": ("worker.answering",),
}

app = Celery("rejoinder")
app.config_from_object(settings.CELERY)


@dataclass
class WorkerState:
    """What this process is working on, shared with the thread that sends its heartbeats."""

    name: str = ""
    device: str = "auto"
    attempt: Attempt | None = None
    cleared: Event = field(default_factory=Event)


worker_state = WorkerState()

Work = Callable[[Attempt], None]


def job(name: str) -> Callable[[Work], Work]:
    """Register a function as the task for jobs of this name."""

    def register(work: Work) -> Work:
        @app.task(name=name)  # type: ignore[untyped-decorator]
        def task(job_id: int) -> None:
            close_old_connections()
            run_job(job_id, work)

        return work

    return register


def run_job(job_id: int, work: Work) -> None:
    attempt = worker_state.attempt = Attempt.claim(job_id, worker_state.name)
    if attempt is None:
        return
    start = time.monotonic()
    logger.info("Job %s began: %s, attempt %s.", job_id, work.__name__, attempt.number)
    try:
        work(attempt)
        logger.info("Job %s is done, after %.1f s.", job_id, time.monotonic() - start)
    except SupersededError:
        logger.info("Job %s was cancelled or given to another worker.", job_id)
    except UserError as error:
        logger.warning("Job %s failed. Its page says why.", job_id)  # The cause may quote a file.
        attempt.fail(str(error))
    except (InterfaceError, OperationalError):
        # Not the job's fault. With its heartbeat stopped, it is queued again.
        logger.exception("Job %s lost the database.", job_id)
    except Exception as error:
        logger.exception("Job %s failed.", job_id)
        attempt.fail(f"{type(error).__name__}: {error}")
    finally:
        worker_state.attempt = None
        worker_state.cleared.set()
