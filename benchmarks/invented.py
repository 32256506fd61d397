"""A corpus with the word frequencies and lengths of chat, for timing where there is no real one."""

import random
from itertools import accumulate

from models_core.corpus import Pair

_WORDS = [f"w{number}" for number in range(30_000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_STOCK_REPLIES = 500
_STOCK_SHARE = 0.3


def pairs(count: int, seed: int = 0) -> list[Pair]:
    rng = random.Random(seed)

    def text(median: float) -> str:
        length = max(1, round(median * rng.lognormvariate(0, 0.6)))
        return " ".join(rng.choices(_WORDS, cum_weights=_ZIPF, k=length))

    stock = [text(3) for _ in range(_STOCK_REPLIES)]

    def response() -> str:
        if rng.random() < _STOCK_SHARE:
            return rng.choices(stock, cum_weights=_ZIPF[:_STOCK_REPLIES])[0]
        return text(11)

    return [Pair(text(10), response()) for _ in range(count)]
