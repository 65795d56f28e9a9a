"""The gate's rows in the database, through which all processes keep one pace."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta

from bot.arxiv.turns import Turn, rank
from bot.clock import Clock
from storage import leases, state
from storage.database import Tx
from storage.sql import serialize

NAME = "arxiv gate"
EVERYTHING = "*"  # the hold that a 403 leaves
POLL_SECONDS = 0.1  # while another process has the turn
GRACE_SECONDS = 1.0  # how late a waiting process may be before it loses its place


@dataclass
class Ledger:
    """Times are POSIX seconds."""

    last_request: float = 0.0
    last_turn: str = Turn.HARVEST.value
    holds: dict[str, float] = field(default_factory=dict)  # by service: not before
    waiting: dict[str, tuple[str, float, float]] = field(default_factory=dict)  # turn, since, until

    def hold(self, holds: Mapping[str, float]) -> None:
        for service, until in holds.items():
            self.holds[service] = max(until, self.holds.get(service, 0.0))

    def first_waiting(self) -> str:
        def place(holder: str) -> tuple[int, float]:
            turn, since, _ = self.waiting[holder]
            return rank(Turn(turn), Turn(self.last_turn)), since

        return min(self.waiting, key=place)


@dataclass(frozen=True)
class Held:
    service: str
    until: datetime


@dataclass(frozen=True)
class Member:
    """One process's dealings with the ledger."""

    holder: str
    clock: Clock
    interval: float
    lease: timedelta

    def enter(self, tx: Tx, turn: Turn, service: str, holds: Mapping[str, float]) -> Held | float:
        """A hold, or the seconds to wait before asking again; 0 means that the lease is ours."""
        ledger = _load_locked(tx)
        time = self.clock.now()
        now = time.timestamp()
        ledger.hold(holds)
        ledger.holds = {name: until for name, until in ledger.holds.items() if until > now}
        ledger.waiting = {name: wish for name, wish in ledger.waiting.items() if wish[2] > now}
        # A clock that was set back must not shut the gate until it has caught up.
        ledger.last_request = min(ledger.last_request, now)
        for name in (EVERYTHING, service):
            if name in ledger.holds:
                return Held(name, datetime.fromtimestamp(ledger.holds[name], UTC))

        wait = max(round(ledger.last_request + self.interval - now, 6), 0.0)
        since = ledger.waiting[self.holder][1] if self.holder in ledger.waiting else now
        ledger.waiting[self.holder] = (turn.value, since, now + wait + GRACE_SECONDS)
        if not wait:
            first = ledger.first_waiting() == self.holder
            if first and leases.take(tx, NAME, self.holder, time, time + self.lease):
                del ledger.waiting[self.holder]
                ledger.last_request = now  # in case this process dies before it leaves
                if turn is not Turn.BACKGROUND:
                    ledger.last_turn = turn.value
            else:
                wait = POLL_SECONDS
        state.put(tx, NAME, asdict(ledger))
        return wait

    def leave(self, tx: Tx, served: bool, holds: Mapping[str, float]) -> None:
        ledger = _load_locked(tx)
        ledger.hold(holds)
        ledger.waiting.pop(self.holder, None)
        if served:
            # From the reply's end, so that no delay on the way can bring two requests closer.
            ledger.last_request = self.clock.now().timestamp()
        state.put(tx, NAME, asdict(ledger))
        leases.release(tx, NAME, self.holder)


def load(tx: Tx) -> Ledger:
    return Ledger(**(state.get(tx, NAME) or {}))


def _load_locked(tx: Tx) -> Ledger:
    serialize(tx, NAME)
    return load(tx)
