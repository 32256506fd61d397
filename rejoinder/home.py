"""The folder that holds all state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def home_folder() -> Path:
    home = Path(os.environ.get("REJOINDER_HOME") or "~/.rejoinder").expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def setup_lock(home: Path) -> FileLock:
    """Keeps processes that start together from each setting the home up."""
    return FileLock(home / "setup.lock")


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        with setup_lock(home):
            if not path.exists():
                partial = path.with_suffix(".partial")
                partial.touch(mode=0o600)
                partial.write_text(secrets.token_urlsafe(50))
                partial.replace(path)
    return path.read_text()
