"""Preference data to train on: `prompt`, `chosen` and `rejected`, in the forms that TRL takes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, cached_property
from itertools import chain, combinations, product, starmap
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import msgspec

from annotation.criteria.preference import TIE
from annotation.scoring.study import Label, Study
from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.text.posts import PostText, pooled_text
from models_core.text.turns import ASSISTANT, SYSTEM, replies_in, replies_needed, speakers_of

FILES = {"preferences.jsonl": False, "preferences-chat.jsonl": True}
"""The names of its files, and whether each has messages even where plain texts would do."""

Message = dict[str, str]
Ratings = tuple[tuple[str, float], ...]
"""Each labeler's rating of one text."""


class _Verdict(Enum):
    FIRST, SECOND, TIED, DISPUTED = auto(), auto(), auto(), auto()


class _Compared(NamedTuple):
    """The verdict on each of the `first` texts against each of the `second`."""

    first: list[str]
    second: list[str]
    verdict: _Verdict
    pairs: int


class _Clear(NamedTuple):
    """Responses to a post, of which each `chosen` is preferred to each `rejected`."""

    post: PostText
    answered: int
    """How many of the post's last turns its longest response replies to, one by one."""
    chosen: list[str]
    rejected: list[str]


class PreferenceCounts(NamedTuple):
    """What became of the pairs of different texts that were judged on one post."""

    rows: int
    ties: int
    """Pairs on which nobody disagrees, but which half or more of the judgments call equal."""
    disputes: int
    """Pairs of which each text was preferred in some judgment."""
    without_turns: int
    """Pairs with a response of several turns, whose questions the file does not keep apart."""

    def told(self) -> str:
        counts = _(
            "Pairs with a chosen and a rejected response: {rows:,}. Left out as ties: {ties:,}. "
            "Left out as disputes, in which each response was preferred at least once: "
            "{disputes:,}."
        )
        unknown = _("Left out as the user's turns are not known: {without_turns:,}.")
        return " ".join([counts, *[unknown] * bool(self.without_turns)]).format(**self._asdict())


@dataclass(frozen=True)
class PreferenceData:
    """A study's clear preferences. Rows are made on demand, as ratings can give millions."""

    counts: PreferenceCounts
    _clear: list[_Clear] = field(repr=False)

    def rows(self, *, chat: bool = False) -> Iterator[dict[str, Any]]:
        """Give plain texts, or messages if `chat` is set or any post has turns or a context."""
        for post, answered, *texts in self._clear:
            if chat or self._needs_messages:
                dialogues = ([_dialogue(post, answered, text) for text in own] for own in texts)
                yield from starmap(_conversational, product(*dialogues))
            else:
                for chosen, rejected in product(*texts):
                    yield {"prompt": post.text, "chosen": chosen, "rejected": rejected}

    def lines(self, *, chat: bool = False) -> Iterator[bytes]:
        """Give the rows as JSON Lines."""
        encode = msgspec.json.Encoder().encode
        return (encode(row) + b"\n" for row in self.rows(chat=chat))

    def save(self, path: Path, *, chat: bool = False) -> None:
        """Write the rows to a file of JSON Lines."""
        with path.open("wb") as file:
            file.writelines(self.lines(chat=chat))

    @cached_property
    def _needs_messages(self) -> bool:
        return any(len(post.turns) > 1 or post.context for post, *_texts in self._clear)


def has_preference_texts(study: Study) -> bool:
    """Tell whether a study has the posts and responses that preference data is made of."""
    return study.has_texts and all(each.post for each in study.answers[:1])


def preference_data(study: Study, posts: Iterable[PostText] = ()) -> PreferenceData:
    """Find the clear preferences on a study's main criterion, from its votes or its ratings.

    Narrow the study first to choose a criterion or a category. `posts` add the turns and roles,
    which a study does not keep.
    """
    if not has_preference_texts(study):
        raise UserError(_("Preference data needs the texts of the posts and of the responses."))
    by_post, whole = defaultdict(list), {post.key: post for post in posts}
    for label in study.labels:
        by_post[label.post_id].append(label)
    compared = _from_votes if study.criterion.compares else _from_ratings
    better = _Verdict.SECOND if study.criterion.lower_is_better else _Verdict.FIRST

    clear, counts, rows, without_turns = [], Counter[_Verdict](), 0, 0
    for key, text in study.posts.items():
        post = whole.get(key) or PostText(key, [text], "", context=study.contexts.get(key, ""))
        answered = max(map(_turns_in, _responses_in(by_post[key])), default=1)
        for first, second, verdict, pairs in compared(by_post[key]):
            if verdict in (_Verdict.TIED, _Verdict.DISPUTED):
                counts[verdict] += pairs
            elif answered > replies_needed(post.roles):
                without_turns += pairs
            else:
                texts = (first, second) if verdict is better else (second, first)
                clear.append(_Clear(post, answered, *texts))
                rows += pairs
    left_out = counts[_Verdict.TIED], counts[_Verdict.DISPUTED], without_turns
    return PreferenceData(PreferenceCounts(rows, *left_out), clear)


def _verdict(gaps: list[float]) -> _Verdict:
    """Judge a pair by how far each judgment put its first text above its second."""
    wins, losses = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    if wins and losses:
        return _Verdict.DISPUTED
    if 2 * (wins + losses) <= len(gaps):
        return _Verdict.TIED
    return _Verdict.FIRST if wins else _Verdict.SECOND


def _from_votes(votes: list[Label]) -> Iterator[_Compared]:
    # One vote is credited to every pair of systems that gave its texts, and counts once here.
    judged = defaultdict[tuple[str, str], set[tuple[str, bool, float]]](set)
    pooled = cache(pooled_text)
    for vote in votes:
        assert vote.rival
        left, right = pooled(vote.response), pooled(vote.rival.response)
        if left < right:
            judged[left, right].add((vote.labeler, False, vote.value - TIE))
        elif right < left:
            judged[right, left].add((vote.labeler, True, TIE - vote.value))
    for (first, second), judgments in sorted(judged.items()):
        yield _Compared([first], [second], _verdict([gap for *_who, gap in judgments]), 1)


def _from_ratings(labels: list[Label]) -> Iterator[_Compared]:
    """Compare every two texts of a post. Those that were rated alike are compared together."""
    given = defaultdict[str, dict[str, list[float]]](dict)
    pooled = cache(pooled_text)
    for label in labels:
        given[pooled(label.response)].setdefault(label.labeler, []).append(label.value)
    alike = defaultdict[tuple[int, Ratings], list[str]](list)
    for text, values in sorted(given.items()):
        ratings = tuple((labeler, fmean(own)) for labeler, own in sorted(values.items()))
        alike[_turns_in(text), ratings].append(text)
    groups = [(turns, dict(ratings), texts) for (turns, ratings), texts in alike.items()]
    for texts in alike.values():
        yield _Compared(texts, texts, _Verdict.TIED, math.comb(len(texts), 2))
    for (turns, one, first), (its_turns, other, second) in combinations(groups, 2):
        if turns == its_turns:  # Otherwise they answer different questions.
            yield _Compared(first, second, _verdict(_gaps(one, other)), len(first) * len(second))


def _gaps(one: Mapping[str, float], other: Mapping[str, float]) -> list[float]:
    """Set each labeler's two ratings against each other or, if nobody gave both, all of them."""
    own = [value - other[labeler] for labeler, value in one.items() if labeler in other]
    return own or [first - second for first, second in product(one.values(), other.values())]


def _turns_in(response: str) -> int:
    return len(replies_in(response))


def _responses_in(labels: list[Label]) -> set[str]:
    return {side.response for label in labels for side in (label, label.rival) if side}


def _conversational(one: list[Message], other: list[Message]) -> dict[str, Any]:
    """Make the prompt of all that the two dialogues share, up to the first reply that differs."""
    last = min(len(one), len(other)) - 1
    shared = next((n for n in range(last) if one[n] != other[n]), last)
    return {"prompt": one[:shared], "chosen": one[shared:], "rejected": other[shared:]}


def _dialogue(post: PostText, answered: int, response: str) -> list[Message]:
    """Set a response's replies among the post's turns. The context opens the system's message."""
    turns = list(zip(speakers_of(post.turns, post.roles), post.turns, strict=True))
    exchanges = zip(turns[-answered:], replies_in(response), strict=False)
    turns[-answered:] = chain.from_iterable((q, (ASSISTANT, a)) for q, a in exchanges)
    if post.context:
        own = [turns.pop(0)[1]] if turns[0][0] == SYSTEM else []
        turns.insert(0, (SYSTEM, "\n\n".join([post.context, *own])))
    return [{"role": role, "content": content} for role, content in turns]
