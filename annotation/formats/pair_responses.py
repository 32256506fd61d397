"""Which two responses each row of a pairs file compares, and who voted."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from annotation.formats.repeated_rows import check_repeats
from annotation.formats.responses_file import Listed, is_export, system_name, whole_rank
from annotation.formats.spellings import check_spellings
from annotation.limits import MAX_RANK
from models_core.errors import gettext as _
from models_core.errors import gettext_noop
from models_core.files.rows import Row
from models_core.files.source import place_name
from models_core.text.posts import PostIndex, PostText, pooled_text

Pair = tuple[Listed, Listed]
"""The response on the left, and the one on the right."""

_LEFT, _RIGHT = ("system_a", "response_a", "rank_a"), ("system_b", "response_b", "rank_b")
_NO_LABELER = gettext_noop(
    "No column names the labeler, so a pair's first vote is read as {value}'s, and each further "
    "vote on it as the next labeler's."
)


def list_pairs(rows: Sequence[Row]) -> tuple[list[PostText], list[Pair]]:
    """Give the distinct posts, and the pair that each row is about. Rows gain a missing labeler."""
    index, responses = PostIndex(), _Responses(rows)
    posts: dict[tuple[str | None, ...], int] = {}
    pairs = []
    for row in rows:
        get = row.cells.get
        cells = get("post_id"), get("post"), get("context"), get("category")
        if (post := posts.get(cells)) is None:
            post = posts[cells] = index.number(row)
        left, right = responses.at(row, post, _LEFT), responses.at(row, post, _RIGHT)
        if left.system == right.system:
            cause = _("both sides of this pair are {system}. A vote is between two systems.")
            raise row.error(cause.format(system=left.system))
        pairs.append((left, right))
    if "labeler" not in rows[0].cells:
        _number_labelers(rows, pairs)
    if rows[0].unread:
        check_repeats(rows, [(*left[:3], *right[:3]) for left, right in pairs], ranked=True)
    return index.posts, pairs


def _number_labelers(rows: Sequence[Row], pairs: Sequence[Pair]) -> None:
    votes, name = Counter[tuple[object, ...]](), cache("L{}".format)
    for row, (left, right) in zip(rows, pairs, strict=True):
        key = row.cells.get("criterion"), *((left, right) if left < right else (right, left))
        votes[key] = count = votes.get(key, 0) + 1
        row.cells["labeler"] = name(count)
    rows[0].file.note(_NO_LABELER, name(1))


class _Responses:
    """Ranks a system's responses to a post as the file does, or else as their texts come."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._names = _system_names(rows)
        self._seen: dict[tuple[object, ...], Listed] = {}
        self._ranks: dict[tuple[int, str], dict[tuple[str, str | None], int]] = {}
        self._firsts: dict[tuple[int, str, int], tuple[Listed, Row]] = {}
        self._is_ranked = any(row.get("rank_a").strip() for row in rows)
        self._from_zero = {
            self._names[row[system]]
            for row in (rows if self._is_ranked else ())
            for system, _text, rank in (_LEFT, _RIGHT)
            if row.get(rank) != "1" and whole_rank(row, rank) == 0
        }

    def at(self, row: Row, post: int, side: tuple[str, str, str]) -> Listed:
        get, (system, text, rank) = row.cells.get, side
        key = post, get(system), get(text), get(rank), get("turn")
        if (found := self._seen.get(key)) is None:
            found = self._seen[key] = self._new(row, post, side)
        return found

    def _new(self, row: Row, post: int, side: tuple[str, str, str]) -> Listed:
        system, text = self._names[row.cells[side[0]]], row.cells.get(side[1], "")
        if self._is_ranked:
            rank = whole_rank(row, side[2]) + (system in self._from_zero)
        else:  # Without texts, only the turn tells the replies in one conversation apart.
            ranks = self._ranks.setdefault((post, system), {})
            key = (pooled_text(text), None) if text else ("", row.cells.get("turn"))
            rank = ranks.setdefault(key, len(ranks) + 1)
        if rank > MAX_RANK:
            cause = _("a system can give a post at most {limit:,} responses.")
            raise row.error(cause.format(limit=MAX_RANK))
        listed = Listed(post, system, rank, text)
        first, first_row = self._firsts.setdefault((post, system, rank), (listed, row))
        if first is not listed and pooled_text(first.text) != pooled_text(text):
            cause = _("{system} has another response at this rank, on {place}.")
            raise row.error(cause.format(system=system, place=place_name(first_row.place)))
        return first


def _system_names(rows: Sequence[Row]) -> dict[str, str]:
    """Check the names of both sides' systems, and give each as it is compared."""
    firsts = {row.cells[side]: row for row in reversed(rows) for side in ("system_b", "system_a")}
    named = [
        Row(row.file, row.place, {"system": name, "labeler": row.get("labeler")})
        for name, row in reversed(firsts.items())
    ]
    names = {row["system"]: system_name(row) for row in named}
    if not is_export(named):
        check_spellings(named, "system")
    return names
