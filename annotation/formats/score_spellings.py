"""The numbers in a column of scores, as programs and spreadsheets write them."""

import re
from collections.abc import Iterable

from annotation.criteria.base import spelling
from annotation.formats.label_spellings import is_missing

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
LARGEST_SCORE = 1e30  # Its fourth power must be finite.
_TRUTHS = {"true": 1.0, "false": 0.0}


def numbers_in(cells: Iterable[str]) -> dict[str, float | None]:
    """Read one scorer's cells. A missing score is None, and a cell that is no number is left out.

    The comma of 4,667 may part thousands. It is read as a decimal comma if other cells have one.
    """
    plain = {cell: _plain(cell) for cell in cells}
    has_commas = any("," in each and not _EITHER_WAY.fullmatch(each) for each in plain.values())
    numbers: dict[str, float | None] = {}
    for cell, written in plain.items():
        pointed = written.replace(",", ".") if has_commas else written
        if _NUMBER.fullmatch(pointed) and abs(number := float(pointed)) < LARGEST_SCORE:
            numbers[cell] = number
        elif written in _TRUTHS or is_missing(cell) or written == "none":
            numbers[cell] = _TRUTHS.get(written)
    return numbers


def _plain(cell: str) -> str:
    if cell.isascii():
        return cell.strip().lower()
    return spelling(cell)
