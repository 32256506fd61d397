"""A real site on loopback, with a home of its own, for benchmarks."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

_COMMAND = (sys.executable, "-m", "rejoinder")


@dataclass(frozen=True)
class Site:
    admin: httpx.Client
    environment: dict[str, str]

    def run(self, *arguments: object) -> bytes:
        command = [*_COMMAND, *map(str, arguments)]
        return subprocess.check_output(command, env=self.environment)


@contextmanager
def running_site() -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"REJOINDER_HOME": home}
        command = [*_COMMAND, "serve", "--port", "0", "--no-sample"]
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                links = (re.search(r"(http://[^/]+)/welcome/\S+", line) for line in server.stdout)
                link = next(filter(None, links))
                with httpx.Client(
                    base_url=link[1], follow_redirects=True, trust_env=False, timeout=120
                ) as admin:
                    page = admin.get(link[0])
                    admin.headers["X-CSRFToken"] = admin.cookies["rejoinder_csrf"]
                    admin.post(
                        page.url, data=dict.fromkeys(("new_password1", "new_password2"), home)
                    )
                    admin.headers["X-CSRFToken"] = admin.cookies["rejoinder_csrf"]
                    yield Site(admin, environment)
            finally:
                server.send_signal(signal.SIGINT)
