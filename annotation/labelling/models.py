import uuid

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from annotation.campaigns.models import Labeler, Post


class Assignment(models.Model):
    """One post for one labeler, once.

    A post has as many seats as the overlap, and a seat has one holder, so the overlap is exact.
    Finished work with a seat counts; without one it is surplus.
    """

    post = models.ForeignKey(Post, models.PROTECT, related_name="assignments", db_index=False)
    labeler = models.ForeignKey(Labeler, models.PROTECT, related_name="assignments", db_index=False)
    seat = models.PositiveSmallIntegerField(null=True)
    leased_until = models.DateTimeField(null=True, help_text="None once it is finished.")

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


class Task(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="tasks")
    created_at = models.DateTimeField(db_default=Now())
    finished_at = models.DateTimeField(null=True)


class Kind(models.TextChoices):
    REAL = "real"
    REPEAT = "repeat"
    CHECK = "check"
    PRACTICE = "practice"


class Item(models.Model):
    """A text as one labeler saw it, and their answer. Nothing here leads to a system."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(Task, models.PROTECT, related_name="items", db_index=False)
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.REAL)
    text = models.TextField(blank=True)

    level = models.PositiveSmallIntegerField(null=True)
    meaning = models.PositiveIntegerField(null=True)
    revision = models.PositiveIntegerField(default=0, help_text="How often the answer has changed.")
    client = models.CharField(max_length=64, blank=True, help_text="Who last sent the answer.")
    seq = models.PositiveBigIntegerField(null=True)

    class Meta:
        ordering = ("position",)
        constraints = (
            models.UniqueConstraint(fields=["task", "position"], name="one_item_a_place"),
        )
