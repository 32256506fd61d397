"""Reading a scores file, or a pairs file of a judge's votes, into scorers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from annotation.criteria.base import DOES_NOT_APPLY, Rating, spelling
from annotation.criteria.kinds import Criteria, ratings_in
from annotation.formats import pair_layouts, score_layouts
from annotation.formats.label_criteria import PREFERENCE, matching_name
from annotation.formats.label_spellings import is_missing, is_on, plain_label
from annotation.formats.pair_responses import list_pairs
from annotation.formats.responses_file import Listed, system_name, whole_rank
from annotation.formats.score_matching import ResponseFinder, Scorable
from annotation.formats.score_spellings import numbers_in
from annotation.formats.spellings import check_spellings
from annotation.formats.winners import are_winners, side_named, spell_winners
from annotation.limits import MAX_NAME_LENGTH, MAX_RANK, MAX_SCORERS
from annotation.scoring.scorers import ANY_CRITERION, Score, Scorer, ScorerInfo, Scorers, score_of
from models_core.errors import gettext as _
from models_core.errors import gettext_noop
from models_core.files.grid import Grid, open_grid
from models_core.files.rows import Row
from models_core.files.source import UserFile, place_name
from models_core.text.posts import PostIndex, pooled_text

_UNMATCHED = gettext_noop("Scores that match no response, and are not read: {value}.")
_UNKNOWN = gettext_noop("Scores not read, as no labels were read for their criteria: {value}.")
_NO_SCORE = gettext_noop("Rows with no score or no readable verdict: {value:,}.")
_REPEATED = gettext_noop("Rows that repeat a score, and count once: {value:,}.")

Matched = Iterator[tuple[Row, Score | None]]
"""Each row with its score, or with None if it matches no response."""


def read_scorers(file: UserFile, known: Scorable, criteria: Criteria) -> list[Scorer]:
    """Read a file's scorers, with those of their scores that can be of `known` responses."""
    grid = open_grid(file, (*score_layouts.COLUMNS, *pair_layouts.OWN_COLUMNS))
    of_pairs = pair_layouts.is_pairs_table(grid)
    ratings = [each for each in ratings_in(criteria) if each.compares or not of_pairs]
    if not ratings:
        raise file.error(_("it holds votes on pairs, but the study has no preference."))
    rows = _on_criteria(_vote_rows(grid) if of_pairs else score_layouts.score_rows(grid), ratings)
    finder = ResponseFinder(known)
    by_scorer = _by_scorer(rows)
    values = _verdicts(rows) if of_pairs else _numbers(by_scorer, ratings)
    matched = (_votes if of_pairs else _scores)(rows, values, finder)
    scores, unmatched = _distinct(file, matched)
    systems = list(dict.fromkeys(each.system for each in known.listed))
    infos = (
        ScorerInfo(
            name=name, own_systems=_own_systems(name, own, systems), unmatched=unmatched[name]
        )
        for name, own in by_scorer.items()
    )
    return [Scorer(info, scores[info.name].copy) for info in infos]


def with_files(
    scorers: Scorers, files: Sequence[UserFile], known: Scorable, criteria: Criteria
) -> Scorers:
    """Add the scorers of these files to those that a study has."""
    found = dict(scorers)
    for file in files:
        for scorer in read_scorers(file, known, criteria):
            if found.setdefault(scorer.name, scorer) is not scorer:
                cause = _("the study already has a scorer {name}. Rename one, or join their rows.")
                raise file.error(cause.format(name=scorer.name))
        if len(found) > MAX_SCORERS:
            cause = _("with it the study has {count:,} scorers; the limit is {limit}.")
            raise file.error(cause.format(count=len(found), limit=MAX_SCORERS))
    return Scorers.of(found.values())


def _vote_rows(grid: Grid) -> list[Row]:
    """Read a pairs file, whose labelers are the scorers."""
    usual = {grid.headings[n]: "labeler" for n in grid.find(["scorer"]).get("scorer", ())}
    grid = replace(grid, usual={**grid.usual, **usual})
    rows, file = pair_layouts.pair_rows(grid, names=(), only="", main=ANY_CRITERION), grid.file
    if "labeler" not in rows[0].cells:
        file.note(score_layouts.NAMED_BY_FILE, file.stem)
    for row in rows:
        row.cells["scorer"] = row.cells.setdefault("labeler", file.stem)
    return rows


def _on_criteria(rows: list[Row], ratings: Sequence[Rating]) -> list[Row]:
    """Spell each row's criterion as the study does, and keep the rows of those that it has."""
    names = [each.name for each in ratings]
    given = dict.fromkeys(row.cells.setdefault("criterion", ANY_CRITERION) for row in rows)
    found = {name: name and matching_name(name, names) for name in given}
    unknown = ", ".join(name for name, match in found.items() if match is None)
    kept = []
    for row in rows:
        if (name := found[row.cells["criterion"]]) is not None:
            row.cells["criterion"] = name
            kept.append(row)
    if not kept:
        cause = _("it has scores for {found}, but the study's criteria are {names}.")
        raise rows[0].file.error(cause.format(found=unknown, names=", ".join(names)))
    rows[0].file.note(_UNKNOWN, unknown)
    return kept


def _by_scorer(rows: Sequence[Row]) -> dict[str, list[Row]]:
    by_scorer, tidy = defaultdict(list), cache(pooled_text)
    for row in rows:
        row.cells["scorer"] = name = tidy(row.cells["scorer"])
        by_scorer[name].append(row)
    if len(by_scorer) > MAX_SCORERS:
        cause = _("it has {count:,} scorers; the limit is {limit}.")
        raise rows[0].file.error(cause.format(count=len(by_scorer), limit=MAX_SCORERS))
    for name, own in by_scorer.items():
        if not 0 < len(name) <= MAX_NAME_LENGTH or "\n" in name:
            cause = _("a scorer needs a name, on one line, of up to {limit} characters.")
            raise own[0].error(cause.format(limit=MAX_NAME_LENGTH))
    check_spellings([own[0] for own in by_scorer.values()], "scorer")
    return by_scorer


def _numbers(
    by_scorer: dict[str, list[Row]], ratings: Sequence[Rating]
) -> Callable[[Row], float | None]:
    """Make the reader of a row's score: a number, or a level of its criterion."""
    numbers = {
        name: numbers_in({row.cells["score"] for row in own}) for name, own in by_scorer.items()
    }

    @cache
    def as_level(cell: str, name: str) -> list[float | None]:
        if spelling(cell) == DOES_NOT_APPLY:
            return [None]
        scales = (each for each in ratings if name in (each.name, ANY_CRITERION))
        held = (each for each in scales if not each.compares and is_on(each, cell))
        return [score_of(each, each.value_of(plain_label(cell))) for each in held]

    def value(row: Row) -> float | None:
        cell, known = row.cells["score"], numbers[row.cells["scorer"]]
        if cell in known:
            return known[cell]
        if levels := as_level(cell, row["criterion"]):
            return levels[0]
        cause = _(
            "the score “{score}” of {scorer} is not a number. Write it as 1234.5, or as NA if "
            "there is none."
        )
        raise row.error(cause.format(score=cell.strip()[:40], scorer=row["scorer"]))

    return value


def _verdicts(rows: Sequence[Row]) -> Callable[[Row], float | None]:
    """Make the reader of a row's vote. Words that name no winner are an unreadable verdict."""
    systems = {row.cells[side] for row in rows for side in pair_layouts.SYSTEMS}
    if are_winners((row["label"] for row in rows), systems):
        names = set(map(pooled_text, systems))
        for row in rows:
            if not (side_named(row["label"]) or pooled_text(row["label"]) in names):
                row.cells["label"] = ""
    spell_winners(rows)
    sides = {side: PREFERENCE.value_of(side) for side in ("a", "tie", "b")}
    return lambda row: sides.get(row["label"])


def _scores(
    rows: Sequence[Row], value: Callable[[Row], float | None], finder: ResponseFinder
) -> Matched:
    index, numbers = PostIndex(), dict[tuple[str | None, ...], int]()
    names = {name: system_name(row) for name, row in _first_rows(rows, "system").items()}
    stated = {cell: _rank(row) for cell, row in _first_rows(rows, "rank").items() if cell.strip()}
    zeros = {cell for cell, rank in stated.items() if rank == 0}
    from_zero = {names[row["system"]] for row in rows if zeros and row.get("rank") in zeros}
    posts = []
    for row in rows:
        get = row.cells.get
        if (cells := (get("post_id"), get("post"), get("context"))) not in numbers:
            numbers[cells] = index.number(row)
        posts.append(numbers[cells])
    ids, find = finder.post_ids(rows[0].file, index.posts), cache(finder.rank)
    for row, post in zip(rows, posts, strict=True):
        cells_of = row.cells
        system, given = names[cells_of["system"]], stated.get(cells_of.get("rank", ""))
        place = None if given is None else given + (system in from_zero)
        rank, score = find(ids[post], system, place, cells_of.get("response") or None), value(row)
        yield row, Score(ids[post], system, rank, score, cells_of["criterion"]) if rank else None


def _votes(
    rows: Sequence[Row], value: Callable[[Row], float | None], finder: ResponseFinder
) -> Matched:
    file, has_texts = rows[0].file, "response_a" in rows[0].cells
    if {"post", "post_id"}.isdisjoint(file.seen.roles) and "post" not in rows[0].cells:
        raise file.error(_("no column gives the post or its id, so its votes match nothing."))
    posts, pairs = list_pairs(rows)
    ids = finder.post_ids(file, posts)

    @cache
    def find(each: Listed) -> int | None:
        return finder.rank(ids[each.post], each.system, each.rank, each.text if has_texts else None)

    for row, (left, right) in zip(rows, pairs, strict=True):
        vote = None
        if (rank := find(left)) and (rival_rank := find(right)):
            said = value(row), row["criterion"]
            vote = Score(ids[left.post], left.system, rank, *said, right.system, rival_rank)
        yield row, vote


def _first_rows(rows: Sequence[Row], column: str) -> dict[str, Row]:
    if column not in rows[0].file.seen.roles:
        return {}
    return {row.cells.get(column, ""): row for row in reversed(rows)}


def _rank(row: Row) -> int:
    if (rank := whole_rank(row, "rank")) > MAX_RANK:
        cause = _("a system can give a post at most {limit:,} responses.")
        raise row.error(cause.format(limit=MAX_RANK))
    return rank


def _distinct(file: UserFile, matched: Matched) -> tuple[dict[str, list[Score]], Counter[str]]:
    """Gather each scorer's scores, and count those that match nothing."""
    firsts: dict[tuple[object, ...], tuple[Row, Score]] = {}
    scores, strays, repeated = defaultdict(list), [], 0
    for row, score in matched:
        if score is None:
            strays.append(row)
            continue
        name = row.cells["scorer"]
        first_row, first = firsts.setdefault((name, score[:3], score[4:]), (row, score))
        if first_row is row:
            scores[name].append(score)
        elif first.value == score.value:
            repeated += 1
        else:
            cause = _(
                "{scorer} has another score for this, on {place}. Keep one or, if they are of "
                "other responses or criteria, give their rank or criterion."
            )
            raise row.error(cause.format(scorer=name, place=place_name(first_row.place)))
    if not scores:
        cause = _("no score matches a response of the study. Check the posts and systems' names.")
        raise strays[0].error(cause)
    if strays:
        file.note(
            _UNMATCHED, f"{len(strays):,} ({place_name(strays[0].place)}{'…' * (len(strays) > 1)})"
        )
    file.note(_REPEATED, repeated)
    file.note(_NO_SCORE, sum(score.value is None for _row, score in firsts.values()))
    return scores, Counter(row["scorer"] for row in strays)


def _own_systems(name: str, rows: Sequence[Row], systems: Sequence[str]) -> tuple[str, ...]:
    """Find the systems that have the scorer's name, or that its rows call its own."""
    own = {each for each in systems if each.casefold() == name.casefold()}
    for cell, row in _first_rows(rows, "own_system").items():
        if (system := pooled_text(cell)) in systems:
            own.add(system)
        elif not is_missing(cell):
            raise row.error(
                _("the own_system {name} is not in the study.").format(name=system[:40])
            )
    return tuple(each for each in systems if each in own)
