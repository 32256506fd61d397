from django.urls import include, path

from annotation.campaigns import views
from annotation.jobs.actions import cancel_run, retry_run

_campaign = [
    path("", views.overview, name="campaign"),
    path("stage/", views.move, name="move-campaign"),
    path("delete/", views.delete, name="delete-campaign"),
    path("fills/<int:fill_id>/cancel/", views.steer_fill, {"action": cancel_run}, "cancel-fill"),
    path("fills/<int:fill_id>/retry/", views.steer_fill, {"action": retry_run}, "retry-fill"),
    path("people/", views.people, name="people"),
    path("labelers/", views.invite, name="invite"),
    path("labelers/<slug:name>/renew/", views.renew, name="renew-link"),
    path("members/", views.enrol, name="enrol"),
    path("members/<int:member_id>/remove/", views.dismiss, name="dismiss"),
]

urlpatterns = [
    path("", views.home, name="home"),
    path("new-campaign/", views.new_campaign, name="new-campaign"),
    path("campaigns/<slug:slug>/", include(_campaign)),
]
