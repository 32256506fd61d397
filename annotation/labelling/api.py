"""The labelling API, which the labelling page uses too."""

from typing import Any, cast
from uuid import UUID

from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.exceptions import NotFound, ParseError, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.models import Labeler
from annotation.labelling import answers, blind
from annotation.labelling.access import labeler_in
from annotation.labelling.dealing import next_task
from annotation.labelling.models import Task


class LevelField(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> int | None:
        label = super().run_validation(data)
        scale = self.context["scale"]
        if label is None:
            return None
        level: int | None = scale.level(label)
        if level is None:
            raise serializers.ValidationError(
                _("The label must be one of: %s.") % ", ".join(scale.levels)
            )
        return level


class AnswerSerializer(serializers.Serializer[None]):
    response = serializers.UUIDField()
    label = LevelField(source="level", required=False, allow_null=True)  # type: ignore[assignment]
    meaning = serializers.IntegerField(
        min_value=0, max_value=2**31 - 1, required=False, allow_null=True
    )
    revision = serializers.IntegerField(required=False)


class ChangesSerializer(serializers.Serializer[None]):
    answers = AnswerSerializer(many=True, required=False)
    done = serializers.BooleanField(default=False)
    client = serializers.CharField(max_length=64, required=False)
    seq = serializers.IntegerField(min_value=0, max_value=2**63 - 1, required=False)


@api_view(["POST"])
def deal(request: Request, slug: str) -> Response:
    labeler = labeler_in(cast("list[Labeler]", request.auth), slug)
    if labeler is None:
        raise Http404
    return Response(blind.next_step(next_task(labeler), labeler.campaign))


@api_view(["PATCH"])
def answer(request: Request, task_id: UUID) -> Response:
    labelers = {labeler.pk: labeler for labeler in cast("list[Labeler]", request.auth)}
    own = Task.objects.filter(assignment__labeler__in=labelers).select_related("assignment")
    task = own.filter(pk=task_id).first()
    if task is None:
        raise NotFound(_("This task belongs to another invite link. Open your own link again."))
    campaign = labelers[task.assignment.labeler_id].campaign
    changes = ChangesSerializer(data=request.data, context={"scale": campaign.scale})
    changes.is_valid(raise_exception=True)
    try:
        outcome = answers.save_answers(task, campaign, **changes.validated_data)
    except answers.UnknownResponseError as error:
        raise ParseError(_("This task has no response %s.") % error) from error
    except answers.WouldReopenError as error:
        raise ParseError(
            _("A finished task must keep a label and a meaning throughout.")
        ) from error
    except answers.ClosedError as error:
        raise PermissionDenied(_("This campaign is closed.")) from error

    if outcome.conflicts:
        code: int = status.HTTP_409_CONFLICT
    else:
        code = status.HTTP_400_BAD_REQUEST if outcome.missing else status.HTTP_200_OK
    return Response(blind.receipt(outcome, campaign), code)
