"""The layouts in which labels come, each as rows of one label.

Long has a `label` column, and may have `criterion`. Wide has a column for each criterion, or a
column for each labeler.
"""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from msgspec import structs

from annotation.criteria.base import Rating
from annotation.criteria.default import QUALITY
from annotation.formats.label_columns import WideColumns, wide_columns
from annotation.formats.layouts import unguarded
from models_core.errors import gettext as _
from models_core.errors import gettext_noop
from models_core.files import limits
from models_core.files.columns import (
    BEFORE_POST,
    IGNORED,
    OWN_CRITERION,
    OWN_LABELER,
    how_to_name_columns,
    plain,
)
from models_core.files.grid import Grid
from models_core.files.rows import Row
from models_core.files.table import as_text, rows_of
from models_core.text.posts import POST_COLUMNS, pooled_text

_OWN = "label of "
_USUAL = ("post", "system", "response", "labeler", "label")
COLUMNS = (
    *_USUAL,
    "criterion",
    "rank",
    "meaning",
    "model",
    "simulated",
    "sequential",
    *POST_COLUMNS,
)
_ROLES = (
    *(*_USUAL, "criterion", OWN_CRITERION, OWN_LABELER),
    *(BEFORE_POST, "post_id", "rank", "meaning", "context", "category", "reference"),
)
_ONE_LABELER = "L1"
_READ_AS = {
    OWN_CRITERION: gettext_noop("Each of these columns is read as a criterion: {value}."),
    OWN_LABELER: gettext_noop("Each of these columns is read as a labeler: {value}."),
}
_NO_LABELER = gettext_noop("No column names the labeler, so all labels are read as {value}'s.")
NO_TEXTS = gettext_noop("It has no column for these texts, and is read without them: {value}.")


def label_rows(grid: Grid, *, names: Sequence[str], only: str, scale: Rating | None) -> list[Row]:
    """Read a labels file of any layout. Rows have a `criterion` if the file names any.

    `names` are those of the criteria that were given, the main one first, and `only` is that of the
    one to read. A column with such a name holds that criterion's labels.
    """
    file = grid.file
    try:
        named = with_criteria(grid, [*names, only], COLUMNS, "label")
        main = names[0] if names else QUALITY.name
        is_nested = any(map(grid.is_path, grid.find([OWN_CRITERION]).get(OWN_CRITERION, ())))
        rows = _from_grid(named, main, scale, is_settled=named is not grid or is_nested)
    finally:
        # Choosing a side's system in the preview makes it a pairs file.
        sides = () if "system" in file.seen.roles else ("system_a", "system_b")
        file.seen.possible_roles = [*_ROLES, *sides]
    tidy_rows(rows)
    if "labeler" not in rows[0].cells:
        file.note(_NO_LABELER, _ONE_LABELER)
        for row in rows:
            row.cells["labeler"] = _ONE_LABELER
    absent = [each for each in ("post", "response") if each not in file.seen.roles]
    file.note(NO_TEXTS, ", ".join(absent))
    for row in rows if "response" in absent else ():
        row.cells["response"] = ""
    return rows


def tidy_rows(rows: Sequence[Row]) -> None:
    """Tidy the criteria's names, and drop a column of posts that is empty beside their ids."""
    if "criterion" in rows[0].cells:
        _tidy_criteria(rows)
    if not any(row.get("post").strip() for row in rows) and rows[0].get("post_id").strip():
        for row in rows:
            row.cells.pop("post", None)


def with_criteria(grid: Grid, names: Sequence[str], columns: Sequence[str], answer: str) -> Grid:
    """Read each column that has one of these names as if the user had called it a criterion's.

    Of the `columns` that this kind of file has, only that of the `answer` may be taken so.
    """
    file, found, asked = grid.file, grid.find(columns), set(map(plain, names)) - {""}
    headings = (grid.headings[n] for n in (*free_columns(grid, found), *found.get(answer, ())))
    chosen = {heading: OWN_CRITERION for heading in headings if plain(heading) in asked}
    if "criterion" in found or not chosen:
        return grid
    reading = structs.replace(file.reading, columns=chosen | file.reading.columns)
    return replace(grid, file=replace(file, reading=reading))


def _from_grid(grid: Grid, main: str, scale: Rating | None, *, is_settled: bool) -> list[Row]:
    """Read a table. It `is_settled` if its columns of labels were asked for by their names."""
    found = grid.find((*COLUMNS, OWN_CRITERION, OWN_LABELER))
    role = OWN_LABELER if OWN_LABELER in found else OWN_CRITERION
    columns = WideColumns(role, found.get(role, []), [])
    if not (is_settled or "label" in found or found.keys() >= {"labeler", "criterion"}):
        body, free = list(islice(grid.rows, limits.MAX_ROWS + 1)), free_columns(grid, found)
        grid = replace(grid, rows=body)
        cells = {n: [as_text(row[n]) for _number, row in body if n < len(row)] for n in free}
        headed = {n: (grid.headings[n], cells[n]) for n in free}
        columns = columns.with_guesses(wide_columns(headed, found=found, scale=scale))

    # Only a file that has ids can do without texts.
    texts = [each for each in ("post", "response") if each in found or "post_id" not in found]
    required = [each for each in _USUAL if each in texts or each not in ("post", "response")]
    if columns.taken or columns.doubtful:
        required = [each for each in required if each in found or each not in ("labeler", "label")]
        optional = [each for each in COLUMNS if each not in required]
        return wide_rows(grid, columns, found, required, optional, ("label", main))
    optional = [each for each in COLUMNS if each not in required]
    rows = rows_of(
        grid, required=required + ["criterion"] * ("criterion" in found), optional=optional
    )
    if "criterion" in found:
        refuse_categories(grid, rows, grid.headings[found["criterion"][0]])
    return unguarded(grid, rows)


def free_columns(grid: Grid, found: dict[str, list[int]]) -> list[int]:
    taken = {index for positions in found.values() for index in positions}
    set_aside = set(map(plain, (*grid.usual, *grid.file.reading.columns)))
    return [
        index
        for index, heading in enumerate(grid.own_headings)
        if index not in taken and plain(heading) not in set_aside
    ]


def wide_rows(
    grid: Grid,
    columns: WideColumns,
    found: dict[str, list[int]],
    required: Sequence[str],
    optional: Sequence[str],
    main: tuple[str, str],
) -> list[Row]:
    """Make a row of each cell of the columns that hold labels.

    `main` is the usual column of labels, and the criterion that it answers if the file has it too.
    """
    file, (role, taken, doubtful) = grid.file, columns
    names = [grid.name_of(index) for index in taken]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise file.error(_("two columns are named %s.") % twice[0], grid.header_place)
    owners = {_OWN + name: name for name in names}
    try:
        further = dict(zip(owners, taken, strict=True))
        rows = unguarded(grid, rows_of(grid, required=required, optional=optional, further=further))
    finally:
        file.seen.roles = [role if each in owners else each for each in file.seen.roles]
    _refuse_mixed(grid, role, found)
    if doubtful:
        raise file.error(
            _doubt([grid.headings[n].strip() for n in doubtful], found), grid.header_place
        )
    file.check_counts(rows=len(rows) * len(owners))
    file.note(_READ_AS[role], ", ".join(names))
    whose = "labeler" if role == OWN_LABELER else "criterion"
    if "label" in found:
        owners = dict([main]) | owners

    long = []
    for row in rows:
        labels = [(name, row.cells.pop(column, "")) for column, name in owners.items()]
        long += [
            Row(file, row.place, row.cells | {whose: name, "label": label}, row.unread)
            for name, label in labels
        ]
    return long


def _refuse_mixed(grid: Grid, role: str, found: dict[str, list[int]]) -> None:
    rivals = ("labeler", "label", OWN_CRITERION) if role == OWN_LABELER else ("criterion",)
    for rival in filter(found.__contains__, rivals):
        for index in found[rival]:
            grid.file.seen.roles[index] = rival
        cause = _(
            "the column {heading} is read as {rival}, and others as {role}. A file cannot have "
            "both."
        ).format(heading=grid.headings[found[rival][0]].strip(), rival=rival, role=role)
        raise grid.file.error(f"{cause} {how_to_name_columns()}", grid.header_place)


def _doubt(headings: Sequence[str], found: dict[str, list[int]]) -> str:
    roles = [OWN_LABELER] * ("labeler" not in found) + [OWN_CRITERION] * ("criterion" not in found)
    roles += ["response"] * ("response" not in found) + ["category"] * ("category" not in found)
    cause = _(
        "it is not clear what these columns hold: {names}. Read each as one of {roles}, as in "
        "--column {example} {role}."
    ).format(
        names=", ".join(headings),
        roles=", ".join([*roles, IGNORED]),
        example=shlex.quote(headings[0]),
        role=roles[0],
    )
    return f"{cause} {how_to_name_columns()}"


def refuse_categories(grid: Grid, rows: Sequence[Row], heading: str) -> None:
    """Refuse a column such as `dimension` if it parts the posts, as their category would."""
    if plain(heading) in {"criterion", *map(plain, grid.file.reading.columns)}:
        return
    pairs = {(row.get("post_id") or row.get("post"), row["criterion"]) for row in rows}
    if len(dict(pairs)) == len(pairs) and len({name for _post, name in pairs}) > 1:
        cause = _(
            "each post has one value under {heading}, so it is not clear whether that column is "
            "the criterion or the category. Read it as one of those, or ignore it."
        ).format(heading=heading.strip())
        raise grid.file.error(f"{cause} {how_to_name_columns()}", grid.header_place)


def _tidy_criteria(rows: Sequence[Row]) -> None:
    """Spell the criteria's names as they are compared. An empty column names none."""
    names = {name: pooled_text(name) for name in {row["criterion"] for row in rows}}
    if not any(names.values()):
        for row in rows:
            del row.cells["criterion"]
    elif any(name != tidy for name, tidy in names.items()):
        for row in rows:
            row.cells["criterion"] = names[row["criterion"]]
