"""A user's file: its bytes, its text, and errors that name it."""

import gzip
import io
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

import chardet

from models_core.errors import UserError
from models_core.errors import gettext as _

MAX_MEGABYTES = 250
MAX_BYTES = MAX_MEGABYTES * 1_000_000

_GZIP_MAGIC = b"\x1f\x8b"
_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "cp950",
    "cp1252",
)


@dataclass(frozen=True)
class UserFile:
    name: str
    data: bytes

    @classmethod
    def at(cls, path: str | Path) -> "UserFile":
        with Path(path).open("rb") as stream:
            return cls.from_stream(Path(path).name, stream)

    @classmethod
    def from_stream(cls, name: str, stream: IO[bytes]) -> "UserFile":
        """Read a file, gzipped or not, no further than the size limit."""
        data = stream.read(MAX_BYTES + 1)
        if data.startswith(_GZIP_MAGIC) and len(data) <= MAX_BYTES:
            try:
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
            except (OSError, EOFError, zlib.error) as error:
                raise UserError(
                    _("{name}: the gzip data is damaged ({error}).").format(name=name, error=error)
                ) from error
        file = cls(name, data)
        file.check_size(len(data))
        return file

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    def check_size(self, unpacked_bytes: int) -> None:
        if unpacked_bytes > MAX_BYTES:
            raise self.error(
                _("it holds more than the limit of {limit} MB, unpacked.").format(
                    limit=MAX_MEGABYTES
                )
            )

    def text(self) -> str:
        found = chardet.detect(
            self.data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, no_match_encoding=None
        )
        try:
            return self.data.decode(found["encoding"] or "utf-8")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise self.error(
                _("this is not text. Save the file as UTF-8."), f"line {line}"
            ) from error

    def error(self, cause: str, place: str = "") -> UserError:
        where = f"{self.name}, {place_name(place)}" if place else self.name
        return UserError(f"{where}: {cause}")


def place_name(place: str) -> str:
    """A place such as "line 3" in the user's language. Rows keep theirs in English, for speed."""
    unit, number = place.split()
    names = {"line": _("line {number}"), "row": _("row {number}"), "record": _("record {number}")}
    return names[unit].format(number=number)
