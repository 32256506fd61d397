"""Simulated studies in which a scorer has seen more posts than the labelers have."""

from itertools import combinations

import numpy as np
import pandas as pd

from models_core.files.source import UserFile

SYSTEMS = {"A": 0.5, "B": 0.2, "C": -0.6, "D": 0.0}


def file_of(frame, name="scores.csv"):
    return UserFile(name, frame.to_csv(index=False).encode())


def qualities(posts, seed=0):
    """A row for each response, with its hidden quality and its length."""
    random = np.random.default_rng(seed)
    rows = [
        (f"p{post:03}", system, lead + ease + random.normal(), int(random.integers(3, 40)))
        for post, ease in enumerate(random.normal(0, 0.5, posts))
        for system, lead in SYSTEMS.items()
    ]
    frame = pd.DataFrame(rows, columns=["post_id", "system", "quality", "words"])
    texts = [f"{row.system}{row.post_id}" + " word" * row.words for row in frame.itertuples()]
    return frame.assign(post="post " + frame.post_id, response=texts)


def ratings(responses, posts, seed=1, noise=0.6):
    """Three labelers' levels from 1 to 5, for the first `posts`."""
    random, shown = np.random.default_rng(seed), responses.head(posts * len(SYSTEMS))
    frame = pd.concat(shown.assign(labeler=f"L{number}") for number in (1, 2, 3))
    levels = (3 + frame.quality + random.normal(0, noise, len(frame))).round().clip(1, 5)
    return frame.assign(label=levels.astype(int)).drop(columns=["quality", "words"])


def scores(responses, **scorers):
    """A long scores file, with a series or an array for each scorer."""
    keys = responses[["post_id", "system"]]
    return pd.concat(keys.assign(scorer=name, score=each) for name, each in scorers.items())


def noisy(responses, noise=0.4, seed=2):
    return responses.quality + np.random.default_rng(seed).normal(0, noise, len(responses))


def votes(responses, posts, labelers, *, noise=0.7, lean=0.0, both_ways=False, seed=3):
    """Each labeler's votes on all pairs of the first `posts`. `lean` favours the left side."""
    random, rows = np.random.default_rng(seed), []
    for _post, own in responses.head(posts * len(SYSTEMS)).groupby("post_id"):
        for pair in combinations(own.itertuples(), 2):
            for labeler in labelers:
                sides = [pair, pair[::-1]]
                for a, b in sides if both_ways else [sides[random.integers(2)]]:
                    lead = a.quality - b.quality + lean + random.normal(0, noise)
                    winner = "tie" if abs(lead) < 0.2 else "a" if lead > 0 else "b"
                    shown = a.system, b.system, a.response, b.response
                    rows.append((a.post_id, a.post, *shown, labeler, winner))
    columns = ["post_id", "post", "system_a", "system_b", "response_a", "response_b"]
    return pd.DataFrame(rows, columns=[*columns, "labeler", "winner"])
