from pathlib import Path

import click

from rejoinder import startup


@click.command()
@click.argument(
    "path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--replace", is_flag=True, help="Even if this site holds work of its own.")
def restore(path: Path, replace: bool) -> None:
    """Make this site what it was in a backup, whichever database that came from."""
    startup.open_database()
    from django.conf import settings

    from rejoinder.backups import restoring
    from rejoinder.home import secret_key

    key = secret_key(settings.HOME)
    replaced = restoring.restore(path, replace=replace)
    click.echo(f"Restored {path}.")
    if replaced:
        click.echo(f"What it replaced is in {replaced}")
    if settings.SECRET_KEY == key != secret_key(settings.HOME):
        click.echo("It brought its own secret key. If the server is running, restart it.")
