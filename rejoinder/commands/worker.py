import os

import click

from rejoinder import startup
from rejoinder.commands import options


@click.command()
@options.device
@click.option(
    "--queue",
    type=click.Choice(["batch", "demo"]),
    default="batch",
    show_default=True,
    help="Training and filling, or the demo.",
)
@click.option("--embedded", is_flag=True, hidden=True, help="Stop when standard input closes.")
def worker(device: str, queue: str, embedded: bool) -> None:
    """Run jobs."""
    if embedded and queue == "batch" and hasattr(os, "nice"):
        os.nice(10)  # On the site's own machine, labelers and the demo go first.
    startup.await_database()
    from models_core.device import choose_device
    from rejoinder import wal
    from worker.process import run_worker

    chosen = str(choose_device(device))
    if not embedded:
        wal.checkpoint_in_background()
    run_worker(queue=queue, device=chosen, stop_with_parent=embedded)
