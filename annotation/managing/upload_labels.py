from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.campaigns.models import Campaign
from annotation.forms import UserFileField, errors_shown_on
from annotation.managing.fields import Rules, with_scale
from annotation.managing.new_campaign import NewCampaign
from annotation.results.exports.archive import is_archive, read_archive
from annotation.results.labels_file import read_labels
from annotation.results.uploads import store_labels


class UploadLabels(forms.Form):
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

    def attempt(self) -> Campaign | None:
        if self.is_valid():
            with errors_shown_on(self):
                chosen = with_scale(self.cleaned_data)
                file, scale = chosen.pop("labels"), chosen.pop("scale")
                read = read_archive(file).labels if is_archive(file) else read_labels(file, scale)
                return store_labels(read, **chosen)
        return None
