"""The form that gives a dashboard to labels from elsewhere."""

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.campaigns.creation import CampaignPlan, check_plan
from annotation.criteria.definitions import chosen_criteria
from annotation.forms import FileForm, UserFileField, errors_shown_on
from annotation.managing.fields import (
    CriteriaField,
    CriteriaForm,
    ScaleForm,
    check_set_or_file,
    ready_made_menu,
)
from annotation.managing.new_campaign import NewCampaign
from annotation.results.uploads import read_upload, upload_labels
from annotation.scoring.labels_file import LabelOptions
from models_core.files.source import UserFile


class UploadLabels(FileForm):
    slug = NewCampaign.base_fields["slug"]
    title = forms.CharField(label=_("Title"), required=False)
    labels = UserFileField(
        label=_("Labels"),
        help_text=_(
            "A table with the columns post or post_id, system, response, labeler and label. It may "
            "have a criterion column, or a column for each criterion or labeler. Votes on "
            "pairs have system_a, system_b and winner. A campaign's archive is read too."
        ),
    )
    levels = forms.CharField(
        label=_("Scale"),
        required=False,
        help_text=_(
            "Worst first, with commas. Leave it empty for numbers, for No and Yes, or for Bad, "
            "Normal and Good."
        ),
    )
    acceptable_from = ScaleForm.base_fields["acceptable_from"]
    criteria = CriteriaField(
        label=_("Or a ready-made set of criteria"),
        required=False,
        widget=ready_made_menu(_("As in the file")),
    )
    criteria_file = CriteriaForm.base_fields["criteria_file"]

    def clean(self) -> None:
        if not self.errors:
            with errors_shown_on(self):
                check_plan(
                    CampaignPlan(slug=self.cleaned_data["slug"], title=self.cleaned_data["title"])
                )
                check_set_or_file(self.cleaned_data)
                if (options := self._options).criteria or options.scale:
                    chosen_criteria(*options)

    def read_files(self) -> None:
        read_upload(self.cleaned_data["labels"], self._options)

    def store(self) -> str:
        chosen = self.cleaned_data
        return upload_labels(
            chosen["labels"], self._options, slug=chosen["slug"], title=chosen["title"]
        )

    @property
    def _options(self) -> LabelOptions:
        chosen = self.cleaned_data
        # A browser's file is read later, by a worker.
        file = chosen["criteria_file"] if isinstance(chosen["criteria_file"], UserFile) else None
        return LabelOptions(
            file or chosen["criteria"] or None, chosen["levels"], chosen["acceptable_from"]
        )
