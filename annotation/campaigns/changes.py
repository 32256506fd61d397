"""Changing a campaign's settings. Those that labelers would notice are for a draft alone."""

from collections.abc import Collection
from itertools import chain
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.campaigns.design_faults import check_baseline
from annotation.campaigns.goals import check_terms, note_revision
from annotation.campaigns.lifecycle import lock, lock_draft
from annotation.campaigns.models import Campaign, Event, Pursuit, Stage, System
from annotation.campaigns.settings import SETTINGS
from annotation.criteria.kinds import Criteria, as_data, main_of, ratings_in
from annotation.criteria.levels import Levels, check_level_count
from annotation.scoring.measures import Measure
from models_core.errors import UserError

_FIXED_BY_GOAL = {"seed_of", "plan"}
_NEVER_FROZEN = {"in_recall_pool"} | {n for n, s in SETTINGS.items() if not s.freezes}
_FREE_IF_UPLOADED = {"title", "display", "acceptable_from", "criteria", "criteria_file"}


def is_frozen(campaign: Campaign, setting: str) -> bool:
    if campaign.stage == Stage.DRAFT:
        return False
    if setting in _FIXED_BY_GOAL:
        return campaign.has_goal
    if setting in _NEVER_FROZEN or (setting == "budget" and campaign.budget is not None):
        return False
    return campaign.collects or setting not in _FREE_IF_UPLOADED


def check_keys(criteria: Criteria) -> None:
    for each in criteria:
        if isinstance(each, Levels):
            check_level_count(each.levels)


@transaction.atomic
def change_settings(campaign: Campaign, **fields: Any) -> None:
    campaign = lock(campaign)
    had_measure = _has_main_measure(campaign)
    changed = _change(campaign, campaign, **fields)
    if "baseline" in changed:
        check_baseline(campaign)
    if "grouping" in changed and not campaign.criterion.has_threshold:
        raise UserError(_("Grouping needs a lowest acceptable level on the first criterion."))
    if had_measure and not _has_main_measure(campaign):
        cause = _("The main measure, %s, needs grouping. Change that measure first.")
        raise UserError(cause % campaign.main_measure)
    check_terms(campaign)


@transaction.atomic
def change_goal(campaign: Campaign, *, who: str, **fields: Any) -> None:
    """Change a draft's goal, or raise a budget. The caller checks that the terms fit together."""
    campaign = lock(campaign)
    before = campaign.budget
    if "budget" in _change(campaign, campaign, **fields) and campaign.stage != Stage.DRAFT:
        assert before is not None
        if (campaign.budget or 0) < before:
            raise UserError(_("Once the campaign is open, its budget can only be raised."))
        _log_once_opened(campaign, who, Event.What.BUDGET, f"{before} → {campaign.budget}")
        note_revision(campaign)


@transaction.atomic
def go_on(campaign: Campaign, *, who: str) -> None:
    """Deal every system on the remaining posts, although the goal is met."""
    campaign = lock(campaign)
    if not any(each.is_met for each in Pursuit.objects.filter(campaign=campaign)):
        raise UserError(_("The campaign has not stopped for a goal that is met."))
    if not campaign.goes_on:
        campaign.goes_on = True
        campaign.save(update_fields=["goes_on"])
        campaign.events.create(who=who, what=Event.What.WENT_ON, subject="")


@transaction.atomic
def change_criteria(campaign: Campaign, criteria: Criteria, *, who: str) -> None:
    """Replace a draft's criteria, or change how uploaded labels are analysed."""
    campaign = lock(campaign)
    before = campaign.criteria
    if criteria == before:
        return
    kept = {old.name for old in before if any(new.reads_as(old) for new in criteria)}
    if campaign.collects:
        lock_draft(campaign)
        check_keys(criteria)
        used = set(chain(*campaign.known_answers.values_list("right", flat=True)))
        if lost := [old.name for old in before if old.name in used - kept]:
            cause = _(
                "Practice or checks give right answers for: %s. Remove them before you change "
                "such a criterion's name or scale."
            )
            raise UserError(cause % ", ".join(lost))
    elif not len(kept) == len(before) == len(criteria) or criteria[0].name != before[0].name:
        raise UserError(
            _("Uploaded labels keep their criteria and scales. To change those, upload them again.")
        )
    had_measure = campaign.stage == Stage.DRAFT and _has_main_measure(campaign)
    campaign.criteria_data = as_data(criteria)
    campaign.grouping &= main_of(criteria).has_threshold or not campaign.collects
    campaign.save(update_fields=["criteria_data", "grouping"])
    del campaign.criteria
    if had_measure and not _has_main_measure(campaign):
        cause = _("The new main criterion lacks the main measure, %s. Change that first.")
        raise UserError(cause % campaign.main_measure)
    check_terms(campaign)
    _log_new_readings(campaign, who, before, criteria)


def _has_main_measure(campaign: Campaign) -> bool:
    """Say whether a main measure is named, and the main criterion and grouping can give it."""
    if not campaign.main_measure:
        return False
    try:
        Measure.parse(campaign.main_measure, campaign.criterion, grouped=campaign.grouping)
    except UserError:
        return False
    return True


def _log_new_readings(campaign: Campaign, who: str, before: Criteria, after: Criteria) -> None:
    earlier = {each.name: each for each in ratings_in(before)}
    for new in ratings_in(after):
        old, name = earlier.get(new.name, new), f"{new.name}: " * (len(after) > 1)
        was, now = (getattr(each, "acceptable_from", None) or "–" for each in (old, new))
        if was != now:
            _log_once_opened(campaign, who, Event.What.ACCEPTABLE, f"{name}{was} → {now}")
        if old.lower_is_better != new.lower_is_better:
            change = f"{name}lower_is_better={str(new.lower_is_better).lower()}"
            _log_once_opened(campaign, who, Event.What.PLAN, change)


@transaction.atomic
def change_system(system: System, *, who: str, **fields: Any) -> None:
    campaign = lock(system.campaign)
    changed = _change(campaign, system, **fields)
    pool = campaign.systems.filter(in_recall_pool=True).values_list("name", flat=True)
    if not pool:
        raise UserError(_("The recall pool needs at least one system."))
    if "in_recall_pool" in changed:
        _log_once_opened(campaign, who, Event.What.RECALL_POOL, ", ".join(pool))
    if "seed_of" in changed:
        _log_once_opened(
            campaign, who, Event.What.SEEDS, f"{system.name} → {system.seed_of or '–'}"
        )


@transaction.atomic
def change_plan(
    campaign: Campaign, *, who: str, measure: str, comparison: list[str], posts_rule: str
) -> None:
    def plan() -> str:
        rule = campaign.posts_rule and f"posts={campaign.posts_rule}"
        parts = [campaign.main_measure, *campaign.main_comparison, rule]
        return " · ".join(filter(None, parts)) or "–"

    campaign = lock(campaign)
    before, campaign.main_measure, campaign.main_comparison = plan(), measure, comparison
    campaign.posts_rule = posts_rule
    if plan() != before:
        if is_frozen(campaign, "plan"):
            raise UserError(_("The goal rests on these, so opening the campaign fixed them."))
        campaign.save(update_fields=["main_measure", "main_comparison", "posts_rule"])
        _log_once_opened(campaign, who, Event.What.PLAN, f"{before} → {plan()}")


def choose_recall_pool(campaign: Campaign, names: Collection[str]) -> None:
    if unknown := set(names).difference(campaign.systems.values_list("name", flat=True)):
        raise UserError(_("The campaign has no system named %s.") % min(unknown))
    campaign.systems.exclude(name__in=names).update(in_recall_pool=False)


def _change(campaign: Campaign, row: Campaign | System, **fields: Any) -> list[str]:
    changed = [name for name, value in fields.items() if getattr(row, name) != value]
    if any(is_frozen(campaign, name) for name in changed):
        lock_draft(campaign)
    for name in changed:
        setattr(row, name, fields[name])
    row.save(update_fields=changed)
    return changed


def _log_once_opened(campaign: Campaign, who: str, what: Event.What, subject: str) -> None:
    """Log a change of analysis, unless it is a draft's: later, results may have been seen."""
    if campaign.stage != Stage.DRAFT:
        campaign.events.create(who=who, what=what, subject=subject)
