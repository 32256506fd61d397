"""A Bradley-Terry fit of a table's rows, each of which may pool the votes of several seeds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from annotation.scoring.analysis import Entry, Figure
from annotation.stats.bradley_terry import STRENGTH, WIN_RATE, Ranking, agreeing_with
from annotation.stats.estimates import Estimate
from annotation.stats.gaps import Gap, with_correction, with_tests
from annotation.stats.labels import Floats, Integers
from annotation.stats.votes import Votes, outcomes
from models_core.errors import gettext_noop

NO_VOTES = gettext_noop("The system has no vote that applies.")
NEVER_MET = gettext_noop("Some systems never met the others, so there is no common scale.")
ALWAYS_CHOSEN = gettext_noop("The system won every vote, so it has no finite strength.")
NEVER_CHOSEN = gettext_noop("The system lost every vote, so it has no finite strength.")
ONE_WAY = gettext_noop(
    "All votes between its group of systems and the others went one way, so the system has no "
    "finite strength."
)
CONFOUNDED = gettext_noop("The votes cannot tell length or Markdown apart from the systems.")


class EntryFit:
    def __init__(
        self, votes: Votes, entries: Sequence[Entry], covariates: Floats | None = None
    ) -> None:
        """`entries` have every system of `votes` between them."""
        self.entries, self._given = entries, (votes, covariates)
        self.numbers = {entry: number for number, entry in enumerate(entries)}
        """Each entry's number in `votes`, `ranking` and `outcomes`."""
        number = np.zeros(sum(len(entry.systems) for entry in entries), np.int64)
        for entry in entries:
            number[list(entry.systems)] = self.numbers[entry]
        kept = number[votes.first] != number[votes.second]
        self.votes = replace(votes, first=number[votes.first], second=number[votes.second])
        """The votes between entries, without those between two seeds of one."""
        if not kept.all():
            self.votes = self.votes.where(kept)
            covariates = None if covariates is None else covariates[kept]
        self.ranking = Ranking(self.votes, len(entries), covariates)
        self._figures: dict[tuple[Entry, str], Figure] = {}

    @cached_property
    def outcomes(self) -> Integers:
        """The wins, ties and losses of each entry against each other, [entries, entries, 3]."""
        return outcomes(self.votes, len(self.entries))

    @cached_property
    def of_systems(self) -> "EntryFit":
        """The same fit with each system alone, so that its entries are the systems in order."""
        systems = sorted(system for entry in self.entries for system in entry.systems)
        if len(systems) == len(self.entries):
            return self
        votes, covariates = self._given
        return EntryFit(votes, [Entry("", (each,), False, each) for each in systems], covariates)

    def estimate(self, entry: Entry, measure: str) -> Estimate:
        estimate = self.ranking.estimate(self.numbers[entry], measure)
        return self._with_seeds(estimate, [entry], measure)

    def figure(self, entry: Entry, measure: str) -> Figure:
        if (entry, measure) not in self._figures:
            estimate = self.estimate(entry, measure)
            self._figures[entry, measure] = Figure.at_each_depth(estimate, self.lack(entry))[0]
        return self._figures[entry, measure]

    def lack(self, entry: Entry) -> str:
        """Says why an entry has no strength, should it have none."""
        wins, ties, losses = self.outcomes[self.numbers[entry]].sum(axis=0).tolist()
        reasons = {
            NO_VOTES: not wins + ties + losses,
            NEVER_MET: len(self.ranking.islands) > 1,
            ALWAYS_CHOSEN: not ties + losses,
            NEVER_CHOSEN: not wins + ties,
            CONFOUNDED: self.ranking.confounded,
        }
        return next((reason for reason, holds in reasons.items() if holds), ONE_WAY)

    def best_first(self, direction: int) -> list[Entry]:
        """Orders the entries by strength. One that has none stands above those that it beat."""
        islands, tiers = (
            {number: place for place, members in enumerate(sets) for number in members}
            for sets in (self.ranking.islands, self.ranking.tiers)
        )

        def place(entry: Entry) -> tuple[float, ...]:
            number, strength = self.numbers[entry], self.figure(entry, STRENGTH).value
            if strength is None:  # Its share of the wins orders it within its tier.
                wins, ties, losses = self.outcomes[number].sum(axis=0).tolist()
                strength = (wins - losses) / max(1, wins + ties + losses)
            tier = direction * tiers.get(number, 0)
            return islands.get(number, np.inf), tier, -direction * round(strength, 9)

        return sorted(self.entries, key=place)

    def gaps(self, order: Sequence[Entry], measure: str) -> list[Gap]:
        """Tests every pair of places in `order`, as one family of tests."""
        numbers = [self.numbers[entry] for entry in order]
        gaps = self.ranking.gaps(numbers, measure)
        if self.of_systems is self:
            return gaps

        def widened(gap: Gap, measure: str) -> Gap:
            estimate = self._with_seeds(
                gap.estimate, [order[gap.first], order[gap.second]], measure
            )
            untested = replace(gap, estimate=estimate, intervals={}, p_values={}, corrected={})
            return with_tests(untested) if estimate.seeds else gap

        tests = [widened(each, WIN_RATE) for each in self.ranking.gaps(numbers, WIN_RATE)]
        if measure == WIN_RATE:
            return with_correction(tests)
        return with_correction(
            [
                agreeing_with(widened(gap, measure), test) if test.estimate.seeds else gap
                for gap, test in zip(gaps, tests, strict=True)
            ]
        )

    def _with_seeds(self, estimate: Estimate, entries: Sequence[Entry], measure: str) -> Estimate:
        """Add the spread between the entries' seeds, where each of them has a figure of its own."""
        seeds = [
            np.stack([self.of_systems.ranking.estimate(each, measure).value for each in own])
            for own in (entry.systems for entry in entries)
            if len(own) > 1 and np.isfinite(estimate.value).all()
        ]
        known = tuple(each for each in seeds if np.isfinite(each).all())
        return replace(estimate, seeds=known) if known else estimate
