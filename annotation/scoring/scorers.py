"""Metrics and language models that score responses. What they say is never a human label."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from annotation.criteria.base import Rating, Value
from annotation.criteria.levels import Levels
from models_core.errors import UserError
from models_core.errors import gettext as _

ANY_CRITERION = ""


class Score(NamedTuple):
    """What a scorer said of one response or, with a rival, of one pair."""

    post_id: str
    system: str
    rank: int
    value: float | None
    """Any number, or for a vote the left's share of the win. None is an unreadable verdict."""
    criterion: str = ANY_CRITERION
    rival_system: str = ""
    """The system that was on the right."""
    rival_rank: int = 0


class ScorerInfo(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What is known of a scorer without reading its scores."""

    name: str
    model: str = ""
    """The language model that answered the study's own criteria. It is empty for a file's."""
    settings: str = ""
    """That model's sampling settings, as JSON."""
    prompts: tuple[str, ...] = ()
    """Its instructions: for single responses, for pairs, or for each."""
    own_systems: tuple[str, ...] = ()
    """The systems that are the scorer's own model."""
    unmatched: int = 0
    """How many scores were not kept, as they matched no response."""
    responses: int = 0
    """How many responses there are to score, labelled or not. Only a campaign knows."""


@dataclass(frozen=True)
class Scorer:
    info: ScorerInfo
    load: Callable[[], Iterable[Score]] = field(compare=False)
    """Reads the scores. It is called once at most."""

    @property
    def name(self) -> str:
        return self.info.name

    @cached_property
    def scores(self) -> list[Score]:
        return list(self.load())

    def scores_for(self, criterion: Rating) -> list[Score]:
        """Gives the scores that name this criterion or, if none does, those that name none.

        Votes serve only a preference. Scores of single responses serve it if there are no votes.
        """
        for name in (criterion.name, ANY_CRITERION):
            for are_votes in (True, False) if criterion.compares else (False,):
                if found := self._parted.get((name, are_votes)):
                    return found
        return []

    @cached_property
    def _parted(self) -> dict[tuple[str, bool], list[Score]]:
        parts: dict[tuple[str, bool], list[Score]] = {}
        for score in self.scores:
            parts.setdefault((score.criterion, bool(score.rival_system)), []).append(score)
        return parts


class Scorers(Mapping[str, Scorer]):
    """A study's scorers by name. They are listed only when first asked for."""

    def __init__(self, load: Callable[[], Iterable[Scorer]] = tuple) -> None:
        self._load = load

    @classmethod
    def of(cls, scorers: Iterable[Scorer]) -> "Scorers":
        return cls(list(scorers).copy)

    def named(self, name: str) -> Scorer:
        """Finds the scorer that a reader chose."""
        if name in self:
            return self[name]
        unknown = _("There is no scorer {name}. There are: {names}.")
        raise UserError(
            unknown.format(name=name, names=", ".join(self))
            if self
            else _("This study has no scorers. Add a scores file first.")
        )

    def __getitem__(self, name: str) -> Scorer:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    @cached_property
    def _by_name(self) -> dict[str, Scorer]:
        return {each.name: each for each in self._load()}


def score_of(criterion: Rating, answer: Value) -> float:
    """Turn an answer as it is stored, such as a level's place, into the number of a score."""
    return criterion.values[answer] if isinstance(criterion, Levels) else float(answer)
