"""Reading a source's reply."""

import json
import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from bot.errors import Failure

if TYPE_CHECKING:
    import aiohttp

log = logging.getLogger(__name__)

T = TypeVar("T")

MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)  # from reading JSON


class Refused(Failure):
    """The source works, but gave no usable answer to this request."""


def readable_rows(read: Callable[[Any], T], rows: Sequence[Any]) -> list[T]:
    """Without those that are malformed. Raises ValueError if there are several, and all are."""
    found = []
    for row in rows:
        try:
            found.append(read(row))
        except MALFORMED:
            log.warning("Skipped a record that could not be read: %.120r", row)
    if len(rows) > 1 and not found:
        raise ValueError("no record could be read")
    return found


async def json_of(reply: "aiohttp.ClientResponse", most_bytes: int) -> Any:
    """None if it is longer, or is not JSON."""
    body = bytearray()
    async for piece in reply.content.iter_any():
        body += piece
        if len(body) > most_bytes:
            return None
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
