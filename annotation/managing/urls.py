from django.urls import include, path

from annotation.managing import form_views, site_status, views
from annotation.managing.criteria_preview import preview_criteria
from annotation.managing.new_campaign import NewCampaign
from annotation.managing.routes import OPERATIONS
from annotation.managing.upload_labels import UploadLabels

_campaign = [
    path("", views.overview, name="campaign"),
    path("set-up/", views.set_up, name="set-up"),
    path("criteria/preview/", preview_criteria, name="criteria-preview"),
    path("review/", views.review, name="review"),
    path("scorers/", views.scorers, name="scorers"),
    path("people/", views.people, name="people"),
    path("quality/", views.quality, name="quality"),
    *(
        path(f"{route}/", form_views.operate, {"operation": operation}, name)
        for name, (route, operation) in OPERATIONS.items()
    ),
]

urlpatterns = [
    path("", views.home, name="home"),
    path(
        "new-campaign/",
        form_views.create,
        {"kind": NewCampaign, "template": "campaigns/new.html"},
        "new-campaign",
    ),
    path(
        "upload-labels/",
        form_views.create,
        {"kind": UploadLabels, "template": "campaigns/upload.html"},
        "upload-labels",
    ),
    path("health", site_status.health, name="health"),
    path("workers/", site_status.workers, name="workers"),
    path("campaigns/<slug:slug>/", include(_campaign)),
    path("api/", include("annotation.managing.api.urls")),
]
