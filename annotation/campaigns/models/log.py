"""The decisions that were taken about a campaign."""

from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from annotation.campaigns.models.campaign import Campaign, Stage
from annotation.limits import MAX_NAME_LENGTH


class Event(models.Model):
    """A decision that a reader of the results should know of."""

    class What(models.TextChoices):
        EXCLUDED = "excluded", _("Excluded")
        READMITTED = "readmitted", _("Exclusion undone")
        STAGE = "stage", _("Stage changed")
        ADDED_SYSTEMS = "added_systems", _("Systems added")
        ADDED_POSTS = "added_posts", _("Posts added")
        OUTSIDE_SAMPLE = "outside_sample", _("Responses left out, as their posts were not sampled")
        FILLED_GAPS = "filled_gaps", _("Posts given responses that they lacked")
        DISCARDED = "discarded", _("Addition discarded before it was dealt")
        DISCARDED_POSTS = "discarded_posts", _("Added posts discarded")
        ACCEPTED = "accepted", _("Findings accepted")
        TOP_UPS = "top_ups", _("Top-ups allowed")
        NO_TOP_UPS = "no_top_ups", _("Top-ups stopped")
        PLAN = "plan", _("Main measure or comparison changed")
        ACCEPTABLE = "acceptable", _("Lowest acceptable level changed")
        RECALL_POOL = "recall_pool", _("Recall pool changed")
        SEEDS = "seeds", _("Seeds grouped anew")
        DROPPED = "dropped", _("System dropped, as it is behind another")
        UNDROPPED = "undropped", _("Drop withdrawn, as the counted labels changed")
        GOAL_MET = "goal_met", _("Goal met")
        GOAL_UNMET = "goal_unmet", _("Verdict withdrawn, as the counted labels changed")
        BUDGET_SPENT = "budget_spent", _("Budget spent")
        BUDGET = "budget", _("Budget raised")
        WENT_ON = "went_on", _("Labelling resumed after the goal was met")

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="events")
    at = models.DateTimeField(db_default=Now())
    who = models.CharField(max_length=150, help_text="A name, so that it outlasts the account.")
    what = models.CharField(max_length=20, choices=What)
    subject = models.TextField()
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ("pk",)

    @property
    def subject_display(self) -> str:
        return str(Stage(self.subject).label) if self.what == self.What.STAGE else self.subject


class AcceptedFinding(models.Model):
    """A finding of the checks that an admin has seen, and let through to labelers."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="accepted_findings")
    kind = models.CharField(max_length=20)
    system = models.CharField(max_length=MAX_NAME_LENGTH, blank=True, help_text="Empty for posts.")
    count = models.PositiveIntegerField(help_text="How many texts had it.")

    class Meta:
        ordering = ("pk",)
