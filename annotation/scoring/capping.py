"""Keeps the verdicts of a reader's view from being stronger than the study's own."""

from itertools import product
from typing import NamedTuple

from annotation.scoring.study import Study
from annotation.stats.estimates import MIN_POSTS
from annotation.stats.gaps import Gap


class Family(NamedTuple):
    """Comparisons that are corrected together."""

    gaps: list[Gap]
    rows: list[list[str]]
    """The systems, or seeds, at each place that a gap can refer to."""
    asked: set[tuple[str, str]]
    """The pairs of systems that it sets out to compare, even if their labels allow no test."""
    families: int = 1
    """How many such families share the 5%."""

    @property
    def pairs(self) -> int:
        """How many tests Holm's correction is for."""
        return sum(bool(gap.p_values) for gap in self.gaps)

    @property
    def tested(self) -> int:
        """How many tests the whole correction allows for, with the other families."""
        return self.pairs * self.families

    def among(self, families: int) -> "Family":
        """Apply Bonferroni's correction for several families, on top of Holm's within this one."""
        for gap in self.gaps:
            gap.corrected = {claim: min(1, p * families) for claim, p in gap.corrected.items()}
        return self._replace(families=families)

    def systems_in(self, gap: Gap) -> list[tuple[str, str]]:
        return list(product(self.rows[gap.first], self.rows[gap.second]))


def families_of_categories(study: Study) -> int:
    """Count the categories that have enough posts for a test, and one more for the whole study."""
    return 1 + sum(len(posts) >= MIN_POSTS for posts in study.posts_by_category.values())


def cap_verdicts(view: Family, study: Family) -> Family:
    """Raises each corrected p of `view` to that which `study` gives the same systems."""
    found = {pair: (gap, 1) for gap in study.gaps for pair in study.systems_in(gap)}
    found |= {pair[::-1]: (gap, -1) for pair, (gap, _sign) in found.items()}
    labelled = {system for row in study.rows for system in row}
    both_families = view.tested + study.tested
    for gap in view.gaps:
        for pair in view.systems_in(gap):
            own, sign = found.get(pair, (None, 0))
            if pair not in study.asked and labelled.issuperset(pair):
                # A new question adds to the study's tests. Bonferroni's correction allows for all.
                gap.cap({claim: min(1, p * both_families) for claim, p in gap.p_values.items()})
            elif own and sign * own.sign * gap.sign > 0:
                gap.cap(own.corrected)
            else:
                gap.cap({})
    return view
