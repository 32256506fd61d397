"""The one way from a user's file to named columns of text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from models_core.errors import gettext as _
from models_core.files import delimited, records, workbook
from models_core.files.columns import find_columns, plain
from models_core.files.delimited import NumberedCells
from models_core.files.rows import Row, Several
from models_core.files.source import UserFile

MAX_TEXT_LENGTH = 20_000

_HEADER_WITHIN_LINES = 20
_MAX_HEADING_LENGTH = 40
_LISTS = ("post", "reference")
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    delimiter: str | None = None


def read_table(
    file: UserFile,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    plain_text: bool = False,
) -> Table:
    """Read the named columns of a CSV, TSV, JSON, JSON Lines or xlsx file.

    With `plain_text`, a text file with no header gives its lines as the one required column.
    """
    table = _Reader(file, required, (*required, *optional)).read(plain_text=plain_text)
    if not table.rows:
        raise file.error(_("it has no rows."))
    for row in table.rows:
        _check_texts(row)
    return table


def _check_texts(row: Row) -> None:
    for column, text in row.cells.items():
        if len(text) > MAX_TEXT_LENGTH:
            raise row.error(
                _("the {column} has {count:,} characters; the limit is {limit:,}.").format(
                    column=column, count=len(text), limit=MAX_TEXT_LENGTH
                )
            )
        if broken := UNSTORABLE.search(text):
            raise row.error(
                _(
                    "the {column} holds U+{code:04X}, which is half an emoji or a null byte, not a "
                    "character."
                ).format(column=column, code=ord(broken[0]))
            )


@dataclass(frozen=True)
class _Reader:
    file: UserFile
    required: Sequence[str]
    wanted: Sequence[str]

    def read(self, *, plain_text: bool) -> Table:
        if self.file.data.startswith(workbook.MAGIC):
            return Table(self._from_workbook())
        text = self.file.text()
        if not text.strip():
            return Table([])
        if records.is_json(self.file, text):
            return Table(
                [self._from_record(*each) for each in records.read_records(self.file, text)]
            )
        return self._from_text(text, plain_text=plain_text)

    def _from_text(self, text: str, *, plain_text: bool) -> Table:
        may_be_plain = plain_text and self.file.suffix not in {".csv", ".tsv"}
        # In plain text, a later line that reads "question" is a post and not a header.
        depth = 1 if may_be_plain else _HEADER_WITHIN_LINES
        top = list(
            islice((each for each in delimited.numbered_lines(text) if each[1].strip()), depth)
        )
        delimiters = ",;\t" if self.file.suffix == ".csv" else "\t,;"
        guesses = [(number, mark, line) for number, line in top for mark in delimiters]
        headings = [delimited.split_line(line, mark) for _number, mark, line in guesses]
        best = self._likeliest_header(headings)
        if may_be_plain and not self._surely_header(headings[best]):
            return Table(list(self._from_lines(text)))
        number, delimiter, _line = guesses[best]
        self._columns(headings[best], f"line {number}")
        grid = delimited.read_delimited(self.file, text, delimiter=delimiter, header_line=number)
        return Table(list(self._from_grid(grid, "line")), delimiter)

    def _from_lines(self, text: str) -> Iterator[Row]:
        for number, line in delimited.numbered_lines(text):
            if line.strip():
                yield Row(self.file, f"line {number}", {self.required[0]: line})

    def _from_workbook(self) -> list[Row]:
        sheets = []
        for name, grid in workbook.read_sheets(self.file):
            if filled := [row for row in grid if any(row[1])]:
                top = [cells for _number, cells in filled[:_HEADER_WITHIN_LINES]]
                sheets.append((name, filled[self._likeliest_header(top) :]))
        tables = [(name, grid) for name, grid in sheets if not self._missing(grid[0][1])]
        if len(tables) > 1:
            names = ", ".join(name for name, _grid in tables)
            raise self.file.error(
                _("several sheets hold such a table ({names}). Keep one.").format(names=names)
            )
        return list(self._from_grid((tables or sheets)[0][1], "row")) if sheets else []

    def _from_grid(self, grid: Iterable[NumberedCells], unit: str) -> Iterator[Row]:
        body = iter(grid)
        header_number, headings = next(body)
        columns = self._columns(headings, f"{unit} {header_number}")
        names = list(map(plain, headings))
        needed = max(columns[column] for column in self.required) + 1
        for number, cells in body:
            if not "".join(cells).strip():
                continue
            # Files that were joined end to end repeat their header.
            if (
                len(cells[0]) < _MAX_HEADING_LENGTH
                and plain(cells[0]) in names
                and set(map(plain, cells)) == set(names)
            ):
                if list(map(plain, cells)) != names:
                    raise self.file.error(
                        _("this is a second header, with the columns in another order."),
                        f"{unit} {number}",
                    )
                continue
            if len(cells) < needed or "".join(cells[len(headings) :]).strip():
                raise self.file.error(
                    _(
                        "the header has {expected} fields, but this row has {found}. Put quotation "
                        "marks around a text that holds the delimiter or a line break."
                    ).format(expected=len(headings), found=len(cells)),
                    f"{unit} {number}",
                )
            cells += [""] * (len(headings) - len(cells))
            yield Row(
                self.file, f"{unit} {number}", {name: cells[i] for name, i in columns.items()}
            )

    def _from_record(self, place: str, record: dict[str, Any]) -> Row:
        values = list(record.values())
        row = Row(self.file, place, {})
        for column, index in self._columns(list(record), place).items():
            match values[index]:
                case str(text):
                    row.cells[column] = text
                case None:
                    row.cells[column] = ""
                case list(texts) if column in _LISTS and all(isinstance(t, str) for t in texts):
                    row.cells[column] = Several.of(texts)
                case _:
                    raise row.error(
                        _("the {column} must be text or a number.").format(column=column)
                    )
        return row

    def _likeliest_header(self, candidates: Iterable[list[str]]) -> int:
        """The first row that names the most columns: a title may stand above it."""
        scores = [len(find_columns(cells, self.wanted)) for cells in candidates]
        return scores.index(max(scores))

    def _surely_header(self, cells: Sequence[str]) -> bool:
        """Not a sentence such as "Quick one, question"."""
        all_known = len(find_columns(cells, self.wanted)) >= len(cells) and not self._missing(cells)
        return all_known or self.required[0] in map(plain, cells)

    def _missing(self, headings: Sequence[str]) -> list[str]:
        found = find_columns(headings, self.required)
        return [column for column in self.required if column not in found]

    def _columns(self, headings: Sequence[str], place: str) -> dict[str, int]:
        found = find_columns(headings, self.wanted)
        if missing := [column for column in self.required if column not in found]:
            raise self.file.error(
                _("no column is named {missing}. The columns needed are: {needed}.").format(
                    missing=_(" or ").join(missing), needed=", ".join(self.required)
                ),
                place,
            )
        for column, positions in found.items():
            if len(positions) > 1:
                names = _(" and ").join(headings[index].strip() for index in positions)
                raise self.file.error(
                    _("{names} could each be the {column}. Rename one.").format(
                        names=names, column=column
                    ),
                    place,
                )
        return {column: positions[0] for column, positions in found.items()}
