"""Storing the rows of files, without holding up labelers."""

import random
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from msgspec.json import encode

from annotation.campaigns.models import Campaign, Post, Response, Stage, System
from annotation.database.writing import insert
from annotation.formats.responses_file import Listed
from models_core.text import posts as post_files

PLACES = 2**31  # Places are drawn below this, so posts that come later mix in with the others.


@contextmanager
def hidden_campaign(**fields: Any) -> Iterator[Campaign]:
    """Make a campaign that nobody sees, and delete it unless it is given another stage."""
    hidden = Campaign.objects.filter(stage=Stage.IMPORTING)
    campaign = Campaign.objects.create(slug=uuid.uuid4().hex, **fields)
    try:
        yield campaign
    finally:
        hidden.filter(pk=campaign.pk).delete()


def store_posts(
    campaign: Campaign,
    posts: Sequence[post_files.PostText],
    *,
    free_seats: int,
    numbered_after: Campaign | None = None,
    are_numbered: bool = False,
) -> list[int]:
    """Store posts in a campaign that has none. One with no id gets the next free number.

    `are_numbered` says that the posts' ids are only their numbers in a file.
    """
    taken = set(numbered_after.posts.values_list("key", flat=True) if numbered_after else ())
    first = len(taken) + 1
    taken.update(post.key for post in posts)
    numbers = (key for key in map(str, count(first)) if key not in taken)
    order = random.Random(f"{(numbered_after or campaign).order_seed}/{first}")
    rows = (
        (
            campaign.pk,
            post.key or next(numbers),
            are_numbered or not post.key,
            encode(post.turns).decode(),
            encode(post.roles).decode(),
            post.context,
            post.category,
            encode(post.references).decode(),
            int(order.random() * PLACES),
            free_seats,
            0,
        )
        for post in posts
    )
    given = ("key", "is_numbered", "turns", "roles", "context", "category", "references")
    insert(Post, ("campaign_id", *given, "place", "free_seats", "round"), rows)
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


def stored_posts(campaign: Campaign) -> dict[int, post_files.PostText]:
    """Give the campaign's posts by their rows, in the form that files are matched against."""
    columns = ("pk", "key", "turns", "references", "context", "category", "roles")
    rows = campaign.posts.order_by("pk").values_list(*columns)
    return {
        pk: post_files.PostText(key, turns, "", references, [], context, category, roles)
        for pk, key, turns, references, context, category, roles in rows
    }
