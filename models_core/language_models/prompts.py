"""A post as a language model is asked it, one turn at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from models_core.text.turns import ASSISTANT, USER, replies_needed


class Prompt(NamedTuple):
    turns: Sequence[str]
    number: int = 0
    """Which of the post's responses this is. Each has a seed of its own."""
    roles: Sequence[str] = ()
    earlier: Sequence[str] = ()
    """The model's replies so far, if the post ends in several turns of the user's."""
    schema: dict[str, Any] | None = None
    """A JSON schema that the reply is held to, where the model can be."""

    @property
    def is_answered(self) -> bool:
        return len(self.earlier) >= replies_needed(self.roles)

    def with_context(self, context: str) -> "Prompt":
        """Put a context before the user's first turn: labelers judge the reply in its light."""
        if not context:
            return self
        turns, first = list(self.turns), self.roles.index(USER) if USER in self.roles else 0
        turns[first] = f"{context}\n\n{turns[first]}"
        return self._replace(turns=turns)

    def so_far(self) -> list[tuple[str, str]]:
        """List each role and text up to the next turn to answer, with the model's own replies."""
        given = list(zip(self.roles, self.turns, strict=True))
        opening = len(given) - replies_needed(self.roles) + 1
        chat = given[:opening]
        for reply, next_turn in zip(self.earlier, given[opening:], strict=False):
            chat += [(ASSISTANT, reply), next_turn]
        return chat


TRIAL = Prompt(["This is a trial of Rejoinder. Please greet us in one sentence."])
"""Shows whether a model answers at all. No study would ask it, so anyone may read the reply."""
