from django.core.exceptions import ValidationError

from annotation.accounts.models import User
from models_core.errors import UserError

FIRST_ADMIN = "admin"


def create_user(name: str, *, site_admin: bool = False) -> User:
    """An account with no password, which its owner sets through a one-time link."""
    user = User(username=name, is_superuser=site_admin)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from error
    user.save()
    return user


def first_admin_without_password() -> User | None:
    """The site administrator to welcome, until one has set a password."""
    admins = list(User.objects.filter(is_superuser=True).order_by("pk"))
    if any(admin.has_usable_password() for admin in admins):
        return None
    if admins:
        return admins[0]
    # Someone else may have been given that name for a role in a campaign.
    taken = User.objects.filter(username=FIRST_ADMIN).exists()
    return create_user(f"site-{FIRST_ADMIN}" if taken else FIRST_ADMIN, site_admin=True)
