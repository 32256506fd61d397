from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.forms import UserFileField
from models_core.catalogue import SIZES, SYSTEMS
from models_core.settings import MAX_EPOCHS, MAX_SEED, TrainingSettings


class TrainingForm(forms.Form):
    corpus = UserFileField(
        label=_("Corpus"), help_text=_("A table with the columns post and response.")
    )
    name = forms.CharField(label=_("Name"), help_text=_("Letters, digits, - and _."))
    system = forms.ChoiceField(
        label=_("System"), choices=[(name, name) for name in SYSTEMS], initial="erm-25"
    )
    size = forms.ChoiceField(
        label=_("Size"),
        choices=[(name, name) for name in SIZES],
        initial="small",
        help_text=_("small suits a CPU; paper needs a GPU."),
    )
    epochs = forms.IntegerField(
        label=_("Epochs"),
        min_value=1,
        max_value=MAX_EPOCHS,
        required=False,
        help_text=_("At most. Leave empty for the default."),
    )
    seed = forms.IntegerField(label=_("Seed"), min_value=0, max_value=MAX_SEED, initial=0)

    def settings(self) -> TrainingSettings:
        chosen = self.cleaned_data
        return TrainingSettings(chosen["system"], chosen["size"], chosen["epochs"], chosen["seed"])
