"""Errors that are meant for users, in their language where a web page shows them."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


class UserError(Exception):
    """Something that the user can put right. Its message is shown as it is, with no traceback."""


def translate_with(translate: Callable[[str], str]) -> None:
    """The site gives Django's gettext, which code that must work alone cannot import."""
    global _translate
    _translate = translate


def gettext(message: str) -> str:
    return _translate(message)
