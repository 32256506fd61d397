"""The form of one response, apart from what it says: its length, Markdown and opening."""

import re
from typing import NamedTuple

from models_core.text.turns import replies_in

# Thai, Chinese and Japanese, with their punctuation, are written without spaces.
_UNSPACED = "\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = rf"[^\W\d_{_UNSPACED}]+(?:['’][a-z]+)?"
_OPENING = re.compile(rf"{_WORD}(?: {_WORD})?|[^\W\d_]{{1,2}}")

_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)
_LIST_ITEM = re.compile(r"\n[ \t]*(?:[-*+]|\d{1,3}[.)]) ")
_BOLD = re.compile(r"\*\*[^*\n]+\*\*")
_TABLE_ROW = re.compile(r"^\|.*\|", re.MULTILINE)
_INDENTED = re.compile(r"^(?: {4}|\t).*", re.MULTILINE)
_MATHS = re.compile(r"\$\$[^$]+\$\$|\$[^$\n]+\$|\\[(\[].{1,500}?\\[)\]]", re.DOTALL)
_ANY_MARKUP = re.compile(r"[\n`$\\|#]")


class Markdown(NamedTuple):
    """How often a text uses each kind of Markdown."""

    headings: int
    list_items: int
    bold: int
    table_rows: int
    code: int


class Style(NamedTuple):
    words: int
    lines: int
    markdown: Markdown
    opening: str
    """Its first word or two, in lower case. Of Chinese, it is the first two characters."""
    starts_in_lower_case: bool
    last_mark: str
    """The punctuation or symbol that ends it, if one does."""


def style_of(response: str) -> Style:
    """Describe the form of a response. One of several turns is described by its last reply."""
    reply = replies_in(response)[-1].strip()
    opening = _OPENING.search(reply)
    return Style(
        words=words_in(reply),
        lines=sum(map(bool, reply.splitlines())),
        markdown=_markdown_in(reply),
        opening=opening[0].casefold().replace("’", "'") if opening else "",
        starts_in_lower_case=reply[:1].islower(),
        last_mark="" if reply[-1:].isalnum() else reply[-1:],
    )


def words_in(response: str) -> int:
    """Count the last reply's words as a word processor does: a Chinese character is one."""
    reply = replies_in(response)[-1]
    if reply.isascii():
        return len(reply.split())
    spaced, runs = _UNSPACED_RUN.subn(" ", reply)
    return len(reply) - len(spaced) + runs + len(spaced.split())


def words_and_marks(response: str) -> tuple[int, int]:
    """Count the last reply's words, and its uses of Markdown of any kind."""
    reply = replies_in(response)[-1].strip()
    return words_in(reply), sum(_markdown_in(reply))


def prose_of(text: str) -> str:
    """Take out the code, maths, tables and headings, which are not spaced as sentences are."""
    if not _ANY_MARKUP.search(text):
        return text
    for pattern in (_CODE, _MATHS, _INDENTED, _TABLE_ROW, _HEADING):
        text = pattern.sub("□", text)
    return text


def _markdown_in(reply: str) -> Markdown:
    # Looking for a character is many times quicker than a pattern, and most replies lack it.
    rest, code = _CODE.subn("", reply) if "`" in reply or "~~~" in reply else (reply, 0)
    return Markdown(
        headings=len(_HEADING.findall(rest)) if "#" in rest else 0,
        list_items=len(_LIST_ITEM.findall(f"\n{rest}")),
        bold=len(_BOLD.findall(rest)) if "**" in rest else 0,
        table_rows=len(_TABLE_ROW.findall(rest)) if "|" in rest else 0,
        code=code,
    )
