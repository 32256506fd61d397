import click

from models_core.errors import UserError
from rejoinder import startup


@click.command("api-token")
@click.argument("name", metavar="USER")
def api_token(name: str) -> None:
    """Print a new token for the REST API, in place of any that USER had."""
    startup.open_database()
    from annotation.accounts import actions, tokens
    from annotation.accounts.models import User

    actions.first_admin_without_password()  # So that "admin" exists before the first `serve`.
    user = User.objects.filter(username=name).first()
    if user is None:
        raise UserError(f"There is no user named {name}.")
    click.echo(tokens.new_api_token(user))
