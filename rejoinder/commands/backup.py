from pathlib import Path

import click

from models_core.errors import UserError
from rejoinder import startup


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
def backup(path: Path) -> None:
    """Save the whole site in a new zip file. It can go on running."""
    if path.exists():
        raise UserError(f"{path} is there already. Choose another name.")
    startup.load_django()
    from rejoinder import schema

    # With a setting forgotten, a nightly backup would otherwise hold an empty site.
    if schema.is_new():
        raise UserError("There is no site here. Check REJOINDER_HOME and DATABASE_URL.")
    if not schema.is_current():
        raise UserError("The site is of an earlier release. Back it up with that release.")
    from rejoinder.backups.making import back_up

    if lacking := back_up(path.resolve()):
        names = ", ".join(lacking)
        raise UserError(
            f"{path} has every label, but the storage lacks files of the models {names}."
        )
    click.echo(f"Saved {path}. It holds password hashes and invite links, so keep it private.")
