"""Asking a causal or sequence-to-sequence model of the Transformers library."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import torch

from models_core.device import choose_device
from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.language_models.prompts import Prompt
from models_core.language_models.replies import (
    ChatReply,
    Problem,
    opens_reasoning,
    without_reasoning,
)
from models_core.language_models.schemas import Schema, TokenChoices
from models_core.language_models.settings import HuggingFace
from models_core.language_models.speaker import Interruption, StoppedError

DEFAULT_MAX_TOKENS = 2048

# Nothing that comes with a model is run: no code of its own, and no pickle.
_SAFELY: dict[str, Any] = {"trust_remote_code": False}


class HuggingFaceSpeaker:
    concurrency, is_remote = 1, False

    def __init__(self, settings: HuggingFace, device: str = "auto", *, exact: bool = False) -> None:
        """Load the model, in single precision if `exact` or on a CPU.

        Loading it in another precision changes torch's default.
        """
        self.settings, self.device = settings, choose_device(device)
        with _loading(settings) as (transformers, source):
            config = transformers.AutoConfig.from_pretrained(source, **_SAFELY)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(source, **_SAFELY)
            folder = Path(transformers.utils.cached_file(source, "config.json")).parent
            dtype = torch.float32 if exact or self.device.type == "cpu" else "auto"
            self._model = _kind_of(transformers, config).from_pretrained(
                source, use_safetensors=True, dtype=dtype, **_SAFELY
            )
        self._model.to(self.device).eval()
        commit = folder.name if folder.parent.name == "snapshots" else ""
        self._made_by = f"{settings.recorded['model']} {commit}".strip()
        self._continues_text = not (config.is_encoder_decoder or self._tokenizer.chat_template)

    def reply(self, prompt: Prompt, interruption: Interruption | None = None) -> ChatReply:
        from jinja2 import TemplateError

        seed, stop = self.settings.seed_for(prompt), (interruption or Interruption()).stop
        try:
            inputs = self._tokenized(prompt)
        except TemplateError as error:  # Some take no system turn, for example.
            refusal = _("The model's chat template refuses this prompt: %s") % error
            return ChatReply.of("", Problem.REJECTED, seed, refusal)
        config, length = self._model.config, inputs["input_ids"].shape[1]
        room = self.settings.max_tokens or DEFAULT_MAX_TOKENS
        if window := getattr(config.get_text_config(), "max_position_embeddings", None):
            room = min(room, window - (0 if config.is_encoder_decoder else length))
            if length >= window:
                return ChatReply.of("", Problem.TOO_LONG, seed, self._made_by)
        # Transformers samples from torch's global generator, which is put back afterwards.
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            torch.seed() if seed is None else torch.manual_seed(seed)
            options = self._sampling(stop) | self._held_to(prompt.schema, length)
            [ids] = self._model.generate(**inputs, max_new_tokens=room, **options)
        if stop.is_set():
            raise StoppedError
        new = ids[1 if config.is_encoder_decoder else length :].tolist()

        text, ends = self._tokenizer.decode(new), self._model.generation_config.eos_token_id
        finished = len(new) < room or new[-1] in (ends if isinstance(ends, list) else [ends])
        if self._continues_text:
            text, line_end, _rest = text.lstrip().partition("\n")
            finished |= bool(line_end)
        # The marks around reasoning may be special tokens, so the others go only after it has.
        text = without_reasoning(text)
        if not opens_reasoning(text):
            for token in self._special_tokens():
                text = text.replace(token, "")
        return ChatReply.of(text, None if finished else Problem.CUT_OFF, seed, self._made_by)

    def _tokenized(self, prompt: Prompt) -> Any:
        messages, tokenizer = self.settings.messages(prompt), self._tokenizer
        if not tokenizer.chat_template:
            text = "\n".join(message["content"] for message in messages)
            ending = "\n" if self._continues_text and not self.settings.template else ""
            return tokenizer(text + ending, return_tensors="pt").to(self.device)
        return tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        ).to(self.device)

    def _sampling(self, stop: Event) -> dict[str, Any]:
        settings = self.settings
        given = {"temperature": settings.temperature, "top_p": settings.top_p}
        options: dict[str, Any] = {name: value for name, value in given.items() if value}
        if settings.temperature == 0:
            options = {"do_sample": False}
        elif options or settings.responses > 1:
            options["do_sample"] = True
        line_end = [_EndOfLine(self._tokenizer)] if self._continues_text else []
        return options | {
            "stopping_criteria": [_Stopped(stop), *line_end],
            "num_return_sequences": 1,
            "forced_eos_token_id": None,  # It would make a reply that was cut off look finished.
            "top_k": self._model.generation_config.top_k or 0,  # Not the library's own 50.
        }

    def _held_to(self, schema: Schema | None, prompt_length: int) -> dict[str, Any]:
        """Give the option with which the model can write only what fits a schema."""
        ends = self._model.generation_config.eos_token_id
        if schema is None or ends is None:
            return {}
        encode = partial(self._tokenizer.encode, add_special_tokens=False)
        choices = TokenChoices(schema, encode, ends if isinstance(ends, list) else [ends])
        start = 1 if self._model.config.is_encoder_decoder else prompt_length
        return {"prefix_allowed_tokens_fn": lambda _row, ids: choices.after(ids[start:].tolist())}

    def _special_tokens(self) -> set[str]:
        """List the tokens to leave out of a reply.

        The unknown word stays, so that the checks before opening can point it out.
        """
        added = (
            each.content for each in self._tokenizer.added_tokens_decoder.values() if each.special
        )
        return {*self._tokenizer.all_special_tokens, *added} - {self._tokenizer.unk_token}


class _Stopped:
    """Stops a model at its next token, once the reply is no longer wanted."""

    def __init__(self, stop: Event) -> None:
        self._stop = stop

    def __call__(self, ids: torch.Tensor, scores: object, **_options: object) -> torch.Tensor:
        return torch.tensor([self._stop.is_set()], device=ids.device)


class _EndOfLine:
    """Stops a model that only continues text, once it ends a line that has words."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer, self._text = tokenizer, ""

    def __call__(self, ids: torch.Tensor, scores: object, **_options: object) -> torch.Tensor:
        self._text += self._tokenizer.decode(ids[0, -1:])
        return torch.tensor(["\n" in self._text.lstrip()], device=ids.device)


def weight_bytes(settings: HuggingFace) -> int:
    """Give the size of a model's weights in single precision, without loading them."""
    with _loading(settings) as (transformers, source), torch.device("meta"):
        config = transformers.AutoConfig.from_pretrained(source, **_SAFELY)
        return 4 * int(
            _kind_of(transformers, config)
            .from_config(config, dtype=torch.float32, **_SAFELY)
            .num_parameters()
        )


def _kind_of(transformers: Any, config: Any) -> Any:
    seq2seq = config.is_encoder_decoder
    return transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM


@contextmanager
def _loading(settings: HuggingFace) -> Iterator[tuple[Any, str]]:
    # For a model with only a pickle, it would ask the Hub to convert that, in public.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    try:
        import transformers
    except ImportError as error:
        raise UserError(
            "This needs the hugging-face extra: pip install '.[hugging-face]'"
        ) from error
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    folder, name = Path(settings.model).expanduser(), settings.recorded["model"]
    if settings.is_folder and not folder.is_dir():
        raise UserError(_("%s cannot be loaded. The worker has no such folder.") % name)
    try:
        yield transformers, str(folder) if settings.is_folder else settings.model
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        if "trust_remote_code" in str(error):
            cause = _("It needs code of its own, which Rejoinder does not run.")
        raise UserError(" ".join([_("%s cannot be loaded.") % name, cause])) from error
