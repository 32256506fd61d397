"""Getting Django and its database ready, for the commands that need them."""

import logging
import os
import time

logger = logging.getLogger(__name__)


def load_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "rejoinder.settings"
    django.setup()


def open_database() -> None:
    """Load Django, and create or upgrade the tables if need be."""
    load_django()
    from django.conf import settings
    from django.db import connection

    from rejoinder import schema
    from rejoinder.home import setup_lock

    with setup_lock(settings.HOME):
        if schema.is_current():
            return
        if connection.vendor == "sqlite" and not schema.is_new():
            from rejoinder.backups.making import back_up_database

            logger.info("Upgrading the database. Its backup is %s", back_up_database("upgrade"))
        schema.migrate()


def await_database() -> None:
    """For workers: on several machines, they must not race to migrate."""
    load_django()
    from rejoinder import schema

    if not schema.is_current():
        logger.warning("Waiting for `rejoinder serve` to set up the database.")
        while not schema.is_current():
            time.sleep(1)
