"""A user's file: its bytes, how they ask for it to be read, and what reading it found."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO

import chardet
import msgspec

from models_core.errors import UserError, gettext_noop
from models_core.errors import gettext as _
from models_core.files import limits

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16LE",
    "utf-16-be": "UTF-16BE",
    "gb18030": "GB18030",
    "cp950": "Big5",
    "cp1252": "Windows-1252",
}

_GZIP_MAGIC = b"\x1f\x8b"
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f].{0,15}")
_GUESSED = gettext_noop("Its encoding is a guess ({value}). If that is garbled, set the encoding.")
_COUNTED = {
    gettext_noop("it has more than the limit of {limit:,} rows."): limits.MAX_ROWS,
    gettext_noop("it has more than the limit of {limit:,} lines or objects."): limits.MAX_LINES,
    gettext_noop("it has more than the limit of {limit:,} cells."): limits.MAX_CELLS,
    gettext_noop("it has more than the limit of {limit:,} columns."): limits.MAX_COLUMNS,
}


class Reading(msgspec.Struct, frozen=True):
    """What a user has set, in place of what would be detected."""

    encoding: str = ""
    columns: dict[str, str] = {}
    """What each of these headings is to be read as."""
    join_words: bool = False


class Seen(msgspec.Struct):
    """What reading has found, as far as it got."""

    encoding: str = ""
    headings: list[str] = []
    roles: list[str] = []
    """What each column was read as; empty if it was not."""
    possible_roles: list[str] = []
    rows: list[list[str]] = []
    """The first few."""
    notes: dict[str, int | str] = {}
    """By message, which is in English and takes the `{value}`."""

    def told(self) -> list[str]:
        return [_(message).format(value=value) for message, value in self.notes.items()]


@dataclass(frozen=True)
class UserFile:
    name: str
    data: bytes
    reading: Reading = field(default_factory=Reading)
    seen: Seen = field(default_factory=Seen, compare=False)

    @classmethod
    def at(cls, path: str | Path) -> "UserFile":
        with Path(path).open("rb") as stream:
            return cls.from_stream(Path(path).name, stream)

    @classmethod
    def from_stream(
        cls, name: str, stream: IO[bytes], reading: Reading | None = None
    ) -> "UserFile":
        """Read a file, gzipped or not, no further than the size limit."""
        data = stream.read(limits.MAX_BYTES + 1)
        if data.startswith(_GZIP_MAGIC) and len(data) <= limits.MAX_BYTES:
            try:
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_BYTES + 1)
            except (OSError, EOFError, zlib.error) as error:
                raise UserError(
                    _("{name}: the gzip data is damaged ({error}).").format(name=name, error=error)
                ) from error
        file = cls(name, data, reading or Reading())
        file.check_size(len(data))
        return file

    @property
    def suffix(self) -> str:
        return self._path.suffix.lower()

    @property
    def stem(self) -> str:
        return self._path.stem

    @cached_property
    def text(self) -> str:
        encoding = (
            self.reading.encoding
            or chardet.detect(
                self.data,
                max_bytes=limits.MAX_BYTES,
                include_encodings=(*ENCODINGS, "utf-8-sig"),
                no_match_encoding=None,
            )["encoding"]
            or "utf-8"
        )
        try:
            text = self.data.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            cause = _("this is not {encoding} text. Choose its encoding, or save it as UTF-8.")
            raise self.error(cause.format(encoding=encoding.upper()), f"line {line}") from error
        self.seen.encoding = encoding
        is_guess = not self.reading.encoding and "utf" not in encoding.lower()
        if is_guess and (sample := _BEYOND_ASCII.search(text)):
            self.note(_GUESSED, f"{encoding}, “{sample[0]}”")
        lines = max(map(text.count, "\n\r[{"))
        self.check_counts(lines=lines, cells=max(map(text.count, ",;\t")))
        return text

    def check_size(self, unpacked_bytes: int) -> None:
        if unpacked_bytes > limits.MAX_BYTES:
            cause = _("it holds more than the limit of {limit} MB, unpacked.")
            raise self.error(cause.format(limit=limits.MAX_MEGABYTES))

    def check_counts(
        self, *, rows: int = 0, lines: int = 0, cells: int = 0, columns: int = 0
    ) -> None:
        for count, (cause, limit) in zip(
            (rows, lines, cells, columns), _COUNTED.items(), strict=True
        ):
            if count > limit:
                raise self.error(_(cause).format(limit=limit))

    def note(self, message: str, value: int | str) -> None:
        """Tell the user of something that was left out or changed, if there was any."""
        if value:
            self.seen.notes[message] = value

    def error(self, cause: str, place: str = "") -> UserError:
        where = f"{self.name}, {place_name(place)}" if place else self.name
        return UserError(f"{where}: {cause}")

    @property
    def _path(self) -> PurePath:
        path = PurePath(self.name)
        return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def place_name(place: str) -> str:
    """A place such as "line 3" in the user's language. Rows keep theirs in English, for speed."""
    unit, number = place.split()
    names = {"line": _("line {number}"), "row": _("row {number}"), "record": _("record {number}")}
    return names[unit].format(number=number)
