"""Pairs of several turns, as arenas write them, turned into a post and two responses."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec

from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files import messages
from models_core.files.columns import how_to_name_columns
from models_core.files.numbers import without_float_spelling
from models_core.files.rows import UNSTORABLE, Row, Several
from models_core.text.posts import pooled_text
from models_core.text.turns import ASSISTANT, TURN_BREAK, USER

CONVERSATIONS = ("conversation_a", "conversation_b")

_RESPONSES = ("response_a", "response_b")
_TEXTS = ("post", *_RESPONSES)


def read_turns(rows: Sequence[Row]) -> None:
    """Give each row the post and responses that its conversations, or its lists of turns, hold."""
    if CONVERSATIONS[0] in rows[0].cells:
        _from_conversations(rows)
    elif _RESPONSES[0] in rows[0].cells:
        # Our own exports name the labeler, and their texts stay as they are.
        if "labeler" not in rows[0].cells and all(row.get("post")[:1] == "[" for row in rows):
            _parse_lists(rows)
        for row in rows:
            if Several in (type(row.cells["response_a"]), type(row.cells["response_b"])):
                _from_lists(row)


def _from_conversations(rows: Sequence[Row]) -> None:
    """Votes on different turns of a conversation share a post, as they are not independent."""
    unjudged = list(map(_read_conversations, rows))
    fewest: dict[tuple[str, str], int] = {}
    for row, count in zip(rows, unjudged, strict=True):
        key = row.get("post_id"), row["post"]
        fewest[key] = min(count, fewest.get(key, count))
    for row in rows:
        if count := fewest[row.get("post_id"), row["post"]]:
            row.cells["post"] = Several.of(row.texts("post")[:-count], row.roles("post")[:-count])


def _read_conversations(row: Row) -> int:
    """Give a row its post and responses, and count the user's turns after the judged one."""
    (post, first), (other, second) = (_parted(row, column) for column in CONVERSATIONS)
    if post != other and pooled_text(post) != pooled_text(other):
        raise row.error(_("the user says different things in the two conversations of this pair."))
    # MT-Bench gives both turns in every row, and says which of them the vote is about.
    turn = without_float_spelling(row.cells.pop("turn", ""))[:9]
    judged = int(turn) if turn.isdecimal() and int(turn) else None
    row.cells["post"] = post
    for column, replies in zip(_RESPONSES, (first, second), strict=True):
        row.cells[column] = TURN_BREAK.join(replies[:judged])
    return len(first) - len(first[:judged])


def _parted(row: Row, column: str) -> tuple[Several, list[str]]:
    """Part a conversation into what the system was given, and its reply to each user's turn."""
    chat = _chat(row, column)
    turns, roles, replies = list[str](), list[str](), list[str]()
    last = ""
    for text, role in zip(chat.texts, chat.roles, strict=True):
        if role == ASSISTANT and USER in roles:
            replies.append(f"{replies.pop()}\n\n{text}" if last == role else text)
        elif last == role:
            turns[-1] += f"\n\n{text}"
        else:
            turns.append(text)
            roles.append(role)
        last = role
    return Several.of(turns, roles), replies + [""] * (roles.count(USER) - len(replies))


def _chat(row: Row, column: str) -> Several:
    if isinstance(cell := row.cells.pop(column), Several):
        return cell
    with suppress(msgspec.DecodeError, RecursionError):  # A table's cell may hold it as JSON.
        if messages.is_chat(chat := msgspec.json.decode(cell)):
            try:
                return _storable(messages.turns_of(chat))
            except UserError as error:
                raise row.error(str(error)) from error
    cause = _(
        "the {column} is not a list of messages in JSON. Give the file as JSON Lines or Parquet, "
        "or ignore both conversations."
    )
    raise row.error(f"{cause.format(column=column)} {how_to_name_columns()}")


def _parse_lists(rows: Sequence[Row]) -> None:
    """Read the texts as lists in JSON, if every one of them is such a list."""
    decode = msgspec.json.Decoder(list[str | None]).decode
    with suppress(msgspec.DecodeError):
        parsed = [[decode(row.cells[column]) for column in _TEXTS] for row in rows]
        for row, lists in zip(rows, parsed, strict=True):
            for column, texts in zip(_TEXTS, lists, strict=True):
                row.cells[column] = _storable(Several.of([text or "" for text in texts]))


def _storable(cell: Several) -> Several:
    """Replace the null bytes that JSON within a cell can spell, as no database holds them."""
    return Several.of([UNSTORABLE.sub("\ufffd", text) for text in cell.texts], cell.roles)


def _from_lists(row: Row) -> None:
    """Read a list of the user's turns, and each system's list of replies to them."""
    asked = row.texts("post")
    for column in _RESPONSES:
        if len(replies := row.texts(column)) != len(asked):
            cause = _("the number of replies here is {given}, but its post asks for {needed}.")
            raise row.error(cause.format(given=len(replies), needed=len(asked)))
        row.cells[column] = TURN_BREAK.join(replies)
    if len(asked) > 1:
        row.cells["post"] = Several.of(asked, [USER] * len(asked))
