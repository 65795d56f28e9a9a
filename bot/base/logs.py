"""Logging, plain or as JSON lines, that never holds a token or a password."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from bot.errors import BylineError
from bot.text.folding import printable
from storage.errors import StorageError

# Tokens that are not settings: in Slack's socket and reply addresses, and Discord's interactions.
_SECRET = re.compile(
    r"\bx(?:ox[a-z]|app)-[\w-]{8,}"
    r"|(?<=ticket=)[\w-]+"
    r"|(?<=hooks\.slack\.com/)[\w/-]+"
    r"|(?:(?<=/webhooks/)|(?<=/interactions/))\d+/[\w.-]+"
    # A database's password, in an address or among connection parameters.
    r"|(?<=://)[^\s/:@]*:\S+(?=@)"
    r"|(?<=password=)(?:'[^']*'|[^\s&]+)"
)
# At debug level these print whole payloads, users' words and tokens included.
_LIBRARIES = ("aiohttp", "alembic", "apscheduler", "asyncio", "discord", "slack_bolt", "slack_sdk")


class _RedactingFormatter(logging.Formatter):
    def __init__(self, as_json: bool, secrets: Iterable[str]) -> None:
        super().__init__()
        self._as_json = as_json
        self._secrets = [secret for secret in secrets if secret]

    def format(self, record: logging.LogRecord) -> str:
        message = super().format(record)
        for secret in self._secrets:
            message = message.replace(secret, "[secret]")
        message = _SECRET.sub("[secret]", message)
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="seconds")
        level = record.levelname.lower()
        if self._as_json:
            fields = {"time": time, "level": level, "logger": record.name, "message": message}
            return json.dumps(fields)
        # Later lines are indented, so that quoted text cannot pass for an entry of its own.
        lines = map(printable, message.split("\n"))
        return f"{time} {level}: " + "\n    ".join(lines)


def configure(level: str, as_json: bool, secrets: Iterable[str]) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_RedactingFormatter(as_json, secrets))
    others = logging.ERROR if level == "error" else logging.WARNING
    logging.basicConfig(level=others, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in ("bot", "storage"):
        logging.getLogger(name).setLevel(level.upper())
    for name in _LIBRARIES:
        logging.getLogger(name).setLevel(others)


@contextmanager
def logged(log: logging.Logger, work: str) -> Iterator[None]:
    """Log the block's failure and carry on. Only an unexpected error gets a traceback."""
    try:
        yield
    except (BylineError, StorageError) as error:
        log.warning("%s failed: %s", work, error)
    except Exception:
        log.exception("%s failed", work)
