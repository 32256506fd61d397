"""Holding a local model to a small JSON schema, by offering it only the tokens that fit."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

Schema = dict[str, Any]

_MOST_STEPS = 100


class TokenChoices:
    """The tokens that may come next. It knows objects, enums, bounded numbers and `anyOf`."""

    def __init__(self, schema: Schema, encode: Callable[[str], list[int]], ends: list[int]) -> None:
        self._parts = [[encode(text) for text in texts] for texts in _parts_of(schema, "")]
        self._ends = ends

    def after(self, written: list[int]) -> list[int]:
        for part in self._parts:
            whole = next((each for each in part if written[: len(each)] == each), None)
            if whole is None:
                done = len(written)
                return [each[done] for each in part if each[:done] == written] or self._ends
            written = written[len(whole) :]
        return self._ends


def _parts_of(schema: Schema, ending: str) -> Iterator[list[str]]:
    """List the ways to write each part. A value has its ending, so that 1 is no start of 10."""
    if "properties" not in schema:
        yield [f" {json.dumps(each, ensure_ascii=False)}{ending}" for each in _values_of(schema)]
        return
    for number, (name, field) in enumerate(schema["properties"].items(), 1):
        yield [f"{'{' if number == 1 else ' '}{json.dumps(name, ensure_ascii=False)}:"]
        yield from _parts_of(field, "," if number < len(schema["properties"]) else "}" + ending)


def _values_of(schema: Schema) -> Sequence[object]:
    if "anyOf" in schema:
        return [value for each in schema["anyOf"] for value in _values_of(each)]
    if "enum" in schema:
        return list(schema["enum"])
    low, high = schema["minimum"], schema["maximum"]
    points = (low + (high - low) * step / _MOST_STEPS for step in range(_MOST_STEPS + 1))
    digits = None if schema["type"] == "integer" else 9
    return sorted({round(each, digits) for each in points})
