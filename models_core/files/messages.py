"""Chat messages, as OpenAI's API, ShareGPT and the tools that follow them write them."""

from itertools import compress
from typing import Any

from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files.rows import Several
from models_core.text.turns import ASSISTANT, SYSTEM, USER

ROLES = {
    **dict.fromkeys(("system", "developer"), SYSTEM),
    **dict.fromkeys(("user", "human"), USER),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "model", "bot"), ASSISTANT),
}

_CONTENT = ("content", "value", "text", "refusal")
_THOUGHTS = ("reasoning", "thinking", "redacted_thinking")


def is_message(value: Any) -> bool:
    return type(value) is dict and ("role" in value or value.keys() >= {"from", "value"})


def is_chat(value: Any) -> bool:
    return type(value) is list and bool(value) and all(map(is_message, value))


def is_reply(value: Any) -> bool:
    """Tell whether a value is a message of the assistant's."""
    return is_message(value) and ROLES.get(_speaker(value)) == ASSISTANT


def post_of(chat: list[dict[str, Any]]) -> Several:
    """Give a chat's turns with their roles, less the assistant's last turn and any empty one."""
    whole = turns_of(chat[:-1] if is_reply(chat[-1]) else chat)
    kept = [bool(text.strip()) for text in whole.texts]
    return Several.of(list(compress(whole.texts, kept)), list(compress(whole.roles, kept)))


def turns_of(chat: list[dict[str, Any]]) -> Several:
    """Give all of a chat's turns with their roles."""
    turns, roles = [], []
    for message in chat:
        if (speaker := _speaker(message)) not in ROLES:
            cause = _(
                "a message has the role “{role}”. A post can have system, user and assistant."
            )
            raise UserError(cause.format(role=speaker[:20].encode(errors="replace").decode()))
        turns.append(text_of(message))
        roles.append(ROLES[speaker])
    return Several.of(turns, roles)


def text_of(message: dict[str, Any]) -> str:
    """Give what a message says. A model's reasoning is left out, and its refusal is its text."""
    if message.keys().isdisjoint((*_CONTENT, "tool_calls")):
        raise UserError(_("a message has no content."))
    content = next(filter(None, map(message.get, _CONTENT)), "")
    return "".join(map(_part, content if type(content) is list else [content]))


def _part(part: Any) -> str:
    if type(part) is dict:
        part = "" if part.get("type") in _THOUGHTS else part.get("text", part.get("refusal"))
    if type(part) is not str:
        raise UserError(_("a message holds something other than text, such as an image."))
    return part


def _speaker(message: dict[str, Any]) -> str:
    return str(message.get("role") or message.get("from")).strip().lower()
