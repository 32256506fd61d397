"""Letting labelers have a draft, or what was added later. All of it passes the checks first."""

from django.utils.translation import gettext as _

from annotation.campaigns import lifecycle
from annotation.campaigns.acceptance import accept, checked, unaccepted
from annotation.campaigns.design_faults import check_design, design_fault
from annotation.campaigns.findings import Finding
from annotation.campaigns.models import Campaign, Stage
from annotation.campaigns.queries import has_waiting_additions
from annotation.labelling import seats
from models_core.errors import UserError


class NothingWaitsError(UserError):
    pass


def is_waiting(campaign: Campaign) -> bool:
    """Whether every response is in, and a draft is yet to be opened or an addition to be dealt."""
    is_due = campaign.stage == Stage.DRAFT or has_waiting_additions(campaign)
    return is_due and lifecycle.is_filled(campaign)


def deal_if_clear(campaign: Campaign) -> None:
    """Deal an addition, or open a draft that was to open by itself, unless an admin must look."""
    if not _goes_on_by_itself(campaign):
        return
    with checked(campaign) as (campaign, found):
        if not _goes_on_by_itself(campaign):
            return
        if (
            unaccepted(campaign, found)
            or design_fault(campaign)
            or not lifecycle.next_stages(campaign)
        ):
            campaign.opens_when_filled = False
            campaign.save(update_fields=["opens_when_filled"])
        else:
            _deal(campaign, found, who="")


def deal(campaign: Campaign, *, who: str, accepting: bool) -> list[Finding]:
    """Open a draft or deal an addition at an admin's word, and give the findings they accepted."""
    with checked(campaign) as (campaign, found):
        if not lifecycle.is_filled(campaign):
            raise UserError(_("Some responses are not in yet."))
        if not is_waiting(campaign):
            raise NothingWaitsError(_("Nothing in this campaign waits to be dealt."))
        check_design(campaign)
        new = unaccepted(campaign, found)
        if (threats := [each for each in new if each.is_threat]) and not accepting:
            advice = _("Mend these findings, or accept them to open the campaign all the same.")
            raise UserError(" ".join([advice, *map(str, threats)]))
        _deal(campaign, found, who=who)
        return new


def _goes_on_by_itself(campaign: Campaign) -> bool:
    return (campaign.stage != Stage.DRAFT or campaign.opens_when_filled) and is_waiting(campaign)


def _deal(campaign: Campaign, found: list[Finding], *, who: str) -> None:
    accept(campaign, found, who=who)
    if campaign.stage == Stage.DRAFT:
        lifecycle.move_to(campaign, Stage.OPEN, who=who)
    else:
        seats.reopen(lifecycle.start_round(campaign), campaign)
