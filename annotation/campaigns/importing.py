"""Storing the rows of files, without holding up labelers."""

import json
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import chain, count, islice
from typing import Any

from django.db import connection
from django.db.models import Model
from django.db.models.functions import Now

from annotation.campaigns.models import Campaign, Post, Response, Stage, System
from annotation.campaigns.responses_file import Listed
from models_core import posts as post_files

# SQLite has one writer, and those who wait for it only look now and then. So it is left free after
# each statement, for this share of the time that the statement took.
_ROWS_A_STATEMENT, _PAUSE = 2_000, 0.5


@contextmanager
def hidden_campaign(**fields: Any) -> Iterator[Campaign]:
    """Nobody sees it, and it is deleted at the end unless it has been given another stage."""
    hidden = Campaign.objects.filter(stage=Stage.IMPORTING)
    hidden.filter(created_at__lt=Now() - timedelta(days=1)).delete()  # What a crash left behind.
    campaign = Campaign.objects.create(slug=uuid.uuid4().hex, **fields)
    try:
        yield campaign
    finally:
        hidden.filter(pk=campaign.pk).delete()


def insert(model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As `bulk_create`, at a tenth of the cost: it makes no objects, and converts no values."""
    columns = ", ".join(map(connection.ops.quote_name, fields))
    marks, waiting = f"({', '.join(['%s'] * len(fields))})", iter(rows)
    with connection.cursor() as cursor:
        while batch := list(islice(waiting, _ROWS_A_STATEMENT)):
            values, start = ", ".join([marks] * len(batch)), time.monotonic()
            statement = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {values}"  # noqa: S608
            cursor.execute(statement, list(chain.from_iterable(batch)))  # type: ignore[arg-type]
            time.sleep(_PAUSE * (time.monotonic() - start) * (connection.vendor == "sqlite"))


def store_posts(
    campaign: Campaign,
    posts: Sequence[post_files.Post],
    *,
    free_seats: int,
    numbered_after: Campaign | None = None,
) -> list[int]:
    """Into a campaign that has none. A post with no id of its own gets the next free number."""
    taken = set(numbered_after.posts.values_list("key", flat=True) if numbered_after else ())
    first = len(taken) + 1
    taken.update(post.key for post in posts)
    numbers = (key for key in map(str, count(first)) if key not in taken)
    rows = (
        (
            campaign.pk,
            post.key or next(numbers),
            *map(json.dumps, (post.turns, post.references)),
            free_seats,
            0,
        )
        for post in posts
    )
    insert(Post, ("campaign_id", "key", "turns", "references", "free_seats", "round"), rows)
    return list(campaign.posts.order_by("pk").values_list("pk", flat=True))


def store_responses(
    campaign: Campaign, post_ids: Sequence[int], listed: Sequence[Listed], **system_fields: object
) -> None:
    system_ids = {
        name: System.objects.create(campaign=campaign, name=name, **system_fields).pk
        for name in dict.fromkeys(each.system for each in listed)
    }
    rows = (
        (system_ids[system], post_ids[post], rank, text, "") for post, system, rank, text in listed
    )
    insert(Response, ("system_id", "post_id", "rank", "text", "made_by"), rows)


def stored_posts(campaign: Campaign) -> dict[int, post_files.Post]:
    """The campaign's posts by their ids, in the form in which files are matched against them."""
    rows = campaign.posts.order_by("pk").values_list("pk", "key", "turns")
    return {pk: post_files.Post(key, turns, place="") for pk, key, turns in rows}
