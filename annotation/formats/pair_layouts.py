"""The layouts in which votes on pairs come, each as rows whose `label` says who won.

A file has a `winner` column, a column of 0 and 1 for each outcome, or a column of winners for each
criterion or labeler.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from annotation.formats import label_layouts
from annotation.formats.label_columns import WideColumns, names_a_labeler
from annotation.formats.layouts import unguarded
from annotation.formats.pair_turns import CONVERSATIONS, read_turns
from annotation.formats.winners import OUTCOMES, are_winners, winner_from_outcomes
from models_core.errors import gettext_noop
from models_core.files import limits
from models_core.files.columns import (
    BEFORE_POST,
    OWN_CRITERION,
    OWN_LABELER,
    RARER_NAMES,
    names_a_remark,
    plain,
    words_of,
)
from models_core.files.grid import Grid
from models_core.files.rows import Row
from models_core.files.table import as_text, rows_of
from models_core.text.posts import POST_COLUMNS

SYSTEMS, RESPONSES = ("system_a", "system_b"), ("response_a", "response_b")
RANKS = ("rank_a", "rank_b")
OWN_COLUMNS = (*SYSTEMS, *RESPONSES, *RANKS, *CONVERSATIONS, "winner", *OUTCOMES)
"""The columns that only a pairs file has."""

_COLUMNS = (
    *OWN_COLUMNS,
    "post",
    "labeler",
    "criterion",
    "turn",
    "simulated",
    "sequential",
    *POST_COLUMNS,
)
_ROLES = (
    *("post", *SYSTEMS, *RESPONSES, "labeler", "winner", "criterion", OWN_CRITERION, OWN_LABELER),
    *(BEFORE_POST, "post_id", *RANKS, "context", "category", *CONVERSATIONS, "turn", *OUTCOMES),
)
_OF_A_VOTE = {"winner", "preference", "preferred", "vote"}
_NO_POSTS = gettext_noop(
    "No column gives the post or its id, so each of the {value:,} rows is read as on a post of its "
    "own. If votes share posts, the intervals are too narrow."
)


def is_pairs_table(grid: Grid) -> bool:
    """Tell a pairs file from a labels file by its columns."""
    found = grid.find((*OWN_COLUMNS, "system")).keys()
    if "system" in found:  # It may be the system prompt.
        return found >= {*SYSTEMS} and not found.isdisjoint(("winner", *OUTCOMES))
    return not found.isdisjoint((*SYSTEMS, *RESPONSES, *CONVERSATIONS))


def pair_rows(grid: Grid, *, names: Sequence[str], only: str, main: str) -> list[Row]:
    """Read a pairs file of any layout. `names` and `only` are as for `label_rows`."""
    file = grid.file
    try:
        named = label_layouts.with_criteria(grid, [*names, only], _COLUMNS, "winner")
        rows = _from_grid(named, main, is_settled=named is not grid)
    finally:
        file.seen.possible_roles = list(_ROLES)
    read_turns(rows)
    label_layouts.tidy_rows(rows)
    if not any(row.get("post_id") or "post" in row.cells for row in rows):
        posts: dict[str, str] = {}
        for row in rows:
            row.cells["post_id"] = posts.setdefault(row.place, str(len(posts) + 1))
        file.note(_NO_POSTS, len(posts))
    absent = [each for each in ("post", *RESPONSES) if each not in rows[0].cells]
    file.note(label_layouts.NO_TEXTS, ", ".join(absent))
    return rows


def _from_grid(grid: Grid, main: str, *, is_settled: bool) -> list[Row]:
    """Read a table. It `is_settled` if its columns of winners were asked for by their names."""
    found = grid.find((*_COLUMNS, "label", OWN_CRITERION, OWN_LABELER))
    is_one_hot = "winner" not in found and not found.keys().isdisjoint(OUTCOMES)
    if "label" in found and "winner" not in found and not is_one_hot:
        found["winner"] = found["label"]
        usual = {grid.headings[index]: "winner" for index in found["label"]}
        grid = replace(grid, usual={**grid.usual, **usual})
    found["label"] = found.get("winner", [])
    found = {column: positions for column, positions in found.items() if positions}

    required = [*SYSTEMS, *OUTCOMES[:2] * is_one_hot]
    for both in (RESPONSES, RANKS, CONVERSATIONS):
        required += both * (not found.keys().isdisjoint(both))
    required += [each for each in ("post", "labeler", "criterion") if each in found]
    required += ["labeler"] * ("labeler" not in found and _has_rarer_labeler(grid))
    role = OWN_LABELER if OWN_LABELER in found else OWN_CRITERION
    columns = WideColumns(role, found.get(role, []), [])
    if not (is_settled or is_one_hot):
        grid, guessed = _guessed(grid, found, has_labeler="labeler" in required)
        columns = columns.with_guesses(guessed)
    is_wide = bool(columns.taken or columns.doubtful)
    required += ["winner"] * ("winner" in found or not (is_wide or is_one_hot))
    optional = [each for each in _COLUMNS if each not in required]
    if is_wide:
        return label_layouts.wide_rows(grid, columns, found, required, optional, ("winner", main))

    rows = unguarded(grid, rows_of(grid, required=required, optional=optional, lists=RESPONSES))
    for row in rows:
        row.cells["label"] = winner_from_outcomes(row) if is_one_hot else row.cells.pop("winner")
    if "criterion" in found:
        label_layouts.refuse_categories(grid, rows, grid.headings[found["criterion"][0]])
    return rows


def _has_rarer_labeler(grid: Grid) -> bool:
    free = set(map(plain, grid.headings)) - set(map(plain, grid.file.reading.columns))
    return not free.isdisjoint(map(plain, RARER_NAMES["labeler"]))


def _guessed(
    grid: Grid, found: dict[str, list[int]], *, has_labeler: bool
) -> tuple[Grid, WideColumns]:
    """Find the columns that hold winners or comments, in a grid that can be read again."""
    free = {n: grid.headings[n] for n in label_layouts.free_columns(grid, found)}
    if "winner" in found:  # Then only a heading such as winner_fluency adds a criterion.
        free = {n: name for n, name in free.items() if _OF_A_VOTE.intersection(words_of(name))}
    if not free or found.keys() >= {"winner", "criterion"} or not found.keys() >= {*SYSTEMS}:
        return grid, WideColumns(OWN_CRITERION, [], [])
    body = list(islice(grid.rows, limits.MAX_ROWS + 1))

    def cells(index: int) -> list[str]:
        return [as_text(row[index]) if index < len(row) else "" for _number, row in body]

    systems = {*cells(found["system_a"][0]), *cells(found["system_b"][0])}
    named = [n for n in free if not has_labeler and names_a_labeler(free[n])]
    taken = [n for n in free if n in named or are_winners(cells(n), systems)]
    labelers = taken if "criterion" in found else named
    if labelers and not has_labeler:
        columns = WideColumns(OWN_LABELER, labelers, [n for n in taken if n not in labelers])
    else:
        remarks = [n for n in free if taken and names_a_remark(free[n]) and any(cells(n))]
        columns = WideColumns(OWN_CRITERION, sorted({*taken, *remarks}), [])
    return replace(grid, rows=body), columns
