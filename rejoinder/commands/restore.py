import sqlite3
from pathlib import Path

import click

from models_core.errors import UserError
from rejoinder import startup

_START_AFRESH = (
    "If this site's database is damaged or of a later release, stop the site and restore into an "
    "empty one. For SQLite, move all the files rejoinder.sqlite3* out of the home."
)


@click.command()
@click.argument(
    "path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--replace", is_flag=True, help="Even if this site holds work of its own.")
def restore(path: Path, replace: bool) -> None:
    """Make this site what it was in a backup, whichever database that came from."""
    startup.load_django()
    from django.conf import settings
    from django.db import DatabaseError

    from rejoinder.backups import restoring
    from rejoinder.home import secret_key
    from rejoinder.schema import LaterReleaseError

    key = secret_key(settings.HOME)
    try:
        startup.open_database()
        replaced = restoring.restore(path, replace=replace)
    except (DatabaseError, sqlite3.DatabaseError, LaterReleaseError) as error:
        raise UserError(f"Nothing was restored: {error}\n{_START_AFRESH}") from error
    click.echo(f"Restored {path}.")
    if replaced:
        click.echo(f"What it replaced is in {replaced}")
    for name in restoring.models_without_files():
        click.echo(f"Warning: neither it nor the storage has the files of {name}.", err=True)
    if settings.SECRET_KEY == key != secret_key(settings.HOME):
        click.echo("It brought its own secret key. If the server is running, restart it.")
