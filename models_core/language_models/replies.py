"""What a language model gave, and whether that is a response."""

import re
import unicodedata
from enum import StrEnum
from typing import NamedTuple

from models_core.errors import gettext_noop
from models_core.files.limits import MAX_TEXT_LENGTH
from models_core.files.rows import UNSTORABLE
from models_core.text.turns import TURN_BREAK


class Problem(StrEnum):
    REFUSED = gettext_noop("refused")
    EMPTY = gettext_noop("empty")
    CUT_OFF = gettext_noop("cut off")
    MARKED_UP = gettext_noop("has the model's own markup")
    REJECTED = gettext_noop("rejected by the server")
    TOO_LONG = gettext_noop("post too long")


_TAGS = r"(?:\w+:)?think|thinking|thought|reasoning"
_OPENS = (
    rf"<(?:{_TAGS})>|\[THINK]|◁think▷|<\|channel\|>analysis|<\|channel>thought"
    r"|<\|(?:begin_of_thought|START_THINKING)\|>"
)
_CLOSES = (
    rf"</(?:{_TAGS})>|\[/THINK]|◁/think▷|<\|channel\|>final<\|message\|>|assistantfinal|<channel\|>"
    r"|<\|(?:end_of_thought|END_THINKING)\|>"
)
_REASONING = re.compile(
    # A chat template may have opened it, so that the reply has only its end.
    rf"(?:{_OPENS}).*?(?:{_CLOSES})|\A(?:(?!{_OPENS}).)*?(?:\n(?:{_CLOSES})|(?:{_CLOSES})(?=\S|\n))",
    re.IGNORECASE | re.DOTALL,
)
_WRAPPED = re.compile(
    r"<(?:answer|\|begin_of_solution\||\|START_RESPONSE\|)>(.*)"
    r"<(?:/answer|\|end_of_solution\||\|END_RESPONSE\|)>",
    re.DOTALL,
)
_UNFINISHED = re.compile(_OPENS, re.IGNORECASE)
_MARKUP = re.compile(
    rf"{_CLOSES}|<\|\w+\|?>|<\w+\|>|<\uff5c[\w▁]+\uff5c>|</?s>|<(?:start|end)_of_turn>|<[be]os>"
    r"|\[/?INST]"
)
# An answer may quote a token as code, or strike words out in HTML.
_QUOTED = re.compile(r"```.*?```|`[^`\n]+`|<s>[^<\n]*</s>(?!\Z)", re.DOTALL)
_BLANK_GLYPHS = "\u115f\u1160\u2800\u3164\uffa0"


def without_reasoning(content: str) -> str:
    text = _REASONING.sub("", content).strip()
    return wrapped[1].strip() if (wrapped := _WRAPPED.fullmatch(text)) else text


def opens_reasoning(text: str) -> bool:
    return bool(_UNFINISHED.search(text))


def with_markup_escaped(document: str) -> str:
    """Escape a model's markup in JSON text, where its server would read it as the end of a turn."""
    return _MARKUP.sub(lambda mark: f"\\u{ord(mark[0][0]):04x}{mark[0][1:]}", document)


def _is_blank(text: str) -> bool:
    unseen = {"Cc", "Cf", "Mn", "Zl", "Zp", "Zs"}
    return all(unicodedata.category(each) in unseen or each in _BLANK_GLYPHS for each in text)


class ChatReply(NamedTuple):
    text: str
    """The response, or empty if there is a problem."""
    problem: Problem | None
    seed: int | None
    made_by: str
    """The model and its version, as its server or its files name them; or why it was rejected."""

    @classmethod
    def of(
        cls, content: str, problem: Problem | None, seed: int | None, made_by: str
    ) -> "ChatReply":
        text = UNSTORABLE.sub("\ufffd", without_reasoning(content))
        text = text.replace(TURN_BREAK.strip(), "")  # It would pass for the end of a turn.
        if problem is None and (opens_reasoning(text) or len(text) > MAX_TEXT_LENGTH):
            problem = Problem.CUT_OFF
        if problem is None and _MARKUP.search(_QUOTED.sub(" ", text)):
            problem = Problem.MARKED_UP
        if problem is None and _is_blank(text):
            problem = Problem.EMPTY
        return cls("" if problem else text, problem, seed, UNSTORABLE.sub("", made_by))
