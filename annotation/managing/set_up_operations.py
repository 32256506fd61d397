"""Operations on a campaign's settings, systems, practice and checks."""

from typing import Any

from django import forms
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from annotation.campaigns import changes
from annotation.campaigns.additions import remove_system
from annotation.campaigns.goals import check_terms
from annotation.campaigns.known_answers import (
    read_known_answers,
    remove_known_answers,
    set_known_answers,
)
from annotation.campaigns.lifecycle import lock, lock_draft
from annotation.campaigns.models import KnownAnswer, System
from annotation.campaigns.settings import PAIR_SETTINGS, SETTINGS
from annotation.criteria.default import on_scale
from annotation.criteria.kinds import ratings_in
from annotation.criteria.levels import Levels, level_names
from annotation.forms import UserFileField, errors_shown_on
from annotation.labelling.release import deal_if_clear
from annotation.limits import MAX_NAME_LENGTH, MAX_RANK
from annotation.managing.criteria_operations import replace_criteria
from annotation.managing.fields import Depth, ScaleForm, SettingsForm
from annotation.managing.operation import Operation
from annotation.results.about import comparable_names, plan_of
from annotation.results.pages.forms import POSTS_RULES
from annotation.scoring.choice import Skipped
from annotation.scoring.measures import Measure
from models_core.errors import UserError


class _Editing(Operation):
    back = "set-up"

    def frozen(self) -> list[str]:
        return [name for name in self.fields if changes.is_frozen(self.campaign, name)]


class Settings(_Editing, ScaleForm, SettingsForm):  # type: ignore[misc]
    heading = _("Settings")
    intro = _("Opening the campaign freezes all that labelers see.")
    field_order = ("title", *ScaleForm.base_fields, *PAIR_SETTINGS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.campaign.collects:
            self.intro = _("A change of the lowest acceptable level is logged for readers to see.")
        for name in () if self._scale else ScaleForm.base_fields:
            del self.fields[name]
        if self.campaign.has_pairs and self.campaign.collects:
            names = self.campaign.systems.values_list("name", flat=True)
            choices = [("", "–"), *((name, name) for name in names)]
            self.fields["baseline"].widget = forms.Select(choices=choices)
        else:
            for name in PAIR_SETTINGS:
                del self.fields[name]
        if self.campaign.criterion.compares:
            self.fields["grouping"].widget = forms.HiddenInput()

    def current(self) -> dict[str, Any]:
        stored = {name: getattr(self.campaign, name) for name in SETTINGS}
        if scale := self._scale:
            stored |= {"levels": scale.allowed, "acceptable_from": scale.acceptable_from or ""}
        return stored

    @transaction.atomic
    def perform(self, **chosen: Any) -> None:
        scale = {name: chosen.pop(name) for name in ScaleForm.base_fields if name in chosen}
        if self._scale and not scale.items() <= self.current().items():
            criteria = (on_scale(**scale, of=self._scale),)
            chosen["grouping"] &= criteria[0].has_threshold or not self.campaign.collects
            replace_criteria(self.campaign, criteria, who=self.user.username)
        changes.change_settings(
            self.campaign, **chosen | {"title": chosen["title"] or self.campaign.slug}
        )

    @property
    def _scale(self) -> Levels | None:
        """The campaign's one criterion, if a scale with commas can say all its levels."""
        only, *others = self.campaign.criteria
        if isinstance(only, Levels) and not others and level_names(only.allowed) == only.levels:
            return only
        return None


class _OnSystem(Operation):
    back = "set-up"

    @property
    def subject(self) -> System:
        return get_object_or_404(self.campaign.systems, pk=self.target["system_id"])


class RemoveSystem(_OnSystem):
    heading = button = _("Remove")
    intro = _("A system can be removed until labelers are given its responses.")
    dangerous = True

    def perform(self, **chosen: Any) -> None:
        remove_system(self.subject)
        deal_if_clear(self.campaign)


class SystemSettings(_Editing, _OnSystem):
    heading = _("Change a system")

    depth = Depth()
    in_recall_pool = forms.BooleanField(label=_("In the recall pool"), required=False)
    seed_of = forms.CharField(
        label=_("A seed of"),
        help_text=_(
            "Give checkpoints that differ only in their seed one name. Results then show their "
            "mean and spread."
        ),
        max_length=MAX_NAME_LENGTH,
        required=False,
    )

    def current(self) -> dict[str, Any]:
        system = self.subject
        depth = None if system.depth == MAX_RANK else system.depth
        return {"depth": depth, "in_recall_pool": system.in_recall_pool, "seed_of": system.seed_of}

    def perform(self, **chosen: Any) -> None:
        changes.change_system(self.subject, who=self.user.username, **chosen)


class MainComparison(Operation):
    heading = _("Main measure and comparison")
    intro = _(
        "Results open with these. Name them before you open the campaign, and readers can trust "
        "that they were not picked for their result. Later changes are logged."
    )
    back = "set-up"

    measure = forms.CharField(label=_("Measure"), required=False)
    k = forms.IntegerField(
        label=_("Depth, k"),
        help_text=_("Leave it empty for whole lists."),
        min_value=1,
        max_value=MAX_RANK,
        required=False,
    )
    first = forms.CharField(label=_("First system"), required=False)
    second = forms.CharField(label=_("Second system"), required=False)
    posts = forms.ChoiceField(
        label=_("Posts that a system did not answer"),
        choices=POSTS_RULES,
        initial=Skipped.COMMON.value,
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        measures = Measure.every(self.campaign.criterion, grouped=self.campaign.grouping)
        names = [(name, name) for name in comparable_names(self.campaign)]
        offered = {"measure": [(m.key, m.title) for m in measures], "first": names, "second": names}
        for name, choices in offered.items():
            self.fields[name].widget = forms.Select(choices=[("", "–"), *choices])
        if self.campaign.criterion.compares:  # Only first responses are compared.
            self.fields["k"].widget = forms.HiddenInput()
        if len(self.campaign.criteria) > 1:
            hint = _("It is measured on the main criterion, %s.")
            self.fields["measure"].help_text = hint % self.campaign.criterion.name

    def current(self) -> dict[str, Any]:
        if (plan := plan_of(self.campaign)) is None:
            return {}
        pair = {"first": plan.first, "second": plan.second, "posts": plan.posts.value}
        if not plan.measure:
            return pair
        measure = self._parsed(plan.measure)
        return pair | {"measure": measure.at(None).key, "k": measure.depth}

    def frozen(self) -> list[str]:
        return list(MainComparison.base_fields) if changes.is_frozen(self.campaign, "plan") else []

    @transaction.atomic
    def perform(self, **chosen: Any) -> None:
        usual = Measure.usual(self.campaign.criterion).key
        key = chosen["measure"] or (usual if chosen["k"] else "")
        pair = [chosen["first"], chosen["second"]]
        if any(pair) and len(set(pair).intersection(comparable_names(self.campaign))) < 2:
            raise UserError(_("A comparison needs two different systems of this campaign."))
        if key:
            measure = self._parsed(key)
            key = measure.at(measure.depth or chosen["k"]).key
        changes.change_plan(
            self.campaign,
            who=self.user.username,
            measure=key,
            comparison=pair if any(pair) else [],
            posts_rule="" if chosen["posts"] == Skipped.COMMON else chosen["posts"],
        )
        self.check_together()

    def check_together(self) -> None:
        """Refuse what has just been stored, if it does not fit the goal."""
        check_terms(lock(self.campaign))

    def _parsed(self, key: str) -> Measure:
        return Measure.parse(key, self.campaign.criterion, grouped=self.campaign.grouping)


class Practice(Operation):
    heading = _("Practice round")
    intro = _("Each labeler rates these first, and is told the right level at once.")
    back, use = "set-up", KnownAnswer.Use.PRACTICE

    file = UserFileField(
        label=_("File"),
        required=False,
        help_text=_(
            "A table with the columns post, response, label and, if you like, explanation. "
            "A label may be several levels with commas. The file replaces the present ones."
        ),
    )
    remove = forms.BooleanField(
        label=_("Remove the present ones"), required=False, widget=forms.HiddenInput
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field = self.fields["file"]
        if self.campaign.has_pairs:
            more = _("A pair has response_a and response_b, and its label is a, b or tie.")
            field.help_text = f"{field.help_text} {more}"
        if len(ratings := ratings_in(self.campaign.criteria)) > 1:
            more = _("In place of label, give a column for any of these criteria: %s.")
            names = ", ".join(each.name for each in ratings)
            field.help_text = f"{field.help_text} {more % names}"

    def clean(self) -> None:
        with errors_shown_on(self), transaction.atomic():
            lock_draft(self.campaign)
        has_file, removes = (bool(self.cleaned_data.get(name)) for name in ("file", "remove"))
        if not self.errors and has_file == removes:
            self.add_error(
                None,
                _(
                    "Nothing was changed. Give a file, or else remove them under Set-up "
                    "(in the API, send remove)."
                ),
            )

    def read_files(self) -> None:
        read_known_answers(self.campaign, self.use, self.cleaned_data["file"])

    def perform(self, **chosen: Any) -> None:
        if chosen["remove"]:
            remove_known_answers(self.campaign, self.use)
        else:
            set_known_answers(self.campaign, self.use, chosen["file"])


class Checks(Practice):
    heading = _("Hidden checks")
    intro = _(
        "These are mixed in among the real responses. Give one of the campaign's posts, or leave "
        "the post empty for a response that has the same level after any."
    )
    use = KnownAnswer.Use.CHECK
