from datetime import UTC, datetime, timedelta
from functools import cached_property

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.accounts.models import User
from annotation.campaigns.designs import PairScheme
from annotation.criteria.base import Rating
from annotation.criteria.kinds import Criteria, asked_of, from_data, has_pairs, main_of
from annotation.jobs.models import Run
from annotation.limits import MAX_NAME_LENGTH, MAX_RANK
from annotation.scoring.dealt import MET
from annotation.stats.sequential.rule import Goal
from annotation.trained.models import TrainedModel


class Stage(models.TextChoices):
    IMPORTING = "importing"  # Seen by nobody.
    DRAFT = "draft", _("Draft")
    OPEN = "open", _("Open")
    PAUSED = "paused", _("Paused")
    CLOSED = "closed", _("Closed")


class Role(models.TextChoices):
    RESEARCHER = "researcher", _("Researcher")
    ADMIN = "admin", _("Admin")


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
