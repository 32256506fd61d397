from django.urls import path

from annotation.uploads import views

urlpatterns = [path("uploads/<uuid:upload_id>/", views.preview, name="upload")]
