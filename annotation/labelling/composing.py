"""Which items a task has, in what order, and which way round its pairs are."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from annotation.campaigns.goals import left_out
from annotation.campaigns.models import Campaign, KnownAnswer, Labeler, Lineup, Post, Response
from annotation.campaigns.pairing import in_order, pairs_to_show
from annotation.database import writing
from annotation.database.prepared import prepared
from annotation.labelling.checks import checks_for
from annotation.labelling.models import Item, ItemKind, Shown, Task
from models_core.text.posts import pooled_text

shuffler = random.SystemRandom()


def pool_of(post: Post, campaign: Campaign, *, storing: bool = True) -> list[Shown]:
    """List the distinct texts and pairs that a post's labelers are asked about."""
    pool: list[Shown] = []
    among = next(iter(lineup_of(post.pk)), None) if campaign.is_steered else None
    if among is None and not storing and (undealt := left_out(campaign)):
        among = sorted({each.system.name for each in judged_responses(post.pk)} - undealt)
    if campaign.has_singles:
        texts = _judged_texts(post.pk) if among is None else _texts_among(post, among)
        pool += {(pooled_text(text), None) for text in texts}
    if campaign.has_pairs:
        pool += pairs_to_show(post, campaign, storing=storing, among=among)
    return pool


def first_items(post: Post, campaign: Campaign, labeler: Labeler | None = None) -> list[Item]:
    """Shuffle the whole pool into items, with the campaign's checks and repeats among them.

    Single responses come before pairs. A preview has no `labeler`.
    """
    pool = pool_of(post, campaign, storing=labeler is not None)
    if not pool:
        return []
    items = real_items(post, pool) + [
        _known_item(check, ItemKind.CHECK, swapped=shuffler.choice((False, True)))
        for check in checks_for(post, campaign, labeler)
        if _as_pooled(check) not in pool
    ]
    shuffler.shuffle(items)
    singles, pairs = ([item for item in items if item.is_pair == each] for each in (False, True))
    return _with_repeats(singles, campaign) + _with_repeats(pairs, campaign)


def real_items(post: Post, pool: Sequence[Shown]) -> list[Item]:
    """Make items of a pool. A pair goes the way round that the post's labelers have seen less."""
    items = [Item(text=text, rival=rival) for text, rival in pool]
    if pairs := [item for item in items if item.is_pair]:
        seen = Counter((each.shown, each.swapped) for each in _seated_pairs(post.pk))
        for item in pairs:
            lead = seen[item.shown, False] - seen[item.shown, True]
            item.swapped = lead > 0 if lead else shuffler.choice((False, True))
    return items


def repeat_of(first: Item) -> Item:
    """Make an item that shows the same again, and a pair with its sides swapped."""
    swapped = not first.swapped if first.is_pair else None
    return Item(text=first.text, rival=first.rival, swapped=swapped, kind=ItemKind.REPEAT)


def singles_first(items: Iterable[Item]) -> list[Item]:
    return sorted(items, key=lambda item: item.is_pair)


def practice_rounds(campaign: Campaign) -> list[list[Item]]:
    """Make the items of each practice post, in the order of the admin's file."""
    rounds: dict[tuple[str, ...], list[Item]] = {}
    for known in campaign.known_answers.filter(use=KnownAnswer.Use.PRACTICE):
        # A pair keeps its sides, as its explanation may speak of A and B.
        item = _known_item(known, ItemKind.PRACTICE, swapped=False)
        rounds.setdefault((known.context, *known.turns), []).append(item)
    return list(map(singles_first, rounds.values()))


def store(task: Task, items: Sequence[Item]) -> Task:
    writing.create_all([task])
    for position, item in enumerate(items):
        item.task, item.position = task, position
    writing.create_all(items)
    task.new_items = items
    return task


def _with_repeats(items: list[Item], campaign: Campaign) -> list[Item]:
    # A repeat comes well after its first showing, which counts unless one is corrected.
    real = [item for item in items if item.kind == ItemKind.REAL]
    early = real[: max(campaign.repeats_a_task, len(real) // 3)]
    for first in shuffler.sample(early, min(campaign.repeats_a_task, len(early))):
        soonest = min(len(items), items.index(first) + len(items) // 2 + 1)
        items.insert(shuffler.randint(soonest, len(items)), repeat_of(first))
    return items


def _known_item(known: KnownAnswer, kind: ItemKind, *, swapped: bool) -> Item:
    side = None if known.rival is None else swapped
    return Item(text=known.text, rival=known.rival, swapped=side, kind=kind, known=known)


def _as_pooled(known: KnownAnswer) -> Shown:
    return (known.text, None) if known.rival is None else in_order(known.text, known.rival)


def _texts_among(post: Post, systems: list[str]) -> list[str]:
    return [each.text for each in judged_responses(post.pk) if each.system.name in systems]


@prepared
def lineup_of(post: int) -> QuerySet[Lineup, list[str]]:
    """Name a post's systems. It gives no row unless they have been fixed."""
    return Lineup.objects.filter(post=post).values_list("systems", flat=True)


@prepared
def judged_responses(post: int) -> QuerySet[Response]:
    judged = Response.objects.judged().filter(post=post).select_related("system")
    return judged.only("text", "system__name", "system__seed_of")


@prepared
def _judged_texts(post: int) -> QuerySet[Response, str]:
    return Response.objects.judged().filter(post=post).values_list("text", flat=True)


@prepared
def _seated_pairs(post: int) -> QuerySet[Item]:
    """Read the pairs that the holders of a post's seats were given."""
    seated = Item.objects.filter(task__assignment__post=post, task__assignment__seat__isnull=False)
    pairs = seated.filter(kind=ItemKind.REAL, rival__isnull=False)
    return pairs.order_by().only("text", "rival", "swapped")
