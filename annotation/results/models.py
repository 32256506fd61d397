from django.db import models
from msgspec.json import decode

from annotation.campaigns.models import Campaign, Post
from annotation.jobs.models import Run
from annotation.limits import MAX_NAME_LENGTH
from annotation.scoring.about import About
from annotation.trained.models import TrainedModel


class Measuring(models.Model):
    """A campaign's automatic measures, which a worker computes whenever its responses change."""

    campaign = models.OneToOneField(Campaign, models.CASCADE)
    run = models.OneToOneField(Run, models.CASCADE, null=True, help_text="None if uploaded.")
    state = models.TextField(help_text="Of the responses that it is for.")
    automatic = models.JSONField(null=True)


class UploadedArchive(models.Model):
    """What an uploaded archive says of its study, and the campaign's own tables cannot hold."""

    campaign = models.OneToOneField(Campaign, models.CASCADE)
    about = models.TextField(help_text="An `About`, as JSON.")
    about_with_excluded = models.TextField()
    stand_ins = models.JSONField(
        help_text="Rows of a post, a labeler, and the excluded one whose place they took."
    )

    def described(self, *, with_excluded: bool = False) -> About:
        return decode(self.about_with_excluded if with_excluded else self.about, type=About)


class StoredScorer(models.Model):
    """A metric or a judge of a campaign's responses. It is no labeler, and holds no seat."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="scorers", db_index=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    info = models.TextField(help_text="A `ScorerInfo`, as JSON.")

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(fields=["campaign", "name"], name="scorer_names_differ"),
        )


class ScoreBundle(models.Model):
    """Scores that are written and read together: all of a file's, or a judge's for one post."""

    scorer = models.ForeignKey(StoredScorer, models.CASCADE, related_name="bundles")
    post = models.ForeignKey(Post, models.CASCADE, null=True, related_name="+")
    responses = models.PositiveIntegerField(default=0, help_text="How many the post had by then.")
    readable = models.PositiveIntegerField()
    unreadable = models.PositiveIntegerField()
    packed = models.BinaryField(help_text="Compressed JSON, which knows systems by their rows.")


class Judging(models.Model):
    """A language model that answers a campaign's criteria, as they were when it was first asked."""

    scorer = models.OneToOneField(StoredScorer, models.CASCADE)
    model = models.ForeignKey(TrainedModel, models.PROTECT)
    run = models.OneToOneField(Run, models.CASCADE)
    rubrics = models.TextField(help_text="A list of `Rubric`, as JSON.")
    requests = models.PositiveIntegerField(help_text="How many its run was allowed to make.")


class JudgeReply(models.Model):
    """What a judge gave for one request, kept at once so that it is never paid for twice."""

    judging = models.ForeignKey(Judging, models.CASCADE, related_name="replies", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    case = models.CharField(max_length=40, help_text="A digest of the text or texts that it saw.")
    text = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    seed = models.PositiveIntegerField(null=True)
    made_by = models.TextField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["judging", "post", "case"], name="each_is_judged_once"),
        )
