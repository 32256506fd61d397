"""Fixing a steered campaign's post when it is first dealt: its systems, and its labelers."""

import random
from math import isqrt

from annotation.campaigns.models import Campaign, Labeler, Lineup, Post, Pursuit
from annotation.campaigns.pairing import seed_of
from annotation.database import writing
from annotation.labelling import composing, steering


def is_fixed(post: int) -> bool:
    return bool(composing.lineup_of(post))


def fix(post: Post, labeler: Labeler) -> None:
    """Fix a post, which the caller has locked, from the latest decisions."""
    campaign = labeler.campaign
    pursuit = steering.pursuit_of(campaign)
    groups = {each.system.name: each.system.seed_of for each in composing.judged_responses(post.pk)}
    systems = _systems(campaign, pursuit, groups, seed=seed_of(campaign, post.key))
    if not (systems if campaign.has_singles else campaign.design.count(systems)):
        post.seats = post.free_seats = 0  # None of the systems that are left answered it.
    elif labeler.pk in pursuit.strays and post.seats == 1:
        post.seats = post.free_seats = campaign.overlap
        others = [each for each in pursuit.strays if each != labeler.pk]
        Pursuit.objects.filter(pk=pursuit.pk).update(strays=others)
    writing.update([post], "seats", "free_seats")
    lineup = Lineup(post=post, campaign=campaign, turn=post.place, systems=systems, judgments=0)
    writing.create_all([lineup])
    if post.free_seats:
        pool, compares = composing.pool_of(post, campaign), campaign.criterion.compares
        lineup.judgments = post.free_seats * sum(
            (rival is not None) == compares for _, rival in pool
        )
        writing.update([lineup], "judgments")


def _systems(
    campaign: Campaign, pursuit: Pursuit, groups: dict[str, str], *, seed: str
) -> list[str]:
    """Choose among the systems that answered. `groups` says what each is a seed of, if anything."""
    if not campaign.may_stop:
        return sorted(groups)
    dealt = sorted(
        name
        for name, group in groups.items()
        if (group or name) in pursuit.dealt or name == campaign.baseline
    )
    if campaign.baseline or not (campaign.criterion.compares and campaign.pairs_a_post):
        return dealt
    # Only the leader's pairs decide, but a text that was in every pair would stand out as the
    # leader's. So the leader meets as many rivals as can also all meet each other.
    room = (1 + isqrt(1 + 8 * campaign.pairs_a_post)) // 2
    random.Random(seed).shuffle(dealt)
    leading = [name for name in dealt if (groups[name] or name) == pursuit.leader]
    return sorted([*leading[:1], *(name for name in dealt if name not in leading)][:room])
