"""Changing a campaign's settings. Those that labelers would notice are for a draft alone."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.campaigns.lifecycle import lock, lock_draft
from annotation.campaigns.limits import MAX_LEVELS
from annotation.campaigns.models import Campaign, System
from annotation.scale import Scale
from models_core.errors import UserError

NEVER_FROZEN = ("lease_minutes", "in_recall_pool")


def check_scale(scale: Scale) -> None:
    if len(scale.levels) > MAX_LEVELS:
        raise UserError(_("A campaign's scale can have up to %d levels.") % MAX_LEVELS)


@transaction.atomic
def change_settings(campaign: Campaign, *, scale: Scale, **fields: Any) -> None:
    check_scale(scale)
    campaign = lock(campaign)
    levels = list(scale.levels)
    if levels != campaign.levels and campaign.known_answers.exists():
        raise UserError(_("Practice and checks use this scale. Remove them before you change it."))
    _change(campaign, campaign, levels=levels, acceptable_from=scale.acceptable_from, **fields)


@transaction.atomic
def change_system(system: System, **fields: Any) -> None:
    campaign = lock(system.campaign)
    _change(campaign, system, **fields)
    if not campaign.systems.filter(in_recall_pool=True):
        raise UserError(_("The recall pool needs at least one system."))


def choose_recall_pool(campaign: Campaign, names: Collection[str]) -> None:
    if unknown := set(names).difference(campaign.systems.values_list("name", flat=True)):
        raise UserError(_("The campaign has no system named %s.") % min(unknown))
    campaign.systems.exclude(name__in=names).update(in_recall_pool=False)


def _change(campaign: Campaign, row: Campaign | System, **fields: Any) -> None:
    changed = [name for name, value in fields.items() if getattr(row, name) != value]
    if set(changed).difference(NEVER_FROZEN):
        lock_draft(campaign)
    for name in changed:
        setattr(row, name, fields[name])
    row.save(update_fields=changed)
