"""What a design will show of each post, worked out before any pair is drawn."""

from collections import Counter, defaultdict
from typing import NamedTuple

from annotation.campaigns.designs import PairScheme
from annotation.campaigns.threats import Lists

FirstTexts = dict[str, dict[str, str]]
"""Each system's first response, by the id of the post and then the name of the system."""


class PairLoad(NamedTuple):
    """What one labeler gets of a post. With a sample, it is an estimate."""

    pairs: float
    characters: float


def first_texts(systems: dict[str, Lists]) -> FirstTexts:
    posts: FirstTexts = defaultdict(dict)
    for name, lists in systems.items():
        for key, texts in lists.items():
            posts[key][name] = texts[0]
    return dict(posts)


def load_of(design: PairScheme, texts: dict[str, str]) -> PairLoad:
    """Count a post's pairs of different texts, and the characters in them."""
    if not (drawn := design.count(texts)):
        return PairLoad(0, 0)
    givers = Counter(texts.values())
    others, characters = len(givers) - 1, sum(map(len, givers))
    if design.baseline:
        own = texts[design.baseline]
        possible, tied = len(texts) - 1, givers[own] - 1
        distinct, characters = others, characters + (others - 1) * len(own)
    else:
        possible, tied = _pairs_of(len(texts)), sum(map(_pairs_of, givers.values()))
        distinct, characters = _pairs_of(len(givers)), characters * others
    shown = min(distinct, drawn * (possible - tied) / possible)
    return PairLoad(shown, characters * shown / distinct if distinct else 0)


def shows_baseline_twice(baseline: str, texts: dict[str, str]) -> bool:
    """Say whether a post has two texts to set against the baseline's."""
    return baseline in texts and len(set(texts.values())) > 2


def _pairs_of(count: int) -> int:
    return count * (count - 1) // 2
