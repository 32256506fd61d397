from django.urls import include, path

urlpatterns = [
    path("", include(f"annotation.{topic}.urls"))
    for topic in ("accounts", "trained", "labelling", "results", "managing")
]
