"""Systems' ranked responses in a file. A labels file has these columns too."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from annotation.formats.layouts import response_rows
from annotation.formats.repeated_rows import check_repeats
from annotation.formats.spellings import check_spellings
from annotation.limits import MAX_NAME_LENGTH, MAX_RANK
from models_core.errors import gettext as _
from models_core.errors import gettext_noop
from models_core.files.columns import how_to_name_columns
from models_core.files.numbers import without_float_spelling
from models_core.files.rows import Replies, Row, Several
from models_core.files.source import UserFile, place_name
from models_core.files.table import path_advice
from models_core.text.posts import PostIndex, PostText, described_twice, pooled_text
from models_core.text.turns import replies_in, replies_needed

FirstRows = dict[tuple[int, str, int], Row]

_REPEATED = gettext_noop("Rows that repeat a response at its rank, and count once: {value:,}.")
_MOST_DIGITS = 9
_PSEUDONYM = re.compile(r"L\d+")
_pooled = lru_cache(maxsize=256)(pooled_text)


class Listed(NamedTuple):
    post: int
    """Its index among the posts."""
    system: str
    rank: int
    text: str


def read_responses(
    files: Sequence[UserFile],
    posts: Sequence[PostText] | None,
    *,
    lines_answer: Sequence[PostText] | None = None,
    ids_answer: Sequence[PostText] = (),
    unsure_ids: Container[str] = (),
) -> tuple[list[PostText], list[Listed]]:
    """Read the posts and their responses. Given `posts`, the files may answer no others.

    Without `posts`, plain text goes line by line with `lines_answer`, and rows that have only a
    post's id take its text from `ids_answer`, unless it is one of `unsure_ids`, which no file gave.
    """
    index, distinct = PostIndex(), dict[tuple[int, str, int], Listed]()
    first_rows: FirstRows = {}
    tables = [
        response_rows(file, posts or lines_answer, is_one_of_several=len(files) > 1)
        for file in files
    ]
    for file, rows in zip(files, tables, strict=True):
        if "post" not in rows[0].cells:
            _join_by_id(file, rows, posts or ids_answer, unsure_ids)
    if posts is None and len(files) > 1:
        _share_contexts(tables)
    for file, rows in zip(files, tables, strict=True):
        before = len(distinct)
        if posts is not None:  # Each file may know its posts by id or by text.
            index = PostIndex()
        lists = [(index.number(row), system_name(row)) for row in rows]
        if posts is not None:
            numbers = match_posts(file, index.posts, posts, _("the posts file"))
            lists = [(numbers[post], system) for post, system in lists]
            for number, answered in zip(numbers, index.posts, strict=True):
                posts[number].add_references(answered.references)
                posts[number].describe_as(answered)
        if isinstance(rows[0]["response"], Replies):
            _check_turns(rows, [(posts or index.posts)[post] for post, _system in lists])
        distinct |= {each[:3]: each for each in _ranked(rows, lists, first_rows)}
        if "labeler" not in rows[0].cells:
            file.note(_REPEATED, len(rows) - len(distinct) + before)
    return list(index.posts if posts is None else posts), list(distinct.values())


def _join_by_id(
    file: UserFile, rows: Sequence[Row], posts: Sequence[PostText], unsure_ids: Container[str]
) -> None:
    """Give rows the texts of the posts whose ids they have. An unknown id is refused later."""
    texts = {post.key: Several.of(post.turns, post.roles) for post in posts if post.key}
    if not texts:
        cause = _(
            "no column is named post, and no posts file has a post_id by which to find the texts."
        )
        raise file.error(cause + (path_advice(file) or f" {how_to_name_columns()}"))
    for row in rows:
        if (key := row.get("post_id").strip()) in unsure_ids:
            cause = _(
                "post_id {key} may mean another post here, as the campaign may have numbered its "
                "posts itself. Give this file a post column in place of post_id. Or, if the "
                "numbers are the same, also give a posts file with post_id and post to show it."
            )
            raise row.error(cause.format(key=key))
        if text := texts.get(key):
            row.cells["post"] = text


def _check_turns(rows: Sequence[Row], posts: Sequence[PostText]) -> None:
    """Refuse a response that has more or fewer replies than its post has turns to answer."""
    for row, post in zip(rows, posts, strict=True):
        given, needed = len(replies_in(row["response"])), replies_needed(post.roles)
        if post.text and given != needed:
            cause = _("the number of replies here is {given}, but its post asks for {needed}.")
            raise row.error(cause.format(given=given, needed=needed))


def _share_contexts(tables: Sequence[Sequence[Row]]) -> None:
    """Give rows that have neither a post_id nor a context the context that other files give."""
    contexts, bare = defaultdict(set), []
    for row in chain(*tables):
        if "context" in row.cells:
            contexts[pooled_text(row.get("post"))].add(pooled_text(row["context"]))
        elif not row.get("post_id"):
            bare.append(row)
    for row in bare if contexts else ():
        row.cells["context"], *others = contexts[pooled_text(row["post"])] or [""]
        if others:
            raise row.error(_("two posts have this text. Give both files a post_id."))


def only_posts(
    posts: Sequence[PostText], listed: Sequence[Listed], kept: Sequence[int]
) -> tuple[list[PostText], list[Listed]]:
    numbers = {old: new for new, old in enumerate(kept)}
    return (
        [posts[old] for old in kept],
        [each._replace(post=numbers[each.post]) for each in listed if each.post in numbers],
    )


def list_responses(rows: Sequence[Row]) -> tuple[list[PostText], list[Listed]]:
    """Give the distinct posts, and the response that each row is about."""
    index = PostIndex()
    lists = [(index.number(row), system_name(row)) for row in rows]
    return index.posts, _ranked(rows, lists, {})


def _ranked(
    rows: Sequence[Row], lists: Sequence[tuple[int, str]], first_rows: FirstRows
) -> list[Listed]:
    if "model" in rows[0].cells:
        _check_one_model_a_system(rows)
    if not is_export(rows):  # A campaign's systems are told apart by their exact names.
        check_spellings(rows, "system")
    ranked = any(row.cells["rank"].strip() for row in rows if "rank" in row.cells)
    check_repeats(rows, lists, ranked=ranked)
    ranks = _stated_ranks(rows, lists) if ranked else _ranks_by_order(rows, lists)
    listed = []
    for row, (post, system), rank in zip(rows, lists, ranks, strict=True):
        if rank > MAX_RANK:
            raise row.error(
                _("a system can give a post at most {limit:,} responses.").format(limit=MAX_RANK)
            )
        first = first_rows.setdefault((post, system, rank), row)
        text, earlier = row.cells["response"], first.cells["response"]
        if text != earlier and pooled_text(text) != pooled_text(earlier):
            raise row.error(
                _("{system} has another response at this rank, on {place}.").format(
                    system=system, place=_where(first, row)
                )
            )
        listed.append(Listed(post, system, rank, text))
    return listed


def is_export(rows: Sequence[Row]) -> bool:
    return all(map(_PSEUDONYM.fullmatch, {row.get("labeler") for row in rows}))


def _where(row: Row, seen_from: Row) -> str:
    place = place_name(row.place)
    return place if row.file is seen_from.file else f"{row.file.name}, {place}"


def _check_one_model_a_system(rows: Sequence[Row]) -> None:
    """Refuse a log of chat requests, where `system` is the prompt and would merge the models."""
    firsts: dict[str, Row] = {}
    for row in rows:
        if firsts.setdefault(row["system"], row).get("model") != row.get("model"):
            raise row.error(
                _(
                    "this system has rows of two models. Of the columns system and model, rename "
                    "the one that is not to be compared."
                )
            )


def system_name(row: Row) -> str:
    name = _pooled(row["system"])
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise row.error(
            _("the system needs a name of 1 to {limit} characters.").format(limit=MAX_NAME_LENGTH)
        )
    return name


def whole_rank(row: Row, column: str) -> int:
    number = without_float_spelling(row.get(column))
    if not number.isdecimal() or len(number) > _MOST_DIGITS:
        raise row.error(_('the rank "{rank}" is not a whole number.').format(rank=row.get(column)))
    return int(number)


def _stated_ranks(rows: Sequence[Row], lists: Sequence[tuple[int, str]]) -> list[int]:
    ranks = [whole_rank(row, "rank") for row in rows]
    from_zero = {system for (_post, system), rank in zip(lists, ranks, strict=True) if rank == 0}
    return [
        rank + (system in from_zero) for (_post, system), rank in zip(lists, ranks, strict=True)
    ]


def _ranks_by_order(rows: Sequence[Row], lists: Sequence[tuple[int, str]]) -> list[int]:
    """Rank rows in order. A text's labels are of one response, unless a labeler has it twice."""
    if "labeler" not in rows[0].cells:
        lengths, ranks = dict.fromkeys(lists, 0), []
        for key in lists:
            lengths[key] = rank = lengths[key] + 1
            ranks.append(rank)
        return ranks
    repeats: dict[tuple[object, ...], int] = {}
    orders: dict[tuple[int, str], dict[tuple[str, int], int]] = defaultdict(dict)
    ranks = []
    for row, key in zip(rows, lists, strict=True):
        cells, order = row.cells, orders[key]
        text = _pooled(cells["response"])
        sighting = (key, text, cells.get("labeler", "").strip(), cells.get("criterion"))
        repeats[sighting] = times = repeats.get(sighting, 0) + 1
        ranks.append(order.setdefault((text, times), len(order) + 1))
    return ranks


def match_posts(
    file: UserFile, answered: Sequence[PostText], posts: Sequence[PostText], source: str
) -> list[int]:
    """Find each of a file's own posts among `posts`: by its id, or else its text and context."""
    by_key = bool(answered[0].key) and all(post.key for post in posts)
    known = defaultdict(list)
    for number, post in enumerate(posts):
        known[post.key if by_key else post.text].append(number)
    numbers: dict[int, PostText] = {}
    for post in answered:
        matches = known[post.key if by_key else post.text]
        if not by_key:
            same = [number for number in matches if posts[number].context == post.context]
            matches = same or matches
        if not matches:
            raise file.error(_("this post is not in {source}.").format(source=source), post.place)
        if len(matches) > 1 or matches[0] in numbers:
            raise file.error(_("two posts have this text. Give both files a post_id."), post.place)
        if post.text not in ("", posts[matches[0]].text):
            raise file.error(
                _("post_id {key} is another post in {source}.").format(key=post.key, source=source),
                post.place,
            )
        if column := posts[matches[0]].differs_from(post):
            raise file.error(described_twice(column, source), post.place)
        numbers[matches[0]] = post
    return list(numbers)
