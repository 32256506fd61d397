"""Each way of running the site, and the faults that can befall it."""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks.services import Postgres, Redis, postgres_server, redis_server, wait_for
from benchmarks.site import Site, running_site

Faults = dict[str, Callable[[], None]]

_WORKER_TIMEOUT = 3
_SETTINGS = {"REJOINDER_WORKER_TIMEOUT": str(_WORKER_TIMEOUT), "CUDA_VISIBLE_DEVICES": ""}
_OUTAGE_SECONDS = 1


@contextmanager
def embedded() -> Iterator[tuple[Site, Faults]]:
    with running_site(**_SETTINGS) as site:
        yield site, _of_our_processes(site)


@contextmanager
def with_servers() -> Iterator[tuple[Site, Faults]]:
    with (
        postgres_server() as postgres,
        redis_server() as redis,
        running_site(
            DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url, **_SETTINGS
        ) as site,
    ):
        for _ in range(2):
            site.start("worker")
        restarts = {
            "restart PostgreSQL": partial(_restart, site, postgres),
            "restart Redis empty": partial(_restart, site, redis),
        }
        yield site, _of_our_processes(site) | restarts


STACKS = {"sqlite": embedded, "postgres": with_servers}


def _of_our_processes(site: Site) -> Faults:
    return {
        "kill the web process": partial(_kill_web, site),
        "kill a worker": partial(_kill_worker, site),
        "freeze a worker": partial(_freeze_worker, site),
    }


def _kill_web(site: Site) -> None:
    site.server.kill()
    site.server.wait()
    time.sleep(0.2)  # For its further processes to let the port go.
    site.serve()


def _kill_worker(site: Site) -> None:
    os.kill(_busy_worker(site), signal.SIGKILL)
    if "REDIS_URL" in site.environment:  # As Compose or systemd would.
        _await_new_worker(site, after=lambda: site.start("worker"))


def _freeze_worker(site: Site) -> None:
    """For so long that its job is given up on."""
    os.kill(pid := _busy_worker(site), signal.SIGSTOP)
    time.sleep(1.5 * _WORKER_TIMEOUT)
    os.kill(pid, signal.SIGCONT)


def _restart(site: Site, server: Postgres | Redis) -> None:
    _busy_worker(site)
    server.kill()
    time.sleep(_OUTAGE_SECONDS)
    server.start()


def _await_new_worker(site: Site, *, after: Callable[[], object]) -> None:
    ready = len(site.worker_pids())
    after()
    wait_for(lambda: len(site.worker_pids()) > ready, "a new worker")


def _busy_worker(site: Site) -> int:
    """The process id of one of this site's own, which has begun a job since we looked."""

    def running() -> set[tuple[int, int, str]]:
        return set(site.query("select id, attempt, worker from jobs_job where state = 'running'"))

    before = running()
    name = wait_for(lambda: running() - before, "a worker to begin a job").pop()[2]
    return next(pid for pid in site.worker_pids() if name.startswith(f"batch-{pid}@"))
