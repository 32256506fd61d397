"""Times one tool's fit. It runs as a script in that tool's own environment.

It reads a table of votes, and then prints a line of JSON for each line that it is sent. Every
tool starts from the same DataFrame of names, and ends with strengths and their intervals.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

RESAMPLES = 100
"""A tenth of evalica's default. Its default method, BCa, would also refit once for each vote."""

Strengths = dict[str, float]


def rejoinder(table: Any, *, with_gaps: bool = False) -> Strengths:
    from annotation.stats.bradley_terry import STRENGTH, Ranking
    from annotation.stats.votes import Votes

    systems, names = pd.factorize(pd.concat([table.model_a, table.model_b]))
    post, labeler = (pd.factorize(table[each])[0] for each in ("post", "labeler"))
    winner, words = pd.factorize(table.winner)
    value = words.map({"model_a": 1, "tie": 0.5, "model_b": 0}).to_numpy()[winner]
    first, second = systems.reshape(2, -1)
    ranking = Ranking(Votes(post, labeler, first, second, first, second, value), len(names))
    estimates = [ranking.estimate(each, STRENGTH) for each in range(len(names))]
    for each in estimates:
        each.intervals()
    if with_gaps:
        ranking.gaps(range(len(names)), STRENGTH)
    return {name: each.value.item() for name, each in zip(names, estimates, strict=True)}


def arena_rank(table: Any) -> Strengths:
    """Follows the example in its README, which gives intervals in closed form."""
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    dataset = PairDataset.from_pandas(table)
    model = BradleyTerry(n_competitors=len(dataset.competitors))
    found = model.compute_ratings_and_cis(dataset, significance_level=0.05)
    found["rating_upper"].block_until_ready()
    strengths = np.asarray(found["ratings"]) / model.alpha
    return dict(zip(dataset.competitors, strengths.tolist(), strict=True))


def evalica(table: Any) -> Strengths:
    from evalica import Winner, bootstrap, bradley_terry

    winners = table.winner.map({"model_a": Winner.X, "tie": Winner.Draw, "model_b": Winner.Y})
    votes = table.model_a, table.model_b, winners
    found = bootstrap(bradley_terry, *votes, n_resamples=RESAMPLES, bootstrap_method="percentile")
    return {name: float(np.log(score)) for name, score in found.result.scores.items()}


FITS: dict[str, Callable[[Any], Strengths]] = {
    "rejoinder": rejoinder,
    "rejoinder, all gaps": partial(rejoinder, with_gaps=True),
    "arena-rank": arena_rank,
    "evalica": evalica,
}


def main(name: str, path: str) -> None:
    table = pd.read_csv(path)
    for _ in sys.stdin:
        wall, processor = time.perf_counter(), time.process_time()
        strengths = FITS[name](table)
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        print(json.dumps([wall, processor, strengths]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
