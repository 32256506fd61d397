"""What the labelling API takes, and for its schema, the shape of what `blind` gives."""

from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers as s

from annotation.criteria.base import Criterion
from annotation.criteria.kinds import Criteria
from annotation.limits import MAX_COMMENT_LENGTH
from models_core.errors import UserError

_IF_RENDERED = "Only in a campaign whose texts are rendered."


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "number"}]})
class LabelField(s.CharField):
    """A level's name, a number, a side, a comment's text, or "does not apply"."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_null=True, allow_blank=True, **settings)


class AnswerSerializer(s.Serializer[None]):
    response = s.UUIDField()
    label = LabelField(required=False, help_text="For the main criterion.")  # type: ignore[assignment]
    criteria = s.DictField(
        child=LabelField(), required=False, help_text="The other labels, by criterion."
    )
    meaning = s.IntegerField(min_value=0, max_value=2**31 - 1, required=False, allow_null=True)
    revision = s.IntegerField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        criteria: dict[str, Criterion] = self.context["criteria"]
        labels, main = attrs.pop("criteria", {}), next(iter(criteria))
        if "label" in attrs and labels.setdefault(main, attrs["label"]) != attrs.pop("label"):
            raise s.ValidationError({"label": _("%s has two different labels.") % main})
        attrs |= {"given": {}, "cleared": []}
        for name, label in labels.items():
            try:
                if name not in criteria:
                    raise UserError(_("The criteria are: %s.") % ", ".join(criteria))
                if label is None:
                    attrs["cleared"].append(name)
                else:
                    attrs["given"][name] = criteria[name].value_of(label)
            except UserError as error:
                told = [str(error)]
                raise s.ValidationError(
                    {"label": told} if name == main else {"criteria": {name: told}}
                ) from error
        return attrs


class ChangesSerializer(s.Serializer[None]):
    answers = AnswerSerializer(many=True, required=False)
    flag = s.CharField(
        max_length=MAX_COMMENT_LENGTH,
        required=False,
        allow_blank=True,
        help_text="What is wrong with the post. With one, `done` skips an incomplete task.",
    )
    done = s.BooleanField(default=False)
    skip = s.BooleanField(
        default=None,
        allow_null=True,
        help_text="True skips a flagged task, whatever its answers. False takes it up again.",
    )
    client = s.CharField(max_length=64, required=False)
    seq = s.IntegerField(min_value=0, max_value=2**63 - 1, required=False)


@lru_cache(maxsize=64)
def changes_on(criteria: Criteria) -> ChangesSerializer:
    """Give a shared serializer: making one costs more than using it, and it keeps no state."""
    return ChangesSerializer(context={"criteria": {each.name: each for each in criteria}})


class NextQuerySerializer(s.Serializer[None]):
    after = s.UUIDField(required=False, help_text="An open task, to get the one that follows it.")


class SideSerializer(s.Serializer[None]):
    text = s.CharField(help_text="The reply to rate.")
    earlier = s.ListField(
        child=s.CharField(),
        required=False,
        help_text="The same system's replies to the user's turns before the last.",
    )
    html = s.CharField(required=False, help_text=_IF_RENDERED)
    earlier_html = s.ListField(child=s.CharField(), required=False, help_text=_IF_RENDERED)


class TextSerializer(SideSerializer):
    id = s.UUIDField()


class PairSerializer(s.Serializer[None]):
    id = s.UUIDField()
    a = SideSerializer(help_text="The response on the left.")
    b = SideSerializer(help_text="The response on the right.")


@extend_schema_field(
    PolymorphicProxySerializer(
        "Item", [TextSerializer, PairSerializer], resource_type_field_name=None
    )
)
class ItemField(s.DictField):
    """One response, or with a preference criterion a pair."""


class GroupSerializer(s.Serializer[None]):
    meaning = s.IntegerField()
    texts = s.ListField(child=s.CharField())
    texts_html = s.ListField(child=s.CharField(), required=False, help_text=_IF_RENDERED)


class FeedbackSerializer(s.Serializer[None]):
    response = s.UUIDField()
    labels = s.ListField(child=LabelField(), help_text="Each is right. A slider has two ends.")
    criteria = s.DictField(child=s.ListField(child=LabelField()), required=False)
    explanation = s.CharField()


class TaskSerializer(s.Serializer[None]):
    id = s.UUIDField()
    post = s.CharField()
    turns = s.ListField(child=s.CharField())
    speakers = s.ListField(
        child=s.CharField(),
        required=False,
        help_text="Of several turns, who speaks each: system, user or assistant.",
    )
    turns_html = s.ListField(child=s.CharField(), required=False, help_text=_IF_RENDERED)
    context = s.CharField(required=False)  # type: ignore[assignment]
    context_html = s.CharField(required=False, help_text=_IF_RENDERED)
    responses = s.ListField(child=ItemField())
    answers = AnswerSerializer(many=True)
    done = s.BooleanField(required=False)
    skipped = s.BooleanField(required=False)
    flag = s.CharField(required=False)
    groups = GroupSerializer(
        many=True, required=False, help_text="Earlier groups, which a top-up extends."
    )
    practice = FeedbackSerializer(many=True, required=False)


class StepSerializer(s.Serializer[None]):
    task = TaskSerializer(allow_null=True)
    reason = s.ChoiceField(["done", "held", "paused"], required=False)
    retry_at = s.DateTimeField(required=False)
    completion_code = s.CharField(required=False)
    completion_url = s.CharField(required=False)
    detail = s.CharField(required=False, help_text="Why someone from a crowd gets no code.")


class MissingSerializer(s.Serializer[None]):
    response = s.UUIDField()
    needs = s.ChoiceField(["label", "meaning"])
    criterion = s.CharField(required=False, help_text="Unless it is the main one.")


class ReceiptSerializer(s.Serializer[None]):
    done = s.BooleanField()
    skipped = s.BooleanField(required=False, help_text="If so, none of its answers counts.")
    answers = AnswerSerializer(many=True)
    detail = s.CharField(required=False)
    conflicts = AnswerSerializer(many=True, required=False)
    missing = MissingSerializer(many=True, required=False)


class RecentSerializer(s.Serializer[None]):
    id = s.UUIDField()
    post = s.CharField()
    skipped = s.BooleanField()


class OwnProgressSerializer(s.Serializer[None]):
    done = s.IntegerField()
    total = s.IntegerField()
    seconds_left = s.IntegerField(allow_null=True)
    recent = RecentSerializer(many=True)
