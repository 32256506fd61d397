"""The embedded workers: child processes that restart if they die and end with their parent."""

import logging
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

logger = logging.getLogger(__name__)

_RESTART_AFTER_SECONDS = 1
_GRACE_SECONDS = 10


@contextmanager
def embedded_workers(queues: Iterable[str]) -> Iterator[None]:
    stopping = Event()
    keepers = [Thread(target=_keep_running, args=[queue, stopping]) for queue in queues]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stopping.set()
        for keeper in keepers:
            keeper.join()


def _keep_running(queue: str, stopping: Event) -> None:
    # -P keeps a worker.py in the current folder from standing in for ours.
    command = [sys.executable, "-P", "-m", "rejoinder", "worker", "--queue", queue, "--embedded"]
    while not stopping.is_set():
        # In a session of its own, it hears of Ctrl-C from us alone.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as child:  # noqa: S603
            while child.poll() is None and not stopping.wait(0.2):
                pass
            try:
                child.communicate(timeout=_GRACE_SECONDS)  # Closes its input: the signal to stop.
            except subprocess.TimeoutExpired:
                child.kill()
        if not stopping.wait(_RESTART_AFTER_SECONDS):
            logger.warning("The %s worker ended with %s. Restarting it.", queue, child.returncode)
