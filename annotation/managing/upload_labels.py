from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotation.campaigns.creation import Plan, check_plan
from annotation.forms import FileForm, UserFileField, errors_shown_on
from annotation.managing.fields import Rules, with_scale
from annotation.managing.new_campaign import NewCampaign
from annotation.results.exports.archive import is_archive, read_archive
from annotation.results.labels_file import LabelsFile, read_labels
from annotation.results.uploads import store_labels


class UploadLabels(FileForm):
    slug = NewCampaign.base_fields["slug"]
    title = forms.CharField(label=_("Title"), required=False)
    labels = UserFileField(
        label=_("Labels"),
        help_text=_(
            "A table with the columns post, system, response, labeler and label and, if you like, "
            "rank, meaning and reference."
        ),
    )
    levels = Rules.base_fields["levels"]
    acceptable_from = Rules.base_fields["acceptable_from"]

    def clean(self) -> None:
        if not self.errors:
            with errors_shown_on(self):
                chosen = with_scale(self.cleaned_data)
                check_plan(Plan(slug=chosen["slug"], title=chosen["title"], scale=chosen["scale"]))

    def read_files(self) -> None:
        self._read()

    def store(self) -> str:
        slug, title = self.cleaned_data["slug"], self.cleaned_data["title"]
        return reverse("results", args=[store_labels(self._read(), slug=slug, title=title).slug])

    def _read(self) -> LabelsFile:
        file, scale = self.cleaned_data["labels"], with_scale(self.cleaned_data)["scale"]
        return read_archive(file).labels if is_archive(file) else read_labels(file, scale)
