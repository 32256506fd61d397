"""The real settings, in a home of their own."""

import os
import tempfile

_home = tempfile.TemporaryDirectory(prefix="rejoinder-tests-")
os.environ["REJOINDER_HOME"] = _home.name
for _name in ("DATABASE_URL", "REDIS_URL", "REJOINDER_PUBLIC_URL", "REJOINDER_STORAGE"):
    os.environ.pop(_name, None)

from rejoinder.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # Fast.
