"""What a user chooses about a training run."""

from dataclasses import dataclass

MAX_EPOCHS = 10_000
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class TrainingSettings:
    system: str
    size: str = "small"
    epochs: int | None = None
    """At most this many; by default, the size's."""
    seed: int = 0
    validation_share: float = 0.05
    """With 0, training runs all its epochs and keeps the last weights."""
    save_every_seconds: float = 60
