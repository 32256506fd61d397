import os

import click

from rejoinder import startup, supervisor
from rejoinder.commands import options


@click.command()
@options.device
@click.option(
    "--queue",
    "queues",
    type=click.Choice(["batch", "quick", "demo"]),
    multiple=True,
    default=["batch", "quick"],
    help="Training and filling; uploads and measures; or the demo. By default, the first two.",
)
@click.option("--embedded", is_flag=True, hidden=True, help="Stop when standard input closes.")
def worker(device: str, queues: tuple[str, ...], embedded: bool) -> None:
    """Run jobs."""
    if embedded:
        supervisor.end_with_parent()
    if embedded and "batch" in queues and hasattr(os, "nice"):
        os.nice(10)  # On the site's own machine, labelers and the demo go first.
    startup.await_database()
    from rejoinder import wal
    from worker.process import run_worker

    if queues == ("quick",):
        device = "cpu"  # It never loads torch.
        startup.collect_garbage_rarely()
    else:
        from models_core.device import choose_device

        device = str(choose_device(device))
    if not embedded:
        wal.checkpoint_in_background()
    run_worker(queues=queues, device=device)
