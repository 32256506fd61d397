"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator

from models_core.files.source import MAX_BYTES, UserFile

NumberedCells = tuple[int, list[str]]

# Our own limit on a text's length comes with a better message than the csv module's.
csv.field_size_limit(MAX_BYTES)

_WORTH_QUOTING = re.compile(r'["\t\r\n,]')


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines as an editor numbers them. `str.splitlines` would also cut at U+2028 and others."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        yield number, line.removesuffix("\n")


def split_line(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def read_delimited(
    file: UserFile, text: str, *, delimiter: str, header_line: int
) -> list[NumberedCells]:
    """The header and the rows below it, each with the line on which it starts."""
    lines = list(io.StringIO(text, newline=""))[header_line - 1 :]
    if delimiter == "\t" and _quotes_are_text(lines):
        return list(enumerate(map(_split_at_tabs, lines), header_line))
    # "a, b" in the header means that a space follows every delimiter, and is not part of the text.
    padded = f"{delimiter} " in lines[0]
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=padded)
    rows: list[NumberedCells] = []
    start = header_line
    try:
        for cells in reader:
            rows.append((start, cells))
            start = header_line + reader.line_num
    except csv.Error as error:
        raise file.error(
            'a quotation mark is not closed properly. Inside a quoted field, write " as "".',
            f"line {start}",
        ) from error
    return rows


def _split_at_tabs(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\t")


def _quotes_are_text(lines: list[str]) -> bool:
    """Scripts write TSV with no quoting at all; spreadsheets quote the fields that need it."""
    if lines[0].startswith('"'):
        return False
    try:
        unquoted = list(csv.reader(lines, delimiter="\t", strict=True))
    except csv.Error:
        return True
    if len(unquoted) < len(lines):
        # Read as quoting, the marks join lines: right only if those lines are not whole rows.
        return len({line.count("\t") for line in lines if line.strip()}) == 1
    return not any(
        cell != typed and _WORTH_QUOTING.search(cell)
        for cells, line in zip(unquoted, lines, strict=True)
        if '"' in line
        for cell, typed in zip(cells, _split_at_tabs(line), strict=False)
    )
