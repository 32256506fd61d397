"""The job that generates one batch of a campaign's responses."""

import tempfile
from functools import lru_cache
from pathlib import Path

from annotation.campaigns.fills import FILL_TASK, finish_batch
from annotation.campaigns.models import Fill, Post, Response
from annotation.jobs.attempts import Attempt
from annotation.trained import storage
from models_core.checkpoint import Checkpoint
from models_core.device import memory_errors_explained
from models_core.generation import generate_together
from worker.app import desk, job


@job(FILL_TASK)
def fill_batch(attempt: Attempt) -> None:
    fill = Fill.objects.select_related("campaign", "model").get(run__jobs=attempt.job_id)
    systems = list(fill.systems.all())
    posts = list(Post.objects.filter(pk__in=attempt.arguments["posts"]).order_by("pk"))
    kinds = tuple(system.kind for system in systems)
    with memory_errors_explained("Free some memory, and retry."):
        checkpoint = _load(fill.model.folder, kinds)
        replies = list(
            generate_together(
                checkpoint, [post.turns for post in posts], systems=kinds, beam=fill.beam
            )
        )
    responses = [
        Response(system=system, post=post, rank=rank, **vars(response))
        for post, by_kind in zip(posts, replies, strict=True)
        for system in systems
        for rank, response in enumerate(by_kind[system.kind].responses, 1)
    ]
    finish_batch(attempt, fill=fill, responses=responses)


@lru_cache(maxsize=1)
def _load(stored: str, systems: tuple[str, ...]) -> Checkpoint:
    """Kept in memory from one batch to the next."""
    with tempfile.TemporaryDirectory() as scratch:
        checkpoint = Checkpoint.load(storage.fetch_checkpoint(stored, Path(scratch)), desk.device)
        checkpoint.preload(systems)
    return checkpoint
