"""How much work someone from a crowd is given, and whether it earns the completion code."""

from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone

from annotation.campaigns.models import Labeler
from annotation.labelling.counting import SKIPPED
from annotation.labelling.models import Item


class Work(NamedTuple):
    """How many posts a labeler has been given, by what became of them."""

    kept: int
    """Rated, or still open."""
    open: int
    skipped: int


def posts_left(labeler: Labeler) -> int:
    """Count the posts that someone from a crowd has yet to rate.

    A skipped post is replaced, until so many are skipped that no code could be earned.
    """
    work, share = _work_of(labeler), labeler.campaign.crowd.tasks_each
    return 0 if labeler.completed_at or work.skipped > share else max(0, share - work.kept)


def has_their_share(labeler: Labeler) -> bool:
    return labeler.from_crowd and not posts_left(labeler)


def complete(labeler: Labeler) -> bool:
    """End the work of someone who has nothing left to do, and say whether they get the code.

    They must have answered something, if only the practice, and kept as many posts as they skipped.
    Someone who is excluded must have finished their share.
    """
    if labeler.completed_at is None:
        work = _work_of(labeler)
        answers = Item.objects.filter(task__labeler=labeler, task__skipped=False)
        is_cut_short = labeler.excluded and (work.open or posts_left(labeler))
        if is_cut_short or work.skipped > work.kept or not answers.exclude(answers={}).exists():
            return False
        labeler.completed_at = timezone.now()
        labeler.save(update_fields=["completed_at"])
    return True


def _work_of(labeler: Labeler) -> Work:
    counts = {"kept": Count("pk", filter=Q(~SKIPPED)), "skipped": Count("pk", filter=Q(SKIPPED))}
    given = labeler.assignments.all()
    if labeler.campaign.has_pairs:  # A post whose texts are all the same took no work.
        given = given.filter(Exists(Item.objects.filter(task__assignment=OuterRef("pk"))))
    return Work(**given.aggregate(open=Count("leased_until"), **counts))
