"""One web process."""

import gc
import signal
import socket
import sys
from typing import Any
from urllib.parse import urlsplit

import waitress
from django.conf import settings
from django.urls import get_resolver

from models_core.files.limits import MAX_BYTES

THREADS = 6  # Two of them may be waiting for the demo.

# Each query gives up the interpreter. Beside a dashboard, it would then wait 5 ms to have it back.
_SWITCH_SECONDS = 0.0002


def server_on(listener: socket.socket, name: str) -> Any:
    """Its `run` ends in KeyboardInterrupt when the process is told to stop."""
    from rejoinder.wsgi import application

    settings.ALLOWED_HOSTS.append(name)
    _ = get_resolver().url_patterns  # So that the first visitor does not wait for imports.
    gc.freeze()
    sys.setswitchinterval(_SWITCH_SECONDS)
    # SIGINT too, as a script that starts us in the background leaves it ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    return waitress.create_server(
        application,
        sockets=[listener],
        url_scheme=urlsplit(settings.PUBLIC_URL).scheme or "http",
        url_prefix=settings.FORCE_SCRIPT_NAME or "",
        threads=THREADS,
        connection_limit=900,  # Below the usual limit of 1,024 open files.
        asyncore_use_poll=True,
        max_request_body_size=2 * MAX_BYTES + 1_000_000,  # A form can carry two files.
        **_behind(settings.PROXIES),
    )


def _behind(proxies: int) -> dict[str, object]:
    """Each proxy adds its client to a header, where the client's own entries cannot be trusted."""
    trust = {"trusted_proxy_count": proxies, "trusted_proxy_headers": "x-forwarded-for"}
    return trust | {"trusted_proxy": "*"} if proxies else {}
