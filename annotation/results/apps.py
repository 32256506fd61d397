from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

if TYPE_CHECKING:
    from annotation.campaigns.models import Campaign


class ResultsConfig(AppConfig):
    name = "annotation.results"

    def ready(self) -> None:
        from annotation.labelling.steering import look_is_due

        look_is_due.connect(_take_look)


def _take_look(campaign: "Campaign", **_signal: Any) -> None:
    from annotation.results.looks import take_look  # Scoring is too slow to load at every start.

    take_look(campaign)
