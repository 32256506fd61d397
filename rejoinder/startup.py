"""Getting Django and its database ready, for the commands that need them."""

import os
import time

from models_core.errors import UserError


def load_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "rejoinder.settings"
    django.setup()


def open_database() -> None:
    """Load Django, and create or upgrade the tables if need be."""
    load_django()
    from django.conf import settings
    from django.core.management import call_command

    from rejoinder.home import setup_lock

    with setup_lock(settings.HOME):
        if _migrations_pending():
            call_command("migrate", verbosity=0)


def await_database() -> None:
    """For workers: on several machines, they must not race to migrate."""
    load_django()
    if _migrations_pending():
        import logging

        logging.getLogger("worker").warning("Waiting for `rejoinder serve` to set up the database.")
        while _migrations_pending():
            time.sleep(1)


def _migrations_pending() -> bool:
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise UserError(f"The database cannot be opened: {str(error).strip()}") from error
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
