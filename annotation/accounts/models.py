from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A site administrator (`is_superuser`), or someone with a role in a campaign."""

    api_token_digest = models.CharField(max_length=64, unique=True, null=True, blank=True)
    api_token_expires_at = models.DateTimeField(null=True, blank=True)
