from django.urls import path

from annotation.labelling import api, views

urlpatterns = [
    path("join/<slug:token>/", views.join, name="join"),
    path("campaigns/<slug:slug>/join/", views.join_as_member, name="join-as-member"),
    path("label/<slug:slug>/", views.label, name="label"),
    path("api/v1/campaigns/<slug:slug>/next", api.deal, name="api-next"),
    path("api/v1/tasks/<uuid:task_id>", api.answer, name="api-task"),
]
