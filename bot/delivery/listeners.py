"""Records where a service answers buttons, so that other processes know whether to post any."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from storage.database import Tx
from storage.upkeep import state

LATELY = timedelta(days=1)  # a button still works once a service is back from a restart


def record(tx: Tx, platforms: Iterable[str], now: datetime) -> None:
    for platform in sorted(platforms):
        state.put(tx, f"listening on {platform}", now.isoformat())


def heard_lately(tx: Tx, platform: str, now: datetime) -> bool:
    last = state.get(tx, f"listening on {platform}")
    return bool(last) and now - datetime.fromisoformat(last) < LATELY
