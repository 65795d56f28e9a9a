"""The day's tokens and the last failure, which all processes share, and who may spend."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from hashlib import sha256

from bot.errors import Failure
from storage.database import Tx
from storage.follows import destinations
from storage.sql import serialize
from storage.upkeep import state

KEY = "model.account"


@dataclass
class TokenAccount:
    day: str = ""  # in UTC
    spent: dict[str, int] = field(default_factory=dict)  # by a hash of the destination
    fault: str = ""  # why the last request failed, if it did

    @property
    def total(self) -> int:
        return sum(self.spent.values())

    def of(self, destination: str) -> int:
        return self.spent.get(_hashed(destination), 0)

    def add(self, destination: str, tokens: int) -> None:
        self.spent[_hashed(destination)] = max(self.of(destination) + tokens, 0)


def _hashed(destination: str) -> str:
    return sha256(destination.encode()).hexdigest()[:12]


def load(tx: Tx, now: datetime) -> TokenAccount:
    account, today = TokenAccount(**(state.get(tx, KEY) or {})), f"{now.astimezone(UTC):%F}"
    return account if account.day == today else TokenAccount(today, fault=account.fault)


def reserve(tx: Tx, destination: str, tokens: int, limit: int, now: datetime) -> None:
    """Set aside the most that a request can cost, or raise Failure.

    A destination may use an equal share, and beyond that no more than it leaves for the others.
    """
    serialize(tx, KEY)
    account = load(tx, now)
    left, again = limit - account.total - tokens, "It starts anew at midnight UTC."
    if left < 0:
        raise Failure(f"The model's budget for today is used up. {again}")
    share = limit / max(destinations.count(tx), len(account.spent), 1)
    if account.of(destination) >= max(share, left):
        raise Failure(f"This channel has used its share of the model's budget for today. {again}")
    account.add(destination, tokens)
    state.put(tx, KEY, asdict(account))


def settle(tx: Tx, destination: str, tokens: int, fault: str | None, now: datetime) -> None:
    """Correct a reservation by `tokens`. `fault` is empty after a success, and None if unknown."""
    serialize(tx, KEY)
    account = load(tx, now)
    account.add(destination, tokens)
    account.fault = account.fault if fault is None else fault
    state.put(tx, KEY, asdict(account))
