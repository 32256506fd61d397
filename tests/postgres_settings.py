"""The tests' settings, on a PostgreSQL server that lasts as long as they do."""

import atexit
from contextlib import ExitStack

import environ

from benchmarks.services import postgres_server
from tests.settings import *  # noqa: F403

_stack = ExitStack()
atexit.register(_stack.close)
_server = _stack.enter_context(postgres_server())
DATABASES = {"default": environ.Env.db_url_config(f"{_server.url}/postgres")}
