from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotation.forms import FileForm, UserFilesField, errors_shown_on
from annotation.trained.actions import check_name, start_training
from annotation.trained.models import CHAT, TrainedModel
from models_core.catalogue import RECIPES, SIZES, SYSTEMS
from models_core.corpus import read_corpus
from models_core.settings import MAX_EPOCHS, MAX_SEED, TrainingSettings


class TrainingForm(FileForm):
    corpus = UserFilesField(
        label=_("Corpus"),
        help_text=_(
            "A table with the columns post and response, dialogues, or .post and .response files."
        ),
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
    recipe = forms.ChoiceField(
        label=_("Recipe"),
        choices=[(name, name) for name in RECIPES],
        help_text=_(
            "paper is the ERM paper to the letter, under which mechanisms tend to collapse."
        ),
    )
    reuses = forms.ModelChoiceField(
        TrainedModel.objects.filter(ready=True, is_sample=False).exclude(system=CHAT),
        label=_("Reuse the parts of"),
        required=False,
        to_field_name="name",
        help_text=_("A model with the same corpus, size and seed."),
    )

    def read_files(self) -> None:
        read_corpus(*self.cleaned_data["corpus"])

    def store(self) -> str:
        chosen = self.cleaned_data
        settings = {name: chosen[name] for name in ("system", "size", "epochs", "seed", "recipe")}
        model = start_training(
            name=chosen["name"],
            corpus=read_corpus(*chosen["corpus"]),
            settings=TrainingSettings(**settings),
            reuses=chosen["reuses"],
        )
        return reverse("model", args=[model.name])

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        with errors_shown_on(self):
            check_name(name)
        return name


class CheckpointForm(forms.Form):
    checkpoint = UserFilesField(
        label=_("Files"),
        allow_empty_file=True,
        help_text=_(
            "All files of the checkpoint's folder. Those that begin with resume are not needed."
        ),
    )
    name = forms.CharField(label=_("Name"), help_text=_("Letters, digits, - and _."))
