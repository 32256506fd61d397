"""Bearer tokens, of which the database holds only hashes."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.utils import timezone
from rest_framework.authentication import get_authorization_header
from rest_framework.request import Request

from annotation.accounts.limits import DEFAULT_API_TOKEN_DAYS
from annotation.accounts.models import User


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def bearer_digest(request: Request) -> str | None:
    scheme, _, token = get_authorization_header(request).decode("latin-1").partition(" ")
    return digest_of(token.strip()) if scheme.lower() == "bearer" else None


def new_api_token(user: User, days: int = DEFAULT_API_TOKEN_DAYS) -> str:
    """It can do all that the user can. Any earlier one stops working."""
    token = secrets.token_hex(20)
    _keep(user, digest_of(token), timezone.now() + timedelta(days=days))
    return token


def revoke_api_token(user: User) -> None:
    _keep(user, None, None)


def holder_of_api_token(request: Request) -> User | None:
    current = User.objects.filter(is_active=True, api_token_expires_at__gt=timezone.now())
    return current.filter(api_token_digest=bearer_digest(request) or "").first()


def _keep(user: User, digest: str | None, expires_at: datetime | None) -> None:
    user.api_token_digest, user.api_token_expires_at = digest, expires_at
    user.save(update_fields=["api_token_digest", "api_token_expires_at"])
