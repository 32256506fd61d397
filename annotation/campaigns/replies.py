"""Filling a batch of posts from a language model."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from annotation.campaigns.models import Fill, Post, Reply, Response, System
from annotation.jobs.attempts import Attempt
from annotation.trained.batches import RequestBatch
from models_core.language_models.prompts import Prompt
from models_core.language_models.replies import ChatReply
from models_core.language_models.speaker import Speaker


def ask_for_responses(
    attempt: Attempt, fill: Fill, posts: Sequence[Post], speaker: Speaker, *, each: int
) -> list[Response]:
    """Ask only for what no earlier attempt got. A reply with a problem takes no rank."""
    system, stored = fill.systems.get(), fill.replies.filter(post__in=posts)
    count = min(each, system.depth)
    prompts = {
        (post.pk, number): Prompt(post.turns, number, post.roles).with_context(post.context)
        for post in posts
        for number in range(count)
    }

    def store(slot: tuple[int, int], reply: ChatReply) -> None:
        fields = reply._asdict() | {"problem": reply.problem or ""}
        Reply.objects.update_or_create(fields, fill=fill, post_id=slot[0], number=slot[1])

    batch = RequestBatch(attempt, prompts, store)
    for row in stored.filter(number__lt=count):
        batch.note((row.post_id, row.number), row.text, has_problem=bool(row.problem))
    batch.ask(speaker)
    return _ranked(system, stored.filter(problem="").order_by("post", "number"))


def _ranked(system: System, usable: Iterable[Reply]) -> list[Response]:
    return [
        Response(
            system=system, post_id=post, rank=rank, text=r.text, seed=r.seed, made_by=r.made_by
        )
        for post, own in groupby(usable, key=lambda reply: reply.post_id)
        for rank, r in enumerate(own, 1)
    ]
