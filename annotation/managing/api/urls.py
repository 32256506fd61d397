from django.urls import include, path

from annotation.managing.api import docs, views
from annotation.managing.routes import OPERATIONS
from annotation.trained.language_forms import EndpointForm, HuggingFaceForm

_campaign = [
    path("review", views.ReviewView.as_view(), name="api-review"),
    path("preview", views.PreviewView.as_view(), name="api-preview"),
    path("quality", views.QualityView.as_view(), name="api-quality"),
    path("judges/requests", views.JudgeRequestsView.as_view(), name="api-judge-requests"),
    path("results", views.ResultsView.as_view(), name="api-results"),
    path("<slug:name>.<slug:format_name>", views.FilesView.as_view(), name="api-download"),
    *(
        path(route, views.view_of(operation).as_view(), name=f"api-{name}")
        for name, (route, operation) in OPERATIONS.items()
    ),
]

urlpatterns = [
    path("", docs.page, name="api-docs"),
    path("schema.json", docs.schema, name="api-schema"),
    path("v1/models", views.ModelsView.as_view(), name="api-models"),
    path("v1/models/endpoint", views.adding(EndpointForm).as_view(), name="api-add-endpoint"),
    path(
        "v1/models/hugging-face",
        views.adding(HuggingFaceForm).as_view(),
        name="api-add-hugging-face",
    ),
    path("v1/models/<slug:name>/trial", views.TrialView.as_view(), name="api-trial"),
    path("v1/uploaded-labels", views.UploadsView.as_view(), name="api-upload-labels"),
    path("v1/campaigns", views.CampaignsView.as_view(), name="api-campaigns"),
    path("v1/campaigns/<slug:slug>", views.OneCampaignView.as_view(), name="api-campaign"),
    path("v1/campaigns/<slug:slug>/", include(_campaign)),
]
