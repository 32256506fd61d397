from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from annotation.accounts.models import User


def signed_in_user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def access_site_admin(request: HttpRequest) -> User:
    user = signed_in_user(request)
    if not user.is_superuser:
        raise PermissionDenied
    return user
