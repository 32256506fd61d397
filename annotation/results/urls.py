from django.urls import path

from annotation.results import views

urlpatterns = [
    path("campaigns/<slug:slug>/results/", views.dashboard, name="results"),
    path("campaigns/<slug:slug>/results.json", views.figures, name="figures"),
    path("campaigns/<slug:slug>/labels.<slug:format_name>", views.export, name="export"),
]
