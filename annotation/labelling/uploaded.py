"""Labels that were collected elsewhere, kept as finished tasks like any others.

There, a labeler may have rated one text differently for two systems, and a file may have no texts.
So an uploaded item has no text. Its position is that of its response among the post's responses,
or that of its pairing among the pairings that follow them. A labeler may also have seen a pair both
ways round, so each way is a pairing, whose first response was on the left.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, TypeVar
from uuid import uuid4

from django.db import connection
from django.utils import timezone
from msgspec.json import decode, encode

from annotation.campaigns.models import Campaign, Pairing, Response
from annotation.criteria.base import Rating, Value
from annotation.database.writing import insert
from annotation.labelling.models import ANSWERS, Assignment, Item, ItemKind, Task

ResponseAs = TypeVar("ResponseAs")
Answers = dict[str, Value]
Shown = int | tuple[int, int]
"""The id of a response, or the ids of a pair's left and right."""
Uploaded = Mapping[tuple[Shown, int], tuple[Answers, str]]
"""The answers and the meaning, by what they are about and the id of their labeler."""
Given = tuple[ResponseAs, str, Answers, str]
"""What was shown, the labeler's name, their answers and their meaning."""


_SINGLE, _PAIR = (None, None), ("", False)  # An item's `rival` and `swapped`.


def store_uploaded(campaign: Campaign, uploaded: Uploaded) -> None:
    """Store answers in a hidden campaign that already has their responses and labelers."""
    places = _store_pairings(campaign, (shown for shown, _labeler in uploaded))
    by_task = defaultdict(list)
    for (shown, labeler), given in uploaded.items():
        post, position = places[shown]
        by_task[post, labeler].append((position, _SINGLE if type(shown) is int else _PAIR, given))

    now = connection.ops.adapt_datetimefield_value(timezone.now())
    columns: tuple[str, ...] = ("post_id", "labeler_id", "finished_at", "round")
    insert(Assignment, columns, ((*key, now, 0) for key in by_task))
    stored = Assignment.objects.filter(labeler__campaign=campaign)
    # Ids that follow each other keep the indexes' writes together. No labeler is sent them.
    first, tasks, items = uuid4().int >> 1, list[tuple[object, ...]](), list[tuple[object, ...]]()
    for pk, post, labeler in stored.order_by("pk").values_list("pk", "post", "labeler"):
        task, numbers = f"{first + len(tasks):032x}", dict[str, int]()
        for position, sides, (answers, meaning) in by_task[post, labeler]:
            number = numbers.setdefault(meaning, len(numbers)) if meaning else None
            item = f"{first + len(items):032x}"
            items.append((item, task, position, encode(answers).decode(), number, *sides))
        tasks.append((task, labeler, pk, encode(list(numbers)).decode()))

    done = dict.fromkeys(("created_at", "touched_at", "finished_at"), now)
    rest = done | {"round": 0, "groups": "[]", "active_seconds": 0, "flag": "", "skipped": False}
    columns = ("id", "labeler_id", "assignment_id", "meanings", *rest)
    insert(Task, columns, ((*each, *rest.values()) for each in tasks))
    rest = {"kind": ItemKind.REAL.value, "text": "", "revision": 0, "client": ""}
    columns = ("id", "task_id", "position", "answers", "meaning", "rival", "swapped", *rest)
    same = tuple(rest.values())
    insert(Item, columns, (each + same for each in items))


def uploaded_answers(
    campaign: Campaign,
    responses: Mapping[int, ResponseAs],
    labelers: Mapping[int, str],
    *,
    left_out: Collection[tuple[str, str]],
) -> tuple[list[Given[ResponseAs]], list[Given[tuple[ResponseAs, ResponseAs]]]]:
    """Read these labelers' answers and meanings: response by response, and then pair by pair.

    `responses` and `labelers` map ids to what is given in their place. `left_out` has the post_id
    and the labeler of work that does not count.
    """
    singles: dict[int, list[Given[ResponseAs]]] = {pk: [] for pk in sorted(responses)}
    pairs: list[list[Given[tuple[ResponseAs, ResponseAs]]]] = []

    def place(shown: Shown) -> tuple[Any, Callable[[Any], None]]:
        if isinstance(shown, int):
            return responses[shown], singles[shown].append
        pairs.append([])
        return (responses[shown[0]], responses[shown[1]]), pairs[-1].append

    places = {post: list(map(place, own)) for post, own in _shown_by_post(campaign).items()}
    tasks = Task.objects.filter(labeler__campaign=campaign).values_list(
        "assignment", "assignment__post", "assignment__post__key", "labeler", "meanings"
    )
    sheets = {
        assignment: (places[post], labelers[labeler], meanings)
        for assignment, post, key, labeler, meanings in tasks
        if labeler in labelers and (key, labelers[labeler]) not in left_out
    }
    items = Item.objects.filter(task__labeler__in=campaign.labelers.all()).order_by(
        "task__labeler_id"
    )
    rows = items.values_list("task__assignment", "position", ANSWERS, "meaning")
    decoded = cache(decode)
    for assignment, position, answers, number in rows.iterator():
        if sheet := sheets.get(assignment):
            own, labeler, meanings = sheet
            shown, keep = own[position]
            keep((shown, labeler, decoded(answers), "" if number is None else meanings[number]))
    return list(chain.from_iterable(singles.values())), list(chain.from_iterable(pairs))


def has_ungrouped(campaign: Campaign, main: Rating) -> bool:
    """Say whether an answer that `main` accepts was stored with no meaning."""
    items = Item.objects.filter(task__labeler__campaign=campaign, meaning=None).order_by()
    distinct = items.values_list(ANSWERS, flat=True).distinct()
    return any(main.accepts(decode(each).get(main.name)) for each in distinct)


def _store_pairings(campaign: Campaign, judged: Iterable[Shown]) -> dict[Shown, tuple[int, int]]:
    """Store the pairs among what was judged, and give everything's post and position."""
    by_post = _shown_by_post(campaign)
    posts = {pk: post for post, own in by_post.items() for pk in own}
    pairs = [(posts[each[0]], *each) for each in dict.fromkeys(judged) if isinstance(each, tuple)]
    insert(Pairing, ("post_id", "first_id", "second_id"), pairs)
    for post, left, right in pairs:
        by_post[post].append((left, right))
    return {each: (post, n) for post, own in by_post.items() for n, each in enumerate(own)}


def _shown_by_post(campaign: Campaign) -> dict[int, list[Shown]]:
    """List each post's responses and then its pairings, as stored. An upload never gains any."""
    responses = Response.objects.filter(system__campaign=campaign).order_by("post", "pk")
    rows = groupby(responses.values_list("post", "pk"), itemgetter(0))
    shown: dict[int, list[Shown]] = {post: [pk for _post, pk in own] for post, own in rows}
    if campaign.has_pairs:
        pairings = Pairing.objects.filter(post__campaign=campaign).order_by("pk")
        for post, left, right in pairings.values_list("post", "first", "second"):
            shown[post].append((left, right))
    return shown
