"""Whether a database's tables are those of this release."""

from django.db import DEFAULT_DB_ALIAS, OperationalError, connections
from django.db.migrations.executor import MigrationExecutor

from models_core.errors import UserError


class LaterReleaseError(UserError):
    pass


def is_new() -> bool:
    return not _executor(DEFAULT_DB_ALIAS).loader.applied_migrations


def is_current() -> bool:
    executor = _executor(DEFAULT_DB_ALIAS)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    executor = _executor(alias)
    executor.migrate(executor.loader.graph.leaf_nodes())


def _executor(alias: str) -> MigrationExecutor:
    try:
        executor = MigrationExecutor(connections[alias])
    except OperationalError as error:
        raise UserError(f"The database cannot be opened: {str(error).strip()}") from error
    if executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys():
        raise LaterReleaseError("The database is from a later release of Rejoinder.")
    return executor
