"""The jobs. Each joins `models_core` to an action of `annotation`."""

import tempfile
import time
from functools import lru_cache
from pathlib import Path

from annotation.campaigns.fills import FILL_TASK, finish_batch
from annotation.campaigns.models import Fill, Post, Response
from annotation.jobs.attempts import Attempt
from annotation.trained import storage
from annotation.trained.actions import TRAIN_TASK, keep_training_state
from annotation.trained.models import TrainedModel
from models_core.card import Card
from models_core.checkpoint import Checkpoint
from models_core.corpus import read_corpus
from models_core.errors import UserError
from models_core.generation import generate_together
from models_core.settings import TrainingSettings
from models_core.training.trainer import Observer, train
from worker.app import desk, job

_REPORT_EVERY_SECONDS = 0.5


class _Reporter(Observer):
    def __init__(self, attempt: Attempt, local: Path) -> None:
        self.attempt, self.local = attempt, local
        self.reported_at: float | None = None

    def stepped(self, step: int, steps: int) -> None:
        if self.reported_at is None or time.monotonic() - self.reported_at >= _REPORT_EVERY_SECONDS:
            self.attempt.report(step / steps)
            self.reported_at = time.monotonic()

    def saved(self, card: Card) -> None:
        # Before the first step there is nothing to keep, and no progress to claim.
        if self.reported_at is not None:
            keep_training_state(self.attempt, local=self.local, card=card, finished=False)


@job(TRAIN_TASK)
def train_model(attempt: Attempt) -> None:
    model = TrainedModel.objects.get(pk=attempt.arguments["model"])
    corpus = read_corpus(storage.fetch_corpus(attempt.arguments["corpus"], name=model.corpus_name))
    settings = TrainingSettings(**attempt.arguments["settings"])
    with tempfile.TemporaryDirectory() as folder:
        local = Path(folder)
        if model.folder:
            storage.fetch_checkpoint(model.folder, local)
        card = train(
            corpus, local, settings, observer=_Reporter(attempt, local), device=desk.device
        )
        keep_training_state(attempt, local=local, card=card, finished=True)


@job(FILL_TASK)
def fill_batch(attempt: Attempt) -> None:
    fill = Fill.objects.select_related("campaign", "model").get(run__jobs=attempt.job_id)
    systems = list(fill.systems.all())
    posts = list(Post.objects.filter(pk__in=attempt.arguments["posts"]).order_by("pk"))
    replies = generate_together(
        _load(fill.model.folder),
        [post.turns for post in posts],
        systems=[system.kind for system in systems],
        beam=fill.beam,
    )
    responses = [
        Response(system=system, post=post, rank=rank, **vars(response))
        for post, by_kind in zip(posts, replies, strict=True)
        for system in systems
        for rank, response in enumerate(by_kind[system.kind].responses, 1)
    ]
    finish_batch(attempt, fill=fill, responses=responses)


@lru_cache(maxsize=1)
def _load(stored: str) -> Checkpoint:
    with tempfile.TemporaryDirectory() as folder:
        storage.fetch_checkpoint(stored, Path(folder))
        try:
            return Checkpoint.load(folder, desk.device)
        except UserError as error:
            raise UserError(str(error).replace(folder, stored)) from error
