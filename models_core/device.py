from collections.abc import Iterator
from contextlib import contextmanager

import torch

from models_core.errors import UserError


def choose_device(name: str = "auto") -> torch.device:
    """The named device; for "auto", a CUDA GPU if there is one, else the CPU."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cpu", "cuda", *gpus] if gpus else ["cpu"]
    if name not in present:
        raise UserError(f"There is no device {name}. This machine has: {', '.join(present)}.")
    return torch.device(name)


@contextmanager
def memory_errors_explained(advice: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # On the CPU, torch raises a plain RuntimeError.
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "DefaultCPUAllocator" in str(
            error
        ):
            raise UserError(f"The machine ran out of memory. {advice}") from error
        raise
