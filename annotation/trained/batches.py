"""One job's requests to a language model, for a fill or for a judge."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from threading import current_thread
from typing import Generic, TypeVar

from django.db import connection, transaction

from annotation.jobs.attempts import Attempt
from annotation.jobs.models import Job, JobState
from models_core.errors import UserError
from models_core.language_models.asking import ask_all, ask_one
from models_core.language_models.prompts import TRIAL, Prompt
from models_core.language_models.replies import ChatReply, Problem
from models_core.language_models.speaker import Speaker
from models_core.text.turns import replies_in

Slot = TypeVar("Slot", bound=tuple[int, Hashable])
"""A post's id, and what tells one of its requests from the others."""

_FEW_POSTS = 4


@contextmanager
def stopping_the_run(attempt: Attempt) -> Iterator[None]:
    """Cancel the batches that wait if this one fails.

    They would only meet the same fault, and a server may have asked us to wait.
    """
    try:
        yield
    except UserError:
        others = Job.objects.filter(run__jobs=attempt.job_id, state=JobState.QUEUED)
        others.update(state=JobState.CANCELLED)
        raise


class RequestBatch(Generic[Slot]):
    """The replies that a job still lacks. Each goes to `store` as it arrives, turn by turn."""

    def __init__(
        self,
        attempt: Attempt,
        prompts: Mapping[Slot, Prompt],
        store: Callable[[Slot, ChatReply], None],
    ) -> None:
        self._attempt, self._write, self._thread = attempt, store, current_thread()
        self._lacking, self._size = dict(prompts), len(prompts)
        self._posts = len({post for post, _ in prompts})
        self._rejected: dict[Slot, ChatReply] = {}

    def note(self, slot: Slot, text: str, *, has_problem: bool) -> None:
        """Take note of a response so far, which may still lack its later turns."""
        prompt = self._lacking[slot]._replace(earlier=replies_in(text))
        if has_problem or prompt.is_answered:
            del self._lacking[slot]
        else:
            self._lacking[slot] = prompt

    def ask(self, speaker: Speaker, *, only: Iterable[Slot] = (), harmless: Prompt = TRIAL) -> None:
        """Ask for what is lacking, or `only` for some of it.

        A server that rejects even the `harmless` prompt is itself at fault.
        """
        with stopping_the_run(self._attempt):
            prompts = {slot: self._lacking[slot] for slot in only or self._lacking}
            ask_all(speaker, prompts, self._keep, watch=self._report, keep_late=self._keep_late)
            if self._rejected:
                self._keep_rejections(speaker, harmless)

    def _keep_rejections(self, speaker: Speaker, harmless: Prompt) -> None:
        # A rejection is about its post only if most posts pass, and a harmless one still does.
        many = len({post for post, _ in self._rejected}) > max(_FEW_POSTS, self._posts / 2)
        if many or ask_one(speaker, harmless, watch=self._report).problem == Problem.REJECTED:
            raise UserError(next(iter(self._rejected.values())).made_by)
        for slot, reply in self._rejected.items():
            self._store(slot, reply)
        self._rejected.clear()

    def _report(self, delay: str) -> None:
        self._attempt.report(1 - len(self._lacking) / self._size, None, delay=delay)

    def _keep(self, slot: Slot, reply: ChatReply) -> None:
        self.note(slot, reply.text, has_problem=bool(reply.problem))
        if reply.problem == Problem.REJECTED:
            self._rejected[slot] = reply
            return
        self._store(slot, reply)
        with self._attempt.saving():
            self._report("")

    def _keep_late(self, slot: Slot, reply: ChatReply) -> None:
        """Keep what arrives after a cancellation, so that resuming does not pay for it again."""
        try:
            if reply.problem != Problem.REJECTED:
                self._store(slot, reply)
        finally:
            if current_thread() is not self._thread:
                connection.close()

    @transaction.atomic
    def _store(self, slot: Slot, reply: ChatReply) -> None:
        # A later attempt may have played other turns, which these must not be mixed with.
        if self._attempt.is_latest:
            self._write(slot, reply)
