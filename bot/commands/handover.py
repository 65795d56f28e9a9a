"""The terminal's digest as one JSON object, which counts as sent only once it is written."""

import json
from collections.abc import Callable
from datetime import date
from typing import Any

from bot.commands.context import Context
from bot.digests.courier import PATIENCE
from bot.errors import Failure
from bot.messages import TERMINAL


async def hand_over(context: Context, since: date | None, write: Callable[[str], None]) -> None:
    def as_json(entries: list[dict[str, Any]]) -> None:
        try:
            write(json.dumps({"entries": entries}, ensure_ascii=False))
        except OSError as error:
            raise Failure(
                "The digest was not delivered; its papers are kept. "
                f"Standard output cannot be written to: {error.strerror}."
            ) from error

    await context.courier.deliver(TERMINAL, since=since, patience=PATIENCE, hand_over=as_json)
