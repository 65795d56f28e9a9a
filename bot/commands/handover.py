"""The terminal's digest as one JSON object, which counts as sent only once it is written."""

import json
from collections.abc import Callable
from datetime import date

from bot.commands.context import Context
from bot.digests import composing
from bot.digests.courier import HEALTHY, PATIENCE
from bot.errors import Failure
from bot.messages import TERMINAL
from storage import destinations, digests
from storage.database import Tx


async def hand_over(context: Context, since: date | None, write: Callable[[str], None]) -> None:
    database = context.database
    lease = context.courier.lease(TERMINAL)
    async with lease.held(PATIENCE):
        _, stuck = await database.read(composing.undelivered, TERMINAL)
        draft = await context.courier.compose(context.destination, since)
        try:
            write(json.dumps({"entries": stuck + draft.entries}, ensure_ascii=False))
        except OSError as error:
            raise Failure(
                "The digest was not delivered; its papers are kept. "
                f"Standard output cannot be written to: {error.strerror}."
            ) from error

        def record(tx: Tx) -> None:
            lease.renew(tx)
            if destinations.get(tx, TERMINAL):
                composing.commit(tx, draft, context.courier.sender(TERMINAL))
                for post in digests.unsent(tx, TERMINAL):
                    digests.mark(tx, post.key, sent_at=context.now, message_id=post.key)
                destinations.change(tx, TERMINAL, **HEALTHY)

        await database.write(record)
