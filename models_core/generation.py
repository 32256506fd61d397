"""Ranked responses to posts, as each system makes them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import torch
from torch import Tensor

from models_core import segmenter
from models_core.catalogue import DEFAULT_BEAM, Strategy, System, served_system
from models_core.checkpoint import Checkpoint
from models_core.networks.filter import Filter
from models_core.networks.sequences import Sequences
from models_core.search import Hypothesis, beam_search

LIST_LENGTH = 5
RESPONDING_MECHANISMS = 2  # in MARM

_POSTS_AT_ONCE = 10

Post = str | Sequence[str]
"""A text, or several turns. These models answer the last turn."""


@dataclass(frozen=True)
class Response:
    text: str
    score: float
    mechanism: int | None = None
    """Numbered from 1, as m0 is the termination mechanism."""


@dataclass(frozen=True)
class Reply:
    post: str
    responses: list[Response]
    expected_k: float | None = None


def generate(
    checkpoint: Checkpoint,
    posts: Sequence[Post],
    *,
    system: str | None = None,
    beam: int = DEFAULT_BEAM,
) -> Iterator[Reply]:
    """Each post's ranked responses, from `system` or else the system that was trained."""
    system = system or checkpoint.card.origin.system
    for replies in generate_together(checkpoint, posts, systems=[system], beam=beam):
        yield replies[system]


def generate_together(
    checkpoint: Checkpoint,
    posts: Sequence[Post],
    *,
    systems: Sequence[str],
    beam: int = DEFAULT_BEAM,
) -> Iterator[dict[str, Reply]]:
    """Each post's reply from several systems of one checkpoint, which share their searches."""
    served = [served_system(name, trained_system=checkpoint.card.origin.system) for name in systems]
    for start in range(0, len(posts), _POSTS_AT_ONCE):
        chunk = [
            [post] if isinstance(post, str) else post
            for post in posts[start : start + _POSTS_AT_ONCE]
        ]
        with torch.no_grad():
            batch = _Batch(checkpoint, [turns[-1] for turns in chunk], served, beam)
            lists = {system.name: _STRATEGIES[system.strategy](batch) for system in served}
            expected = batch.expected_sizes()
        for index, turns in enumerate(chunk):
            post = "\n".join(turns)
            yield {name: Reply(post, lists[name][index], expected[index]) for name in lists}


class _Batch:
    """A few posts, and the work on them that systems have in common."""

    def __init__(
        self, checkpoint: Checkpoint, posts: Sequence[str], systems: Sequence[System], beam: int
    ) -> None:
        self.network, self.vocabulary = checkpoint.network, checkpoint.vocabulary
        self.strategies = {system.strategy for system in systems}
        # A beam narrower than the list could not fill it with distinct responses.
        self.beam = max(beam, LIST_LENGTH, self.network.architecture.mechanisms)
        ids = [self.vocabulary.ids(segmenter.segment(post)) for post in posts]
        self.context = self.network.encode(Sequences.of_posts(ids, self.network.device))

    def search(
        self, context: Tensor, mechanisms: Tensor | None, wanted: Sequence[int]
    ) -> list[list[Hypothesis]]:
        conditioning = self.network.condition(context, mechanisms)
        return beam_search(
            self.network.decoder, self.vocabulary, conditioning, wanted=wanted, beam=self.beam
        )

    @cached_property
    def filter(self) -> Filter:
        return self.network.filter(self.context)

    def expected_sizes(self) -> Sequence[float | None]:
        if not self.network.architecture.elastic:
            return [None] * len(self.context)
        return self.filter.expected_size().tolist()

    @cached_property
    def by_mechanism(self) -> list[list[Response]]:
        """Likeliest mechanism first, each one's best response that no earlier one gave."""
        order = self.network.diverter(self.context).argsort(dim=-1, descending=True, stable=True)
        if Strategy.EVERY_MECHANISM in self.strategies:
            counts = [order.shape[1]] * len(order)
        else:
            counts = self.filter.rounded_size().tolist()
        posts = [post for post, count in enumerate(counts) for _ in range(count)]
        places = [place for count in counts for place in range(count)]
        mechanisms = order[posts, places]
        found = self.search(self.context[posts], mechanisms, [place + 1 for place in places])

        lists: list[list[Response]] = [[] for _ in counts]
        for post, mechanism, hypotheses in zip(posts, mechanisms.tolist(), found, strict=True):
            given = {response.text for response in lists[post]}
            fresh = (each for each in hypotheses if each.text not in given)
            lists[post] += [
                Response(new.text, new.score, mechanism + 1) for new in islice(fresh, 1)
            ]
        return lists


def _best_of_beam(batch: _Batch) -> list[list[Response]]:
    found = batch.search(batch.context, None, [LIST_LENGTH] * len(batch.context))
    return [[Response(each.text, each.score) for each in hypotheses] for hypotheses in found]


def _rerank_top_mechanisms(batch: _Batch) -> list[list[Response]]:
    """The likeliest mechanisms propose, and Eq. 1 over all mechanisms ranks."""
    network = batch.network
    log_prior = network.diverter(batch.context)
    proposers = log_prior.topk(RESPONDING_MECHANISMS).indices.flatten()
    context = batch.context.repeat_interleave(RESPONDING_MECHANISMS, dim=0)
    found = batch.search(context, proposers, [LIST_LENGTH] * len(proposers))

    proposals = [
        (search // RESPONDING_MECHANISMS, mechanism, hypothesis)
        for search, mechanism in enumerate(proposers.tolist())
        for hypothesis in found[search]
    ]
    posts = [post for post, _, _ in proposals]
    responses = Sequences.of_responses([each.ids for _, _, each in proposals], network.device)
    joint = log_prior[posts] + network.score_mechanisms(batch.context[posts], responses)
    scores = joint.logsumexp(dim=-1).tolist()

    lists: list[dict[str, Response]] = [{} for _ in batch.context]
    for (post, mechanism, hypothesis), score in zip(proposals, scores, strict=True):
        lists[post].setdefault(hypothesis.text, Response(hypothesis.text, score, mechanism + 1))
    return [sorted(each.values(), key=lambda one: -one.score)[:LIST_LENGTH] for each in lists]


def _selected_mechanisms(batch: _Batch) -> list[list[Response]]:
    sizes = batch.filter.rounded_size().tolist()
    return [responses[:size] for responses, size in zip(batch.by_mechanism, sizes, strict=True)]


_STRATEGIES: dict[Strategy, Callable[[_Batch], list[list[Response]]]] = {
    Strategy.BEST_OF_BEAM: _best_of_beam,
    Strategy.RERANK_TOP_MECHANISMS: _rerank_top_mechanisms,
    Strategy.SELECTED_MECHANISMS: _selected_mechanisms,
    Strategy.EVERY_MECHANISM: lambda batch: batch.by_mechanism,
}
