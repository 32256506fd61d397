"""What a judge is asked about a post: each distinct text, and each pair of them both ways round."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from django.db.models import QuerySet

from annotation.campaigns.designs import PairScheme
from annotation.campaigns.models import Response
from annotation.scoring.rubric import Rubric
from models_core.text.posts import pooled_text


class Candidate(NamedTuple):
    """A response, with its text as labelers see it."""

    pk: int
    system: str
    rank: int
    text: str
    digest: str


class Case(NamedTuple):
    """A response, or a left and a right one, and the questions that are asked of it."""

    rubric: Rubric
    shown: tuple[Candidate, ...]

    @property
    def key(self) -> str:
        """What it shares with the post's other cases of the same texts, so that one is asked."""
        return "".join(each.digest for each in self.shown)

    @property
    def is_tie(self) -> bool:
        """Whether it pairs a text with itself. As for labelers, that is a tie without asking."""
        return len(self.shown) == 2 and self.shown[0].digest == self.shown[1].digest


def candidates_in(responses: QuerySet[Response]) -> dict[int, list[Candidate]]:
    """Read responses, by the row of their post."""
    found = defaultdict(list)
    rows = responses.order_by("system_id", "rank").values_list(
        "post", "pk", "system__name", "rank", "text"
    )
    for post, pk, system, rank, given in rows.iterator():
        text = pooled_text(given)
        found[post].append(
            Candidate(pk, system, rank, text, sha256(text.encode()).hexdigest()[:20])
        )
    return found


def cases_of(
    candidates: Sequence[Candidate], rubrics: Iterable[Rubric], design: PairScheme
) -> Iterator[Case]:
    """List one post's cases.

    They have every pair that the design allows, even if labelers get a sample. The sample is drawn
    only when the post is dealt, and labelled posts must be judged just as the others are.
    """
    firsts = {each.system: each for each in reversed(candidates)}
    for rubric in rubrics:
        if not rubric.of_pairs:
            yield from (Case(rubric, (each,)) for each in candidates)
            continue
        for one, other in design.possible(firsts):
            yield (case := Case(rubric, (firsts[one], firsts[other])))
            if not case.is_tie:
                yield Case(rubric, case.shown[::-1])
