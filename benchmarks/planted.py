"""A corpus with a known answer: each kind of post admits a known set of response styles."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from models_core.corpus import Pair

STYLES = [
    "i love {} so much",
    "why do you like {}?",
    "{} is terrible",
    "tell me more about {} please",
    "never heard of {}",
    "wow, {} again!",
    "my sister has {} too",
    "let us try {} tomorrow",
]
KINDS = {"one": STYLES[:1], "two": STYLES[1:3], "four": STYLES[3:7], "eight": STYLES}
TOPICS = ["tea", "chess", "jazz", "snow", "maths", "rice", "golf", "opera"] + [
    f"topic{n}" for n in range(12)
]
FILLERS = [f"word{number}" for number in range(30)]


class Planted(NamedTuple):
    kind: str
    post: str
    true_responses: list[str]


def posts(count: int, seed: int) -> Iterator[Planted]:
    rng = random.Random(seed)
    for _ in range(count):
        kind, topic = rng.choice(list(KINDS)), rng.choice(TOPICS)
        words = rng.sample([kind, topic, *rng.sample(FILLERS, 2)], 4)
        yield Planted(kind, " ".join(words), [style.format(topic) for style in KINDS[kind]])


def pairs(count: int, seed: int = 0) -> list[Pair]:
    rng = random.Random(f"responses {seed}")
    return [Pair(post, rng.choice(true)) for _, post, true in posts(count, seed)]
