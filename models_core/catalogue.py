"""The systems and sizes that users can name."""

from dataclasses import dataclass
from enum import Enum, auto

from models_core.errors import UserError

DEFAULT_BEAM = 200
MAX_BEAM = 1000


@dataclass(frozen=True)
class Architecture:
    """What is trained. Systems with equal architectures can share a checkpoint."""

    feeds_context: bool = False
    """The context reaches every decoder step and the readout, not only the first state."""
    mechanisms: int = 0
    elastic: bool = False
    """The diverter has the termination mechanism m0."""


class Strategy(Enum):
    """How a ranked list is made from a trained network."""

    BEST_OF_BEAM = auto()
    RERANK_TOP_MECHANISMS = auto()
    SELECTED_MECHANISMS = auto()
    EVERY_MECHANISM = auto()


@dataclass(frozen=True)
class System:
    name: str
    architecture: Architecture
    strategy: Strategy


@dataclass(frozen=True)
class Size:
    vocabulary: int
    embedding: int
    hidden: int
    dropout: float
    batch: int
    learning_rate: float
    epochs: int
    patience: int


_MARM_4 = Architecture(feeds_context=True, mechanisms=4)
_ERM_25 = Architecture(feeds_context=True, mechanisms=25, elastic=True)

SYSTEMS = {
    system.name: system
    for system in (
        System("seq2seq", Architecture(), Strategy.BEST_OF_BEAM),
        System("marm-4", _MARM_4, Strategy.RERANK_TOP_MECHANISMS),
        System("erm-25", _ERM_25, Strategy.SELECTED_MECHANISMS),
        System("erm-25-all", _ERM_25, Strategy.EVERY_MECHANISM),
    )
}

SIZES = {
    "tiny": Size(2_000, 48, 48, dropout=0, batch=64, learning_rate=5e-3, epochs=20, patience=5),
    "small": Size(8_000, 128, 256, dropout=0.1, batch=64, learning_rate=2e-3, epochs=8, patience=2),
    "paper": Size(
        28_000, 128, 1024, dropout=0.1, batch=128, learning_rate=1e-3, epochs=20, patience=7
    ),
}


def systems_served_by(trained_system: str) -> list[str]:
    """The systems that a checkpoint of `trained_system` can answer as."""
    architecture = SYSTEMS[trained_system].architecture
    return [name for name, system in SYSTEMS.items() if system.architecture == architecture]


def served_system(name: str, *, trained_system: str) -> System:
    served = systems_served_by(trained_system)
    if name not in served:
        raise UserError(
            f"A checkpoint of {trained_system} cannot answer as {name}. "
            f"It serves: {', '.join(served)}."
        )
    return SYSTEMS[name]
