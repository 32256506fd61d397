from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """A site administrator (`is_superuser`), or someone with a role in a campaign."""
