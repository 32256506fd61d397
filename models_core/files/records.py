"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files.delimited import filled_lines
from models_core.files.limits import MAX_JSON_DEPTH
from models_core.files.source import UserFile

_OPENS_LIKE_JSON = re.compile(r'\s*(\[\s*)?(\{\s*"|\[\s*"[^"\n]*"\s*,)')
_VALUE_A_LINE = re.compile(r"\s*[\[{].*[\]}][ \t]*[\r\n]+\s*[\[{]")
# Numbers stay as they were typed. NaN is how Python writes pandas' empty cell.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _name: None)


def is_json(file: UserFile) -> bool:
    return file.suffix in {".json", ".jsonl", ".ndjson"} or bool(_OPENS_LIKE_JSON.match(file.text))


def read_values(file: UserFile) -> tuple[str, list[tuple[int, Any]]]:
    """What the file's values are counted in, and each with its number."""
    if _VALUE_A_LINE.match(file.text):
        unit, values = "line", [(n, _parse(file, line, n)) for n, line in filled_lines(file.text)]
    else:
        whole = _parse(file, file.text, 1)
        is_list = isinstance(whole, list) and not any(isinstance(each, str) for each in whole[:1])
        unit, values = "record", list(enumerate(whole if is_list else [whole], 1))
    file.check_counts(rows=len(values))
    for number, value in values:
        if _too_deep(value, MAX_JSON_DEPTH):
            raise _nested(file, f"{unit} {number}")
    return unit, values


def _parse(file: UserFile, text: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise file.error(
            _(
                "this is not valid JSON ({error}). Give a list of objects, or one object a line."
            ).format(error=error.msg),
            f"line {first_line + error.lineno - 1}",
        ) from error
    except RecursionError as error:
        raise _nested(file, f"line {first_line}") from error


def _too_deep(value: Any, room: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner: Iterator[Any] = iter(value.values() if isinstance(value, dict) else value)
    return not room or any(type(each) is not str and _too_deep(each, room - 1) for each in inner)


def _nested(file: UserFile, place: str) -> UserError:
    return file.error(_("the JSON is nested too deeply: over %d levels.") % MAX_JSON_DEPTH, place)
