from django.urls import include, path
from django.utils.translation import gettext

from models_core.errors import translate_with

translate_with(gettext)

handler500 = "rejoinder.outages.server_error"
urlpatterns = [
    path("", include(f"annotation.{topic}.urls"))
    for topic in ("accounts", "uploads", "trained", "labelling", "results", "demo", "managing")
]
