import socket

import click

from models_core.errors import UserError
from rejoinder import startup


@click.command()
@click.option("--worker", is_flag=True, help="Also fail if this machine has no live worker.")
def health(worker: bool) -> None:
    """List the live workers, and fail if the database does not answer."""
    startup.load_django()
    from annotation.jobs.status import live_workers

    workers = list(live_workers())
    for each in workers:
        click.echo(f"{each.name}  {each.queues}  {each.device}")
    if worker and not any(each.name.endswith(f"@{socket.gethostname()}") for each in workers):
        raise UserError("No worker of this machine is alive.")
