from django.urls import include, path

from annotation.results.pages import views

_campaign = [
    *(
        path(f"results/{tab.path}", views.dashboard, {"name": name}, name)
        for name, tab in views.TABS.items()
    ),
    path("<slug:name>.<slug:format_name>", views.download, name="download"),
]

urlpatterns = [path("campaigns/<slug:slug>/", include(_campaign))]
