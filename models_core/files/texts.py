"""What is checked in the texts of a file's rows, and the one change that can be asked for."""

import re
from functools import lru_cache

import regex

from models_core.errors import gettext as _
from models_core.errors import gettext_noop
from models_core.files import limits
from models_core.files.rows import UNSTORABLE, Row, Several
from models_core.files.source import UserFile

_NOT_PROSE = {
    *("post_id", "category", "system", "model", "rank"),
    *("labeler", "criterion", "label", "meaning", "simulated"),
    *("system_a", "system_b", "rank_a", "rank_b", "turn"),
    *("winner", "winner_a", "winner_b", "winner_tie"),
}
_ROWS_AT_ONCE = 1_000
_WIDE = r"[\p{Han}\u3001-\u303f\uff01-\uffef…—“”‘’]"
_BESIDE_CHINESE = regex.compile(rf"(?<={_WIDE})[ \xa0]+|(?<![ \xa0])[ \xa0]++(?={_WIDE})")
_HAN, _SPACED_HAN = regex.compile(r"\p{Han}"), regex.compile(r"\p{Han} \p{Han}")
_PRINTED_LIST = re.compile(r"""\[(['"]).*['"]]""", re.DOTALL)
_JOINED = gettext_noop("Texts whose Chinese words were joined: {value:,}.")
_SPACED = gettext_noop("Its Chinese has spaces between words, as in “{value}”. They can be joined.")


@lru_cache(maxsize=1024)
def is_prose(column: str) -> bool:
    """Tell a column of texts from one of names or numbers. "label of Ada" goes by "label"."""
    return column.partition(" ")[0] not in _NOT_PROSE


def checked(file: UserFile, rows: list[Row]) -> list[Row]:
    if not rows:
        raise file.error(_("it has no rows."))
    file.check_counts(rows=len(rows))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        if not _are_sound(some := rows[start : start + _ROWS_AT_ONCE]):
            for row in some:
                _check_texts(row)
    (_join_words if file.reading.join_words else _note_spaces)(file, rows)
    return rows


def joined_words(text: str) -> str:
    """Take out every space that has a Chinese character or mark beside it."""
    return _BESIDE_CHINESE.sub("", text) if _HAN.search(text) else text


def refuse_printed_lists(rows: list[Row]) -> None:
    """Refuse a column of lists as pandas prints them, since each would be rated as one text."""
    for column in filter(is_prose, rows[0].cells.keys() - {"context"}):
        if all(_PRINTED_LIST.fullmatch(row[column]) for row in rows):
            cause = _("every {column} is a printed list. Give lists as JSON Lines, or a row each.")
            raise rows[0].error(cause.format(column=column))


def _are_sound(rows: list[Row]) -> bool:
    """Tell quickly whether `_check_texts` would pass them. Half an emoji cannot be encoded."""
    cells = [cell for row in rows for cell in row.cells.values()]
    try:
        has_null = b"\0" in "".join(cells).encode()
    except UnicodeEncodeError:
        return False
    return not has_null and max(map(len, cells), default=0) <= limits.MAX_TEXT_LENGTH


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
            if is_prose(column) and (joined := joined_words(text)) != text:
                is_list = isinstance(text, Several)
                parts = list(map(joined_words, row.texts(column)))
                row.cells[column] = Several.of(parts, row.roles(column)) if is_list else joined
                changed += 1
    file.note(_JOINED, changed)


def _note_spaces(file: UserFile, rows: list[Row]) -> None:
    """Tell the user if most of a column's first Chinese texts have spaces between words."""
    for column in filter(is_prose, rows[0].cells):
        chinese = [text for row in rows[:200] if len(_HAN.findall(text := row.get(column))) > 3]
        spaced = [text for text in chinese if _SPACED_HAN.search(text)]
        if 2 * len(spaced) > len(chinese):
            file.note(_SPACED, spaced[0][:20])
