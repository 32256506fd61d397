"""A campaign's admins and researchers."""

from django.db import transaction

from annotation.accounts.actions import create_user
from annotation.accounts.links import login_link
from annotation.accounts.models import User
from annotation.campaigns.models import Campaign, Membership


@transaction.atomic
def add_member(campaign: Campaign, *, name: str, role: str) -> str | None:
    """Give someone a role, and return their one-time link if the account is new.

    A link for an existing account would let one campaign's admin take it over.
    """
    existing = User.objects.filter(username=name).first()
    user = existing or create_user(name)
    Membership.objects.update_or_create(campaign=campaign, user=user, defaults={"role": role})
    return None if existing else login_link(user)
