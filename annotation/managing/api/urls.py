from django.urls import include, path

from annotation.managing.api import docs, views
from annotation.managing.routes import OPERATIONS
from annotation.trained.language_forms import EndpointForm, HuggingFaceForm

_campaign = [
    path("review", views.Review.as_view(), name="api-review"),
    path("preview", views.Preview.as_view(), name="api-preview"),
    path("quality", views.Quality.as_view(), name="api-quality"),
    path("results", views.Results.as_view(), name="api-results"),
    path("<slug:name>.<slug:format_name>", views.Files.as_view(), name="api-download"),
    *(
        path(route, views.view_of(operation).as_view(), name=f"api-{name}")
        for name, (route, operation) in OPERATIONS.items()
    ),
]

urlpatterns = [
    path("", docs.page, name="api-docs"),
    path("schema.json", docs.schema, name="api-schema"),
    path("v1/models", views.Models.as_view(), name="api-models"),
    path("v1/models/endpoint", views.adding(EndpointForm).as_view(), name="api-add-endpoint"),
    path(
        "v1/models/hugging-face",
        views.adding(HuggingFaceForm).as_view(),
        name="api-add-hugging-face",
    ),
    path("v1/uploaded-labels", views.Uploads.as_view(), name="api-upload-labels"),
    path("v1/campaigns", views.Campaigns.as_view(), name="api-campaigns"),
    path("v1/campaigns/<slug:slug>", views.OneCampaign.as_view(), name="api-campaign"),
    path("v1/campaigns/<slug:slug>/", include(_campaign)),
]
