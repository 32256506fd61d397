"""All the measures that need only a system's responses, wherever they came from."""

from collections.abc import Sequence

from models_core.measures.embedding import embedding_measures
from models_core.measures.measure import Measure
from models_core.measures.surface import bleu, distinct
from models_core.vectors import WordVectors

DEPTHS = (1, 5)


def measure_responses(
    lists: Sequence[Sequence[str]], references: Sequence[Sequence[str]], vectors: WordVectors | None
) -> dict[str, Measure]:
    """From each post's ranked responses and references. A skipped post counts as an empty reply."""
    scored = [
        (next(iter(each), ""), own) for each, own in zip(lists, references, strict=True) if own
    ]
    firsts, theirs = [first for first, _ in scored], [own for _, own in scored]
    return {
        "bleu_4": bleu(firsts, theirs),
        **{f"distinct_{n}_at_{k}": distinct(lists, n=n, depth=k) for k in DEPTHS for n in (1, 2)},
        **embedding_measures(firsts, theirs, vectors),
    }
