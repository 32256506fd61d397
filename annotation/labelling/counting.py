"""Which finished work enters the figures."""

from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Value

from annotation.campaigns.goals import seats_in
from annotation.campaigns.models import Campaign
from annotation.labelling.models import Assignment, Task

SKIPPED = Exists(
    Task.objects.filter(assignment=OuterRef("pk"), skipped=True, round__gte=OuterRef("round"))
)
"""Matches the assignments whose last task was skipped."""

Sheets = dict[int, tuple[int, int]]
"""The post and labeler of each assignment whose ratings count, by its id."""
Ballots = dict[int, tuple[int, int, int]]
"""The post, labeler and round of each assignment whose votes count, by its id."""


class Counted(NamedTuple):
    """The assignments that count. Each part is empty if the campaign asks nothing of its kind."""

    sheets: Sheets
    ballots: Ballots

    @property
    def labelers(self) -> list[int]:
        """The labeler of each assignment of which anything counts."""
        return [each[1] for each in (self.ballots or self.sheets).values()]


def counted_work(campaign: Campaign, *, with_excluded: bool = False) -> Counted:
    """Pick for each post the first to finish each of its pools, up to its number of seats.

    Ratings count only on the largest rated pool. So all of a post's systems have the same labelers,
    whose strictness cannot pass for a gap. A vote holds both of its sides, so earlier pools' count.
    """
    unrated = Task.objects.filter(assignment=OuterRef("pk"), skipped=True, round=OuterRef("round"))
    rated = Assignment.objects.filter(
        ~Exists(unrated), labeler__campaign=campaign, leased_until=None
    )
    if not with_excluded:
        rated = rated.filter(labeler__excluded=False)
    rows = rated.order_by("post", "-round", "finished_at", "pk")
    counted, has_singles, has_pairs = Counted({}, {}), campaign.has_singles, campaign.has_pairs
    last_post = None
    # Only a steered campaign needs to read its posts for this.
    seats = seats_in(campaign, "post__") if campaign.is_steered else Value(campaign.overlap)
    for (post, covered, most), work in groupby(
        rows.values_list("post", "round", seats, "pk", "labeler"), itemgetter(0, 1, 2)
    ):
        for *_, pk, labeler in islice(work, most):
            if has_singles and post != last_post:
                counted.sheets[pk] = post, labeler
            if has_pairs:
                counted.ballots[pk] = post, labeler, covered
        last_post = post
    return counted
