"""The one way from a user's file to named columns of text."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import regex

from models_core.errors import gettext as _
from models_core.errors import gettext_noop
from models_core.files import limits
from models_core.files.columns import IGNORED, find_columns
from models_core.files.delimited import numbered_lines
from models_core.files.grid import ABSENT, BLANK_ROWS, Grid, open_grid
from models_core.files.rows import UNSTORABLE, Row, Several
from models_core.files.source import UserFile
from models_core.files.workbook import Converted, Number

SHOWN_ROWS = 6

_SHOWN_CHARACTERS = 200
_LISTS = ("post", "reference")
_NOT_PROSE = {"post_id", "system", "rank", "labeler", "label", "meaning", "model", "simulated"}
_WIDE = r"[\p{Han}\u3001-\u303f\uff01-\uffef…—“”‘’]"
_BESIDE_CHINESE = regex.compile(rf"(?<={_WIDE})[ \xa0]+|[ \xa0]+(?={_WIDE})")
_HAN, _SPACED_HAN = regex.compile(r"\p{Han}"), regex.compile(r"\p{Han} \p{Han}")
_UNREAD = gettext_noop("Columns not read: {value}.")
_PRINTED_LIST = re.compile(r"""\[(['"]).*['"]]""", re.DOTALL)
_AS_HEADER = gettext_noop("Line {value} is read as the header, and is not imported.")
_NUMBERS = gettext_noop("Texts that the spreadsheet holds as numbers, read unformatted: {value:,}.")
_JOINED = gettext_noop("Texts whose Chinese words were joined: {value:,}.")
_SPACED = gettext_noop("Its Chinese has spaces between words, as in “{value}”. They can be joined.")


def read_table(
    file: UserFile, *, required: Sequence[str], optional: Sequence[str] = ()
) -> list[Row]:
    """Read the named columns of a CSV, TSV, JSON, JSON Lines or xlsx file."""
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
    """`further` columns are named by the caller. JSON may give `lists` several texts in a cell."""
    file, found, body = grid.file, grid.find((*required, *optional)), iter(grid.rows)
    columns = {name: positions[0] for name, positions in found.items()} | dict(further or {})
    file.seen.headings, file.seen.possible_roles = grid.headings, [*required, *optional]
    roles = {index: name for name, index in reversed(columns.items())}
    file.seen.roles = [roles.get(index, "") for index in range(len(grid.headings))]
    first = list(islice(body, SHOWN_ROWS))
    show(
        file,
        (["" if cell in (None, ABSENT) else str(cell) for cell in cells] for _, cells in first),
    )
    if not grid.from_json and not find_columns(grid.headings, file.seen.possible_roles, {}):
        file.note(_AS_HEADER, grid.header_number)
    _check_columns(grid, found, required)

    numbered = islice(chain(first, body), limits.MAX_ROWS + 1)
    if grid.from_json:
        rows = _from_records(grid, numbered, columns, required, (*_LISTS, *lists))
    else:
        needed = max([columns[name] for name in required] + list((further or {}).values())) + 1
        rows = _from_cells(grid, numbered, columns, needed)
    unread = (heading for index, heading in enumerate(grid.headings) if index not in roles)
    set_aside = {heading for heading, role in file.reading.columns.items() if role == IGNORED}
    file.note(_UNREAD, ", ".join(each for each in unread if each.strip() and each not in set_aside))
    read = checked(file, list(rows))
    if not grid.from_json and "labeler" not in columns:
        _refuse_printed_lists(read)
    return read


def read_lines(file: UserFile, column: str, *, keep_blank: bool = False) -> list[Row]:
    """Plain text, as a table of one column."""
    lines = list(numbered_lines(file.text))
    kept = [each for each in lines if keep_blank or each[1].strip()]
    file.note(BLANK_ROWS, len(lines) - len(kept))
    file.check_counts(rows=len(kept))
    return listed(file, (Row(file, f"line {number}", {column: line}) for number, line in kept))


def listed(file: UserFile, rows: Iterable[Row]) -> list[Row]:
    """The rows of a format that has no header."""
    found = checked(file, list(islice(rows, limits.MAX_ROWS + 1)))
    file.seen.headings, file.seen.roles, file.seen.possible_roles = list(found[0].cells), [], []
    show(file, (row.cells.values() for row in found[:SHOWN_ROWS]))
    return found


def show(file: UserFile, rows: Iterable[Iterable[str]]) -> None:
    def shown(text: str) -> str:
        text = joined_words(text) if file.reading.join_words else text
        return UNSTORABLE.sub("\ufffd", text[:_SHOWN_CHARACTERS])

    file.seen.rows = [list(map(shown, islice(cells, limits.MAX_COLUMNS))) for cells in rows]


def checked(file: UserFile, rows: list[Row]) -> list[Row]:
    if not rows:
        raise file.error(_("it has no rows."))
    file.check_counts(rows=len(rows))
    for row in rows:
        whole = "".join(row.cells.values())
        if len(whole) > limits.MAX_TEXT_LENGTH or UNSTORABLE.search(whole):
            _check_texts(row)
    (_join_words if file.reading.join_words else _note_spaces)(file, rows)
    return rows


def joined_words(text: str) -> str:
    """Less every space that has a Chinese character or mark beside it."""
    return _BESIDE_CHINESE.sub("", text) if _HAN.search(text) else text


def _check_columns(grid: Grid, found: dict[str, list[int]], required: Sequence[str]) -> None:
    if missing := [column for column in required if column not in found]:
        cause = _("no column is named {missing}. The columns needed are: {needed}.")
        names = {"missing": _(" or ").join(missing), "needed": ", ".join(required)}
        raise grid.file.error(cause.format(**names), grid.header_place)
    for column, positions in found.items():
        if len(positions) > 1:
            rivals = _(" and ").join(grid.headings[index].strip() for index in positions)
            cause = _("{names} could each be the {column}. Rename one.")
            raise grid.file.error(cause.format(names=rivals, column=column), grid.header_place)


def _from_cells(
    grid: Grid, rows: Iterable[tuple[int, list[str]]], columns: dict[str, int], needed: int
) -> Iterator[Row]:
    file, width, pairs = grid.file, len(grid.headings), list(columns.items())
    prose = [] if grid.delimiter else [each for each in pairs if each[0] not in _NOT_PROSE]
    # The first may be the index that pandas writes.
    unnamed = [index for index, name in enumerate(grid.headings) if index and not name.strip()]
    unnamed, numbers = [index for index in unnamed if index not in columns.values()], 0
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
            if isinstance(cells[index], Converted):
                cause = _(
                    "the spreadsheet has turned what was typed under {heading} into {value}. "
                    "Format the column as text, and type it again."
                )
                raise file.error(
                    cause.format(heading=grid.headings[index], value=cells[index]), place
                )
        yield Row(file, place, {name: str(cells[index]) for name, index in pairs})
    file.note(_NUMBERS, numbers)


def _from_records(
    grid: Grid,
    records: Iterable[tuple[int, list[Any]]],
    columns: dict[str, int],
    required: Sequence[str],
    lists: Collection[str],
) -> Iterator[Row]:
    for number, values in records:
        row = Row(grid.file, f"{grid.unit} {number}", {})
        for column, index in columns.items():
            value = values[index]
            if type(value) is str:
                row.cells[column] = value
            elif value is None or isinstance(value, bool):
                row.cells[column] = "" if value is None else str(value).lower()
            elif value is ABSENT:
                if column in required:
                    raise row.error(_("no column is named {missing}.").format(missing=column))
            elif column in lists and type(value) is list and all(type(v) is str for v in value):
                row.cells[column] = Several.of(value)
            else:
                raise row.error(_("the {column} must be text or a number.").format(column=column))
        yield row


def _refuse_printed_lists(rows: list[Row]) -> None:
    """As pandas writes a column of lists. Read as text, each would be rated as one response."""
    for column in rows[0].cells.keys() - _NOT_PROSE:
        if all(_PRINTED_LIST.fullmatch(row[column]) for row in rows):
            cause = _("every {column} is a printed list. Give lists as JSON Lines, or a row each.")
            raise rows[0].error(cause.format(column=column))


def _check_texts(row: Row) -> None:
    for column in row.cells:
        # The turns of a post are one text, but each reference or response of a list is its own.
        for text in [row[column]] if column == "post" else row.texts(column):
            if len(text) > limits.MAX_TEXT_LENGTH:
                cause = _("the {column} has {count:,} characters; the limit is {limit:,}.")
                facts = {"count": len(text), "limit": limits.MAX_TEXT_LENGTH}
                raise row.error(cause.format(column=column, **facts))
            if broken := UNSTORABLE.search(text):
                cause = _(
                    "the {column} holds U+{code:04X}, which is half an emoji or a null byte, not a "
                    "character."
                )
                raise row.error(cause.format(column=column, code=ord(broken[0])))


def _join_words(file: UserFile, rows: list[Row]) -> None:
    changed = 0
    for row in rows:
        for column, text in row.cells.items():
            if column not in _NOT_PROSE and (joined := joined_words(text)) != text:
                is_list = isinstance(text, Several)
                parts = list(map(joined_words, row.texts(column)))
                row.cells[column], changed = Several.of(parts) if is_list else joined, changed + 1
    file.note(_JOINED, changed)


def _note_spaces(file: UserFile, rows: list[Row]) -> None:
    """If most of the first texts of some column have them."""
    for column in rows[0].cells.keys() - _NOT_PROSE:
        chinese = [text for row in rows[:200] if len(_HAN.findall(text := row.get(column))) > 3]
        spaced = [text for text in chinese if _SPACED_HAN.search(text)]
        if 2 * len(spaced) > len(chinese):
            file.note(_SPACED, spaced[0][:20])
