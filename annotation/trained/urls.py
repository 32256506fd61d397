from django.urls import path

from annotation.jobs.actions import cancel_run, retry_run
from annotation.trained import views

urlpatterns = [
    path("models/", views.model_list, name="models"),
    path("models/train/", views.train, name="train"),
    path(
        "models/<slug:name>/cancel/",
        views.steer_training,
        {"action": cancel_run},
        "cancel-training",
    ),
    path(
        "models/<slug:name>/retry/", views.steer_training, {"action": retry_run}, "retry-training"
    ),
]
