"""The posts, responses, labels and groups behind the figures."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from annotation.criteria.base import Criterion, Value
from annotation.criteria.kinds import asked_of
from annotation.scoring.analysis import Analysis, Entry
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.study import Label, Study
from annotation.stats.labels import Integers, Labels
from annotation.stats.pairs import Pairs
from models_core.text.posts import pooled_text


class PostValues(NamedTuple):
    post_id: str
    values: list[float]
    """For each of the entries asked about."""


class RatedText(NamedTuple):
    """A distinct text of a post."""

    post_id: str
    text: str
    systems: list[str]
    values: dict[str, Value]
    """By labeler."""


class RankedText(NamedTuple):
    rank: int
    text: str
    labels: list[Label | None]
    """In the order of the post's labelers, as are the answers in `others`."""
    others: dict[Criterion, list[Label | None]]
    """The answers to each other criterion that has some, comments among them."""

    @property
    def height(self) -> int:
        """How many rows of a table it takes: one for each criterion."""
        return 1 + len(self.others)


class PostLabels(NamedTuple):
    labelers: list[str]
    lists: dict[str, list[RankedText]]
    groups: dict[str, dict[str, list[str]]]
    """By labeler and group, its texts."""
    left_out: list[str]
    """The labelers whose work on this post enters no system's figures."""


def posts_by_value(analysis: RatingAnalysis, entries: list[Entry]) -> list[PostValues]:
    """Sorts posts, highest first, by one entry's figure or by how far one beats another."""
    values = np.array([analysis.by_post(entry) for entry in entries])
    lead, ids = values[0] - values[1:].sum(axis=0), list(analysis.study.posts)
    if len(entries) == 2:
        lead *= analysis.measure.direction
    known = np.flatnonzero(np.isfinite(lead))
    order = known[np.argsort(-lead[known].round(12), kind="stable")]
    return [PostValues(ids[post], values[:, post].tolist()) for post in order]


def disputed(
    study: Study, labelers: tuple[str, str] | None = None, levels: tuple[int, int] | None = None
) -> list[tuple[int, int]]:
    """Finds the post and text of each response that labelers disagree on, furthest apart first.

    With `levels`, it is those in that cell of the confusion matrix.
    """
    return furthest_apart(study, study.arrays, labelers, levels)


def furthest_apart(
    study: Study, labels: Labels, labelers: tuple[str, str] | None, levels: tuple[int, int] | None
) -> list[tuple[int, int]]:
    """Does as `disputed` for any labels of the study's labelers, such as votes made into labels."""
    pairs = Pairs.of(labels)
    one, other = (
        np.concatenate([[side.labeler, side.value] for side in sides], axis=1)
        for sides in (pairs, pairs[::-1])
    )
    chosen = np.ones(one.shape[1], bool)
    if labelers:
        first, second = (study.labelers.index(name) for name in labelers)
        chosen = (one[0] == first) & (other[0] == second)
    wanted = (one[1] == levels[0]) & (other[1] == levels[1]) if levels else one[1] != other[1]
    post, text = (np.tile(each, 2)[chosen] for each in (pairs.first.post, pairs.first.text))
    texts = int(text.max(initial=0)) + 1
    units, unit = np.unique(post * texts + text, return_inverse=True)
    apart = np.bincount(unit, np.square(one[1] - other[1])[chosen]) / np.bincount(unit)
    listed = np.unique(unit[wanted[chosen]])
    order = listed[np.argsort(-apart[listed], kind="stable")]
    return [divmod(each, texts) for each in units[order].tolist()]


def response_at(study: Study, post: int, text: int) -> RatedText:
    rows = np.flatnonzero((study.arrays.post == post) & (study.arrays.text == text))
    labels = [study.answers[row] for row in rows]
    values: dict[str, Value] = {}
    for label in labels:  # The first counts, and "does not apply" only if there is no other.
        if values.get(label.labeler) is None:
            values[label.labeler] = label.value
    systems = list(dict.fromkeys(label.system for label in labels))
    in_order = {name: values[name] for name in study.labelers if name in values}
    return RatedText(labels[0].post_id, labels[0].response, systems, in_order)


def scored_lists(analysis: RatingAnalysis, post_id: str) -> dict[str, list[RankedText]]:
    """Gives each system's responses to a post, with the labels that enter its figures."""
    study, rows = analysis.study, _rows_of(analysis.study, post_id)
    scored = [study.answers[row] for row in rows[~analysis.left_out[rows]]]
    return _lists(analysis, {study.criterion: scored})[1]


def labels_of_post(analysis: RatingAnalysis, post_id: str) -> PostLabels:
    """Gathers all that was said of a post's responses one by one, and not of its pairs."""
    study, rows = analysis.study, _rows_of(analysis.study, post_id)
    left_out = {study.answers[row].labeler for row in rows[analysis.left_out[rows]]}
    labels, groups = _numbered_groups(study, [study.answers[row] for row in rows])
    tables: dict[Criterion, list[Label]] = {study.criterion: labels}
    asked = asked_of(analysis.whole.criteria, pair=False)
    for criterion in (each for each in study.criteria[1:] if each in asked):
        tables[criterion] = [each for each in study.tables[criterion] if each.post_id == post_id]
    labelers, lists = _lists(analysis, tables)
    by_labeler = {name: groups[name] for name in labelers}
    return PostLabels(labelers, lists, by_labeler, [name for name in labelers if name in left_out])


def _rows_of(study: Study, post_id: str) -> Integers:
    return np.flatnonzero(study.arrays.post == list(study.posts).index(post_id))


def _numbered_groups(
    study: Study, labels: list[Label]
) -> tuple[list[Label], dict[str, dict[str, list[str]]]]:
    """Numbers each labeler's groups anew, in the order in which they are met, with their texts."""
    numbers: dict[str, dict[str, str]] = defaultdict(dict)
    groups: dict[str, dict[str, list[str]]] = defaultdict(dict)
    numbered = []
    for label in sorted(labels, key=lambda each: (study.systems.index(each.system), each.rank)):
        if label.meaning:
            known = numbers[label.labeler]
            label = label._replace(meaning=known.setdefault(label.meaning, str(len(known) + 1)))
            texts = groups[label.labeler].setdefault(label.meaning, [])
            text = (
                pooled_text(label.response) if study.has_texts else f"{label.system}, {label.rank}"
            )
            texts += {text}.difference(texts)
        numbered.append(label)
    return numbered, groups


def _lists(
    analysis: Analysis, tables: dict[Criterion, list[Label]]
) -> tuple[list[str], dict[str, list[RankedText]]]:
    """Lays out one post's answers by system, rank and labeler. Also gives those labelers."""
    answers = [(criterion, label) for criterion, table in tables.items() for label in table]
    labelers = sorted({label.labeler for _, label in answers}, key=lambda name: (len(name), name))
    order = list(dict.fromkeys([*analysis.study.systems, *(each.system for _, each in answers)]))
    answers.sort(key=lambda answer: (order.index(answer[1].system), answer[1].rank))
    lists: dict[str, dict[int, RankedText]] = defaultdict(dict)
    for criterion, label in answers:
        blank = RankedText(label.rank, label.response, [None] * len(labelers), {})
        row = lists[label.system].setdefault(label.rank, blank)
        is_chosen = criterion == analysis.study.criterion
        cells = (
            row.labels if is_chosen else row.others.setdefault(criterion, [None] * len(labelers))
        )
        cells[labelers.index(label.labeler)] = label
    return labelers, {name: list(each.values()) for name, each in lists.items()}
