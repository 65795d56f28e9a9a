"""Reading a source's reply."""

import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import aiohttp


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
