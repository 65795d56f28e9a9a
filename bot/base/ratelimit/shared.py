"""A rate limiter's state in the database, through which all processes keep one pace."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta

from bot.base.clock import Clock
from bot.base.ratelimit.fairness import FairQueue, Priority, Ticket
from storage.database import Tx
from storage.sql import serialize
from storage.upkeep import leases, state

EVERYTHING = "*"  # in place of a service's name: all of the source's services
POLL_SECONDS = 0.1  # while another process makes a request
GRACE_SECONDS = 1.0  # how late a waiting process may be before it loses its place
LONGEST_HOLD = timedelta(days=1)
CLOCK_ERROR = timedelta(hours=1)  # more than hosts differ by, so a clock was wrong


@dataclass
class SharedState:
    """What is stored for one source. Times are POSIX seconds."""

    last_request: float = 0.0
    last_turn: str = Priority.HARVEST.value  # FairQueue.last
    holds: dict[str, float] = field(default_factory=dict)  # by service: not before
    # By process: its request's priority, since when it waits, and when it loses its place.
    waiting: dict[str, tuple[str, float, float]] = field(default_factory=dict)
    owed: int = 0  # FairQueue.owed

    def hold(self, holds: Mapping[str, float]) -> None:
        for service, until in holds.items():
            self.holds[service] = max(until, self.holds.get(service, 0.0))

    def expire(self, now: float) -> None:
        """Drop what is over, and what was written by a clock that ran far ahead."""
        latest = now + CLOCK_ERROR.total_seconds()
        self.holds = {
            service: until
            for service, until in self.holds.items()
            if now < until <= latest + LONGEST_HOLD.total_seconds()
        }
        self.waiting = {
            holder: (priority, since, until)
            for holder, (priority, since, until) in self.waiting.items()
            if since <= latest and now < until
        }
        self.last_request = min(self.last_request, now)

    def queue(self) -> FairQueue:
        """The waiting processes, each as an asker."""
        queue = FairQueue(Priority(self.last_turn), self.owed)
        for holder, (priority, *_) in sorted(self.waiting.items(), key=lambda item: item[1][1]):
            queue.join(Ticket(Priority(priority), holder))
        return queue


@dataclass(frozen=True)
class Hold:
    """A service that may not be asked until some time."""

    service: str
    until: datetime


@dataclass(frozen=True)
class Process:
    """One process's transactions on the shared state that is stored under `key`."""

    key: str
    holder: str
    clock: Clock
    interval: float

    def acquire(
        self, tx: Tx, priority: Priority, service: str, holds: Mapping[str, float], lease: timedelta
    ) -> Hold | float:
        """Try to take the lease. Returns 0 if taken, else a Hold or the seconds to wait."""
        shared = self._locked(tx)
        time = self.clock.now()
        now = time.timestamp()
        shared.hold(holds)
        shared.expire(now)
        for name in (EVERYTHING, service):
            if name in shared.holds:
                return Hold(name, datetime.fromtimestamp(shared.holds[name], UTC))

        wait = max(round(shared.last_request + self.interval - now, 6), 0.0)
        since = shared.waiting[self.holder][1] if self.holder in shared.waiting else now
        shared.waiting[self.holder] = (priority.value, since, now + wait + GRACE_SECONDS)
        if not wait:
            queue = shared.queue()
            first = queue.front()
            ours = first.asker == self.holder
            if ours and leases.take(tx, self.key, self.holder, time, time + lease):
                queue.leave(first, served=True)
                del shared.waiting[self.holder]
                shared.last_turn, shared.owed = queue.last.value, queue.owed
                shared.last_request = now  # in case this process dies before it releases
            else:
                wait = POLL_SECONDS
        state.put(tx, self.key, asdict(shared))
        return wait

    def release(self, tx: Tx, served: Priority | None, holds: Mapping[str, float]) -> None:
        """Give up the lease after a request, or else the place in the queue. Stores new holds."""
        shared = self._locked(tx)
        shared.hold(holds)
        shared.waiting.pop(self.holder, None)
        if served:
            now, queue = self.clock.now().timestamp(), shared.queue()
            queue.took(served, now - shared.last_request)
            # From the reply's end, so that no delay on the way can bring two requests closer.
            shared.last_request, shared.owed = now, queue.owed
        state.put(tx, self.key, asdict(shared))
        leases.release(tx, self.key, self.holder)

    def _locked(self, tx: Tx) -> SharedState:
        serialize(tx, self.key)
        return load(tx, self.key)


def load(tx: Tx, key: str) -> SharedState:
    return SharedState(**(state.get(tx, key) or {}))
