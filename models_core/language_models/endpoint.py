"""Asking an OpenAI-compatible chat endpoint."""

import json
import os
from collections.abc import Sequence
from typing import Any

import msgspec
import openai

from models_core.errors import UserError
from models_core.language_models.replies import Problem, Reply
from models_core.language_models.settings import Endpoint

RETRIES = 5
TIMEOUT_SECONDS = 600

_LONGEST_ERROR = 400
_ENDINGS = {"length": Problem.CUT_OFF, "abort": Problem.CUT_OFF, "error": Problem.CUT_OFF}
_ENDINGS |= dict.fromkeys(("content_filter", "refusal"), Problem.REFUSED)
_ABOUT_THE_POST = {
    **dict.fromkeys(("content_filter", "content_policy", "invalid_prompt"), Problem.REFUSED),
    **dict.fromkeys(("context_length", "context length", "context size"), Problem.TOO_LONG),
}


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


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    model: str | None = None
    system_fingerprint: str | None = None


class EndpointSpeaker:
    def __init__(
        self, settings: Endpoint, *, retries: int = RETRIES, timeout: float = TIMEOUT_SECONDS
    ) -> None:
        self.settings, self.concurrency = settings, settings.concurrency
        self._key = os.environ.get(settings.key_variable, "").strip()
        if settings.key_variable and not (
            self._key and self._key.isascii() and self._key.isprintable()
        ):
            raise UserError(f"{settings.key_variable} holds no key in the worker's environment.")
        # Left to itself, the client would send OpenAI's key and account to any other server.
        private: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        self._client = openai.OpenAI(
            base_url=settings.url.rstrip("/").removesuffix("/chat/completions"),
            api_key=self._key or "none",
            default_headers=None if settings.is_openai else private,
            max_retries=retries,
            timeout=openai.Timeout(timeout, connect=5),
        )

    def reply(self, turns: Sequence[str], number: int) -> Reply:
        """One a request, as many servers ignore `n`."""
        settings, seed = self.settings, self.settings.seed_for(turns, number)
        limit = "max_completion_tokens" if settings.is_openai else "max_tokens"
        fields: dict[str, Any] = {
            "messages": settings.messages(turns),
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            limit: settings.max_tokens,
            "seed": seed,
        }
        try:
            sent = self._client.chat.completions.with_raw_response.create(
                model=settings.model,
                extra_body=settings.extra,
                **{name: value for name, value in fields.items() if value is not None},
            )
            completion = msgspec.convert(json.loads(sent.content), _Completion)
        except openai.APIStatusError as error:
            for words, problem in _ABOUT_THE_POST.items():
                if error.status_code == 400 and words in str(error.body).lower():
                    return Reply.of("", problem, seed, settings.model)
            raise self._failure(f"answered {error.status_code}", error.body) from None
        except openai.APIConnectionError as error:
            raise self._failure("cannot be reached", error.message) from None
        except ValueError as error:
            raise self._failure("sent something other than a chat completion", error) from None

        choice = next(iter(completion.choices), _Choice())
        content = choice.message.content or ""
        if isinstance(content, list):
            content = "".join(part.text for part in content if part.type == "text")
        ending = _ENDINGS.get("refusal" if choice.message.refusal else choice.finish_reason or "")
        version = (completion.model or settings.model, completion.system_fingerprint or "")
        return Reply.of(
            self._hidden(content), ending, seed, self._hidden(" ".join(version).strip())
        )

    def _failure(self, what: str, detail: object) -> UserError:
        # Servers quote a wrong key back, whole or in part.
        said = "Check the key." if what.endswith(("401", "403")) else self._hidden(str(detail))
        return UserError(f"The endpoint of {self.settings.model} {what}. {said[:_LONGEST_ERROR]}")

    def _hidden(self, text: str) -> str:
        """A short stand-in such as "ollama" is no secret, and could be an ordinary word."""
        return text.replace(self._key, "[key]") if len(self._key) > 8 else text
