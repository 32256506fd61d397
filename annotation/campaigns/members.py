"""A campaign's admins and researchers."""

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.accounts.actions import create_user
from annotation.accounts.links import login_link
from annotation.accounts.models import User
from annotation.campaigns.models import Campaign, Membership
from models_core.errors import UserError


@transaction.atomic
def add_member(campaign: Campaign, *, name: str, role: str, by: User) -> str | None:
    """Give someone a role, and return their one-time link if the account is new.

    A link for an existing account would let one campaign's admin take it over.
    """
    if name == by.username and not by.is_superuser:
        raise UserError(_("Only another admin can change your role."))
    existing = User.objects.filter(username=name).first()
    user = existing or create_user(name)
    Membership.objects.update_or_create(campaign=campaign, user=user, defaults={"role": role})
    return None if existing else login_link(user)


def remove_member(campaign: Campaign, *, name: str, by: User) -> None:
    """Their labels stay. So that a campaign keeps an admin, nobody removes themself."""
    others = campaign.memberships.exclude(user=by)
    if not others.filter(user__username=name).delete()[0]:
        raise UserError(_("There is no other member named %s.") % name)
