"""What the methods paragraph and the datasheet must be told of ratings, or of votes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Set
from typing import ClassVar

from annotation.scoring.analysis import Analysis
from annotation.scoring.exports.english import counted
from annotation.stats.estimates import Claim

CROSSED = (
    "Those that allow for other labelers treat posts and labelers as crossed random effects, with "
    "Cochran and Cox's t."
)


class Account(ABC):
    item: ClassVar[str]
    """What one answer is about."""
    sample: ClassVar[str]
    """The datasheet's heading for `counts`."""
    test: ClassVar[str]

    @abstractmethod
    def counts(self) -> list[float]:
        """Counts what each system was judged on."""

    @abstractmethod
    def kind_of_judgment(self) -> str: ...

    @abstractmethod
    def task(self) -> Iterator[str]:
        """Says what labelers did, and how many answers that gave."""

    @abstractmethod
    def estimates(self, claims: Set[Claim]) -> Iterator[str]:
        """Says how the figures were computed, and their intervals for these claims."""

    @abstractmethod
    def further_tests(self) -> Iterator[str]:
        """Tells of the tests beside those of each pair of systems."""


def what_was_judged(analysis: Analysis, sheets: int) -> str:
    """Counts the systems, the posts and the labelers of a post, to follow a verb."""
    study, posts = analysis.study, len(analysis.study.posts)
    seeds = len(study.systems) > len(analysis.all_entries)
    lists = f" ({len(study.systems)}, counting each seed)" * seeds
    return (
        f"the responses of {counted(len(analysis.all_entries), 'system')}{lists} to "
        f"{counted(posts, 'post')}, {sheets / posts:.3g} to a post on average"
    )
