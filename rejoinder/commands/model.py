from pathlib import Path

import click

from rejoinder import startup
from rejoinder.commands import options


@click.group()
def model() -> None:
    """The trained models that campaigns can use."""


@model.command()
@click.argument("folder", metavar="DIR", type=options.CHECKPOINT_FOLDER)
@click.option("--name", help="By default, the folder's name.")
def add(folder: Path, name: str | None) -> None:
    """Copy in a checkpoint from `rejoinder train`."""
    startup.open_database()
    from annotation.trained.actions import add_checkpoint

    added = add_checkpoint(name=name or folder.resolve().name, local=folder)
    click.echo(f"Added {added.name}, which answers as: {', '.join(added.served_systems)}.")
