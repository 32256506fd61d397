from django.urls import include, path

from annotation.managing import views
from annotation.managing.routes import OPERATIONS

_campaign = [
    path("", views.overview, name="campaign"),
    path("set-up/", views.set_up, name="set-up"),
    path("review/", views.review, name="review"),
    path("people/", views.people, name="people"),
    path("quality/", views.quality, name="quality"),
    *(
        path(f"{route}/", views.operate, {"operation": operation}, name)
        for name, (route, operation) in OPERATIONS.items()
    ),
]

urlpatterns = [
    path("", views.home, name="home"),
    path("new-campaign/", views.new_campaign, name="new-campaign"),
    path("upload-labels/", views.upload_labels, name="upload-labels"),
    path("campaigns/<slug:slug>/", include(_campaign)),
    path("api/", include("annotation.managing.api.urls")),
]
