"""A campaign's posts, systems and responses, and the known answers."""

from django.db import models
from django.db.models import F, Q

from annotation.campaigns.models.campaign import Campaign
from annotation.jobs.models import Run
from annotation.limits import MAX_NAME_LENGTH, MAX_RANK
from annotation.trained.models import TrainedModel


class Post(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="posts")
    key = models.TextField(help_text="The file's post_id, or else the post's number.")
    is_numbered = models.BooleanField(db_default=False, help_text="Its key may be in no file.")
    turns = models.JSONField()
    roles = models.JSONField(default=list, help_text="Of its turns, if its file gave them.")
    context = models.TextField(blank=True, db_default="", help_text="Labelers read it too.")
    category = models.TextField(blank=True, db_default="", help_text="Labelers never see it.")
    references = models.JSONField(default=list)
    place = models.PositiveIntegerField(default=0, help_text="Posts are dealt in this order.")
    seats = models.PositiveSmallIntegerField(
        null=True, help_text="None for the campaign's overlap."
    )
    free_seats = models.PositiveSmallIntegerField(help_text="Labelers that it still lacks.")
    round = models.PositiveIntegerField(default=0, help_text="The last in which its pool grew.")

    class Meta:
        # Finding work costs the same however much is done.
        indexes = (
            models.Index(
                fields=["campaign", "place"], condition=Q(free_seats__gt=0), name="post_free"
            ),
        )

    @property
    def text(self) -> str:
        return "\n".join(self.turns)


class Fill(models.Model):
    """The generation of a campaign's responses from one model."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="fills")
    model = models.ForeignKey(TrainedModel, models.PROTECT)
    beam = models.PositiveIntegerField()
    run = models.OneToOneField(Run, models.CASCADE)
    # How many of the posts the model's corpus has, punctuation aside.
    seen_as_posts = models.PositiveIntegerField(default=0)
    seen_as_responses = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ("pk",)


class System(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    fill = models.ForeignKey(Fill, models.CASCADE, null=True, related_name="systems")
    kind = models.CharField(max_length=40, blank=True, help_text="Its name in the catalogue.")
    depth = models.PositiveSmallIntegerField(default=MAX_RANK, help_text="Lists are cut to this.")
    in_recall_pool = models.BooleanField(default=True)
    seed_of = models.CharField(
        max_length=MAX_NAME_LENGTH, blank=True, help_text="Results average it under this name."
    )
    pending = models.BooleanField(default=False, help_text="Added late, and not yet dealt.")

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(fields=["campaign", "name"], name="system_names_differ"),
        )

    @property
    def recipe(self) -> str | None:
        summary = self.fill.model.summary if self.fill and self.fill.model.ready else None
        return summary.recipe_of(self.kind) if summary else None


class ResponseQuerySet(models.QuerySet["Response"]):
    def within_depth(self) -> "ResponseQuerySet":
        return self.filter(rank__lte=F("system__depth"))

    def judged(self) -> "ResponseQuerySet":
        """Keep the responses that labelers are given, and that results cover."""
        return self.within_depth().filter(system__pending=False, pending=False)

    def waiting_in(self, campaign: Campaign) -> "ResponseQuerySet":
        """Keep the responses that were added after opening, and that are not yet dealt."""
        return self.filter(Q(system__pending=True) | Q(pending=True), system__campaign=campaign)

    def judged_in(self, campaign: Campaign) -> "ResponseQuerySet":
        """Give a campaign's judged responses, by system, post and rank."""
        judged = self.judged().filter(system__campaign=campaign)
        return judged.order_by("system_id", "post_id", "rank")


class Response(models.Model):
    system = models.ForeignKey(System, models.CASCADE, related_name="responses")
    post = models.ForeignKey(Post, models.CASCADE, related_name="responses", db_index=False)
    rank = models.PositiveSmallIntegerField()
    text = models.TextField(blank=True, help_text="As it was given. Labelers see its pooled form.")
    mechanism = models.PositiveSmallIntegerField(null=True)
    score = models.FloatField(null=True)
    seed = models.PositiveIntegerField(
        null=True, help_text="That a language model sampled it with."
    )
    made_by = models.TextField(blank=True, help_text="The version that a language model reported.")
    pending = models.BooleanField(
        db_default=False, help_text="Added to a system that is dealt, and not yet dealt itself."
    )

    objects = ResponseQuerySet.as_manager()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["post", "system", "rank"], name="one_response_a_rank"),
        )
        indexes = (
            models.Index(fields=["system"], condition=Q(pending=True), name="response_pending"),
        )


class Reply(models.Model):
    """What a language model gave, kept at once so that it is never paid for twice.

    When its batch is done it becomes a response, and only those with a problem stay.
    """

    fill = models.ForeignKey(Fill, models.CASCADE, related_name="replies", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    number = models.PositiveSmallIntegerField()
    text = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    seed = models.PositiveIntegerField(null=True)
    made_by = models.TextField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["fill", "post", "number"], name="each_is_asked_once"),
        )


class KnownAnswer(models.Model):
    """A response whose answers the admin has decided: for practice, or as a hidden check."""

    class Use(models.TextChoices):
        PRACTICE = "practice"
        CHECK = "check"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="known_answers")
    use = models.CharField(max_length=20, choices=Use)
    turns = models.JSONField(default=list, help_text="For practice, its post.")
    roles = models.JSONField(default=list)
    context = models.TextField(blank=True, db_default="")
    post = models.ForeignKey(
        Post, models.CASCADE, null=True, related_name="+", help_text="For a check; None suits any."
    )
    text = models.TextField(blank=True)
    rival = models.TextField(null=True, help_text="In a pair, the second text.")  # noqa: DJ001
    right = models.JSONField(help_text="The right answers, by the name of their criterion.")
    explanation = models.TextField(blank=True)

    class Meta:
        ordering = ("pk",)
