"""Reading a labels file or a pairs file into a study."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple, TypeVar

from msgspec import UNSET, structs

from annotation.criteria.base import Criterion, Rating, Value
from annotation.criteria.default import QUALITY
from annotation.criteria.definitions import Named, chosen_criteria
from annotation.criteria.kinds import Criteria, asked_of, main_of
from annotation.criteria.preference import TIE, Preference
from annotation.formats import label_layouts, pair_layouts
from annotation.formats.label_criteria import (
    PREFERENCE,
    bare_scale,
    rows_by_criterion,
    with_threshold,
)
from annotation.formats.label_spellings import is_missing, is_on, plain_label
from annotation.formats.pair_responses import Pair, list_pairs
from annotation.formats.responses_file import Listed, list_responses
from annotation.formats.spellings import check_spellings
from annotation.formats.winners import spell_winners
from annotation.limits import MAX_NAME_LENGTH
from annotation.scoring.about import About
from annotation.scoring.study import Label, Rival, Study
from models_core.errors import UserError, gettext_noop
from models_core.errors import gettext as _
from models_core.files.grid import Grid, open_grid
from models_core.files.numbers import without_float_spelling
from models_core.files.rows import Row
from models_core.files.source import UserFile, place_name
from models_core.text.posts import PostText, pooled_text

_UNUSED = gettext_noop("Meanings not read, as their responses are not acceptable: {value:,}.")
_MISSING = gettext_noop("Missing labels, which enter no figure: {value:,}.")
_NO_WINNER = gettext_noop("Rows with no winner, which enter no figure: {value:,}.")
_NO_ANSWER = object()
_tidy_name = lru_cache(maxsize=4096)(pooled_text)

Shown = TypeVar("Shown", Listed, Pair)
Answered = list[tuple[Row, Shown, Value]]


class LabelsFile(NamedTuple):
    study: Study
    posts: list[PostText]
    """Each has the id that the study's labels use."""
    listed: list[Listed]


class LabelOptions(NamedTuple):
    """What a user has said of a file's labels, in a command's options or in a form."""

    criteria: Named | None = None
    scale: str | None = None
    acceptable_from: str | None = None

    @property
    def chosen(self) -> Criteria | None:
        """The criteria that they name. A threshold alone names none: it is of the file's scale."""
        return chosen_criteria(*self) if self.criteria is not None or self.scale else None

    def read(self, file: UserFile, *, criterion: str | None = None) -> LabelsFile:
        threshold = None if (chosen := self.chosen) else self.acceptable_from
        return read_labels(file, chosen, criterion=criterion, acceptable_from=threshold)


def read_labels(
    file: UserFile,
    criteria: Criteria | None = None,
    *,
    criterion: str | None = None,
    acceptable_from: str | None = None,
) -> LabelsFile:
    """Read a file's labels for these criteria or, given none, for those that it shows.

    The scale of `on_scale` is taken for each of the file's criteria. `criterion` keeps only the
    rows of that criterion, or the column of that name. A pairs file is told by its columns. Of
    criteria that mix ratings and preferences, a file is read for those of its own kind.
    """
    grid = open_grid(file, (*label_layouts.COLUMNS, *pair_layouts.OWN_COLUMNS))
    of_pairs, scale = pair_layouts.is_pairs_table(grid), bare_scale(criteria)
    if of_pairs and (acceptable_from or scale not in (None, QUALITY)):
        raise file.error(_("it holds votes on pairs, which have no scale and no acceptable level."))
    defined = tuple(asked_of(criteria, pair=of_pairs)) if criteria and not scale else ()
    if criteria and not (scale or defined):
        raise file.error(
            _("it holds votes on pairs, but none of the criteria that were given is a preference.")
            if of_pairs
            else _(
                "the criteria that were given are preferences, but it has no system_a or system_b."
            )
        )
    if of_pairs:
        return _votes(grid, defined, criterion or "")
    return _ratings(grid, defined, scale, criterion or "", acceptable_from)


def _ratings(
    grid: Grid, defined: Criteria, scale: Rating | None, only: str, acceptable_from: str | None
) -> LabelsFile:
    file, names = grid.file, [each.name for each in defined]
    rows = label_layouts.label_rows(grid, names=names, only=only, scale=scale)
    asked = rows_by_criterion(rows, defined, scale, only=only)
    if acceptable_from:
        asked = with_threshold(file, asked, acceptable_from)
    check_spellings(rows, "labeler")
    posts, listed = list_responses(rows)
    posts = _with_ids(posts)

    main, tables, missing = main_of(tuple(asked)), {}, {}
    # Meanings go with the main criterion of the whole file, whichever one is read.
    first = names[0] if names else rows[0].get("criterion") or main.name
    has_meanings = any("meaning" in row.cells for row in rows) and (not only or main.name == first)
    grouped = False
    for each, numbers in asked.items():
        answered = _answered([rows[n] for n in numbers], [listed[n] for n in numbers], each)
        is_main = each is main and has_meanings
        meanings = _meanings(file, answered, main) if is_main else None
        grouped |= meanings is not None
        tables[each] = _table(answered, posts, meanings or [""] * len(answered))
        if isinstance(each, Rating) and len(answered) < len(numbers):
            missing[each.name] = len(numbers) - len(answered)
    file.note(_MISSING, sum(missing.values()))
    distinct = list({each[:3]: each for each in listed}.values())
    return _whole(rows, Study(tables, grouped, missing=missing), posts, distinct)


def _votes(grid: Grid, defined: Criteria, only: str) -> LabelsFile:
    names = [each.name for each in defined]
    rows = pair_layouts.pair_rows(grid, names=names, only=only, main=[*names, PREFERENCE.name][0])
    asked = rows_by_criterion(rows, defined, PREFERENCE, only=only)
    if "labeler" in rows[0].cells:
        check_spellings(rows, "labeler")
    posts, pairs = list_pairs(rows)
    posts, tables, missing = _with_ids(posts), {}, {}
    for each, numbers in asked.items():
        own = [rows[n] for n in numbers], [pairs[n] for n in numbers]
        answered = _winners(*own, each) if isinstance(each, Preference) else _answered(*own, each)
        tables[each] = _table_of_votes(answered, posts)
        if each.compares and len(answered) < len(numbers):
            missing[each.name] = len(numbers) - len(answered)
    grid.file.note(_NO_WINNER, sum(missing.values()))
    listed = list(dict.fromkeys(chain.from_iterable(pairs)))
    return _whole(rows, Study(tables, grouped=False, missing=missing), posts, listed)


def _with_ids(posts: list[PostText]) -> list[PostText]:
    for number, post in enumerate(posts, 1):
        post.key = post.key or str(number)
    return posts


def _whole(
    rows: Sequence[Row], study: Study, posts: list[PostText], listed: list[Listed]
) -> LabelsFile:
    """Add to a study what its file says of the posts, and of where the labels came from."""
    if not any(study.tables.values()):
        raise rows[0].file.error(_("it has no label that can be scored."))
    about = About(
        simulated=_says_yes(rows, "simulated"), sequential=_says_yes(rows, "sequential") or UNSET
    )
    return LabelsFile(with_posts(replace(study, about=about), posts), posts, listed)


def _says_yes(rows: Sequence[Row], column: str) -> bool:
    said = {row.cells.get(column, "") for row in rows}
    return any(each.strip().lower() == "yes" for each in said)


def joined(study: Study, files: Sequence[LabelsFile]) -> LabelsFile:
    """Give a study with the posts and responses of all the files that its labels came from."""
    posts = {post.key: post for file in files for post in file.posts}
    numbers = {key: number for number, key in enumerate(posts)}
    listed = {
        (file.posts[each.post].key, each.system, each.rank): each
        for file in files
        for each in file.listed
    }
    renumbered = [each._replace(post=numbers[key]) for (key, *_which), each in listed.items()]
    return LabelsFile(study, list(posts.values()), renumbered)


def with_posts(study: Study, posts: Sequence[PostText]) -> Study:
    """Give the study with the contexts and categories of these posts."""
    return replace(
        study,
        contexts={post.key: post.context for post in posts if post.context},
        categories={post.key: post.category for post in posts if post.category},
    )


def _answered(rows: Sequence[Row], shown: Sequence[Shown], criterion: Criterion) -> Answered[Shown]:
    """Read the rows of one criterion, and leave out those with no answer."""
    values: dict[str, Value] = {}
    answered = []
    for row, response in zip(rows, shown, strict=True):
        if (cell := row.cells["label"]) not in values:
            values[cell] = _value(row, criterion)
        if (value := values[cell]) is not _NO_ANSWER:
            answered.append((row, response, value))
    return answered


def _winners(rows: Sequence[Row], pairs: Sequence[Pair], criterion: Preference) -> Answered[Pair]:
    """Read the votes on one criterion. Two identical texts tie even where a choice is forced."""
    spell_winners(rows)
    answered = _answered(rows, pairs, structs.replace(criterion, ties=True))
    for row, (left, right), value in () if criterion.ties else answered:
        if value == TIE and not (
            "response_a" in row.cells and pooled_text(left.text) == pooled_text(right.text)
        ):
            raise row.error(_("this is a tie, but {name} allows none.").format(name=criterion.name))
    return answered


def _value(row: Row, criterion: Criterion) -> Value:
    cell = row["label"]
    try:
        if not isinstance(criterion, Rating):
            return criterion.value_of(cell) or _NO_ANSWER
        if is_missing(cell) and not is_on(criterion, cell):
            return _NO_ANSWER
        return criterion.value_of(plain_label(cell))
    except UserError as error:
        whose = f"{criterion.name}: " * ("criterion" in row.cells)
        advice = _("Correct it, or name the scale that was used.") * isinstance(criterion, Rating)
        raise row.error(f"{whose}{error} {advice}".strip()) from error


def _table(
    answered: Answered[Listed], posts: Sequence[PostText], meanings: Sequence[str]
) -> list[Label]:
    texts, labels = [(post.key, post.text) for post in posts], []
    first_rows: dict[tuple[int, str, int, str], Row] = {}
    for (row, (post, system, rank, text), value), meaning in zip(answered, meanings, strict=True):
        labeler = _labeler(row)
        if (first := first_rows.setdefault((post, system, rank, labeler), row)) is not row:
            raise row.error(
                _("{labeler} has already labelled this response, on {place}.").format(
                    labeler=labeler, place=place_name(first.place)
                )
            )
        labels.append(Label(*texts[post], system, rank, text, labeler, value, meaning))
    return labels


def _table_of_votes(answered: Answered[Pair], posts: Sequence[PostText]) -> list[Label]:
    texts, votes = [(post.key, post.text) for post in posts], []
    first_rows: dict[tuple[Listed, Listed, str], Row] = {}
    rival = cache(lambda response: Rival(*response[1:]))
    for row, (left, right), value in answered:
        labeler = _labeler(row)
        if (first := first_rows.setdefault((left, right, labeler), row)) is not row:
            cause = _(
                "{labeler} has already voted on this pair with these sides, on {place}. Keep one "
                "of the rows or, if they are of other responses, give their texts or rank_a and "
                "rank_b."
            )
            raise row.error(cause.format(labeler=labeler, place=place_name(first.place)))
        post, system, rank, text = left
        votes.append(Label(*texts[post], system, rank, text, labeler, value, "", rival(right)))
    return votes


def _labeler(row: Row) -> str:
    if not 0 < len(name := _tidy_name(row.cells["labeler"])) <= MAX_NAME_LENGTH:
        cause = _("the labeler needs a name of 1 to {limit} characters.")
        raise row.error(cause.format(limit=MAX_NAME_LENGTH))
    return name


def _meanings(file: UserFile, answered: Answered[Listed], main: Rating) -> list[str] | None:
    """Give each answer's meaning, or None if the acceptable responses are not grouped."""
    meanings, ungrouped, unused = [], [], 0
    read, accepts = cache(_meaning), cache(main.accepts)
    for row, _response, value in answered:
        meaning = read(row.get("meaning"))
        if not accepts(value):
            meaning, unused = "", unused + bool(meaning)
        elif not meaning:
            ungrouped.append(row)
        meanings.append(meaning)
    file.note(_UNUSED, unused)
    if ungrouped and any(meanings):
        raise ungrouped[0].error(
            _("this response is acceptable, but has no meaning, as others do.")
        )
    return meanings if main.has_threshold and not ungrouped else None


def _meaning(cell: str) -> str:
    # pandas writes the group 1 as 1.0 in a column that has empty cells.
    # R writes the empty ones as NA.
    meaning = without_float_spelling(cell)
    return "" if meaning in {"NA", "N/A", "NaN", "nan"} else meaning
