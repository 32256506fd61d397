"""Which systems are compared on a post. It needs no Django, and knows systems only by name."""

import random
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain, combinations

Pair = tuple[str, str]
"""Two systems' names, in sorted order."""


class Groups:
    """Sorts systems into groups that a chain of pairs connects."""

    def __init__(self, pairs: Iterable[Pair] = ()) -> None:
        self._groups: dict[str, set[str]] = {}
        for pair in pairs:
            self.connect(pair)

    def connect(self, pair: Pair) -> None:
        if not self.connects(pair):
            merged = self.of(pair[0]) | self.of(pair[1])
            self._groups.update(dict.fromkeys(merged, merged))

    def connects(self, pair: Pair) -> bool:
        return pair[1] in self._groups.get(pair[0], ())

    def of(self, system: str) -> set[str]:
        return self._groups.get(system, {system})


@dataclass(frozen=True)
class PairScheme:
    """A campaign's rule for which systems meet on a post."""

    baseline: str = ""
    """If it names a system, every pair has that one."""
    at_most: int | None = None
    """How many pairs are drawn for each post, or None for all of them."""

    def possible(self, systems: Collection[str]) -> list[Pair]:
        """List the pairs that a post could have, if these systems answered it."""
        if not self.baseline:
            return list(combinations(sorted(systems), 2))
        others = sorted(set(systems) - {self.baseline}) if self.baseline in systems else []
        return [(min(each, self.baseline), max(each, self.baseline)) for each in others]

    def count(self, systems: Collection[str]) -> int:
        """Count the pairs of a post that these systems answered."""
        if self.baseline:
            possible = len(systems) - 1 if self.baseline in systems else 0
        else:
            possible = len(systems) * (len(systems) - 1) // 2
        return min(possible, self.at_most or possible)

    def draw(self, systems: Collection[str], met: Counter[Pair], *, seed: str) -> list[Pair]:
        """Choose a post's pairs. `met` says on how many posts each pair has been so far."""
        return _neediest(self.possible(systems), self.count(systems), [], met, seed)

    def extend(
        self,
        had: list[Pair],
        systems: Collection[str],
        newcomers: Collection[str],
        met: Counter[Pair],
        *,
        seed: str,
    ) -> list[Pair]:
        """Choose further pairs for a post that was dealt before `newcomers` answered it too.

        A sample gains only pairs that have met less often than the post's older ones, so that few
        posts are labelled again. It gains them at its own density, so that no text stands out.
        """
        older, possible = self.possible(systems), self.possible([*systems, *newcomers])
        new = sorted(set(possible) - set(older))
        if self.at_most is None or not older:
            return _neediest(new, self.at_most or len(new), had, met, seed)
        usual = sum(met[pair] for pair in older) / len(older)
        behind = [pair for pair in new if met[pair] < max(1, round(usual))]
        share = min(self.at_most, -(-len(had) * len(new) // len(older)))
        room = self.at_most - len(had)
        return _neediest(new, max(room, min(share, len(behind))), had, met, seed)


def _neediest(
    candidates: list[Pair], count: int, had: list[Pair], met: Counter[Pair], seed: str
) -> list[Pair]:
    """Pick pairs one by one, by what matters most.

    That is connecting the systems, then showing no system more than others within the post, then
    how seldom the pair has met, and then how seldom its two systems have been in any pair.
    """
    if count >= len(candidates):
        return candidates
    groups, shuffler, totals = Groups(met), random.Random(seed), Counter[str]()
    for (first, second), posts in met.items():
        totals[first] += posts
        totals[second] += posts
    waiting = shuffler.sample(candidates, len(candidates))
    waiting.sort(key=lambda pair: (met[pair], totals[pair[0]] + totals[pair[1]]))
    shown = dict.fromkeys(chain(*candidates), 0) | Counter(chain(*had))
    chosen: list[Pair] = []
    connecting = waiting
    while len(chosen) < count:
        connecting = [pair for pair in connecting if not groups.connects(pair)]
        best = min(connecting or waiting, key=lambda pair: shown[pair[0]] + shown[pair[1]])
        waiting.remove(best)
        chosen.append(best)
        groups.connect(best)
        for system in best:
            shown[system] += 1
    return chosen
