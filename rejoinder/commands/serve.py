import signal
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import click

from models_core.errors import UserError
from models_core.files.limits import MAX_BYTES
from rejoinder import startup

THREADS = 6  # Two of them may be waiting for the demo.


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--no-sample", is_flag=True, help="Do not make the sample campaigns on a first start."
)
def serve(host: str, port: int, no_sample: bool) -> None:
    """Run the site, and its workers too unless REDIS_URL is set."""
    listener = _listen(host, port)
    startup.open_database()
    import waitress
    from django.conf import settings

    from annotation.accounts.actions import first_admin_without_password
    from annotation.accounts.links import absolute_link, login_link, remember_address
    from annotation.jobs.models import Queue
    from annotation.managing.first_start import create_samples_on_first_start
    from rejoinder.supervisor import embedded_workers
    from rejoinder.wsgi import application

    name = _name_of(host)
    settings.ALLOWED_HOSTS.append(name)
    remember_address(f"http://{name}:{listener.getsockname()[1]}")
    if not no_sample:
        create_samples_on_first_start()
    server = waitress.create_server(
        application,
        sockets=[listener],
        url_scheme=urlsplit(settings.PUBLIC_URL).scheme or "http",
        url_prefix=settings.FORCE_SCRIPT_NAME or "",
        threads=THREADS,
        connection_limit=900,  # Below the usual limit of 1,024 open files.
        asyncore_use_poll=True,
        max_request_body_size=2 * MAX_BYTES + 1_000_000,  # A form can carry two files.
    )

    # SIGINT too, as a script that starts us in the background leaves it ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), embedded_workers([] if settings.REDIS_URL else Queue.values):
        click.echo(f"Rejoinder is at {absolute_link('')} and keeps its data in {settings.HOME}")
        if admin := first_admin_without_password():
            click.echo(f"Set the password of the user {admin.username} with this one-time link:")
            click.echo(f"  {login_link(admin)}")
        if settings.REDIS_URL:
            click.echo("Jobs go through Redis. Start workers with: rejoinder worker [--queue demo]")
        click.echo("Ctrl-C stops it. Unfinished jobs go on at the next start.")
        server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise UserError(f"Cannot listen on {host}:{port}: {error.strerror}. Try --port.") from error


def _name_of(host: str) -> str:
    """What to put in a link to a server that listens on `host`."""
    if host in {"0.0.0.0", "::"}:  # noqa: S104
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host
