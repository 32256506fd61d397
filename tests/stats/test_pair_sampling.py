"""Which systems are compared on each post."""

import random
from collections import Counter
from itertools import chain, combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from annotation.campaigns.designs import PairScheme


def named(count):
    return [f"s{number:02}" for number in range(count)]


def dealt(design, posts, seed=0):
    """Yield each post's pairs, and how often each pair has met by then."""
    met = Counter()
    for number, systems in enumerate(posts):
        pairs = design.draw(systems, met, seed=f"{seed}/{number}")
        met.update(pairs)
        yield pairs, met


def is_connected(systems, met):
    links = [[met[one, other] for other in systems] for one in systems]
    return connected_components(np.array(links), directed=False)[0] == 1


def spread(counts, among):
    return max(counts[each] for each in among) - min(counts[each] for each in among)


@pytest.mark.parametrize(
    ("count", "each"), [(3, 1), (4, 2), (5, 2), (5, 7), (6, 3), (8, 4), (9, 6), (12, 5), (20, 10)]
)
def test_a_sample_is_balanced_in_every_prefix_and_connected_as_soon_as_it_can_be(count, each):
    systems = named(count)
    for number, (pairs, met) in enumerate(dealt(PairScheme(at_most=each), [systems] * 150), 1):
        assert len(set(pairs)) == each
        assert spread(Counter(chain(*pairs)), systems) <= 1
        assert spread(met, list(combinations(systems, 2))) <= 3
        assert spread(Counter(chain(*met.elements())), systems) <= 2
        assert is_connected(systems, met) == (number * each >= count - 1)


@pytest.mark.parametrize("each", [1, 2, 4])
def test_a_sample_with_a_baseline_takes_the_others_in_turn(each):
    systems = named(7)
    for pairs, met in dealt(PairScheme("s03", each), [systems] * 30):
        assert len(set(pairs)) == each
        assert all("s03" in pair for pair in pairs)
        assert spread(Counter(chain(*met.elements())), set(systems) - {"s03"}) <= 1


def test_systems_that_lack_posts_catch_up_on_those_that_they_have():
    systems, chance = named(6), random.Random(1)
    posts = [[each for each in systems if chance.random() < 0.7] for _ in range(400)]
    for answered, (pairs, met) in zip(posts, dealt(PairScheme(at_most=2), posts), strict=True):  # noqa: B007
        assert set(chain(*pairs)) <= set(answered)
        assert len(pairs) == min(2, len(list(combinations(answered, 2))))
    assert min(met.values()) > 0.9 * max(met.values())


def test_a_post_without_the_baseline_or_a_second_system_has_no_pair():
    assert PairScheme("a").draw(["b", "c"], Counter(), seed="") == []
    assert PairScheme().draw(["b"], Counter(), seed="") == []
    assert PairScheme("b").draw(["c", "b", "a"], Counter(), seed="") == [("a", "b"), ("b", "c")]


def test_the_seed_alone_decides_a_sample():
    def drawn(seed, systems):
        return [pairs for pairs, _met in dealt(PairScheme(at_most=3), [systems] * 5, seed)]

    assert drawn(1, named(8)) == drawn(1, named(8)[::-1]) != drawn(2, named(8))


@pytest.mark.parametrize(("count", "each", "most_posts"), [(10, 2, 0.5), (4, 3, 1), (20, 3, 0.35)])
def test_a_late_system_meets_the_others_as_often_and_on_few_posts(count, each, most_posts):
    design, systems, grown = PairScheme(at_most=each), named(count), 0
    posts = list(dealt(design, [systems] * 200))
    met = posts[-1][1]
    for number, (had, _met) in enumerate(posts):
        more = design.extend(had, systems, ["t"], met, seed=str(number))
        met.update(more)
        grown += bool(more)
        assert all("t" in pair for pair in more)
        assert len(more) <= each
    assert spread(met, list(combinations([*systems, "t"], 2))) <= 3
    assert grown <= most_posts * 200
