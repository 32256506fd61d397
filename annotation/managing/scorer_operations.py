"""Operations on a campaign's scorers: uploaded scores, and language models as judges."""

from typing import Any

from django import forms
from django.shortcuts import get_object_or_404
from django.utils.choices import CallableChoiceIterator
from django.utils.translation import gettext_lazy as _

from annotation.forms import UserFileField
from annotation.managing.operation import Operation
from annotation.results.models import Judging, StoredScorer
from annotation.results.scorers.judges import Backlog, judge_named, possible_judges, start_judging
from annotation.results.scorers.storage import remove_scorer
from annotation.results.scorers.uploading import read_scores, upload_scores
from annotation.trained.trials import cancel_with_trial, retry_with_trial


class UploadScores(Operation):
    heading = button = _("Upload scores")
    intro = _(
        "A metric's or a judge's scores are checked against the labels, and can assist them. They "
        "are model-labelled everywhere, and no labeler sees them."
    )
    back = "scorers"

    scores = UserFileField(
        label=_("Scores"),
        help_text=_(
            "A table with the columns post or post_id, system, scorer and score, and rank or "
            "criterion if needed. A judge's votes on pairs have system_a, system_b and winner."
        ),
    )
    replace = forms.BooleanField(label=_("Replace scorers of the same names"), required=False)

    def read_files(self) -> None:
        chosen = self.cleaned_data
        read_scores(self.campaign, chosen["scores"], replacing=chosen["replace"])

    def perform(self, **chosen: Any) -> None:
        upload_scores(self.campaign, chosen["scores"], replacing=chosen["replace"])


class AskJudge(Operation):
    heading = _("Ask a judge")
    intro = _(
        "A language model answers this campaign's criteria, with its guidelines and without the "
        "systems' names. Identical texts are asked once, and pairs both ways round. A model that "
        "has judged before is asked only what is new."
    )
    button = _("Send the requests")
    back = "scorers"

    model = forms.CharField(label=_("Language model"))
    at_most = forms.IntegerField(
        label=_("Requests, at most"),
        help_text=_(
            "With fewer than it needs, it judges whole posts, in the random order in which "
            "labelers get them. Retries are not counted."
        ),
        min_value=0,
        max_value=1_000_000_000,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._backlog = Backlog(self.campaign)
        self.fields["model"].widget = forms.Select()
        self.fields["model"].widget.choices = CallableChoiceIterator(self._choices)
        if not possible_judges():
            none = _("There is none yet. A site administrator adds one under Models.")
            self.fields["model"].help_text = none

    def _choices(self) -> list[tuple[str, str]]:
        """Name each model with its cost. Only a page needs this, as it reads every response."""
        named = _("{name} (requests needed: {count:,})")
        return [
            (each.name, named.format(name=each.name, count=self._backlog.requests(each)))
            for each in possible_judges()
        ]

    def perform(self, **chosen: Any) -> None:
        start_judging(self._backlog, judge_named(chosen["model"]), at_most=chosen["at_most"])


class _OnScorer(Operation):
    back = "scorers"

    @property
    def subject(self) -> StoredScorer:
        return get_object_or_404(self.campaign.scorers, pk=self.target["scorer_id"])


class RemoveScorer(_OnScorer):
    heading = button = _("Remove")
    intro = _("This deletes its scores. A judge would have to be paid for them again.")
    dangerous = True

    def perform(self, **chosen: Any) -> None:
        remove_scorer(self.subject)


class CancelJudge(_OnScorer):
    heading = button = _("Cancel")
    steer = staticmethod(cancel_with_trial)

    def perform(self, **chosen: Any) -> None:
        judging = get_object_or_404(Judging, scorer=self.subject)
        self.steer(judging.run, judging.model)


class RetryJudge(CancelJudge):
    heading = button = _("Resume")
    steer = staticmethod(retry_with_trial)
