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
_UNLISTED = ""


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


def payer_for(tx: Tx, destination: str) -> str:
    """Return whose share pays. Anyone can open a channel, so those without a list have one."""
    return destination if destinations.get(tx, destination) else _UNLISTED


def reserve(tx: Tx, destination: str, tokens: int, limit: int, now: datetime) -> str:
    """Set aside the most that a request can cost, and return its payer. Raises Failure.

    A destination may use an equal share, and beyond that no more than it leaves for the others.
    """
    serialize(tx, KEY)
    account, payer = load(tx, now), payer_for(tx, destination)
    left, again = limit - account.total - tokens, "It starts anew at midnight UTC."
    if left < 0:
        raise Failure(f"The model's budget for today is used up. {again}")
    share = limit / (destinations.count(tx) + (payer == _UNLISTED) or 1)
    if account.of(payer) >= max(share, left):
        raise Failure(f"This channel has used its share of the model's budget for today. {again}")
    account.add(payer, tokens)
    state.put(tx, KEY, asdict(account))
    return payer


def settle(tx: Tx, payer: str, tokens: int, fault: str | None, now: datetime) -> None:
    """Correct a reservation by `tokens`. `fault` is empty after a success, and None if unknown."""
    serialize(tx, KEY)
    account = load(tx, now)
    account.add(payer, tokens)
    account.fault = account.fault if fault is None else fault
    state.put(tx, KEY, asdict(account))
