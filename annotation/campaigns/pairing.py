"""Fixing a post's pairs when it is first dealt, and adding to them when it gains a system."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from annotation.campaigns.designs import Pair
from annotation.campaigns.models import Campaign, Pairing, PairTally, Post, Response
from annotation.database.prepared import prepared
from annotation.database.writing import insert
from models_core.text.posts import pooled_text

Texts = tuple[str, str]
"""The pooled texts of a pair, in sorted order, which says nothing of their systems."""


class Contender(NamedTuple):
    """A system's first response to a post, which is the one that is compared."""

    response: int
    text: str


Entries = dict[str, Contender]
"""A post's entries, by the name of their system."""


def in_order(one: str, other: str) -> Texts:
    return (one, other) if one <= other else (other, one)


def pairs_to_show(
    post: Post, campaign: Campaign, *, storing: bool, among: Collection[str] | None = None
) -> set[Texts]:
    """Give a post's pairs of different texts, and draw them first if it has none yet.

    The caller holds the post's lock, unless it is a preview, which is not `storing`. `among`
    names the systems to draw from, if not all.
    """
    if stored := _pairings_of(post.pk):
        return _different((each.first.text, each.second.text) for each in stored)
    entries = entries_in(Response.objects.judged().filter(post=post))[post.pk]
    with _tally(campaign, storing=storing) as met:
        pairs = campaign.design.draw(
            entries if among is None else among, met, seed=seed_of(campaign, post.key)
        )
        met.update(pairs)
    if storing:
        _store((post.pk, entries, pair, post.round) for pair in pairs)
    return _texts_of(pairs, entries)


def extend_pairs(campaign: Campaign, growing: Collection[int]) -> set[int]:
    """Pair the waiting responses on posts that were dealt, and give those with more to show.

    A post's new pairs belong to the next round if it has more to show, or is `growing` anyway.
    """
    waiting = Response.objects.waiting_in(campaign).within_depth()
    posts = campaign.posts.filter(pk__in=waiting.values("post"))
    # Locked, so that none is first dealt meanwhile, without its newcomers.
    list(posts.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    dealt = posts.filter(Exists(Post.objects.filter(pk=OuterRef("pk"), assignments__isnull=False)))
    older = entries_in(Response.objects.judged().filter(post__in=dealt))
    newer, had = entries_in(waiting.filter(post__in=dealt)), defaultdict(list)
    names = ("first__system__name", "second__system__name")
    for post, first, second in Pairing.objects.filter(post__in=dealt).values_list("post", *names):
        had[post].append((first, second))

    rows, grown = [], set()
    with _tally(campaign, storing=True) as met:
        for post, key, number in dealt.order_by("place").values_list("pk", "key", "round"):
            entries, seed = older[post] | newer[post], seed_of(campaign, key)
            pairs = campaign.design.extend(had[post], older[post], newer[post], met, seed=seed)
            met.update(pairs)
            if _texts_of(pairs, entries) - _texts_of(had[post], entries):
                grown.add(post)
            since = campaign.round + 1 if post in grown or post in growing else number
            rows += [(post, entries, pair, since) for pair in pairs]
    _store(rows)
    return grown


def entries_in(responses: QuerySet[Response]) -> dict[int, Entries]:
    """Pick each system's first response to each post."""
    entries: dict[int, Entries] = defaultdict(dict)
    rows = responses.order_by("-rank").values_list("post", "system__name", "pk", "text")
    for post, system, pk, text in rows:
        entries[post][system] = Contender(pk, text)
    return entries


def seed_of(campaign: Campaign, post_key: str) -> str:
    return f"{campaign.order_seed}/{post_key}"


def meetings(campaign: Campaign) -> Counter[Pair]:
    """Count the posts on which each pair of systems has been drawn."""
    return _counts(PairTally.objects.filter(campaign=campaign).first() or PairTally())


@contextmanager
def _tally(campaign: Campaign, *, storing: bool) -> Iterator[Counter[Pair]]:
    """Lend out the counts that balance a sample, under a lock, and store them afterwards."""
    if campaign.pairs_a_post is None or not storing:
        yield Counter()
        return
    tally, _is_new = PairTally.objects.select_for_update().get_or_create(campaign=campaign)
    met = _counts(tally)
    yield met
    tally.counts = [(*pair, posts) for pair, posts in met.items()]
    tally.save(update_fields=["counts"])


def _counts(tally: PairTally) -> Counter[Pair]:
    return Counter({(first, second): posts for first, second, posts in tally.counts})


def _store(pairings: Iterable[tuple[int, Entries, Pair, int]]) -> None:
    rows = (
        (post, entries[first].response, entries[second].response, since)
        for post, entries, (first, second), since in pairings
    )
    insert(Pairing, ("post_id", "first_id", "second_id", "round"), rows)


def _texts_of(pairs: Iterable[Pair], entries: Entries) -> set[Texts]:
    return _different((entries[first].text, entries[second].text) for first, second in pairs)


def _different(pairs: Iterable[tuple[str, str]]) -> set[Texts]:
    pooled = (in_order(pooled_text(one), pooled_text(other)) for one, other in pairs)
    return {(one, other) for one, other in pooled if one != other}


@prepared
def _pairings_of(post: int) -> QuerySet[Pairing]:
    pairings = Pairing.objects.filter(post=post).select_related("first", "second")
    return pairings.only("first__text", "second__text")
