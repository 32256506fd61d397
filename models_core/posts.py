"""Posts to respond to, and the rule for when two texts are the same."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from models_core.errors import gettext as _
from models_core.files.rows import Row
from models_core.files.source import UserFile, place_name
from models_core.files.table import read_table

_REFERENCE_COLUMNS = ("reference", *(f"reference_{number}" for number in range(21)))


def pooled_text(text: str) -> str:
    """A text less what no reader can see: Unicode form, kinds of line end and space, padding."""
    text = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def bare_text(text: str) -> str:
    """A text less its punctuation, spaces and case, unless that is all that it has."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold()) or text


@dataclass
class Post:
    key: str
    """The file's `post_id`, or nothing."""
    turns: list[str]
    place: str
    references: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.turns)

    def add_references(self, texts: Iterable[str]) -> None:
        for text in map(str.strip, texts):
            if text and text not in self.references:
                self.references.append(text)


class PostIndex:
    """Numbers the posts of a file's rows: by `post_id` where there is one, else by text."""

    def __init__(self) -> None:
        self.posts: list[Post] = []
        self._numbers: dict[str, int] = {}

    def number(self, row: Row) -> int:
        key, turns = row.get("post_id").strip(), list(map(pooled_text, row.texts("post")))
        text = "\n".join(turns)
        if not text.strip():
            raise row.error(_("the post is empty."))
        if self.posts and bool(key) != bool(self.posts[0].key):
            raise row.error(
                _("some rows have a post_id and some do not. Give one to all or to none.")
            )
        number = self._numbers.setdefault(key or text, len(self.posts))
        if number == len(self.posts):
            self.posts.append(Post(key, turns, row.place))
        elif (earlier := self.posts[number]).text != text:
            raise row.error(
                _("post_id {key} has a different post on {place}.").format(
                    key=key, place=place_name(earlier.place)
                )
            )
        return number


def read_posts(file: UserFile) -> list[Post]:
    """The distinct posts in the file's order. Rows that repeat a post add references to it."""
    table = read_table(
        file,
        required=("post",),
        optional=("post_id", "response", "system", *_REFERENCE_COLUMNS),
        plain_text=True,
    )
    index = PostIndex()
    for row in table.rows:
        post = index.posts[index.number(row)]
        columns = [column for column in row.cells if column in _REFERENCE_COLUMNS]
        # Beside a system, a response is what is being judged, and is no reference.
        columns = columns or ([] if "system" in row.cells else ["response"])
        post.add_references(text for column in columns for text in row.texts(column))
    return index.posts
