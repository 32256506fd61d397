"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from models_core.errors import gettext as _
from models_core.files.delimited import numbered_lines
from models_core.files.source import UserFile

_OPENS_LIKE_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


def is_json(file: UserFile, text: str) -> bool:
    return file.suffix in {".json", ".jsonl", ".ndjson"} or bool(_OPENS_LIKE_JSON.match(text))


def read_records(file: UserFile, text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of the file, with its place."""
    if text.lstrip().startswith("["):
        records = ((f"record {n}", record) for n, record in enumerate(_parse(file, text, 1), 1))
    else:
        records = (
            (f"line {n}", _parse(file, line, n)) for n, line in numbered_lines(text) if line.strip()
        )
    for place, record in records:
        if not isinstance(record, dict):
            raise file.error(_('expected an object, such as {"post": "..."}.'), place)
        yield place, record


def _parse(file: UserFile, text: str, first_line: int) -> Any:
    try:
        # Numbers stay as they were typed. NaN is how Python writes pandas' empty cell.
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise file.error(
            _(
                "this is not valid JSON ({error}). Give a list of objects, or one object a line."
            ).format(error=error.msg),
            f"line {first_line + error.lineno - 1}",
        ) from error
    except RecursionError as error:
        raise file.error(_("the JSON is nested too deeply."), f"line {first_line}") from error
