"""Bearer tokens, of which the database holds only hashes."""

import hashlib
import secrets

from rest_framework.authentication import get_authorization_header
from rest_framework.request import Request

from annotation.accounts.models import User


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def bearer_digest(request: Request) -> str | None:
    scheme, _, token = get_authorization_header(request).decode("latin-1").partition(" ")
    return digest_of(token.strip()) if scheme.lower() == "bearer" else None


def new_api_token(user: User) -> str:
    """It can do all that the user can. Any earlier one stops working."""
    token = secrets.token_hex(20)
    user.api_token_digest = digest_of(token)
    user.save(update_fields=["api_token_digest"])
    return token
