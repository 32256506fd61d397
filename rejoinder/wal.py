"""Moving SQLite's write-ahead log into the database, safely on every version.

Before 3.51.3, a commit that resets the log while a checkpoint is starting can lose data
(https://sqlite.org/wal.html#walresetbug). So automatic checkpoints are off, and ours run while a
second connection holds the write lock: no commit can then happen at all.
"""

import logging
import sqlite3
import time
from contextlib import closing
from threading import Thread

from django.db import connection

logger = logging.getLogger(__name__)

_EVERY_SECONDS = 2


def checkpoint_in_background() -> None:
    if connection.vendor == "sqlite":
        Thread(
            target=_keep_checkpointing, args=[connection.settings_dict["NAME"]], daemon=True
        ).start()


def checkpoint(path: str) -> None:
    with (
        closing(sqlite3.connect(path, isolation_level=None)) as guard,
        closing(sqlite3.connect(path, isolation_level=None)) as mover,
    ):
        guard.execute("BEGIN IMMEDIATE")
        mover.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def _keep_checkpointing(path: str) -> None:
    while True:
        time.sleep(_EVERY_SECONDS)
        try:
            checkpoint(path)
        except sqlite3.Error as error:
            logger.warning("A checkpoint of the database was put off: %s", error)
