"""The pairs of responses, the votes and the comments behind a ranking."""

from bisect import insort
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from annotation.criteria.base import Criterion, Rating, Value
from annotation.criteria.kinds import asked_of
from annotation.criteria.preference import A_WINS, B_WINS, TIE
from annotation.scoring.agreement import first_votes
from annotation.scoring.analysis import Analysis, Entry
from annotation.scoring.drill_down import furthest_apart
from annotation.scoring.study import Label, Rival, Study
from annotation.stats.labels import Floats, Integers, Mask, combinations
from annotation.stats.votes import as_labels
from models_core.text.posts import pooled_text

OUTCOMES = {A_WINS: "left", TIE: "tie", B_WINS: "right", None: "neither"}


class Matchup(NamedTuple):
    """Two responses to a post, on the sides where a page puts them."""

    post_id: str
    post: str
    left: Rival
    right: Rival

    @classmethod
    def of(cls, vote: Label, *, turned: bool = False) -> "Matchup":
        assert vote.rival
        sides = Rival(vote.system, vote.rank, vote.response), vote.rival
        return cls(vote.post_id, vote.post, *(sides[::-1] if turned else sides))


class Remark(NamedTuple):
    labeler: str
    criterion: str
    text: str
    system_a: str
    """The system that this labeler saw as A, as a comment may speak of A and B."""


@dataclass
class JudgedPair:
    """A matchup, with all that labelers said of it."""

    matchup: Matchup
    systems: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))
    """Those that gave the left text, and those that gave the right."""
    voters: dict[Criterion, dict[str, list[str]]] = field(default_factory=dict)
    """The labelers, by criterion and then by one of `OUTCOMES`."""
    remarks: list[Remark] = field(default_factory=list)

    @property
    def sides(self) -> list[tuple[str, list[str], str]]:
        """Each side's name, its systems and its text."""
        left, right = self.matchup.left.response, self.matchup.right.response
        return [("left", self.systems[0], left), ("right", self.systems[1], right)]

    @property
    def is_identical(self) -> bool:
        """Whether the two texts read the same. A campaign ties those without showing them."""
        left, right = self.matchup.left.response, self.matchup.right.response
        return pooled_text(left) == pooled_text(right)


def matchups_of(analysis: Analysis, entries: Sequence[Entry]) -> list[Matchup]:
    """List one entry's pairs, or those of two that met, with the first's clearest wins first.

    The first entry is on the left. Pairs of its own seeds enter no figure, and are left out.
    """
    study, votes = analysis.study, analysis.study.votes
    turned = ~np.isin(votes.first, entries[0].systems)
    left, right = _ordered(votes.first, votes.second, turned)
    met = np.isin(left, entries[0].systems) & ~np.isin(right, entries[0].systems)
    if len(entries) > 1:
        met &= np.isin(right, entries[1].systems)
    texts = combinations(*_ordered(votes.first_text, votes.second_text, turned))[0]
    rows = np.flatnonzero(met)
    pair, starts = combinations(*(each[rows] for each in (votes.post, left, right, texts)))
    shares: Floats = np.where(turned, 1 - votes.value, votes.value)[rows]
    margins = np.bincount(pair, np.nan_to_num(shares - TIE)) * analysis.measure.direction
    in_order = rows[starts][np.argsort(-margins, kind="stable")].tolist()
    return [Matchup.of(study.answers[row], turned=turned[row]) for row in in_order]


def matchups_on(analysis: Analysis, post_id: str) -> list[Matchup]:
    """List a post's pairs in the order of the ranking, each with the higher system on the left."""
    study = analysis.study
    ranked = (each for entry in analysis.full_ranking for each in entry.systems)
    places = {study.systems[system]: place for place, system in enumerate(ranked)}

    def place(side: Rival) -> tuple[int, int]:
        return places[side.system], side.rank

    shown = (Matchup.of(vote) for vote in study.answers if vote.post_id == post_id)
    found = {Matchup(*each[:2], *sorted(each[2:], key=place)) for each in shown}
    return sorted(found, key=lambda each: (place(each.left), place(each.right)))


def disputed_matchups(
    study: Study, labelers: tuple[str, str] | None = None, levels: tuple[int, int] | None = None
) -> list[Matchup]:
    """Find the pairs of texts that labelers disagree on, furthest apart first.

    With `levels`, it is those in that cell of the confusion matrix, whoever gave which vote.
    """
    rows = first_votes(study)
    votes = study.votes.where(rows)
    labels = as_labels(votes)  # It has each vote, and then each again the other way round.
    units = zip(labels.post.tolist(), labels.text.tolist(), strict=True)
    vote_of = {unit: place % len(rows) for place, unit in enumerate(units)}
    texts = np.sort([votes.first_text, votes.second_text], axis=0)
    pair_of = combinations(votes.post, *texts)[0].tolist()
    found: dict[int, int] = {}
    for cell in dict.fromkeys([levels, levels and (levels[1], levels[0])]):
        for unit in furthest_apart(study, labels, labelers, cell):
            found.setdefault(pair_of[vote_of[unit]], vote_of[unit])
    return [Matchup.of(study.answers[row]) for row in rows[list(found.values())].tolist()]


def commented_matchups(analysis: Analysis) -> list[Matchup]:
    """List the pairs of texts that have comments and a shown system, post by post."""
    study, choice = analysis.study, analysis.choice
    shown = {choice.seed_of.get(name, name) for name in choice.systems}
    found: dict[Hashable, Matchup] = {}
    for criterion in (each for each in study.criteria if not isinstance(each, Rating)):
        for each in (Matchup.of(vote) for vote in study.tables[criterion] if vote.value):
            sides = each.left, each.right
            names = {choice.seed_of.get(side.system, side.system) for side in sides}
            if not shown or shown & names:
                texts = frozenset(_text_of(side, study) for side in sides)
                found.setdefault((each.post_id, texts), each)
    return sorted(found.values(), key=lambda each: (len(each.post_id), each.post_id))


def judged_pairs(
    analysis: Analysis, matchups: Iterable[Matchup], *, by_text: bool = False
) -> list[JudgedPair]:
    """Gather the answers to these pairs under every criterion, with the chosen one first.

    `by_text` joins all the systems that gave the same two texts, which labelers judged only once.
    """
    study = analysis.study

    def key(side: Rival) -> Hashable:
        text = _text_of(side, study)
        return text if by_text else (side.system, text)

    pairs = {(each.post_id, key(each.left), key(each.right)): JudgedPair(each) for each in matchups}
    posts, asked = {post for post, *_sides in pairs}, asked_of(analysis.whole.criteria, pair=True)
    for criterion in (each for each in study.criteria if each in asked):
        for vote in (each for each in study.tables[criterion] if each.post_id in posts):
            seen = Matchup.of(vote)
            left, right = key(seen.left), key(seen.right)
            if pair := pairs.get((vote.post_id, left, right)):
                _add(pair, criterion, vote, turned=False, once=by_text)
            elif pair := pairs.get((vote.post_id, right, left)):
                _add(pair, criterion, vote, turned=True, once=by_text)
    return list(pairs.values())


def _add(pair: JudgedPair, criterion: Criterion, vote: Label, *, turned: bool, once: bool) -> None:
    """Add an answer to its pair. `once` drops the copies that were credited to other systems."""
    placed = Matchup.of(vote, turned=turned)
    for systems, side in zip(pair.systems, (placed.left, placed.right), strict=True):
        systems.extend({side.system}.difference(systems))
    if not isinstance(criterion, Rating):
        remark = Remark(vote.labeler, criterion.name, str(vote.value), vote.system)
        if vote.value and all(remark[:3] != each[:3] for each in pair.remarks):
            pair.remarks.append(remark)
        return
    value: Value = criterion.mirrored(vote.value) if turned else vote.value
    voters = pair.voters.setdefault(criterion, {name: [] for name in OUTCOMES.values()})
    alike = voters[OUTCOMES[value]]
    if not (once and vote.labeler in alike):
        insort(alike, vote.labeler, key=lambda name: (len(name), name))


def _text_of(side: Rival, study: Study) -> Hashable:
    """Give what is equal for two responses only if labelers saw them as one text."""
    return pooled_text(side.response) if study.has_texts else side


def _ordered(first: Integers, second: Integers, turned: Mask) -> tuple[Integers, Integers]:
    return np.where(turned, second, first), np.where(turned, first, second)
