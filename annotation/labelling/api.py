"""The labelling API, which the labelling page uses too."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import Semaphore
from typing import Any, cast
from uuid import UUID

from django.db import connection
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.exceptions import NotFound, ParseError, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.campaigns.models import Labeler
from annotation.database.prepared import prepared
from annotation.labelling import answers, blind, serializers, shares, steering
from annotation.labelling.access import (
    NO_VALID_LINK,
    LabelerAuthentication,
    holds_ended_link,
    labeler_in,
)
from annotation.labelling.dealing import NoTask, next_task
from annotation.labelling.models import Task, TaskState
from annotation.labelling.progress import own_progress

# More at once only fight over the interpreter. SQLite has one writer, and those who wait for it
# sleep for ever longer, whereas this is a fair queue.
_TURNS = {"sqlite": Semaphore(1), "postgresql": Semaphore(3)}


@contextmanager
def _out_of_turn() -> Iterator[None]:
    """Let others have this request's turn, while it does slow work that locks nothing."""
    _TURNS[connection.vendor].release()
    try:
        yield
    finally:
        _TURNS[connection.vendor].acquire()


@extend_schema(tags=["Labelling"])
class LabelerView(APIView):
    authentication_classes = (LabelerAuthentication,)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with nullcontext() if request.method == "GET" else _TURNS[connection.vendor]:
            return super().dispatch(request, *args, **kwargs)

    @property
    def labelers(self) -> list[Labeler]:
        return cast("list[Labeler]", self.request.auth)

    def labeler_of(self, slug: str) -> Labeler:
        labeler = labeler_in(self.labelers, slug)
        if labeler is None:
            self.refuse_ended_link()
            raise Http404
        return labeler

    def refuse_ended_link(self) -> None:
        """Give the true reason to a browser that only another campaign's link has let in."""
        if holds_ended_link(self.request):
            raise NotFound(NO_VALID_LINK)


class NextView(LabelerView):
    @extend_schema(
        request=None,
        parameters=[serializers.NextQuerySerializer],
        responses=serializers.StepSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        """Give the labeler's open task, or else a new one."""
        labeler, asked = self.labeler_of(slug), request.query_params
        query = serializers.NextQuerySerializer().run_validation(asked) if asked else {}
        if steering.needs_look(labeler.campaign):
            with _out_of_turn():
                steering.look_if_due(labeler.campaign)
        step = next_task(labeler, **query)
        body = blind.next_step(step, labeler)
        if step == NoTask("done") and labeler.from_crowd and not query:
            body |= blind.ending(labeler, earned=shares.complete(labeler))
        return Response(body)


class ProgressView(LabelerView):
    @extend_schema(responses=serializers.OwnProgressSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Say how far the labeler is, and list their last finished tasks."""
        return Response(blind.progress(own_progress(self.labeler_of(slug))))


class OneTaskView(LabelerView):
    @extend_schema(responses=serializers.StepSerializer)
    def get(self, request: Request, task_id: UUID) -> Response:
        """Give one of the labeler's tasks, finished or not."""
        _found, labeler = self._own(task_id)
        task = Task.objects.select_related("assignment__post").get(pk=task_id)
        if answers.is_built_upon(task):  # Beside its top-up, it would show which texts are new.
            raise NotFound(_("A later task builds on this one, so it cannot change."))
        return Response(blind.next_step(task, labeler))

    @extend_schema(
        request=serializers.ChangesSerializer,
        responses=dict.fromkeys((200, 400, 409), serializers.ReceiptSerializer),
    )
    def patch(self, request: Request, task_id: UUID) -> Response:
        """Save any subset of the answers. Sending it twice changes nothing."""
        task, labeler = self._own(task_id)
        campaign = labeler.campaign
        changes = serializers.changes_on(campaign.criteria).run_validation(request.data)
        if changes["skip"] and labeler.completed_at and task.state == TaskState.RATED:
            raise ParseError(_("You have your completion code, so a rated post cannot be skipped."))
        try:
            outcome = answers.save_answers(task, campaign, **changes)
        except answers.UnknownResponseError as error:
            raise ParseError(_("This task has no response %s.") % error) from error
        except answers.NotAskedError as error:
            told = _("The criterion {0} is not asked of {1}.").format(*error.args)
            raise ParseError(told) from error
        except answers.WouldReopenError as error:
            raise ParseError(
                _("A finished task must keep a label and a meaning throughout.")
            ) from error
        except answers.UnflaggedSkipError as error:
            raise ParseError(_("To skip a post, say what is wrong with it.")) from error
        except answers.BuiltUponError as error:
            raise ParseError(_("A later task builds on this one, so it cannot change.")) from error
        except answers.ClosedError as error:
            raise PermissionDenied(_("This campaign is closed.")) from error

        if outcome.conflicts:
            code: int = status.HTTP_409_CONFLICT
        else:
            code = status.HTTP_400_BAD_REQUEST if outcome.missing else status.HTTP_200_OK
        return Response(blind.receipt(outcome, campaign), code)

    def _own(self, task_id: UUID) -> tuple[Task, Labeler]:
        labelers = {labeler.pk: labeler for labeler in self.labelers}
        for task in _task_with(task_id):
            if task.labeler_id in labelers:
                return task, labelers[task.labeler_id]
        self.refuse_ended_link()
        raise NotFound(_("This task belongs to another invite link. Open your own link again."))


@prepared
def _task_with(task_id: UUID) -> QuerySet[Task]:
    """Read only whose task it is and how it stands. Saving reads the rest, under a lock."""
    tasks = Task.objects.filter(pk=task_id).select_related("assignment")
    return tasks.only("labeler", "finished_at", "skipped", "assignment__post")
