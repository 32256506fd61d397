"""A campaign's counted votes, each credited to every pair of systems that gave its two texts."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from msgspec.json import decode

from annotation.campaigns.models import Campaign, Pairing, Response
from annotation.campaigns.pairing import Texts, in_order
from annotation.criteria.base import Criterion, Rating, Value
from annotation.criteria.kinds import asked_of
from annotation.criteria.preference import TIE
from annotation.labelling.counting import Ballots
from annotation.labelling.models import ANSWERS, RATED, Item, ItemKind
from annotation.scoring.study import Label, Rival
from models_core.text.posts import pooled_text

Answers = dict[str, Value]
Sheet = dict[Texts, tuple[Answers, bool]]
"""One labeler's answers to each pair of a post, for the sides as shown, and whether swapped."""
Voted = tuple[tuple[str, str], Rival, str, Answers, Rival]
"""A post's id and text, the left response, a labeler's name and answers, and the right response."""


class Names(NamedTuple):
    """What a study calls a campaign's posts, systems and labelers, by their rows."""

    posts: Mapping[int, tuple[str, str]]
    systems: Mapping[int, str]
    labelers: Mapping[int, str]


def vote_table(voted: list[Voted], criterion: Criterion) -> list[Label]:
    name, make = criterion.name, tuple.__new__  # Twice as quick as calling Label.
    return [
        make(Label, (*post, *left, labeler, value, "", right))
        for post, left, labeler, answers, right in voted
        if (value := answers.get(name, "")) != ""  # An empty comment is none.
    ]


def collected_votes(
    campaign: Campaign, ballots: Ballots, names: Names
) -> tuple[list[Voted], set[str]]:
    """Credit answers to pairings, and find the labelled posts with a pairing that nobody judged."""
    sheets, by_post = _sheets(campaign, ballots), defaultdict(list)
    for assignment, (post, labeler, covered) in ballots.items():
        by_post[post].append((names.labelers[labeler], covered, sheets[assignment]))
    pairings = Pairing.objects.filter(post__campaign=campaign)
    rows = list(pairings.order_by("post", "pk").values_list("post", "round", "first", "second"))
    sides = _sides(campaign, names)
    ties: Answers = {each.name: TIE for each in campaign.criteria if each.compares}
    voted: list[Voted] = []
    awaited = set()
    for post, since, first, second in rows:
        if post not in by_post or first not in sides or second not in sides:
            continue
        (one, text), (other, rival) = sides[first], sides[second]
        if rival < text:
            one, other = other, one
        about, texts, before = names.posts[post], in_order(text, rival), len(voted)
        unseen = (ties, False) if text == rival else None
        for name, covered, sheet in by_post[post]:
            if covered >= since and (given := unseen or sheet.get(texts)):
                left, right = (other, one) if given[1] else (one, other)
                voted.append((about, left, name, given[0], right))
        if len(voted) == before:
            awaited.add(about[0])
    return voted, awaited


def _sides(campaign: Campaign, names: Names) -> dict[int, tuple[Rival, str]]:
    """Read the paired responses, each with its pooled text."""
    pairings = Pairing.objects.filter(post__campaign=campaign).order_by()
    paired = Response.objects.filter(
        pk__in=pairings.values("first").union(pairings.values("second"))
    )
    return {
        pk: (Rival(names.systems[system], rank, text), pooled_text(text))
        for pk, system, rank, text in paired.values_list("pk", "system", "rank", "text").iterator()
        if system in names.systems  # It may have been added since the names were read.
    }


def _sheets(campaign: Campaign, ballots: Ballots) -> dict[int, Sheet]:
    """Read the counted answers to pairs, by assignment."""
    asked = asked_of(campaign.criteria, pair=True)
    comments = [each.name for each in asked if not isinstance(each, Rating)]

    @cache
    def as_shown(given: str, swapped: bool) -> tuple[Answers, bool]:
        answers: Answers = decode(given)
        mirrored = {c.name: c.mirrored(answers[c.name]) for c in asked if c.name in answers}
        return mirrored if swapped else answers, swapped

    items = Item.objects.filter(RATED, task__labeler__campaign=campaign, rival__isnull=False)
    columns = ("task__assignment", "text", "rival", ANSWERS, "swapped")
    rows = items.order_by("task__labeler_id").values_list(*columns)
    sheets: dict[int, Sheet] = defaultdict(dict)
    texts = dict[str, str]()  # Labelers and pairs share texts, so one copy of each is kept.
    for assignment, text, rival, given, swapped in rows.filter(kind=ItemKind.REAL).iterator():
        if assignment in ballots:
            pair = texts.setdefault(text, text), texts.setdefault(rival, rival)
            sheets[assignment][pair] = as_shown(given, swapped)
    # Comments on repeats are kept, as nobody can tell which showing counts.
    repeats = rows.filter(kind=ItemKind.REPEAT) if comments else ()
    for assignment, text, rival, given, swapped in repeats:
        if standing := sheets[assignment].get((text, rival)):
            answers, side = standing
            more = _comments_added(answers, decode(given), comments, is_swapped=swapped != side)
            sheets[assignment][text, rival] = answers | more, side
    return sheets


def _comments_added(
    answers: Answers, repeat: Answers, names: list[str], *, is_swapped: bool
) -> Answers:
    """Join a repeat's comments to the counted ones. Their A may be the counted showing's B."""
    note = "(With the sides swapped) " * is_swapped
    return {
        name: "\n".join(filter(None, (answers.get(name), note + repeat[name])))
        for name in names
        if repeat.get(name) and repeat[name] != answers.get(name)
    }
