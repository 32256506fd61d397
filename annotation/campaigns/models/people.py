"""Who runs, reads and labels a campaign."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.accounts.models import User
from annotation.campaigns.models.campaign import Campaign
from annotation.limits import MAX_NAME_LENGTH


class Role(models.TextChoices):
    RESEARCHER = "researcher", _("Researcher")
    ADMIN = "admin", _("Admin")


class Membership(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE)
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["campaign", "user"], name="one_role_each"),)


class Labeler(models.Model):
    """Whoever holds the token. The name is a pseudonym, so exports can carry it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="labelers")
    name = models.CharField(max_length=20)
    user = models.ForeignKey(
        User, models.SET_NULL, null=True, help_text="A member who also labels."
    )
    token_salt = models.CharField(max_length=32)
    token_digest = models.CharField(max_length=64, unique=True)
    invited_at = models.DateTimeField(default=timezone.now, help_text="When the token was made.")
    revoked = models.BooleanField(default=False, help_text="The token opens nothing.")
    excluded = models.BooleanField(default=False, help_text="The labels are kept, but not counted.")
    checks_met = models.PositiveIntegerField(default=0, help_text="Of those that suit any post.")

    # Of someone who came by the public link. Of an uploaded labeler, `participant` is their name.
    consented_at = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True, help_text="When they were given the code.")
    browser_digest = models.CharField(max_length=64, blank=True)
    participant = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    study = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    session = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(
                fields=["campaign", "participant"],
                condition=~Q(participant=""),
                name="a_participant_joins_once",
            ),
            models.UniqueConstraint(fields=["campaign", "name"], name="labeler_names_differ"),
            models.UniqueConstraint(fields=["campaign", "user"], name="a_member_labels_once"),
        )

    @property
    def from_crowd(self) -> bool:
        return self.consented_at is not None

    @property
    def expired(self) -> bool:
        """Whether their link is too old. A crowd's never is, so that they can reach their code."""
        return not self.from_crowd and self.invited_at < self.campaign.links_valid_from


class Crowd(models.Model):
    """The terms on which anyone with a campaign's public link can label it."""

    campaign = models.OneToOneField(Campaign, models.CASCADE)
    admitting = models.BooleanField(default=True)
    key = models.CharField(max_length=40, unique=True, help_text="The end of the public link.")
    consent = models.TextField()
    tasks_each = models.PositiveIntegerField()
    completion_code = models.CharField(max_length=MAX_NAME_LENGTH)
    completion_url = models.TextField(blank=True, help_text="Where people go with the code.")
    decline_url = models.TextField(blank=True, help_text="Where people go who do not consent.")
    participant_parameter = models.CharField(max_length=50, blank=True, default="PROLIFIC_PID")
    study_parameter = models.CharField(max_length=50, blank=True, default="STUDY_ID")
    session_parameter = models.CharField(max_length=50, blank=True, default="SESSION_ID")
