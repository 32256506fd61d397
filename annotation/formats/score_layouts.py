"""The layouts in which scores come, each as rows of one scorer's score.

Long has `scorer` and `score` columns. Wide has a column for each scorer.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from msgspec import structs

from annotation.formats import label_layouts
from annotation.formats.label_columns import describes_its_row
from annotation.formats.label_spellings import given_labels
from models_core.errors import gettext as _
from models_core.errors import gettext_noop
from models_core.files import limits
from models_core.files.columns import BEFORE_POST, how_to_name_columns, is_row_id, plain
from models_core.files.grid import Grid
from models_core.files.rows import Row
from models_core.files.table import as_text, rows_of

OWN_SCORER = "scorer-scores"
"""What a column of a wide file of scores is read as."""
_OPTIONAL = ("post", "post_id", "context", "response", "rank", "criterion", "own_system")
COLUMNS = ("system", "scorer", "score", *_OPTIONAL)

_ROLES = (*COLUMNS, OWN_SCORER, BEFORE_POST)
_OWN = "score of "
_OTHER_NAMES = {
    "score": ("value", "得分", "分数", "分數"),
    "scorer": ("metric", "metric_name", "judge_model", "evaluator", "评分器", "指标"),
}
_IN_A_LABELS_FILE = {"scorer": "labeler", "score": "label"}
# Also (6.5) or 85%, which are then refused with their line, and not passed over.
_NUMERIC = re.compile(r"\W{0,2}\d[\d.,]*([eE][-+]?\d+)?\W{0,2}")
_READ_AS = gettext_noop("Each of these columns is read as a scorer: {value}.")
NAMED_BY_FILE = gettext_noop("No column names the scorer, so it is called {value}.")


def score_rows(grid: Grid) -> list[Row]:
    """Read a scores file of either layout."""
    try:
        rows = _from_grid(_with_other_names(grid))
    finally:
        grid.file.seen.possible_roles = list(_ROLES)
    label_layouts.tidy_rows(rows)
    if "scorer" not in rows[0].cells:
        grid.file.note(NAMED_BY_FILE, grid.file.stem)
        for row in rows:
            row.cells["scorer"] = grid.file.stem
    return rows


def _with_other_names(grid: Grid) -> Grid:
    """Take names that mean other things in other files: `metric` is here the scorer."""
    usual = dict(grid.usual)
    for column, names in _OTHER_NAMES.items():
        if not grid.find([column]):
            own = [each for each in grid.headings if plain(each) in map(plain, names)]
            role = _IN_A_LABELS_FILE[column]
            borrowed = [grid.headings[index] for index in grid.find([role]).get(role, ())]
            if not own + borrowed:  # With no score column, one called judge holds scores.
                break
            usual |= dict.fromkeys(own or borrowed, column)
    # One choice of columns serves all of a command's files, so `score` may be the labels' label.
    as_scores = {role: column for column, role in _IN_A_LABELS_FILE.items()}
    chosen = {name: as_scores.get(role, role) for name, role in grid.file.reading.columns.items()}
    file = replace(grid.file, reading=structs.replace(grid.file.reading, columns=chosen))
    return replace(grid, usual=usual, file=file)


def _from_grid(grid: Grid) -> list[Row]:
    found = grid.find((*COLUMNS, OWN_SCORER))
    required = ["post_id" if "post_id" in found else "post", "system"]
    if OWN_SCORER not in found and found.keys().isdisjoint(("score", "scorer")):
        grid, found[OWN_SCORER] = _guessed(grid, label_layouts.free_columns(grid, found))
    if found.get(OWN_SCORER):
        return _wide(grid, found[OWN_SCORER], required)
    required += ["scorer"] * ("scorer" in found) + ["score"]
    return rows_of(grid, required=required, optional=[c for c in COLUMNS if c not in required])


def _guessed(grid: Grid, free: Sequence[int]) -> tuple[Grid, list[int]]:
    """Find the columns that mostly hold numbers, in a grid that can be read again."""
    body = list(islice(grid.rows, limits.MAX_ROWS + 1))

    def holds_scores(index: int) -> bool:
        given = given_labels(as_text(row[index]) for _number, row in body if index < len(row))
        numbers = sum(count for cell, count in given.items() if _NUMERIC.fullmatch(cell.strip()))
        heading = grid.headings[index]
        return 2 * numbers > given.total() and not (
            is_row_id(heading) or describes_its_row(heading)
        )

    return replace(grid, rows=body), list(filter(holds_scores, free))


def _wide(grid: Grid, taken: Sequence[int], required: Sequence[str]) -> list[Row]:
    file, names = grid.file, [grid.name_of(index) for index in taken]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise file.error(_("two columns are named %s.") % twice[0], grid.header_place)
    if grid.find(["own_system"]):
        cause = _("own_system is about one scorer, so it needs the columns scorer and score.")
        raise file.error(f"{cause} {how_to_name_columns()}", grid.header_place)
    columns = {_OWN + name: index for name, index in zip(names, taken, strict=True)}
    try:
        optional = [each for each in _OPTIONAL if each not in required]
        rows = rows_of(grid, required=required, optional=optional, further=columns)
    finally:
        file.seen.roles = [OWN_SCORER if each in columns else each for each in file.seen.roles]
    file.check_counts(rows=len(rows) * len(names))
    file.note(_READ_AS, ", ".join(names))
    long = []
    for row in rows:
        scores = [(name, row.cells.pop(_OWN + name, "")) for name in names]
        long += [
            Row(file, row.place, row.cells | {"scorer": name, "score": score})
            for name, score in scores
        ]
    return long
