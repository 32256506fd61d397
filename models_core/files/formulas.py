"""Keeping a CSV cell from running as a formula in a spreadsheet, reversibly.

A text that already looks guarded is guarded again, so taking one apostrophe off is always right.
"""

import re

_FIRST = frozenset("'=+-@\t\r\n")
_RISKY = re.compile(r"'*[=+\-@\t\r\n]")


def guard(text: str) -> str:
    return f"'{text}" if text[:1] in _FIRST and _RISKY.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text
