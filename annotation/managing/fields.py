"""The fields that making a campaign shares with changing one."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation import limits
from annotation.campaigns.creation import CampaignPlan
from annotation.campaigns.fills import TrainedSystem, every_system
from annotation.campaigns.settings import SETTINGS, Setting
from annotation.criteria.default import DEFAULT_LEVELS
from annotation.criteria.definitions import chosen_criteria
from annotation.criteria.kinds import Criteria
from annotation.criteria.ready_made import READY_MADE
from annotation.forms import FileForm, Paragraphs, UserFileField, UserFilesField
from models_core.catalogue import MAX_BEAM
from models_core.errors import UserError
from models_core.files.source import UserFile

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class TrainedSystems(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def clean(self, value: Any) -> list[TrainedSystem]:
        return [TrainedSystem.named(name) for name in super().clean(value)]


def _trained_choices() -> list[tuple[str, str]]:
    return [(each.key, each.title) for each in every_system()]


class Depth(forms.IntegerField):
    def __init__(self) -> None:
        super().__init__(
            label=_("Responses from each system, at most"),
            help_text=_("Leave it empty for whole lists."),
            min_value=1,
            max_value=limits.MAX_RANK,
            required=False,
        )

    def clean(self, value: Any) -> int:
        return super().clean(value) or limits.MAX_RANK


class Sources(FileForm):
    posts = UserFileField(
        label=_("Posts"),
        required=False,
        help_text=_(
            "A post a line, or a table with a post column. Not needed with a responses file."
        ),
    )
    trained = TrainedSystems(label=_("Models"), required=False, choices=_trained_choices)
    responses = UserFilesField(
        label=_("Your own responses"),
        required=False,
        help_text=_(
            "A table with the columns post, system and response, or with a column for each system. "
            "Or a text file for each system, line by line with the posts."
        ),
    )
    depth = Depth()
    beam = forms.IntegerField(
        label=_("Beam size"), min_value=1, max_value=MAX_BEAM, initial=CampaignPlan.beam
    )


def _field_of(setting: Setting) -> forms.Field:
    common: dict[str, Any] = {
        "label": _(setting.label),
        "help_text": setting.hint and _(setting.hint),
    }
    if setting.is_fraction:
        return forms.FloatField(**common, required=False)
    if setting.bounds:
        common |= dict(zip(("min_value", "max_value"), setting.bounds, strict=True))
        return forms.IntegerField(
            **common, required=setting.default is not None, initial=setting.default
        )
    if setting.choices:
        return forms.TypedChoiceField(
            **common,
            choices=[(value, _(label)) for value, label in setting.choices.items()],
            required=False,
            initial=setting.default,
            empty_value=setting.default,
        )
    if isinstance(setting.default, bool):
        return forms.BooleanField(**common, required=False, initial=setting.default)
    kind = forms.CharField if setting.longest else Paragraphs
    return kind(**common, required=False, max_length=setting.longest)


def _form_of(title: str, *, of_goal: bool) -> Any:
    own = {name: _field_of(each) for name, each in SETTINGS.items() if each.of_goal == of_goal}
    return type(title, (forms.Form,), own)


SettingsForm: Any = _form_of("SettingsForm", of_goal=False)
GoalForm: Any = _form_of("GoalForm", of_goal=True)


class ScaleForm(forms.Form):
    """The short way to give a campaign one criterion."""

    levels = forms.CharField(
        label=_("Scale"), initial=DEFAULT_LEVELS, help_text=_("Worst first, with commas.")
    )
    acceptable_from = forms.CharField(
        label=_("Lowest acceptable level"),
        required=False,
        help_text=_("Left empty, it is Normal if the scale has that level, or else there is none."),
    )


class CriteriaField(Paragraphs):
    """The text of a criteria file, or the name of a ready-made set. The API also takes a list."""


class CriteriaForm(FileForm):
    criteria = CriteriaField(
        label=_("Criteria"),
        required=False,
        help_text=_("The questions that are asked of each response."),
    )
    criteria_file = UserFileField(
        label=_("Or a criteria file"), required=False, help_text=_("A list, in YAML or JSON.")
    )

    def chosen_criteria(self) -> Criteria | None:
        """Give the criteria that were named, here or by a `ScaleForm` beside this one."""
        chosen = self.cleaned_data
        file, scale = chosen["criteria_file"], chosen.get("levels")
        if file and not isinstance(file, UserFile):
            return None  # A browser's upload is read later, by a worker.
        named = file or chosen["criteria"]
        if named and scale == DEFAULT_LEVELS:
            scale = None  # It is what the form came with.
        return chosen_criteria(named, scale, chosen.get("acceptable_from"))


def check_set_or_file(chosen: Mapping[str, Any]) -> None:
    """Refuse a new campaign's form that has both, as one of them would be ignored."""
    if chosen["criteria"] and chosen["criteria_file"]:
        raise UserError(gettext("Give a ready-made set or a criteria file, not both."))


def ready_made_menu(blank: "StrOrPromise") -> forms.Select:
    sets = [(name, _(title)) for name, (title, _criteria) in READY_MADE.items()]
    return forms.Select(choices=[("", blank), *sets])
