import uuid
from collections.abc import Sequence
from enum import Enum, auto

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from annotation.campaigns.models import KnownAnswer, Labeler, Post
from annotation.criteria.base import Criterion, Value


class Assignment(models.Model):
    """One post for one labeler, once.

    A post has as many seats as the overlap, unless it has a number of its own. A seat has one
    holder, so a post is dealt no more often than it needs. `counting` decides which finished work
    enters the figures.
    """

    post = models.ForeignKey(Post, models.PROTECT, related_name="assignments", db_index=False)
    labeler = models.ForeignKey(Labeler, models.PROTECT, related_name="assignments", db_index=False)
    seat = models.PositiveSmallIntegerField(null=True)
    leased_until = models.DateTimeField(null=True, help_text="None once it is finished.")
    finished_at = models.DateTimeField(null=True, help_text="When its first task was.")
    round = models.PositiveIntegerField(default=0, help_text="Of the pool that it covers.")

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["labeler", "post"], name="nobody_gets_a_post_twice"),
            models.UniqueConstraint(fields=["post", "seat"], name="one_holder_a_seat"),
        )
        indexes = (
            models.Index(
                fields=["labeler"], condition=Q(leased_until__isnull=False), name="assignment_open"
            ),
        )


class TaskState(Enum):
    """Where a task stands."""

    OPEN = auto()
    RATED = auto()
    SKIPPED = auto()


class Task(models.Model):
    """One sitting. An assignment's first task is the whole pool, and later ones are top-ups."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    labeler = models.ForeignKey(Labeler, models.PROTECT, related_name="tasks", db_index=False)
    assignment = models.ForeignKey(
        Assignment, models.PROTECT, null=True, related_name="tasks", help_text="None for practice."
    )
    round = models.PositiveIntegerField(default=0)
    groups = models.JSONField(default=list, help_text="In a top-up, the earlier groups' texts.")
    meanings = models.JSONField(default=list, help_text="If uploaded, the file's names of groups.")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    touched_at = models.DateTimeField(default=timezone.now)
    active_seconds = models.FloatField(default=0)
    flag = models.TextField(blank=True, help_text="The labeler's comment on a bad post.")
    skipped = models.BooleanField(default=False, help_text="Finished by its flag, with no labels.")

    new_items: Sequence["Item"] = ()
    """Its items, if it has just been stored, so that dealing need not read them back."""

    class Meta:
        indexes = (
            models.Index(fields=["labeler", "finished_at"], name="task_by_labeler"),
            models.Index(
                fields=["assignment", "round"], condition=Q(skipped=True), name="task_skipped"
            ),
        )

    @property
    def is_practice(self) -> bool:
        return self.assignment_id is None

    @property
    def is_top_up(self) -> bool:
        first_finished = self.assignment.finished_at if self.assignment else None
        return first_finished is not None and self.created_at > first_finished

    @property
    def state(self) -> TaskState:
        if self.finished_at is None:
            return TaskState.OPEN
        return TaskState.SKIPPED if self.skipped else TaskState.RATED


Shown = tuple[str, str | None]
"""What an item shows: a text, and in a pair its rival."""


class ItemKind(models.TextChoices):
    REAL = "real"
    REPEAT = "repeat"
    CHECK = "check"
    PRACTICE = "practice"


class Item(models.Model):
    """A text or a pair as one labeler saw it, and their answers. Nothing here leads to a system.

    Its answers are one value, as they are shown, saved, corrected and disputed together.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(Task, models.PROTECT, related_name="items", db_index=False)
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=20, choices=ItemKind, default=ItemKind.REAL)
    text = models.TextField(blank=True)
    rival = models.TextField(null=True, help_text="In a pair, the second text.")  # noqa: DJ001
    swapped = models.BooleanField(
        null=True, help_text="Whether the rival is on the left. Answers are kept as if it were not."
    )
    known = models.ForeignKey(
        KnownAnswer, models.PROTECT, null=True, related_name="+", db_index=False
    )

    answers = models.JSONField(default=dict, help_text="By the name of their criterion.")
    meaning = models.PositiveIntegerField(null=True, help_text="A group within the task.")
    linked_meaning = models.PositiveBigIntegerField(
        null=True, help_text="In a top-up, the same group as the assignment numbers it."
    )
    revision = models.PositiveIntegerField(default=0, help_text="How often the answer has changed.")
    corrected_at = models.DateTimeField(null=True, help_text="When the labeler last took it back.")
    client = models.CharField(max_length=64, blank=True, help_text="Who last sent the answer.")
    seq = models.PositiveBigIntegerField(null=True)

    class Meta:
        ordering = ("position",)
        constraints = (
            models.UniqueConstraint(fields=["task", "position"], name="one_item_a_place"),
        )

    @property
    def is_pair(self) -> bool:
        return self.rival is not None

    @property
    def shown(self) -> Shown:
        return self.text, self.rival

    def turned(self, criterion: Criterion, value: Value) -> Value:
        """Turn a stored answer into one for the sides as they are shown, or the reverse."""
        return criterion.mirrored(value) if self.swapped else value


CURRENT = Q(round__gte=F("post__round"))
"""Matches the assignments that cover their post's pool as it is now."""
UNFINISHED = Q(leased_until__isnull=False) | ~CURRENT
"""Matches the assignments that are open, or that would need a top-up."""
RATED = Q(task__finished_at__isnull=False, task__skipped=False)
"""Matches the items of tasks that were finished with answers."""
LABELS = RATED & Q(kind=ItemKind.REAL)
"""Matches the items that can enter a system's figures."""
GROUP = Coalesce("linked_meaning", "meaning", output_field=models.BigIntegerField())
"""An item's group, numbered alike throughout its assignment."""
ANSWERS = Cast("answers", models.TextField())
"""An item's answers as JSON. Few differ, so a reader of many decodes each once."""
