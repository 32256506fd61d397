"""Asking an OpenAI-compatible chat endpoint."""

import json
import os
import random
import re
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
import openai

from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.language_models.prompts import Prompt
from models_core.language_models.replies import ChatReply, Problem
from models_core.language_models.server_errors import in_words
from models_core.language_models.settings import Endpoint
from models_core.language_models.speaker import Interruption, StoppedError

TIMEOUT_SECONDS = 600
WAITS = (1, 2, 4, 8, 15, 30, 30, 30)
"""Seconds before each retry. Together they outlast a quota that is counted by the minute."""

_LONGEST_WAIT = 120
_RECONNECTIONS = 4
_FINISHED = {"", "stop", "eos", "eos_token", "end_turn", "stop_sequence"}
_FILTERED = {"content_filter", "refusal", "sensitive"}
_BROKEN_OFF = re.compile(r"error|abort|cancel|resource|timeout|overload")
_BUSY = {408, 409, 429}
_MAY_BE_THE_POST = {400, 403, 413, 422}
_ABOUT_THE_KEY = re.compile(r"\bkey\b|api.?key|credential|bearer", re.IGNORECASE)
_ABOUT_THE_ACCOUNT = re.compile(r"\b(credits?|balance|billing|quota)\b|api.?key", re.IGNORECASE)
_ABOUT_THE_SCHEMA = re.compile(
    r"response.?format|json.?(schema|mode)|structured.?output|\bgrammar\b", re.IGNORECASE
)
_CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))


# The client's own types are not checked against what a server sends.
class _Part(msgspec.Struct):
    type: str
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None
    error: Any = None


class _Completion(msgspec.Struct):
    choices: list[_Choice] | None = None
    model: str | None = None
    system_fingerprint: str | None = None
    error: Any = None


class EndpointSpeaker:
    """Asks with a request for each reply, as many servers ignore `n`.

    A fault of the server's raises a UserError, and so is never recorded as the model's reply.
    """

    is_remote = True

    def __init__(
        self, settings: Endpoint, *, retries: int = len(WAITS), timeout: float = TIMEOUT_SECONDS
    ) -> None:
        self.settings, self.concurrency = settings, settings.concurrency
        self._retries, self._timeout = retries, timeout
        self._takes_seeds, self._takes_schemas, self._has_answered = True, True, False
        self._key = os.environ.get(settings.key_variable, "").strip()
        if settings.key_variable and not (
            self._key and self._key.isascii() and self._key.isprintable()
        ):
            missing = _("%s holds no key in the worker's environment. Set it there, and restart.")
            raise UserError(missing % settings.key_variable)
        # Left to itself, the client would send OpenAI's key and account to any other server.
        private: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        self._client = openai.OpenAI(
            base_url=settings.url.rstrip("/").removesuffix("/chat/completions"),
            api_key=self._key or "none",
            default_headers=None if settings.is_openai else private,
            max_retries=0,  # Its own cannot be stopped, and repeat a request that timed out.
            timeout=openai.Timeout(timeout, connect=5),
        )

    def reply(self, prompt: Prompt, interruption: Interruption | None = None) -> ChatReply:
        seed = self.settings.seed_for(prompt) if self._takes_seeds else None
        prompt = prompt if self._takes_schemas else prompt._replace(schema=None)
        return self._reply(prompt, seed, interruption or Interruption())

    def _reply(self, prompt: Prompt, seed: int | None, interruption: Interruption) -> ChatReply:
        try:
            return self._read(self._send_patiently(prompt, seed, interruption), seed)
        except openai.APIStatusError as error:
            status, said, failure = error.status_code, self._said(error), self._explained(error)
        if status not in _MAY_BE_THE_POST or _ABOUT_THE_ACCOUNT.search(said):
            raise UserError(failure)
        if prompt.schema and _ABOUT_THE_SCHEMA.search(said):
            unbound = self._reply(prompt._replace(schema=None), seed, interruption)
            if unbound.problem != Problem.REJECTED:
                self._takes_schemas = False
            return unbound
        if seed is None or not re.search(r"\bseed\b", said, re.IGNORECASE):
            return ChatReply.of("", Problem.REJECTED, seed, failure)
        unseeded = self._reply(prompt, None, interruption)
        if unseeded.problem != Problem.REJECTED:
            self._takes_seeds = False
        return unseeded

    def _send_patiently(
        self, prompt: Prompt, seed: int | None, interruption: Interruption
    ) -> bytes:
        """Send a request, and send it again while the server is busy or briefly away."""
        for retry in count():
            if interruption.stop.is_set():
                break
            try:
                return self._send(prompt, seed)
            except (openai.APIStatusError, openai.APIConnectionError) as error:
                if (seconds := self._wait_after(error, retry)) is None:
                    if isinstance(error, openai.APIStatusError):
                        raise
                    raise UserError(self._explained(error)) from None
                interruption.delay = " ".join(
                    [self._explained(error), _("It will be asked again.")]
                )
            interruption.stop.wait(seconds)
            interruption.delay = ""
        raise StoppedError

    def _send(self, prompt: Prompt, seed: int | None) -> bytes:
        settings = self.settings
        limit = "max_completion_tokens" if settings.is_openai else "max_tokens"
        fields: dict[str, Any] = {
            "messages": settings.messages(prompt),
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            limit: settings.max_tokens,
            "seed": seed,
        }
        if prompt.schema:
            held_to = {"name": "reply", "strict": True, "schema": prompt.schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": held_to}
        sent = self._client.chat.completions.with_raw_response.create(
            model=settings.model,
            extra_body=settings.extra,
            **{name: value for name, value in fields.items() if value is not None},
        )
        self._has_answered = True
        return sent.content

    def _wait_after(self, error: openai.APIError, retry: int) -> float | None:
        """Give the seconds to wait before asking again, or None if that would not help."""
        if retry >= self._retries or _is_silence(error):  # It may be at work, and charging for it.
            return None
        usual = WAITS[retry] * random.uniform(1, 1.25)
        if not isinstance(error, openai.APIStatusError):
            # An address that has never answered is more likely wrong than away.
            return usual if self._has_answered and retry < _RECONNECTIONS else None
        is_busy = error.status_code in _BUSY or error.status_code >= 500
        if not is_busy or error.code == "insufficient_quota":
            return None
        asked = error.response.headers.get("Retry-After", "")
        seconds = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else usual
        return seconds if seconds <= _LONGEST_WAIT else None

    def _read(self, body: bytes, seed: int | None) -> ChatReply:
        try:
            completion = msgspec.convert(json.loads(body), _Completion)
        except ValueError:
            completion = _Completion()
        choice = next(iter(completion.choices or ()), _Choice())
        content, ending = choice.message.content or "", (choice.finish_reason or "").lower()
        if error := completion.error or choice.error or (_BROKEN_OFF.search(ending) and ending):
            failed = _("The endpoint of %s failed while it answered.") % self.settings.model
            raise UserError(f"{failed} {in_words(error, key=self._key)}")
        if not completion.choices:
            strange = _("The endpoint of %s sent something other than a chat completion.")
            raise UserError(f"{strange % self.settings.model} {_check_the_address()}")

        if isinstance(content, list):
            content = "".join(part.text for part in content if part.type == "text")
        problem = None if ending in _FINISHED else Problem.CUT_OFF
        if choice.message.refusal or ending in _FILTERED:
            problem = Problem.REFUSED
        version = f"{completion.model or self.settings.model} {completion.system_fingerprint or ''}"
        return ChatReply.of(content, problem, seed, version.strip())

    def _said(self, error: openai.APIStatusError) -> str:
        return in_words(error.body, key=self._key)

    def _explained(self, error: openai.APIError) -> str:
        model = self.settings.model
        if _is_silence(error):
            silent = _("The endpoint of {model} was silent for {seconds:g} seconds.")
            return silent.format(model=model, seconds=self._timeout)
        if not isinstance(error, openai.APIStatusError):
            unreachable = _("The endpoint of %s cannot be reached. Is it running at that address?")
            cause = in_words(re.sub(r"\[Errno -?\d+] ", "", str(error.__cause__)), key=self._key)
            return " ".join(filter(None, [unreachable % model, cause, self._container_hint()]))

        status, said = error.status_code, self._said(error)
        if status == 401 or (status == 403 and _ABOUT_THE_KEY.search(said)):
            # Servers quote a wrong key back, in forms that we could not all hide.
            said = _("Check the key.") if self._key else _("It needs a key. Name its variable.")
        elif status in {404, 405}:
            said = " ".join([said, _("Check the model's name."), _check_the_address()]).strip()
        answered = _("The endpoint of {model} answered {status}.")
        return f"{answered.format(model=model, status=status)} {said}".strip()

    def _container_hint(self) -> str:
        is_local = urlsplit(self.settings.url).hostname in {"localhost", "127.0.0.1", "::1"}
        if is_local and any(mark.exists() for mark in _CONTAINER_MARKS):
            return _("In a container, localhost is the worker itself. Try host.docker.internal.")
        return ""


def _is_silence(error: openai.APIError) -> bool:
    """Tell whether the server took the connection, and then sent nothing in time."""
    # By name, as the client's HTTP library differs between its versions.
    never_connected = type(error.__cause__).__name__ == "ConnectTimeout"
    return isinstance(error, openai.APITimeoutError) and not never_connected


def _check_the_address() -> str:
    return _("Check the address, which usually ends in /v1.")
