"""What a language model gave, and whether that is a response."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

from models_core.errors import gettext_noop
from models_core.files.table import MAX_TEXT_LENGTH, UNSTORABLE


class Problem(StrEnum):
    REFUSED = gettext_noop("refused")
    EMPTY = gettext_noop("empty")
    CUT_OFF = gettext_noop("cut off")
    TOO_LONG = gettext_noop("post too long")


_TAGS = "think|thinking|thought|reasoning|seed:think"
_OPENS_REASONING = re.compile(
    rf"<({_TAGS})>|\[THINK]|◁think▷|<\|channel\|>analysis|<\|begin_of_thought\|>", re.IGNORECASE
)
_CLOSES_REASONING = re.compile(
    rf"</(?:{_TAGS})>|\[/THINK]|◁/think▷|<\|channel\|>final<\|message\|>|assistantfinal"
    r"|<\|end_of_thought\|>",
    re.IGNORECASE,
)


class Reply(NamedTuple):
    text: str
    """Empty if there is a problem."""
    problem: Problem | None
    seed: int | None
    made_by: str
    """The model and its version, as its server or its files name them."""

    @classmethod
    def of(cls, content: str, problem: Problem | None, seed: int | None, made_by: str) -> "Reply":
        # A chat template may open the reasoning itself, so only its end can be relied on.
        text = UNSTORABLE.sub("\ufffd", _CLOSES_REASONING.split(content)[-1]).strip()
        if problem is None and (_OPENS_REASONING.search(text) or len(text) > MAX_TEXT_LENGTH):
            problem = Problem.CUT_OFF
        if problem is None and not text:
            problem = Problem.EMPTY
        return cls("" if problem else text, problem, seed, UNSTORABLE.sub("", made_by))


class Speaker(Protocol):
    concurrency: int
    """How many threads may ask at once."""

    def reply(self, turns: Sequence[str], number: int) -> Reply: ...
