"""Which pairs and systems each post is dealt with."""

from django.db import models

from annotation.campaigns.models.campaign import Campaign
from annotation.campaigns.models.texts import Post, Response
from annotation.scoring.dealt import MET


class Pairing(models.Model):
    """Two systems' responses to a post that are compared. All its labelers get the same ones."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="pairings")
    # A dealt response goes only with its post. A cascade would make Django read each one first.
    first = models.ForeignKey(Response, models.DO_NOTHING, related_name="+")
    second = models.ForeignKey(Response, models.DO_NOTHING, related_name="+")
    round = models.PositiveIntegerField(db_default=0, help_text="The first whose pool has it.")

    class Meta:
        ordering = ("pk",)


class PairTally(models.Model):
    """How often each pair has been drawn, kept so that balancing a sample needs no recount."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    counts = models.JSONField(default=list, help_text="Rows of two systems' names and a number.")


class Pursuit(models.Model):
    """What the latest look at a steered campaign's labels found. A replay gives it again."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    settled = models.PositiveIntegerField(default=0, help_text="How many posts the look read.")
    spent = models.PositiveIntegerField(default=0, help_text="Their counted judgments.")
    next_look = models.PositiveIntegerField(default=0, help_text="In settled posts.")
    ending = models.CharField(max_length=20, blank=True)
    dealt = models.JSONField(default=list, help_text="The contenders that new posts get.")
    leader = models.TextField(blank=True)
    strays = models.JSONField(default=list, help_text="Labelers who are due a shared post.")
    decisions = models.JSONField(default=list, help_text="Each is a `LoggedDecision`.")
    revised_from = models.PositiveIntegerField(
        null=True, help_text="The first place whose counted labels may have changed since."
    )
    claimed_at = models.DateTimeField(null=True, help_text="When a look that is under way began.")

    @property
    def is_met(self) -> bool:
        return self.ending in MET


class Lineup(models.Model):
    """The systems of a steered campaign's post. They alone are shown, and get its labels."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="+")
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+", db_index=False)
    turn = models.PositiveIntegerField(help_text="The post's place.")
    systems = models.JSONField(help_text="Their names.")
    judgments = models.PositiveIntegerField(help_text="What all its seats will take.")

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["campaign", "turn"], name="one_post_a_turn"),
        )
