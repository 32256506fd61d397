"""What the API says of a campaign."""

from typing import Any, ClassVar

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from annotation.campaigns import findings, models, queries
from annotation.campaigns.crowd import crowd_of, public_link
from annotation.campaigns.labelers import invite_link, token_of
from annotation.campaigns.review import Review
from annotation.campaigns.settings import GOAL_SETTINGS, PAIR_SETTINGS, SETTINGS
from annotation.labelling.goal_status import goal_status
from annotation.labelling.obstacles import labelers_needed, obstacles
from annotation.labelling.progress import campaign_progress
from annotation.labelling.steering import look_if_due
from annotation.managing.api.scorer_serializers import ScorerSerializer
from annotation.results.scorers.status import scorer_statuses
from annotation.scoring import styles
from annotation.stats.sequential.rule import Ending


class CampaignNameSerializer(s.ModelSerializer[models.Campaign]):
    class Meta:
        model = models.Campaign
        fields = ("slug", "title", "stage", "origin")


class SystemSerializer(s.ModelSerializer[models.System]):
    posts = s.IntegerField(source="post_count")
    responses = s.IntegerField(source="response_count")

    class Meta:
        model = models.System
        fields = (
            "id",
            "name",
            "depth",
            "in_recall_pool",
            "seed_of",
            "pending",
            "posts",
            "responses",
        )


class TrialSerializer(s.Serializer[Any]):
    state = s.CharField(source="status.state", help_text="A fill starts once it is done.")
    error = s.CharField(source="status.error")
    delay = s.CharField(source="status.delay", help_text="Why it is held up, if it is.")
    post = s.CharField(help_text="What was asked. It is no campaign's post.")
    reply = s.CharField(source="reply.text", allow_null=True)
    made_by = s.CharField(source="reply.made_by", allow_null=True)
    warnings = s.ListField(child=s.CharField())


class FillSerializer(s.Serializer[Any]):
    id = s.IntegerField(source="fill.pk")
    model = s.CharField(source="fill.model.name")
    state = s.CharField(source="generation.state")
    percent = s.IntegerField(source="generation.percent")
    error = s.CharField(source="generation.error")
    delay = s.CharField(source="generation.delay", required=False, help_text="Why it is held up.")
    requests = s.IntegerField(required=False, help_text="How many it makes, retries aside.")
    rejection = s.CharField(required=False, help_text="Why the server rejected a post, if it did.")
    trial = TrialSerializer(required=False, allow_null=True)

    def to_representation(self, instance: queries.FillStatus) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if not instance.fill.model.language_model:
            for name in ("delay", "requests", "rejection", "trial"):
                del shown[name]
        return shown


class LabelerSerializer(s.ModelSerializer[models.Labeler]):
    link = s.SerializerMethodField()
    token = s.SerializerMethodField()

    class Meta:
        model = models.Labeler
        fields: ClassVar = [
            *("name", "link", "token", "revoked", "expired", "excluded"),
            *("participant", "study", "session", "completed_at"),
        ]

    def get_link(self, labeler: models.Labeler) -> str | None:
        return invite_link(labeler)

    def get_token(self, labeler: models.Labeler) -> str | None:
        return token_of(labeler)


class CrowdSerializer(s.ModelSerializer[models.Crowd]):
    link = s.SerializerMethodField()

    class Meta:
        model = models.Crowd
        exclude = ("id", "campaign", "key")

    def get_link(self, crowd: models.Crowd) -> str:
        return public_link(crowd)


class MemberSerializer(s.Serializer[Any]):
    name = s.CharField(source="user.username")
    role = s.ChoiceField(models.Role.values)


class ProgressSerializer(s.Serializer[Any]):
    posts = s.IntegerField()
    complete_posts = s.IntegerField()
    needed = s.IntegerField(help_text="Tasks.")
    counted = s.IntegerField()
    top_ups_due = s.IntegerField()
    flagged_posts = s.IntegerField()
    skipped_tasks = s.IntegerField()
    given_up_posts = s.IntegerField(help_text="Skipped by so many that nobody else is asked.")


class GoalStatusSerializer(s.Serializer[Any]):
    ending = s.CharField(allow_null=True, help_text=f"One of: {', '.join(Ending)}.")
    is_met = s.BooleanField()
    may_go_on = s.BooleanField(help_text="Whether `goal/go-on` would deal more posts.")
    sentence = s.CharField(allow_blank=True)
    judgments = s.IntegerField(help_text="Those dealt so far, as the budget counts them.")
    hours_spent = s.FloatField()


class CampaignSerializer(s.ModelSerializer[models.Campaign]):
    criteria = s.ListField(source="criteria_data", child=s.DictField())
    levels = s.ListField(
        source="criterion.levels", child=s.CharField(), default=None, allow_null=True
    )
    main_comparison = s.ListField(child=s.CharField())
    acceptable_from = s.CharField(source="criterion.acceptable_from", default=None, allow_null=True)
    known_answers = s.SerializerMethodField()
    systems = s.SerializerMethodField()
    fills = s.SerializerMethodField(help_text="Those of a draft, or still under way.")
    scorers = ScorerSerializer(many=True, required=False, source="scorer_statuses")
    labelers = LabelerSerializer(many=True)
    crowd = s.SerializerMethodField()
    members = MemberSerializer(source="memberships", many=True)
    progress = s.SerializerMethodField()
    goal_status = GoalStatusSerializer(required=False)
    obstacles = s.SerializerMethodField(help_text="What keeps the study from being finished.")
    labelers_needed = s.SerializerMethodField(help_text="How many more it takes to finish.")
    additions_wait = s.SerializerMethodField(help_text="For a fill, or for `additions/accept`.")
    notes = s.ListField(
        child=s.CharField(), required=False, help_text="What reading the files left out or changed."
    )
    login_link = s.CharField(
        required=False, help_text="Given once, for a member with a new account."
    )

    class Meta:
        model = models.Campaign
        fields: ClassVar = [
            *CampaignNameSerializer.Meta.fields,
            *("criteria", "levels", "acceptable_from"),
            *(name for name in SETTINGS if name not in CampaignNameSerializer.Meta.fields),
            *("known_answers", "systems", "fills", "scorers"),
            *("main_measure", "main_comparison", "posts_rule", "top_ups"),
            *("obstacles", "labelers_needed", "additions_wait"),
            *("labelers", "crowd", "members", "progress", "goal_status", "notes", "login_link"),
        ]
        extra_kwargs: ClassVar = {
            name: {"required": False} for name in (*PAIR_SETTINGS, *GOAL_SETTINGS)
        }

    def to_representation(self, instance: models.Campaign) -> dict[str, Any]:
        look_if_due(instance)
        shown = super().to_representation(instance)
        for name in () if instance.has_pairs else PAIR_SETTINGS:
            del shown[name]
        if statuses := scorer_statuses(instance):  # The field's own source is never there.
            shown["scorers"] = ScorerSerializer(statuses, many=True).data
        for name in () if instance.is_steered else GOAL_SETTINGS:
            del shown[name]
        if status := goal_status(instance):
            shown["goal_status"] = GoalStatusSerializer(status).data
        return shown

    def get_obstacles(self, campaign: models.Campaign) -> list[str]:
        return obstacles(campaign)

    def get_labelers_needed(self, campaign: models.Campaign) -> int:
        return labelers_needed(campaign)

    def get_additions_wait(self, campaign: models.Campaign) -> bool:
        return queries.has_waiting_additions(campaign)

    def get_known_answers(self, campaign: models.Campaign) -> dict[str, int]:
        return queries.known_answer_counts(campaign)

    @extend_schema_field(SystemSerializer(many=True))
    def get_systems(self, campaign: models.Campaign) -> Any:
        return SystemSerializer(queries.systems_with_coverage(campaign), many=True).data

    @extend_schema_field(FillSerializer(many=True))
    def get_fills(self, campaign: models.Campaign) -> Any:
        return FillSerializer(queries.fill_statuses(campaign), many=True).data

    @extend_schema_field(CrowdSerializer(allow_null=True))
    def get_crowd(self, campaign: models.Campaign) -> Any:
        return CrowdSerializer(crowd).data if (crowd := crowd_of(campaign)) else None

    @extend_schema_field(ProgressSerializer)
    def get_progress(self, campaign: models.Campaign) -> Any:
        return ProgressSerializer(campaign_progress(campaign)).data


class FindingSerializer(s.Serializer[Any]):
    kind = s.ChoiceField(findings.KINDS)
    is_threat = s.BooleanField(help_text="If so, an admin must accept it before it is dealt.")
    systems = s.ListField(child=s.CharField())
    message = s.CharField()
    posts = s.ListField(child=s.CharField(), help_text="The ids of a few.")


class SystemStyleSerializer(s.Serializer[Any]):
    name = s.CharField()
    median_words = s.FloatField(help_text="A Chinese character counts as a word.")
    markdown_share = s.FloatField()
    opening = s.CharField(allow_blank=True, help_text="Its stock opening, if it has one.")
    opening_share = s.FloatField()


class StyleSerializer(s.Serializer[Any]):
    posts = s.IntegerField(help_text="How many were sampled.")
    accuracy = s.FloatField(source="guessing.accuracy", help_text="Of a guess from form alone.")
    chance = s.FloatField(source="guessing.chance")
    by_luck = s.FloatField(source="guessing.by_luck", help_text="The best with systems shuffled.")
    is_guessable = s.BooleanField(source="guessing.is_guessable")
    differences = s.ListField(child=s.ChoiceField(list(styles.ADVICE)))
    sentences = s.ListField(child=s.CharField())
    systems = SystemStyleSerializer(many=True, help_text="Empty if it would unblind the reader.")


class ReviewSerializer(s.Serializer[Any]):
    responses = s.IntegerField()
    distinct = s.IntegerField(help_text="Once each post's identical texts are merged.")
    pairs = s.IntegerField(required=False, help_text="With a preference: how many are shown.")
    judgments = s.IntegerField()
    hours = s.FloatField()
    findings = FindingSerializer(many=True)
    # A field may share its name with an option of DRF's, as fields are kept apart from those.
    style = StyleSerializer(allow_null=True, help_text="Null with too few posts or systems.")  # type: ignore[assignment]

    def to_representation(self, instance: Review) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if instance.pairs is None:
            del shown["pairs"]
        return shown


class RecordSerializer(s.Serializer[Any]):
    name = s.CharField(source="labeler.name")
    excluded = s.BooleanField(source="labeler.excluded")
    counted = s.IntegerField()
    working = s.IntegerField()
    surplus = s.IntegerField()
    skipped = s.IntegerField()
    judgments = s.IntegerField()
    active_seconds = s.FloatField()
    check_accuracy = s.FloatField(source="checks.value", allow_null=True)
    self_agreement = s.FloatField(source="repeats.value", allow_null=True)
    agreement_with_others = s.FloatField(source="others.value", allow_null=True)


class FlagSerializer(s.Serializer[Any]):
    post_id = s.CharField(source="assignment.post.key")
    labeler = s.CharField(source="labeler.name")
    comment = s.CharField(source="flag")
    skipped = s.BooleanField()


class EventSerializer(s.ModelSerializer[models.Event]):
    class Meta:
        model = models.Event
        fields = ("at", "who", "what", "subject", "reason")


class QualitySerializer(s.Serializer[Any]):
    labelers = RecordSerializer(many=True)
    flags = FlagSerializer(many=True)
    events = EventSerializer(many=True)


class ModelSerializer(s.Serializer[Any]):
    name = s.CharField()
    systems = s.ListField(source="served_systems", child=s.CharField())
