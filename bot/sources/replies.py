"""Reading a source's reply."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from bot.errors import Failure

log = logging.getLogger(__name__)

T = TypeVar("T")

MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)  # from reading JSON


class Refused(Failure):
    """The source works, but gave no usable answer to this request."""


def readable_rows(read: Callable[[Any], T], rows: Sequence[Any]) -> list[T]:
    """Read the rows, skipping malformed ones. Raises ValueError if none of several is readable."""
    found = []
    for row in rows:
        try:
            found.append(read(row))
        except MALFORMED:
            log.warning("Skipped a record that could not be read: %.120r", row)
    if len(rows) > 1 and not found:
        raise ValueError("no record could be read")
    return found
