"""JSON records with lists and objects in them, as a table whose columns are keys and paths."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any

from models_core.errors import UserError, gettext_noop
from models_core.errors import gettext as _
from models_core.files import messages
from models_core.files.columns import (
    BEFORE_POST,
    IGNORED,
    OWN_CRITERION,
    OWN_LABELER,
    OWN_SYSTEM,
    find_columns,
)
from models_core.files.left_out import Records
from models_core.files.paths import (
    LAST,
    Steps,
    entries_along,
    fields_in,
    steps_of,
    through_last_list,
    value_at,
)
from models_core.files.rows import ABSENT, SHOWN_ROWS, UNSTORABLE, Replies, Several
from models_core.files.source import UserFile
from models_core.files.usual_columns import usual_columns
from models_core.text.turns import TURN_BREAK, USER

_OFFERED_UNDER_A_KEY, _OFFERED = 20, 60
_OWN_COLUMNS = (BEFORE_POST, OWN_SYSTEM, OWN_CRITERION, OWN_LABELER)
_EMPTY_LISTS = gettext_noop("Records skipped, as they list no response or label: {value:,}.")
_LAST_REPLIES = gettext_noop(
    "Last turns of the assistant that are not read, as they are not the response: {value:,}."
)
_USER_TURNS = gettext_noop("Posts whose turns are all the user's, each to be answered: {value:,}.")


class NestedTable:
    """Its columns are the paths that are read, the records' keys, and the paths that are `offered`.

    An offered path is only shown, so that it can be chosen in the preview. If a path that is read
    has a `*`, each entry of that list makes a row.
    """

    def __init__(
        self, file: UserFile, unit: str, records: Records, keys: list[str], wanted: Sequence[str]
    ) -> None:
        self._file, self._unit, self._records = file, unit, records
        chosen, inside = file.reading.columns, _fields(records[:SHOWN_ROWS])
        known = inside | {key: (key,) for key in keys}

        @cache
        def values(path: str) -> list[Any]:
            steps = known.get(path) or steps_of(path)
            found = (value_at(record, steps) for _number, record in records)
            return [each for each in found if each is not ABSENT] if steps[0] in keys else []

        # A command's choice of columns is for all its files, so it may be about another.
        named = [path for path in chosen if path not in keys and values(path)]
        self.usual = usual_columns([*named, *keys], wanted, chosen, values)
        mapping = self.usual | chosen
        paths = [*(each for each in self.usual if each not in keys), *named]
        read = [each for each in paths if mapping[each] != IGNORED]
        offered = [each for each in inside | dict.fromkeys(named) if each not in (*read, *keys)]
        self.headings, self.paths, self.offered = [*read, *keys, *offered], len(read), len(offered)
        if UNSTORABLE.search("".join(self.headings)):
            raise file.error(_("a key holds half an emoji or a null byte."))
        file.check_counts(columns=len(self.headings))
        self._steps = [known.get(each) or steps_of(each) for each in self.headings]
        found = find_columns(self.headings, (*wanted, *_OWN_COLUMNS), mapping)
        self._columns = {index: name for name, indices in found.items() for index in indices}
        self._listed = self._innermost_list(self._steps[: len(read)])

    def rows(self) -> Iterator[tuple[int, list[Any]]]:
        width, made, empty, unread_replies, asked = len(self._steps) - self.offered, 0, 0, 0, 0
        place_of = {name: index for index, name in self._columns.items()}
        post, response = place_of.get("post"), place_of.get("response")
        # Beside one plain response, turns are the dialogue so far, and not questions in a row.
        is_plain = response is not None and len(self._steps[response]) == 1
        are_questions = post is not None and self._steps[post][-1] == "turns" and not is_plain
        for number, record in self._records:
            before = made
            for entries in entries_along(record, self._listed):
                steps = self._steps if made < SHOWN_ROWS else self._steps[:width]
                values = [value_at(record, each, entries) for each in steps]
                cells = self._cells(values, f"{self._unit} {number}")
                if post is not None and are_questions and _are_texts(turns := values[post]):
                    cells[post] = Several.of(turns, [USER] * len(turns))
                    asked += len(turns) > 1
                elif post is not None and _ends_in_reply(values[post]):
                    given = None if response is None else cells[response]
                    unread_replies += given != _last_reply(values[post])
                made += 1
                yield number, cells
            empty += made == before
        self._file.note(_EMPTY_LISTS, empty)
        self._file.note(_LAST_REPLIES, unread_replies)
        self._file.note(_USER_TURNS, asked)

    def _cells(self, values: list[Any], place: str) -> list[Any]:
        cells = values.copy()
        try:
            for index, column in self._columns.items():
                if index < len(values) and type(values[index]) in (dict, list):
                    cells[index] = _cell(column, self._steps[index], values[index])
        except UserError as error:
            raise self._file.error(str(error), place) from error
        return cells

    def _innermost_list(self, read: list[Steps]) -> Steps:
        lists = sorted(map(through_last_list, read), key=len) or [()]
        if apart := [each for each in lists if lists[-1][: len(each)] != each]:
            cause = _("{one} and {other} are different lists, and only one can make the rows.")
            raise self._file.error(cause.format(one=".".join(apart[0]), other=".".join(lists[-1])))
        return lists[-1]


def _fields(records: Records) -> dict[str, Steps]:
    """Find the paths that are worth offering in some records, by their names."""
    found = chain.from_iterable(
        islice(fields_in(key, value), _OFFERED_UNDER_A_KEY)
        for _number, record in records
        for key, value in record.items()
    )
    shallowest = sorted(dict.fromkeys(found), key=len)[:_OFFERED]
    named = {".".join(steps): steps for steps in sorted(shallowest)}
    return {name: steps for name, steps in named.items() if not UNSTORABLE.search(name)}


def _cell(column: str, steps: Steps, value: Any) -> Any:
    """Make text of a list or an object, if it has a form that the column can take."""
    if column == "post" and messages.is_chat(value):
        return messages.post_of(value)
    if column in {"conversation_a", "conversation_b"} and messages.is_chat(value):
        return messages.turns_of(value)
    if column in {"label", "winner", OWN_CRITERION, OWN_LABELER}:
        return _label(value)
    if column not in {"response", "response_a", "response_b", OWN_SYSTEM}:
        return value
    if steps[-1] == "turns" and _are_texts(value):
        return Replies(TURN_BREAK.join(value))
    said = [each for each in value if messages.is_message(each)] if type(value) is list else [value]
    if len(said) == 1 and messages.is_reply(said[0]):
        return messages.text_of(said[0])
    return ABSENT if steps[-1] == LAST and messages.is_message(value) else value


def _label(value: Any) -> Any:
    """Unwrap a label such as {"choices": ["Good"]}. In {"Good": true}, the key is the label."""
    while type(value) in (dict, list) and len(value) == 1:
        [(key, value)] = value.items() if type(value) is dict else [(None, *value)]
        if key is not None and value is True:
            return key
    return None if value in ({}, []) else value


def _are_texts(value: Any) -> bool:
    return type(value) is list and bool(value) and all(type(each) is str for each in value)


def _ends_in_reply(value: Any) -> bool:
    return messages.is_chat(value) and messages.is_reply(value[-1])


def _last_reply(chat: list[dict[str, Any]]) -> str:
    try:
        return messages.text_of(chat[-1])
    except UserError:  # It is not read, so it may hold anything.
        return ""
