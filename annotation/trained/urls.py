from django.urls import include, path

from annotation.trained import actions, views

_model = [
    path("", views.model_card, name="model"),
    path("cancel/", views.steer, {"action": actions.cancel_training}, "cancel-training"),
    path("resume/", views.steer, {"action": actions.resume_training}, "resume-training"),
    path("keep/", views.steer, {"action": actions.keep_best_epoch}, "keep-model"),
    path("delete/", views.steer, {"action": actions.delete_model}, "delete-model"),
]

urlpatterns = [
    path("models/", views.model_list, name="models"),
    path("train-model/", views.train, name="train"),
    path("add-model/", views.add, name="add-model"),
    path("models/<slug:name>/", include(_model)),
]
