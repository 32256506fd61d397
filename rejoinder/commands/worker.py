import click

from rejoinder import startup
from rejoinder.commands import options


@click.command()
@options.device
@click.option("--queue", default="batch", hidden=True)
@click.option("--embedded", is_flag=True, hidden=True, help="Stop when standard input closes.")
def worker(device: str, queue: str, embedded: bool) -> None:
    """Run training and filling jobs."""
    startup.await_database()
    from models_core.device import choose_device
    from rejoinder import wal
    from worker.process import run_worker

    chosen = str(choose_device(device))
    if not embedded:
        wal.checkpoint_in_background()
    run_worker(queue=queue, device=chosen, stop_with_parent=embedded)
