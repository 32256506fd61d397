"""Which systems can be told apart, put into letters that fit in one cell of a table."""

from itertools import combinations
from string import ascii_lowercase
from typing import NamedTuple

from annotation.scoring.analysis import Analysis
from annotation.stats.student import ALPHA


class Standing(NamedTuple):
    letters: str
    """Two systems share a letter exactly if they cannot be told apart."""
    unbeaten: bool
    """Whether no other system is shown to be better."""


def standings(analysis: Analysis) -> dict[str, Standing]:
    """Place each system by the corrected tests of the chosen claim. Hidden systems count too.

    A system that was tested against no other has no standing.
    """
    claim, direction = analysis.choice.claim, analysis.measure.direction
    tests = [gap for gap in analysis.all_pairs.gaps if claim in gap.corrected]
    told = [gap for gap in tests if gap.corrected[claim] < ALPHA]
    beaten = {gap.second if direction * gap.sign > 0 else gap.first for gap in told}
    places = sorted({place for gap in tests for place in (gap.first, gap.second)})
    letters = compact_letters(places, {frozenset((gap.first, gap.second)) for gap in told})
    return {
        analysis.full_ranking[place].name: Standing(letters[place], place not in beaten)
        for place in places
    }


def compact_letters(places: list[int], apart: set[frozenset[int]]) -> dict[int, str]:
    """Give a letter to each group in which no two are `apart`, until every such two share one."""
    groups: list[set[int]] = []
    for pair in [*map(frozenset, combinations(places, 2)), *({place} for place in places)]:
        if pair not in apart and not any(pair <= group for group in groups):
            groups.append(group := set(pair))
            for place in places:
                if all({place, member} not in apart for member in group):
                    group.add(place)
    groups.sort(key=sorted)
    return {
        place: "".join(_letter(n) for n, group in enumerate(groups) if place in group)
        for place in places
    }


def _letter(number: int) -> str:
    """Count a to z, then a2 to z2, and so on."""
    rounds, place = divmod(number, len(ascii_lowercase))
    return ascii_lowercase[place] + (str(rounds + 1) if rounds else "")
