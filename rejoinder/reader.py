"""Requests that read a whole study are answered by a process of their own, one at a time.

So however large a study is, it costs labelers neither the interpreter nor their server's memory.
"""

import io
import json
import logging
import multiprocessing
import signal
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from tempfile import SpooledTemporaryFile
from threading import Lock, Semaphore
from typing import IO, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import FileWrapper

from rejoinder import startup

logger = logging.getLogger(__name__)

Reply = tuple[str, list[tuple[str, str]], bytes | IO[bytes]]

_CHUNK_BYTES = 65_536
_MOST_WAITING = 6  # Each holds one of the server's threads.
_LONGEST_SECONDS = 600
_OTHER_READINGS = {"download", "mechanisms", "quality", "review", "ask-judge", "judge-requests"}


class _Body(SpooledTemporaryFile[bytes]):
    def read(self, size: int = -1) -> bytes:
        """Read one chunk at most: Waitress asks for megabytes, which each thread would keep."""
        return super().read(min(size, _CHUNK_BYTES))


class WithReader:
    def __init__(self, application: WSGIApplication, host_name: str) -> None:
        self._application, self._host_name = application, host_name
        self._turn, self._room = Lock(), Semaphore(_MOST_WAITING)
        self._start()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_reading = environ["REQUEST_METHOD"] in {"GET", "HEAD"}
        if not (is_reading and _reads_a_study(environ["PATH_INFO"])):
            return self._application(environ, start_response)
        status, headers, body = self._reply_to(environ)
        start_response(status, list(headers))
        return [body] if isinstance(body, bytes) else environ["wsgi.file_wrapper"](body)

    def _reply_to(self, environ: WSGIEnvironment) -> Reply:
        if "HTTP_RESULTS_VERSION" in environ and self._turn.locked():
            return "204 No Content", [], b""  # A live page soon asks again.
        if not self._room.acquire(blocking=False):
            return _unavailable(environ, "Other results are being computed.", ("Refresh", "3"))
        with ExitStack() as stack, self._turn:
            stack.callback(self._room.release)
            if not self._process.is_alive():
                self._start()
            try:
                self._pipe.send({key: each for key, each in environ.items() if type(each) is str})
                return self._receive()
            except (EOFError, OSError) as error:
                logger.error("The reader failed on %s: %r", environ["PATH_INFO"], error)
                self._process.kill()  # Part of its reply may still be in the pipe.
                self._process.join()
                return _unavailable(environ, "The server may be short of memory or disk.")

    def _receive(self) -> Reply:
        """Receive the whole reply at once, so that a slow download holds nobody up."""
        if not self._pipe.poll(_LONGEST_SECONDS):
            raise TimeoutError
        status, headers = self._pipe.recv()
        body = _Body(_CHUNK_BYTES)
        while chunk := self._pipe.recv_bytes():
            body.write(chunk)
        body.seek(0)
        return status, headers, body

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_answer, args=[theirs, self._host_name], daemon=True)
        self._process.start()
        theirs.close()


def _unavailable(environ: WSGIEnvironment, cause: str, *headers: tuple[str, str]) -> Reply:
    is_api = environ["PATH_INFO"].startswith("/api/")
    kind = "Content-Type", "application/json" if is_api else "text/plain"
    body = json.dumps({"detail": cause}) if is_api else cause
    return "503 Service Unavailable", [kind, ("Retry-After", "3"), *headers], body.encode()


def _reads_a_study(path: str) -> bool:
    from django.urls import Resolver404, resolve

    from annotation.results.pages.views import TABS

    try:
        name = (resolve(path).url_name or "").removeprefix("api-")
    except Resolver404:
        return False
    return name in TABS or name in _OTHER_READINGS


def _answer(pipe: Connection, host_name: str) -> None:
    """Answer requests until the pipe closes, as it does when the server ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    application = startup.load_application(host_name)

    def start_response(status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
        pipe.send((status, headers))

    with suppress(EOFError, ConnectionError):
        while True:
            response: Any = application(pipe.recv() | {"wsgi.input": io.BytesIO()}, start_response)
            for chunk in FileWrapper(io.BytesIO(response.content), _CHUNK_BYTES):
                pipe.send_bytes(chunk)
            pipe.send_bytes(b"")
            response.close()
