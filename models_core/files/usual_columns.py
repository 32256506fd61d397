"""Where evaluation tools usually put a post, a response or a label, when no plain name says.

What is found here is a column mapping like a user's, and gives way to theirs.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from models_core.files.columns import (
    BEFORE_POST,
    OWN_CRITERION,
    RARER_NAMES,
    find_columns,
    plain,
)
from models_core.files.messages import is_chat, is_reply
from models_core.files.paths import LAST, steps_of
from models_core.files.rows import ABSENT

_TEXT = "body.input"
_POSTS = ("messages", "conversations", "turns", "body.messages", _TEXT, "request.messages")
_RESPONSES = (
    *("choices.*.turns", "choices.*.message", "output.choices.*.message"),
    *("response.choices.*.message", "response.body.choices.*.message", "response.body.output"),
    *("response.body.choices.*.text", "resps.0"),
)
_SYSTEMS = ("output.model", "response.model", "response.body.model", *RARER_NAMES["system"])
_IDS = ("custom_id", "doc_id", "instance_id")
_ANNOTATIONS = {
    "labeler": ("annotations.*.completed_by.email", "annotations.*.completed_by"),
    "criterion": ("annotations.*.result.*.from_name",),
    "label": ("annotations.*.result.*.value",),
}

Lookup = Callable[[str], list[Any]]
"""Gives the values that a heading or a path has in the file's records."""


def usual_columns(
    headings: Sequence[str], wanted: Collection[str], chosen: Mapping[str, str], values: Lookup
) -> dict[str, str]:
    """Map headings and paths to the `wanted` columns that neither a name nor the user has given."""
    if "context" not in wanted:  # A corpus has forms of its own.
        return {}
    search = _Search(headings, wanted, chosen, values)
    if "label" in wanted and "label" not in search.found:
        search.find_labels()
    had_post = "post" in search.found
    search.find_post()
    search.find_response()
    is_nested = any("." in search.found.get(each, "") for each in ("post", "response"))
    # A flat table that names its posts has always left these columns unread.
    if is_nested or not had_post or BEFORE_POST in search.usual.values():
        search.take("system", _SYSTEMS)
    if is_nested or "post" not in search.found:
        search.take("post_id", _IDS)
    if is_nested and {"id", "epoch"} <= set(headings):
        search.take("post_id", ["id"])
        search.take("rank", ["epoch"])
    return search.usual


class _Search:
    def __init__(
        self,
        headings: Sequence[str],
        wanted: Collection[str],
        chosen: Mapping[str, str],
        values: Lookup,
    ) -> None:
        self.headings, self.wanted, self.values = headings, wanted, values
        self.set_aside = set(map(plain, chosen))
        named = find_columns(headings, (*wanted, BEFORE_POST, OWN_CRITERION), chosen)
        self.found = {column: headings[first] for column, (first, *_others) in named.items()}
        self.usual: dict[str, str] = {}

    def take(self, column: str, paths: Sequence[str]) -> None:
        """Read the first of these paths that the file has as a column, unless that is found."""
        if column in self.wanted and column not in self.found:
            for path in paths:
                is_free = self.set_aside.isdisjoint(map(plain, (path, steps_of(path)[0])))
                if is_free and self._has(path):
                    self.found[column], self.usual[path] = path, column
                    return

    def find_post(self) -> None:
        post = self.found.get("post", "")
        instruction = next((each for each in self.headings if plain(each) == "instruction"), "")
        # Among labels without texts, it is the name of a criterion.
        has_responses = "response" in self.found or "response_a" in self.found
        is_text = has_responses or not self.found.keys() >= {"labeler", "post_id"}
        if instruction and is_text and "instruction" not in self.set_aside:
            if plain(post) == "input" and BEFORE_POST not in self.found:
                self.usual[instruction] = BEFORE_POST
            elif not post or (plain(post) == "context" and "context" not in self.set_aside):
                self.found["post"], self.usual[instruction] = instruction, "post"
        self.take("post", [each for each in _POSTS if each == _TEXT or self._has(each, list)])

    def find_response(self) -> None:
        named = self.found.get("response", "")
        if plain(named) not in self.set_aside and self._has(named, dict):
            del self.found["response"]  # It may be a whole reply of an API.
        post = self.found.get("post", "")
        self.take("response", _RESPONSES)
        last = f"{post}.{LAST}"
        is_open = "response" not in self.found and plain(last) not in self.set_aside
        if is_open and any(is_chat(each) and is_reply(each[-1]) for each in self.values(post)):
            self.found["response"], self.usual[last] = last, "response"

    def find_labels(self) -> None:
        """Find labels that are listed under `annotations`, or kept by criterion under `labels`."""
        self.take("label", _ANNOTATIONS["label"])
        if self._has(_ANNOTATIONS["label"][0]):
            for column, paths in _ANNOTATIONS.items():
                self.take(column, paths)
            keys = self._keys("data")
            for column, (first, *others) in find_columns(keys, self.wanted, {}).items():
                self.take(column, [] if others or column == "model" else [f"data.{keys[first]}"])
        elif OWN_CRITERION not in self.found and "labels" not in self.set_aside:
            criteria = [f"labels.{key}" for key in self._keys("labels")]
            free = [path for path in criteria if plain(path) not in self.set_aside]
            self.usual |= dict.fromkeys(free, OWN_CRITERION)
        if self._has("labels", dict):
            self.take("labeler", RARER_NAMES["labeler"])

    def _keys(self, path: str) -> list[str]:
        objects = (each for each in self.values(path) if type(each) is dict)
        return list(dict.fromkeys(key for each in objects for key in each))

    def _has(self, path: str, kind: type = object) -> bool:
        given = (each for each in self.values(path) if each is not ABSENT and each is not None)
        return any(isinstance(each, kind) for each in given)
