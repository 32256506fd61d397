"""Beam search over many posts and mechanisms at once."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from models_core.networks.decoder import Conditioning, Decoder
from models_core.networks.sequences import MAX_RESPONSE_WORDS
from models_core.vocabulary import END, RESERVED, START, Vocabulary

# Bounds memory, whatever the beam and the number of searches.
_NUMBERS_AT_ONCE = {"cpu": 2**23, "cuda": 2**28}
_BLOCK = 32


class Hypothesis(NamedTuple):
    score: float
    """log p(y | context), with no length normalisation."""
    text: str
    ids: list[int]


@torch.no_grad()
def beam_search(
    decoder: Decoder,
    vocabulary: Vocabulary,
    conditioning: Conditioning,
    *,
    wanted: Sequence[int],
    beam: int,
    max_words: int = MAX_RESPONSE_WORDS,
    first_word_bonus: Tensor | None = None,
) -> list[list[Hypothesis]]:
    """For each row of `conditioning`, its `wanted` best distinct responses, best first.

    No response is empty or holds the unknown word. `first_word_bonus` [V] is added to the score
    of a response for its first word.
    """
    attended = conditioning.memory.values[0].numel() if conditioning.memory else 0
    budget = _NUMBERS_AT_ONCE[conditioning.first_state.device.type]
    together = max(1, budget // (beam * (len(vocabulary) + attended)))
    found: list[list[Hypothesis]] = []
    for start in range(0, len(conditioning), together):
        rows = slice(start, start + together)
        finished = _Finished(vocabulary, wanted[rows])
        _search(
            decoder,
            conditioning[rows],
            finished,
            beam=beam,
            max_words=max_words,
            bonus=first_word_bonus,
        )
        found += finished.lists
    return found


class _Finished:
    """Each search's best complete responses so far."""

    def __init__(self, vocabulary: Vocabulary, wanted: Sequence[int]) -> None:
        self._vocabulary = vocabulary
        self._wanted = wanted
        self.lists: list[list[Hypothesis]] = [[] for _ in wanted]
        self.bars = [-torch.inf] * len(wanted)
        """The score that a response must beat to enter each list."""

    def add(self, searches: Tensor, scores: Tensor, prefixes: Tensor) -> None:
        arrivals = defaultdict(list)
        for search, score, ids in zip(
            searches.tolist(), scores.tolist(), prefixes.tolist(), strict=True
        ):
            if score > self.bars[search]:
                arrivals[search].append(Hypothesis(score, self._vocabulary.text(ids), ids))
        for search, new in arrivals.items():
            # Different words can spell one text. Its best spelling stands for it.
            best: dict[str, Hypothesis] = {}
            for hypothesis in sorted(self.lists[search] + new, reverse=True):
                best.setdefault(hypothesis.text, hypothesis)
            self.lists[search] = kept = list(best.values())[: self._wanted[search]]
            if len(kept) == self._wanted[search]:
                self.bars[search] = kept[-1].score


def _search(
    decoder: Decoder,
    conditioning: Conditioning,
    finished: _Finished,
    *,
    beam: int,
    max_words: int,
    bonus: Tensor | None,
) -> None:
    # N live hypotheses, grouped by the search that each belongs to, at a slot of its beam.
    state = conditioning.first_state
    searches = torch.arange(len(state), device=state.device)
    slots = torch.zeros_like(searches)
    scores = state.new_zeros(len(state))
    prefixes = torch.full_like(searches[:, None], START)

    for length in range(max_words + 1):
        logits, state = decoder.step(conditioning, searches, prefixes[:, -1], state)
        offsets = scores - logits.logsumexp(dim=-1)
        end_scores = offsets + logits[:, END]
        if bonus is not None and not length:
            logits += bonus
        logits[:, :RESERVED] = -torch.inf
        best, parents, words = _best_extensions(
            logits, offsets, searches, slots, shape=(len(conditioning), beam)
        )
        if length:
            # An ending counts if it would have made the beam. At the length limit, all do.
            ends = (end_scores >= best[searches, -1]) | (length == max_words)
            finished.add(searches[ends], end_scores[ends], prefixes[ends, 1:])

        # From here on scores only fall, so dropping what is below the bar changes no result.
        live = best > best.new_tensor(finished.bars)[:, None]
        searches, slots = live.nonzero().unbind(dim=-1)
        if not len(searches):
            return
        scores, parents = best[live], parents[live]
        state = state[parents]
        prefixes = torch.cat([prefixes[parents], words[live][:, None]], dim=-1)


def _best_extensions(
    logits: Tensor, offsets: Tensor, searches: Tensor, slots: Tensor, *, shape: tuple[int, int]
) -> tuple[Tensor, Tensor, Tensor]:
    """The score, parent and word of each search's best extensions, each [searches, beam].

    Exact, in two stages: the k best words lie in the k blocks of words with the best maxima.
    """
    count, beam = shape
    if spare := -logits.shape[1] % _BLOCK:
        logits = functional.pad(logits, (0, spare), value=-torch.inf)
    blocks = logits.unflatten(1, (-1, _BLOCK))  # [N, blocks, _BLOCK]
    per_row = blocks.shape[1]

    row_at = searches.new_zeros(shape)
    row_at[searches, slots] = torch.arange(len(searches), device=searches.device)
    maxima = logits.new_full((count, beam, per_row), -torch.inf)
    maxima[searches, slots] = blocks.amax(dim=-1) + offsets[:, None]
    top_maxima, chosen = maxima.flatten(1).topk(beam, sorted=False)
    rows, block = row_at.gather(1, chosen // per_row), chosen % per_row

    candidates = blocks[rows, block] + offsets[rows][..., None]  # [count, beam, _BLOCK]
    candidates.masked_fill_(top_maxima.isinf()[..., None], -torch.inf)  # empty slots
    best, index = candidates.flatten(1).topk(beam)
    among = index // _BLOCK
    return best, rows.gather(1, among), block.gather(1, among) * _BLOCK + index % _BLOCK
