from django.urls import path

from annotation.demo import mechanisms, views

urlpatterns = [
    path("demo/", views.page, name="demo"),
    path("demo/ask", views.ask, name="demo-ask"),
    path("demo/answers/<uuid:ticket>", views.answers, name="demo-answers"),
    path("demo/public/", views.choose_public, name="demo-public"),
    path("models/<slug:name>/mechanisms/", mechanisms.page, name="mechanisms"),
]
