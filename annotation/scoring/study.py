"""A study's counted labels, the same whether they came from the database or from a file."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, cast

import numpy as np
from msgspec import structs

from annotation.criteria.base import Criterion, Rating, Value
from annotation.criteria.kinds import Criteria, ratings_in
from annotation.scoring.about import About
from annotation.scoring.scorers import Scorers
from annotation.stats.labels import NO_MEANING, Integers, Labels, combinations
from annotation.stats.votes import Votes
from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.text.posts import pooled_text
from models_core.text.style import words_and_marks, words_in


class Rival(NamedTuple):
    """The response on the right of a pair."""

    system: str
    rank: int
    response: str


class Label(NamedTuple):
    """One answer. With a `rival` it is a vote, and its own response was on the left."""

    post_id: str
    post: str
    system: str
    rank: int
    response: str
    labeler: str
    value: Value
    meaning: str
    """The labeler's group for it. It is empty unless the response is acceptable and grouped."""
    rival: Rival | None = None


class LazyTables(Mapping[Criterion, list[Label]]):
    """Makes a criterion's table when it is first read, so that a page pays only for its own."""

    def __init__(
        self, criteria: Iterable[Criterion], make: Callable[[Criterion], list[Label]]
    ) -> None:
        self._made: dict[Criterion, list[Label] | None] = dict.fromkeys(criteria)
        self._make = make

    def __getitem__(self, criterion: Criterion) -> list[Label]:
        if (table := self._made[criterion]) is None:
            table = self._made[criterion] = self._make(criterion)
        return table

    def __iter__(self) -> Iterator[Criterion]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)


@dataclass(frozen=True)
class Study:
    tables: Mapping[Criterion, list[Label]]
    """Each criterion's answers. The first criterion is the main one, and alone has meanings."""
    grouped: bool
    about: About = field(default_factory=About)
    contexts: Mapping[str, str] = field(default_factory=dict)
    """Each post's context by its id, if it has one. `categories` is kept in the same way."""
    categories: Mapping[str, str] = field(default_factory=dict)
    missing: Mapping[str, int] = field(default_factory=dict)
    """How many labels a file left empty, by the name of their criterion."""
    scorers: Scorers = field(default_factory=Scorers, compare=False)
    """Metrics and judges. Their scores may be of posts that have no label."""

    @property
    def criteria(self) -> Criteria:
        return tuple(self.tables)

    @property
    def criterion(self) -> Rating:
        """The main criterion, to which `labels` and all that follows from them belong."""
        return cast("Rating", next(iter(self.tables)))

    @property
    def ratings(self) -> list[Rating]:
        """The criteria that have figures, which comments do not."""
        return ratings_in(self.criteria)

    @cached_property
    def posts_by_category(self) -> dict[str, list[str]]:
        """The ids of each category's posts, with the categories in alphabetical order."""
        names = sorted(set(self.categories.values()), key=lambda name: (name.casefold(), name))
        posts: dict[str, list[str]] = {name: [] for name in names}
        for post, name in self.categories.items():
            posts[name].append(post)
        return posts

    def narrowed(self, criterion: str = "", category: str = "") -> "Study":
        """Give the study with the named criterion as its main one, on one category's posts.

        The other criteria keep their tables. An empty name changes nothing.
        """
        if criterion not in {"", self.criterion.name}:
            if criterion not in self._by_criterion:
                self._by_criterion[criterion] = self._led_by(criterion)
            return self._by_criterion[criterion].narrowed(category=category)
        if not category:
            return self
        if category not in self._by_category:
            known = ", ".join(self.posts_by_category)
            unknown = _("There is no category {name}. There are: {names}.")
            raise UserError(
                unknown.format(name=category, names=known)
                if known
                else _("The posts of this study have no categories.")
            )
        return self._by_category[category]

    @cached_property
    def every_system(self) -> list[str]:
        """The systems of all criteria, and those that have no labels yet."""
        tables = [] if self.about.sources else self.tables.values()
        labelled = chain.from_iterable(map(_systems_in, tables))
        return list(dict.fromkeys(chain(self.about.sources, labelled)))

    @cached_property
    def answers(self) -> list[Label]:
        """The main criterion's answers, in the order of `arrays`."""
        return self.tables[self.criterion]

    @cached_property
    def labels(self) -> list[Label]:
        """The main criterion's answers, less those that say "does not apply"."""
        return [each for each in self.answers if each.value is not None]

    def with_labels(self, labels: list[Label]) -> "Study":
        """Give the same study with other answers to its main criterion."""
        return replace(self, tables={**self.tables, self.criterion: labels})

    @cached_property
    def systems(self) -> list[str]:
        """The labelled systems, in the order in which `arrays` numbers them."""
        return list(dict.fromkeys(_systems_in(self.answers)))

    @cached_property
    def posts(self) -> dict[str, str]:
        """Each labelled post's text by its id, in an order that a file's rows cannot change."""
        texts = {label.post_id: label.post for label in self.answers}
        return dict(sorted(texts.items(), key=lambda post: post[::-1]))

    @cached_property
    def labelers(self) -> list[str]:
        return sorted({label.labeler for label in self.answers}, key=_shortest_first)

    @property
    def has_ranks(self) -> bool:
        """Whether any system gave a post more than one response."""
        return not self.criterion.compares and bool(self.arrays.rank.max(initial=1) > 1)

    @cached_property
    def has_texts(self) -> bool:
        """Whether the responses are known, as a labels file may have only their ids."""
        return not self.answers or any(
            each.response or (each.rival and each.rival.response) for each in self.answers
        )

    @cached_property
    def count_words(self) -> Callable[[str], int]:
        """Counts a response's words once, for all criteria and categories."""
        return cache(words_in)

    @cached_property
    def count_style(self) -> Callable[[str], tuple[int, int]]:
        """Counts a response's words and its marks of Markdown, in the same way."""
        return cache(words_and_marks)

    @cached_property
    def replayed(self) -> dict[str, object]:
        """Keeps what replaying its course has found, for all criteria and categories."""
        return {}

    def under_pseudonyms(self) -> "Study":
        names = pseudonyms({each.labeler for table in self.tables.values() for each in table})
        if all(name == pseudonym for name, pseudonym in names.items()):
            return self
        tables = {
            criterion: [each._replace(labeler=names[each.labeler]) for each in table]
            for criterion, table in self.tables.items()
        }
        return replace(self, tables=tables)

    @cached_property
    def arrays(self) -> Labels:
        """The main criterion's answers, if it is asked of one response at a time."""
        assert not self.criterion.compares
        system, rank = _numbered(self._column("system"), self.systems), self._column("rank")
        meanings = self._column("meaning")
        return Labels(
            post=_numbered(self._column("post_id"), self.posts),
            system=system,
            rank=np.array(rank, np.int64),
            text=self._texts(system, rank, self._column("response")),
            labeler=_numbered(self._column("labeler"), self.labelers),
            value=np.array(self._column("value"), np.float64),
            meaning=_numbered(meanings, sorted({"", *meanings})) + NO_MEANING,
        )

    @cached_property
    def votes(self) -> Votes:
        """The main criterion's answers, if it is asked of pairs."""

        def both_sides(name: str) -> list[Any]:
            return self._column(name) + self._column(f"rival.{name}")

        system = _numbered(both_sides("system"), self.systems)
        text = self._texts(system, both_sides("rank"), both_sides("response"))
        (first, second), (first_text, second_text) = system.reshape(2, -1), text.reshape(2, -1)
        return Votes(
            _numbered(self._column("post_id"), self.posts),
            _numbered(self._column("labeler"), self.labelers),
            first,
            second,
            first_text,
            second_text,
            np.array(self._column("value"), np.float64),
        )

    def _column(self, name: str) -> list[Any]:
        return list(map(attrgetter(name), self.answers))

    def _texts(self, system: Integers, ranks: list[int], responses: list[str]) -> Integers:
        """Number the responses, with one number for those that labelers see as the same text."""
        if not self.has_texts:  # Then no two responses are known to be the same.
            return combinations(system, np.array(ranks, np.int64))[0]
        texts = list(dict.fromkeys(responses))
        pooled = list(map(pooled_text, texts))
        return _numbered(pooled, dict.fromkeys(pooled))[_numbered(responses, texts)]

    @cached_property
    def _by_criterion(self) -> dict[str, "Study"]:
        return {}

    def _led_by(self, name: str) -> "Study":
        chosen = rating_named(name, self.criteria)
        about = self.about
        repeats = {self.criterion.name: about.repeats, **about.other_repeats}
        about = structs.replace(
            about,
            plan=about.plan and structs.replace(about.plan, measure=""),
            repeats=repeats.pop(name, {}),
            other_repeats={other: counts for other, counts in repeats.items() if counts},
        )
        tables = LazyTables([chosen, *self.tables], self.tables.__getitem__)
        return replace(self, tables=tables, grouped=False, about=about)

    @cached_property
    def _by_category(self) -> dict[str, "Study"]:
        whole, categories = self.tables, self.categories

        @cache
        def parted(criterion: Criterion) -> dict[str | None, list[Label]]:
            parts = defaultdict(list)
            for label in whole[criterion]:
                parts[categories.get(label.post_id)].append(label)
            return parts

        def within(name: str, posts: list[str]) -> Study:
            return replace(
                self,
                tables=LazyTables(whole, lambda criterion: parted(criterion)[name]),
                about=structs.replace(
                    self.about, awaited_posts=sorted(awaited.intersection(posts))
                ),
                categories=dict.fromkeys(posts, name),
                missing={},
            )

        awaited = set(self.about.awaited_posts)
        return {name: within(name, posts) for name, posts in self.posts_by_category.items()}


def rating_named(name: str, criteria: Criteria) -> Rating:
    """Find the criterion that a reader chose. An empty name stands for the main one."""
    ratings = ratings_in(criteria)
    if chosen := next((each for each in ratings if name in {"", each.name}), None):
        return chosen
    raise UserError(
        _("There is no criterion {name} with figures. There are: {names}.").format(
            name=name, names=", ".join(each.name for each in ratings)
        )
    )


def pseudonyms(labelers: Iterable[str]) -> dict[str, str]:
    """Number the labelers L1, L2 and so on, unless they all have such names already."""
    names = sorted(set(labelers), key=_shortest_first)
    if all(re.fullmatch(r"L[0-9]{1,9}", name) for name in names):
        return {name: name for name in names}
    return {name: f"L{number}" for number, name in enumerate(names, 1)}


def _systems_in(table: list[Label]) -> Iterable[str]:
    if table and table[0].rival:
        return chain.from_iterable(map(attrgetter("system", "rival.system"), table))
    return map(attrgetter("system"), table)


def _shortest_first(name: str) -> tuple[int, str]:
    return len(name), name


def _numbered(values: Sequence[Hashable], order: Iterable[Hashable]) -> Integers:
    numbers = {value: number for number, value in enumerate(order)}
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))
