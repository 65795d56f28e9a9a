"""Which chat requests are acted on: each once, and not too many from one person."""

import secrets
from datetime import datetime, timedelta

from bot.errors import BadInput
from bot.messages import Request
from storage import requests
from storage.database import Tx

PER_MINUTE = 30
DOUBLE_CLICK = timedelta(seconds=2)


def admit(tx: Tx, request: Request, now: datetime) -> bool:
    """False for a repeat. Kept in the database, since a repeat may reach another replica."""
    platform = request.destination.partition(":")[0]
    person = f"{platform}:{request.user}"
    recent = requests.recent(tx, person, now - timedelta(minutes=1))
    key = f"{platform}:{request.event or secrets.token_hex(12)}"
    press = f"{request.destination} {request.call.encode()}" if request.pressed else ""
    if requests.seen(tx, key):
        return False
    if press and recent and recent[-1].press == press and now - recent[-1].at < DOUBLE_CLICK:
        return False
    if len(recent) >= PER_MINUTE:
        raise BadInput(f"That is more than {PER_MINUTE} commands in a minute. Try again shortly.")
    requests.record(tx, person, requests.Event(key, press, now))
    return True
