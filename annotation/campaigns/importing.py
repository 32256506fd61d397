"""Storing the rows of files."""

from collections.abc import Sequence
from itertools import count

from annotation.campaigns.models import Campaign, Post, Response, System
from annotation.campaigns.responses_file import Listed
from models_core import posts as post_files

# SQLite has one writer. Labelers get a turn between transactions of this many rows.
ROWS_A_TRANSACTION = 2_000


def store_posts(
    campaign: Campaign, posts: Sequence[post_files.Post], *, free_seats: int
) -> list[int]:
    """A post with no id of its own gets the next number that is free."""
    taken = set(campaign.posts.values_list("key", flat=True))
    first = len(taken) + 1
    taken.update(post.key for post in posts)
    numbers = (key for key in map(str, count(first)) if key not in taken)
    post_ids: list[int] = []
    for start in range(0, len(posts), ROWS_A_TRANSACTION):
        saved = Post.objects.bulk_create(
            Post(
                campaign=campaign,
                key=post.key or next(numbers),
                turns=post.turns,
                references=post.references,
                free_seats=free_seats,
            )
            for post in posts[start : start + ROWS_A_TRANSACTION]
        )
        post_ids += [post.pk for post in saved]
    return post_ids


def store_responses(
    campaign: Campaign, post_ids: Sequence[int], listed: Sequence[Listed], **system_fields: object
) -> None:
    """`system_fields` are for the systems that are new."""
    system_ids = dict(campaign.systems.values_list("name", "pk"))
    for name in dict.fromkeys(each.system for each in listed):
        if name not in system_ids:
            system = System.objects.create(campaign=campaign, name=name, **system_fields)
            system_ids[name] = system.pk
    for start in range(0, len(listed), ROWS_A_TRANSACTION):
        Response.objects.bulk_create(
            Response(system_id=system_ids[system], post_id=post_ids[post], rank=rank, text=text)
            for post, system, rank, text in listed[start : start + ROWS_A_TRANSACTION]
        )


def stored_posts(campaign: Campaign) -> dict[int, post_files.Post]:
    """The campaign's posts by their ids, in the form in which files are matched against them."""
    rows = campaign.posts.order_by("pk").values_list("pk", "key", "turns")
    return {pk: post_files.Post(key, turns, place="") for pk, key, turns in rows}
