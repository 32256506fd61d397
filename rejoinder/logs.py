import logging
import re

_SECRET_PATH = re.compile(r"/(crowd|join|welcome)/\S+")


class HideSecretLinks(logging.Filter):
    """Django logs the path of every request that fails, and some paths are secrets."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _SECRET_PATH.sub(r"/\1/…", record.getMessage()), ()
        return True
