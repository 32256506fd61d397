from functools import partial
from typing import Any, ClassVar

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.exceptions import ParseError, PermissionDenied
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.accounts.access import access_site_admin, signed_in_user
from annotation.campaigns.access import access_campaign, campaigns_of
from annotation.campaigns.models import Campaign, Role
from annotation.forms import FileForm
from annotation.labelling import serializers as labelling
from annotation.labelling.preview import preview_tasks
from annotation.labelling.progress import flagged_tasks
from annotation.labelling.quality import records
from annotation.labelling.readers import review_for
from annotation.managing.api import requests, serializers
from annotation.managing.api.authentication import UserAuthentication
from annotation.managing.api.scorer_serializers import RequestsSerializer
from annotation.managing.campaign_operations import Delete
from annotation.managing.new_campaign import NewCampaign
from annotation.managing.operation import Operation
from annotation.managing.upload_labels import UploadLabels
from annotation.managing.views import named_criteria
from annotation.results.pages.address import PARAMETERS
from annotation.results.pages.downloads import MEDIA_TYPES, download
from annotation.results.pages.request import ResultsRequest, UnblindingError
from annotation.results.scorers.judges import Backlog, possible_judges
from annotation.trained.language_forms import LanguageModelForm
from annotation.trained.models import CHAT, TrainedModel
from annotation.trained.trials import start_trial, trial_of
from models_core.errors import UserError


@extend_schema(tags=["Campaigns"])
class UserView(APIView):
    authentication_classes = (UserAuthentication,)
    parser_classes = (JSONParser, MultiPartParser)

    def campaign(self) -> Campaign:
        return access_campaign(self.request, self.kwargs["slug"], Role.ADMIN)


class ModelsView(UserView):
    @extend_schema(responses=serializers.ModelSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The trained models. A campaign names a system of one as MODEL:SYSTEM."""
        if not campaigns_of(signed_in_user(request), Role.ADMIN):
            access_site_admin(request)
        return Response(
            serializers.ModelSerializer(TrainedModel.objects.filter(ready=True), many=True).data
        )


class TrialView(UserView):
    def model(self) -> TrainedModel:
        access_site_admin(self.request)
        language_models = TrainedModel.objects.filter(system=CHAT)
        return get_object_or_404(language_models, name=self.kwargs["name"])

    @extend_schema(responses=serializers.TrialSerializer)
    def get(self, request: Request, name: str) -> Response:
        """How a language model's last trial request went. For site administrators."""
        if (trial := trial_of(self.model())) is None:
            raise Http404
        return Response(serializers.TrialSerializer(trial).data)

    @extend_schema(request=None, responses=serializers.TrialSerializer)
    def post(self, request: Request, name: str) -> Response:
        """Have a worker send a language model a new trial request. For site administrators."""
        start_trial(self.model())
        return self.get(request, name)


def adding(kind: type[LanguageModelForm]) -> type[APIView]:
    class Adding(UserView):
        @extend_schema(
            description=f"{kind.heading}. For site administrators.",
            request=requests.serializer_of(kind),
            responses={201: serializers.ModelSerializer},
        )
        def post(self, request: Request) -> Response:
            access_site_admin(request)
            form = requests.bound(kind, request)
            if model := form.attempt():
                return Response(serializers.ModelSerializer(model).data, status.HTTP_201_CREATED)
            raise requests.refusal(form)

    return Adding


class CampaignsView(UserView):
    @extend_schema(
        responses=serializers.CampaignNameSerializer(many=True), operation_id="campaigns_list"
    )
    def get(self, request: Request) -> Response:
        """The campaigns that you can read."""
        readable = campaigns_of(signed_in_user(request), Role.RESEARCHER)
        return Response(serializers.CampaignNameSerializer(readable, many=True).data)

    @extend_schema(
        request=requests.serializer_of(NewCampaign), responses={201: serializers.CampaignSerializer}
    )
    def post(self, request: Request) -> Response:
        """Create a campaign, as a draft. For site administrators."""
        return _create(request, NewCampaign)


class UploadsView(UserView):
    @extend_schema(
        request=requests.serializer_of(UploadLabels),
        responses={201: serializers.CampaignSerializer},
    )
    def post(self, request: Request) -> Response:
        """Make a closed campaign of labels from elsewhere. For site administrators."""
        return _create(request, UploadLabels)


def _create(request: Request, kind: type[FileForm]) -> Response:
    access_site_admin(request)
    form = requests.bound(kind, request)
    if not form.attempt():
        raise requests.refusal(form)
    made = serializers.CampaignSerializer(Campaign.objects.get(slug=form.cleaned_data["slug"])).data
    return Response(made | requests.notes_on(form), status.HTTP_201_CREATED)


class OneCampaignView(UserView):
    @extend_schema(responses=serializers.CampaignSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Give a campaign's settings, systems, people and progress."""
        return Response(serializers.CampaignSerializer(self.campaign()).data)


class ReviewView(UserView):
    @extend_schema(responses=serializers.ReviewSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The work that it needs, and signs of wrong files and of threats to blindness."""
        return Response(serializers.ReviewSerializer(review_for(request, self.campaign())).data)


class PreviewView(UserView):
    @extend_schema(responses=labelling.TaskSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The first tasks as a labeler would get them. Nothing is stored."""
        return Response(preview_tasks(self.campaign()))


class QualityView(UserView):
    @extend_schema(
        parameters=[OpenApiParameter("criterion", description="By default, all together.")],
        responses=serializers.QualitySerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each labeler's progress and agreement, the flagged posts and the log."""
        campaign = self.campaign()
        chosen = named_criteria(campaign, request.query_params.get("criterion", ""))
        found = {"labelers": records(campaign, chosen), "flags": flagged_tasks(campaign)}
        return Response(serializers.QualitySerializer(found | {"events": campaign.events}).data)


class JudgeRequestsView(UserView):
    @extend_schema(responses=RequestsSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """How many requests each language model needs to judge what it has not. None is sent."""
        backlog = Backlog(self.campaign())
        due = {model.name: backlog.due(model) for model in possible_judges()}
        counts = [
            {"model": name, "posts": len(posts), "requests": sum(each.requests for each in posts)}
            for name, posts in due.items()
        ]
        return Response(RequestsSerializer(counts, many=True).data)


_CHOICE = [
    OpenApiParameter(name, description=meaning, many=name in {"system", "pool", "elastic"})
    for name, meaning in PARAMETERS.items()
]


class ResultsView(UserView):
    @extend_schema(parameters=_CHOICE, responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The figures, as `rejoinder score --json` prints them."""
        return _download(request, slug, "results.json")


class FilesView(UserView):
    @extend_schema(
        parameters=[
            *_CHOICE,
            OpenApiParameter("identities", enum=["yes"], description="For admins, in the archive."),
        ],
        operation_id="campaigns_file",
        responses={(200, each): OpenApiTypes.BINARY for each in MEDIA_TYPES.values()},
    )
    def get(self, request: Request, slug: str, name: str, format_name: str) -> HttpResponse:
        """A file to export, such as labels.csv, table-1.tex, figure-2.pdf or archive.zip."""
        return _download(request, slug, f"{name}.{format_name}")


def _download(request: Request, slug: str, file_name: str) -> HttpResponse:
    try:
        return download(ResultsRequest(request, slug), file_name)
    except UnblindingError as error:
        raise PermissionDenied(str(error)) from error
    except UserError as error:
        raise ParseError(str(error)) from error


class _Operate(UserView):
    operation: ClassVar[type[Operation]]

    def post(self, request: Request, slug: str, **target: Any) -> Response:
        make = partial(
            self.operation, campaign=self.campaign(), user=signed_in_user(request), **target
        )
        form = requests.bound(make, request)
        if not form.attempt():
            raise requests.refusal(form)
        if self.operation is Delete:
            return Response(status=status.HTTP_204_NO_CONTENT)
        link = {"login_link": form.link} if form.link else {}
        return Response(
            serializers.CampaignSerializer(self.campaign()).data | link | requests.notes_on(form)
        )


def view_of(operation: type[Operation]) -> type[APIView]:
    edits = operation.edits()
    described = extend_schema(
        description=f"{operation.heading}. {operation.intro}".strip(),
        request=requests.serializer_of(operation, partial=edits) if operation.base_fields else None,
        responses={204: None} if operation is Delete else serializers.CampaignSerializer,
    )
    view: type[APIView] = type(operation.__name__, (_Operate,), {"operation": operation})
    return extend_schema_view(post=described)(view)
