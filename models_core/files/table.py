"""The one way from a user's file to named columns of text."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from models_core.errors import UserError, gettext_noop
from models_core.errors import gettext as _
from models_core.files import limits, messages
from models_core.files.columns import (
    BEFORE_POST,
    IGNORED,
    RARER_NAMES,
    find_columns,
    how_to_name_columns,
    plain,
)
from models_core.files.delimited import numbered_lines
from models_core.files.grid import BLANK_ROWS, Grid, open_grid
from models_core.files.rows import ABSENT, SHOWN_ROWS, UNSTORABLE, Row, Several
from models_core.files.source import UserFile
from models_core.files.texts import checked, is_prose, joined_words, refuse_printed_lists
from models_core.files.workbook import CELL_LENGTH, Converted, Number
from models_core.text.turns import SYSTEM

_SHOWN_CHARACTERS = 200
_UNREAD_CHARACTERS = 80
_LISTS = ("post", "context", "category", "reference")
_UNREAD = gettext_noop("Columns not read: {value}.")
_AS_HEADER = gettext_noop("Line {value} is read as the header, and is not imported.")
_NUMBERS = gettext_noop("Texts that the spreadsheet holds as numbers, read unformatted: {value:,}.")


def read_table(
    file: UserFile, *, required: Sequence[str], optional: Sequence[str] = ()
) -> list[Row]:
    """Read the named columns of a CSV, TSV, JSON, JSON Lines, Parquet or xlsx file."""
    grid = open_grid(file, (*required, *optional))
    return rows_of(grid, required=required, optional=optional)


def rows_of(
    grid: Grid,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    further: Mapping[str, int] | None = None,
    lists: Collection[str] = (),
) -> list[Row]:
    """Read a grid's rows. The caller names `further` columns; `lists` may hold JSON lists."""
    file, found, body = grid.file, grid.find((*required, *optional, BEFORE_POST)), iter(grid.rows)
    found |= _by_rarer_names(grid, [column for column in required if column not in found])
    columns = {name: positions[0] for name, positions in found.items()} | dict(further or {})
    file.seen.headings, file.seen.possible_roles = grid.headings, [*required, *optional]
    file.seen.offered = grid.headings[len(grid.own_headings) :]
    roles = {index: name for name, index in reversed(columns.items())}
    file.seen.roles = [roles.get(index, "") for index in range(len(grid.headings))]
    first = list(islice(body, SHOWN_ROWS))
    show(file, (map(_glimpse, cells) for _number, cells in first))
    if not grid.from_json and not (
        grid.usual or find_columns(grid.headings, file.seen.possible_roles, {})
    ):
        file.note(_AS_HEADER, grid.header_number)
    _check_columns(grid, found, required)

    numbered = islice(chain(first, body), limits.MAX_ROWS + 1)
    if grid.from_json:
        rows = _from_records(grid, numbered, columns, required, (*_LISTS, *lists))
    else:
        needed = max([0, *(columns[name] for name in required), *(further or {}).values()]) + 1
        rows = _from_cells(grid, numbered, columns, needed)
    unread = (heading for index, heading in enumerate(grid.own_headings) if index not in roles)
    set_aside = {heading for heading, role in file.reading.columns.items() if role == IGNORED}
    set_aside |= {heading.partition(".")[0] for heading in grid.headings[: grid.paths]}
    file.note(_UNREAD, ", ".join(each for each in unread if each.strip() and each not in set_aside))
    read = checked(file, list(map(_with_opening, rows) if BEFORE_POST in columns else rows))
    if not grid.from_json and columns.keys().isdisjoint(("labeler", "system_a")):
        refuse_printed_lists(read)
    return read


def read_lines(file: UserFile, column: str, *, keep_blank: bool = False) -> list[Row]:
    """Read plain text as a table of one column."""
    lines = list(numbered_lines(file.text))
    kept = [each for each in lines if keep_blank or each[1].strip()]
    file.note(BLANK_ROWS, len(lines) - len(kept))
    file.check_counts(rows=len(kept))
    return listed(file, (Row(file, f"line {number}", {column: line}) for number, line in kept))


def listed(file: UserFile, rows: Iterable[Row]) -> list[Row]:
    """Check and show the rows of a format that has no header."""
    found = checked(file, list(islice(rows, limits.MAX_ROWS + 1)))
    file.seen.headings, file.seen.roles, file.seen.possible_roles = list(found[0].cells), [], []
    show(file, (row.cells.values() for row in found[:SHOWN_ROWS]))
    return found


def show(file: UserFile, rows: Iterable[Iterable[str]]) -> None:
    def shown(text: str) -> str:
        text = joined_words(text) if file.reading.join_words else text
        return UNSTORABLE.sub("\ufffd", text[:_SHOWN_CHARACTERS])

    file.seen.rows = [list(map(shown, islice(cells, limits.MAX_COLUMNS))) for cells in rows]


def _glimpse(cell: Any) -> str:
    """Give a cell as the preview shows it: turns with their roles, and other structures as dots."""
    with suppress(UserError):
        if messages.is_chat(cell) or messages.is_message(cell):
            return "\n".join(map(messages.text_of, cell if type(cell) is list else [cell]))
    if isinstance(cell, Several) and cell.roles:
        return "\n".join(map("{}: {}".format, cell.roles, cell.texts))
    if type(cell) is dict or (type(cell) is list and {dict, list} & set(map(type, cell))):
        return "{…}" if type(cell) is dict else "[…]"
    return as_text(cell)


def _by_rarer_names(grid: Grid, missing: Sequence[str]) -> dict[str, list[int]]:
    set_aside, found = set(map(plain, grid.file.reading.columns)), {}
    for column in missing:
        names = set(map(plain, RARER_NAMES.get(column, ()))) - set_aside
        if positions := [n for n, heading in enumerate(grid.headings) if plain(heading) in names]:
            found[column] = positions
    return found


def _with_opening(row: Row) -> Row:
    """Put a row's instruction before its input, which may be empty, to make one post of them."""
    opening, post = row.cells.pop(BEFORE_POST, "").strip(), row.get("post")
    if opening and isinstance(post, Several):
        row.cells["post"] = Several.of([opening, *post.texts], post.roles and [SYSTEM, *post.roles])
    elif opening:
        row.cells["post"] = f"{opening}\n\n{post}".rstrip()
    return row


def _check_columns(grid: Grid, found: dict[str, list[int]], required: Sequence[str]) -> None:
    if missing := [column for column in required if column not in found]:
        cause = _("no column is named {missing}. The columns needed are: {needed}.")
        names = {"missing": _(" or ").join(missing), "needed": ", ".join(required)}
        raise grid.file.error(cause.format(**names) + path_advice(grid.file), grid.header_place)
    for column, positions in found.items():
        if len(positions) > 1:
            rivals = _(" and ").join(grid.headings[index].strip() for index in positions)
            cause = _("{names} could each be the {column}. Read one as that, and ignore the rest.")
            cause = f"{cause.format(names=rivals, column=column)} {how_to_name_columns()}"
            raise grid.file.error(cause, grid.header_place)


def path_advice(file: UserFile, under: str = "") -> str:
    """Say how to name a nested field, if the file has any, with some of its own as examples."""
    paths = [each for each in file.seen.offered if each.startswith(under)]
    advice = _("A nested field is named by its path, such as: {paths}.")
    return f" {advice.format(paths=', '.join(paths[:6]))} {how_to_name_columns()}" if paths else ""


def as_text(cell: Any) -> str:
    return "" if cell is None or cell is ABSENT else str(cell)


def _unread(grid: Grid, columns: dict[str, int]) -> list[int]:
    return sorted(set(range(len(grid.own_headings))) - set(columns.values()))


def _starts(cells: list[Any], positions: list[int]) -> tuple[str, ...]:
    return tuple(as_text(cells[index]).strip()[:_UNREAD_CHARACTERS] for index in positions)


def _from_cells(
    grid: Grid, rows: Iterable[tuple[int, list[str]]], columns: dict[str, int], needed: int
) -> Iterator[Row]:
    file, width, pairs = grid.file, len(grid.headings), list(columns.items())
    prose = [] if grid.delimiter else [each for each in pairs if is_prose(each[0])]
    # The first may be the index that pandas writes.
    unnamed = [index for index, name in enumerate(grid.headings) if index and not name.strip()]
    unnamed, numbers = [index for index in unnamed if index not in columns.values()], 0
    unread = _unread(grid, columns)
    for number, cells in rows:
        place = f"{grid.unit} {number}"
        if len(cells) != width:
            if len(cells) < needed or "".join(cells[width:]).strip():
                cause = _(
                    "the header has {expected} fields, but this row has {found}. Put quotation "
                    "marks around a text that holds the delimiter or a line break."
                )
                raise file.error(cause.format(expected=width, found=len(cells)), place)
            cells += [""] * (width - len(cells))
        for index in unnamed:
            if cells[index].strip():
                cause = _("column {number} has no heading, but holds “{text}”. Name or empty it.")
                raise file.error(cause.format(number=index + 1, text=cells[index][:20]), place)
        for _name, index in prose:
            numbers += isinstance(cells[index], Number)
            if len(cells[index]) == CELL_LENGTH:
                cause = _(
                    "the text under {heading} fills its cell of {limit:,} characters, so it was "
                    "probably cut. Give the whole text in CSV or JSON Lines."
                )
                raise file.error(
                    cause.format(heading=grid.headings[index], limit=CELL_LENGTH), place
                )
            if isinstance(cells[index], Converted):
                cause = _(
                    "the spreadsheet has turned what was typed under {heading} into {value}. "
                    "Format the column as text, and type it again."
                )
                raise file.error(
                    cause.format(heading=grid.headings[index], value=cells[index]), place
                )
        others = _starts(cells, unread) if unread else ()
        yield Row(file, place, {name: str(cells[index]) for name, index in pairs}, others)
    file.note(_NUMBERS, numbers)


def _from_records(
    grid: Grid,
    records: Iterable[tuple[int, list[Any]]],
    columns: dict[str, int],
    required: Sequence[str],
    lists: Collection[str],
) -> Iterator[Row]:
    unread = _unread(grid, columns)
    for number, values in records:
        row = Row(grid.file, f"{grid.unit} {number}", {}, _starts(values, unread) if unread else ())
        for column, index in columns.items():
            value = values[index]
            if isinstance(value, str):
                row.cells[column] = value
            elif value is None or isinstance(value, bool):
                row.cells[column] = "" if value is None else str(value).lower()
            elif value is ABSENT:
                if column in required and not (column == "post" and BEFORE_POST in columns):
                    raise row.error(_("no column is named {missing}.").format(missing=column))
            elif column in lists and type(value) is list and all(type(v) is str for v in value):
                row.cells[column] = Several.of(value)
            else:
                cause = _("the {column} must be text or a number.").format(column=column)
                raise row.error(cause + path_advice(grid.file, f"{grid.headings[index]}."))
        yield row
