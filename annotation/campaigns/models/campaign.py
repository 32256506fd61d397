"""A campaign and its settings."""

from datetime import UTC, datetime, timedelta
from functools import cached_property

from django.db import models
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.campaigns.designs import PairScheme
from annotation.criteria.base import Rating
from annotation.criteria.kinds import Criteria, asked_of, from_data, has_pairs, main_of
from annotation.limits import MAX_NAME_LENGTH
from annotation.stats.sequential.rule import Goal


class Stage(models.TextChoices):
    IMPORTING = "importing"  # Seen by nobody.
    DRAFT = "draft", _("Draft")
    OPEN = "open", _("Open")
    PAUSED = "paused", _("Paused")
    CLOSED = "closed", _("Closed")


class Origin(models.TextChoices):
    """Where a campaign's labels came from."""

    COLLECTED = "collected"
    UPLOADED = "uploaded"
    SIMULATED = "simulated"


class Campaign(models.Model):
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=MAX_NAME_LENGTH)
    stage = models.CharField(max_length=20, choices=Stage, default=Stage.IMPORTING)
    opens_when_filled = models.BooleanField(default=False)
    is_sample = models.BooleanField(default=False)
    origin = models.CharField(max_length=20, choices=Origin, default=Origin.COLLECTED)
    missing_labels = models.JSONField(
        default=dict, help_text="How many an uploaded file left empty, by criterion."
    )
    drew_posts = models.BooleanField(default=False, help_text="They are a sample of a file's.")
    created_at = models.DateTimeField(db_default=Now())
    resumed_at = models.DateTimeField(null=True, help_text="When it was last opened again.")
    round = models.PositiveIntegerField(default=0, help_text="How often dealt pools have grown.")
    top_ups = models.BooleanField(
        default=False, help_text="A grown pool goes back to its labelers, and not to new ones."
    )
    order_seed = models.PositiveIntegerField(
        null=True, default=0, help_text="Of the order of posts. None if some went in file order."
    )

    criteria_data = models.JSONField(help_text="Its criteria, as a criteria file has them.")
    display = models.CharField(
        max_length=20, default="auto", help_text="How labelers see texts: rendered or typed."
    )
    grouping = models.BooleanField(default=True)
    guidelines = models.TextField(blank=True)
    overlap = models.PositiveSmallIntegerField()
    lease_minutes = models.PositiveIntegerField()
    link_days = models.PositiveIntegerField(null=True, help_text="How long an invite link works.")
    checks_a_task = models.PositiveSmallIntegerField(default=1, help_text="If it has any checks.")
    repeats_a_task = models.PositiveSmallIntegerField(default=0)
    baseline = models.TextField(blank=True, help_text="If named, every pair has this system.")
    pairs_a_post = models.PositiveSmallIntegerField(null=True, help_text="None for all of them.")

    goal = models.CharField(max_length=20, default=Goal.MEASURE.value)
    margin = models.FloatField(null=True, help_text="Opening fills it in, if there is a goal.")
    budget = models.PositiveIntegerField(null=True, help_text="In judgments. None for no limit.")
    spread = models.BooleanField(default=False, help_text="Most posts have one seat.")
    goes_on = models.BooleanField(default=False, help_text="Although its goal was met.")

    main_measure = models.TextField(blank=True)
    main_comparison = models.JSONField(default=list, help_text="Two systems' names, or none.")
    posts_rule = models.CharField(
        max_length=20, blank=True, help_text="For posts that a system lacks. Empty for the default."
    )

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.slug

    @cached_property
    def criteria(self) -> Criteria:
        return from_data(self.criteria_data)

    @property
    def criterion(self) -> Rating:
        """The main criterion, which is the first."""
        return main_of(self.criteria)

    @property
    def has_pairs(self) -> bool:
        """Whether any criterion is asked of two responses side by side."""
        return has_pairs(self.criteria)

    @property
    def has_singles(self) -> bool:
        """Whether any criterion is asked of one response at a time."""
        return bool(asked_of(self.criteria, pair=False))

    @property
    def design(self) -> PairScheme:
        return PairScheme(self.baseline, self.pairs_a_post)

    @property
    def has_goal(self) -> bool:
        """Whether it is to settle a comparison or find the best, and not to measure everything."""
        return self.goal != Goal.MEASURE

    @property
    def may_stop(self) -> bool:
        """Whether its labels decide which systems are dealt, and when to stop."""
        return self.has_goal and not self.goes_on

    @property
    def is_steered(self) -> bool:
        """Whether it has a goal, a budget or spreading. If so, opening adds a `Pursuit`."""
        return self.has_goal or self.spread or self.budget is not None

    @property
    def collects(self) -> bool:
        """Whether it is labelled here. If not, it is closed for good."""
        return self.origin == Origin.COLLECTED

    @property
    def links_valid_from(self) -> datetime:
        """The time of making of the oldest invite link that still works."""
        if self.link_days is None:
            return datetime.fromtimestamp(0, UTC)
        return timezone.now() - timedelta(days=self.link_days)
