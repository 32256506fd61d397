"""A study as a reader chose to look at it: which systems, on which posts, by which measure.

Every system is analysed, shown or not, so hiding one changes no figure. Any other choice can change
a figure, but its verdicts are capped by those of the study's own settings.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import permutations, product
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from annotation.scoring.capping import Family, cap_verdicts, families_of_categories
from annotation.scoring.choice import Choice
from annotation.scoring.measures import Measure
from annotation.scoring.registry import Section
from annotation.scoring.stopping.findings import Findings, findings_of
from annotation.scoring.study import Study
from annotation.stats.estimates import Claim, Estimate
from annotation.stats.gaps import Gap
from annotation.stats.scores import Contender
from models_core.errors import UserError, gettext_noop
from models_core.errors import gettext as _

NO_POSTS = gettext_noop("The system has no labels on these posts.")


class Entry(NamedTuple):
    """A row of the tables."""

    name: str
    systems: Contender
    elastic: bool
    style: int
    """Its place among all the study's systems, so that its colour never changes."""


class Figure(NamedTuple):
    value: float | None
    intervals: dict[Claim, tuple[float, float]]
    reason: str = ""
    """Why there is no value."""
    seeds: tuple[float, ...] = ()

    @classmethod
    def at_each_depth(cls, estimate: Estimate, reason: str) -> list["Figure"]:
        intervals = {claim: ends.tolist() for claim, ends in estimate.intervals().items()}
        seeds = estimate.seeds[0].T.tolist() if estimate.seeds else defaultdict(tuple)
        return [
            cls(value, {claim: tuple(ends[k]) for claim, ends in intervals.items()}, "", seeds[k])
            if np.isfinite(value)
            else cls(None, {}, reason)
            for k, value in enumerate(estimate.value.tolist())
        ]


class Analysis(ABC):
    """What ratings and votes have in common: the entries, their order, and tests of their gaps."""

    def __init__(self, study: Study, choice: Choice, counted: Study | None = None) -> None:
        """`counted` is the study without its excluded labelers, if `study` has them."""
        self.whole, self.choice, self.counted = study, choice, counted or study
        self.study = study = study.narrowed(choice.criterion, choice.category)
        # A labels file has no settings, so whoever scores it sets them up.
        settings = choice if study.about.recall_pool is None else study.about.usual_choice
        self._settings = Choice(
            criterion=choice.criterion,
            category=choice.category,
            recall_pool=settings.recall_pool,
            seed_of=settings.seed_of,
            posts=settings.posts,
        )
        self.every_system = list(dict.fromkeys([*self.whole.every_system, *study.systems]))
        named = [*choice.systems, *choice.recall_pool, *(choice.elastic or ()), *choice.seed_of]
        unknown = set(named).difference(self.every_system)
        unknown |= {choice.first, choice.second} - {
            "",
            *self.every_system,
            *choice.seed_of.values(),
        }
        if unknown:
            raise UserError(_("There is no system named %s.") % min(unknown))
        if choice.assist:
            self.whole.scorers.named(choice.assist)
        if choice.measure:
            self.measure = Measure.parse(choice.measure, study.criterion, grouped=study.grouped)
        elif self.as_set_up and self.as_set_up.study.answers:
            self.measure = self.as_set_up.measure
        else:
            self.measure = self._usual_measure()

    @abstractmethod
    def figure(self, entry: Entry, measure: Measure) -> Figure: ...

    @abstractmethod
    def rated_posts_of(self, entry: Entry) -> int:
        """Counts the posts behind its figures: not those where nothing of it applies."""

    @property
    @abstractmethod
    def rated_posts(self) -> int:
        """Counts the posts behind any system's figures."""

    @abstractmethod
    def why_no_gap(self, gap: Gap, measure: Measure) -> str: ...

    def remarks_on(self, gap: Gap) -> list[str]:
        """Gives what a verdict must add to the tests of a gap."""
        return []

    @property
    def elastic(self) -> list[str]:
        """Names the systems that choose how many responses to give."""
        return []

    @property
    def families(self) -> int:
        """How many families of tests share the 5%: a category is one of several, and the whole."""
        return families_of_categories(self.whole) if self.choice.category else 1

    def measure_of(self, key: str, depth: int | None = None) -> Measure:
        return Measure.parse(key, self.study.criterion, grouped=self.study.grouped).at(depth)

    @property
    def measures(self) -> list[Measure]:
        """The measures to offer a reader: none that judges the order of lists of one."""
        study, chosen = self.study, self.measure.at(None)
        every = Measure.every(study.criterion, grouped=study.grouped)
        has_order = study.has_ranks or study.criterion.compares or not study.answers
        return [each for each in every if has_order or each.kind.has_depth or each == chosen]

    def meaning_of(self, measure: Measure) -> str:
        """Explains a measure, with no word of depth where each post has one response."""
        return measure.meaning if self.study.has_ranks else measure.kind.meaning()

    def measures_in(self, section: Section) -> list[Measure]:
        every = Measure.every(self.study.criterion, grouped=self.study.grouped)
        return [each for each in every if each.kind.section == section]

    @cached_property
    def departures(self) -> list[str]:
        """Names each choice that computes otherwise than the study's own settings do."""
        differs = self._differences() if self.study.answers else {}
        return [name for name, holds in differs.items() if holds]

    @cached_property
    def as_set_up(self) -> Self | None:
        """The same measure under the study's own settings. None if this analysis follows them."""
        if not self.departures:
            return None
        own = type(self)(self.counted, replace(self._settings, measure=self.choice.measure))
        self._share_work_with(own)
        return own

    @cached_property
    def all_entries(self) -> list[Entry]:
        """Every labelled system, hidden or not, with its seeds taken together."""
        names, by_name = self.study.systems, defaultdict(list)
        for system, name in enumerate(names):
            by_name[self.choice.seed_of.get(name, name)].append(system)
        return [
            Entry(
                name,
                tuple(systems),
                any(names[each] in self.elastic for each in systems),
                self.every_system.index(names[systems[0]]),
            )
            for name, systems in by_name.items()
        ]

    @cached_property
    def entries(self) -> list[Entry]:
        """The entries that are shown. Each keeps all its seeds, so that none can be picked."""
        chosen = set(self._labelled(self.choice.systems))
        return [entry for entry in self.all_entries if chosen.intersection(entry.systems)]

    @property
    def hidden(self) -> list[str]:
        return [entry.name for entry in self.all_entries if entry not in self.entries]

    @cached_property
    def full_ranking(self) -> list[Entry]:
        """All entries, best first. A gap knows its two by their places here."""

        def place(entry: Entry) -> float:
            value = self.figure(entry, self.measure).value
            return np.inf if value is None else -self.measure.direction * round(value, 12)

        return sorted(self.all_entries, key=place)

    @cached_property
    def ranking(self) -> list[Entry]:
        return [entry for entry in self.full_ranking if entry in self.entries]

    @cached_property
    def all_pairs(self) -> Family:
        """Every pair of entries, hidden or not."""
        gaps = self._all_gaps() if self.full_ranking else []
        family = self._family(gaps, permutations(self.full_ranking, 2))
        return cap_verdicts(family, self.as_set_up.all_pairs) if self.as_set_up else family

    def family_of(self, gap: Gap) -> Family:
        return self.all_pairs

    def measure_in(self, gap: Gap) -> Measure:
        return self.measure

    @property
    def gaps(self) -> list[Gap]:
        return self._shown(self.all_pairs)

    @property
    def named_pair(self) -> list[str]:
        """A checkpoint stands for the system that it is a seed of."""
        named = filter(None, (self.choice.first, self.choice.second))
        return [self.choice.seed_of.get(name, name) for name in named]

    @cached_property
    def main_gap(self) -> Gap | None:
        """The chosen pair. Where one is not named, the best that is left stands in."""
        return self._gap_among(self.named_pair)

    @property
    def pilot(self) -> Gap | None:
        """The main gap, as another study is planned by it."""
        return self.main_gap and self.with_fixed_tests(self.main_gap)

    def with_fixed_tests(self, gap: Gap) -> Gap:
        """Gives a gap with the tests of a fixed sample, which a sequential study never reports."""
        return gap

    @property
    def is_sequential(self) -> bool:
        return self.whole.about.is_sequential

    @property
    def findings(self) -> Findings | None:
        """What the study shows by bounds that allow for stopping, whatever this view has chosen."""
        return findings_of(self.counted, "" if self.is_sequential else self.measure.key)

    @property
    def follows_goal(self) -> bool:
        """Whether this view has the criterion, the posts, and the people that `findings` have."""
        is_whole = self.study.criterion == self.whole.criterion and not self.choice.category
        return is_whole and {"excluded", "seeds"}.isdisjoint(self.departures)

    @property
    def goal(self) -> Findings | None:
        """The findings of a study with a goal, unless this view is of something else."""
        return self.findings if self.is_sequential and self.follows_goal else None

    def is_of_goal(self, measure: Measure) -> bool:
        """Says whether `goal` has the verdicts on this measure."""
        return False

    def is_shown(self, gap: Gap) -> bool:
        """Says whether the study's verdict is that these two differ."""
        if self.goal and self.is_of_goal(self.measure):
            return bool(self.goal.told_apart(*self.names_in(gap)))
        return bool(gap.holds_for)

    def entries_in(self, gap: Gap) -> tuple[Entry, Entry]:
        return self.full_ranking[gap.first], self.full_ranking[gap.second]

    def names_in(self, gap: Gap) -> tuple[str, str]:
        first, second = self.entries_in(gap)
        return first.name, second.name

    def _gap_among(self, wanted: list[str]) -> Gap | None:
        """Finds the gap between the first two of these that are shown, or else the best."""
        names = [entry.name for entry in self.ranking]
        pair = set(list(dict.fromkeys([*(each for each in wanted if each in names), *names]))[:2])
        return next((gap for gap in self.gaps if set(self.names_in(gap)) == pair), None)

    def _family(self, gaps: list[Gap], pairs: Iterable[tuple[Entry, ...]]) -> Family:
        names = self.study.systems
        rows = {entry: [names[each] for each in entry.systems] for entry in self.full_ranking}
        asked = {each for one, other in pairs for each in product(rows[one], rows[other])}
        return Family(gaps, list(rows.values()), asked).among(self.families)

    def _shown(self, family: Family) -> list[Gap]:
        shown = set(self.entries)
        return [gap for gap in family.gaps if shown.issuperset(self.entries_in(gap))]

    def _labelled(self, chosen: tuple[str, ...]) -> list[int]:
        return [n for n, name in enumerate(self.study.systems) if name in chosen or not chosen]

    @abstractmethod
    def _all_gaps(self) -> list[Gap]:
        """Tests every pair of `full_ranking` on the chosen measure, as one family."""

    def _usual_measure(self) -> Measure:
        return Measure.usual(self.study.criterion)

    def _differences(self) -> dict[str, bool]:
        """Says of each choice whether it departs from the study's own settings."""
        return {
            "excluded": self.choice.with_excluded and bool(self.study.about.excluded),
            "seeds": self.choice.seed_of != self._settings.seed_of,
        }

    def _share_work_with(self, own: Self) -> None:  # noqa: B027
        """Hands `as_set_up` what it would otherwise compute again."""
