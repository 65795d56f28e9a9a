"""The day's credits and any outage, which all processes share, and who may spend."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, time, timedelta

from bot.base.ratelimit.fairness import Priority
from storage.database import Tx
from storage.upkeep import faults, state
from storage.upkeep.faults import Failing, Work

KEY = "openalex.account"
KEYLESS_CREDITS = 1000
FOR_COMMANDS = 0.25  # of a day's credits: no poll touches the last quarter
FOR_BACKGROUND = 0.25  # the most that linking and first readings take in a day
TO_SPARE = 0.75  # with no more left, what was read today is not read again
DAY = 24 * 3600


@dataclass
class CreditAccount:
    """Times are POSIX seconds."""

    keyed: bool = False
    limit: int = KEYLESS_CREDITS
    remaining: int = KEYLESS_CREDITS
    prepaid: int = 0  # bought credits, which OpenAlex draws once the day's are spent
    in_background: int = 0  # spent today
    resets_at: float = 0.0

    def has_left(self, share: float) -> bool:
        return self.remaining + self.prepaid > self.limit * share

    @property
    def can_spare(self) -> bool:
        """Whether today's readings may be repeated. Bought credits are not spent on that."""
        return self.remaining > self.limit * TO_SPARE

    def allows(self, cost: int, turn: Priority) -> bool:
        if not cost:
            return True
        if turn is Priority.BACKGROUND and self.in_background + cost > self.limit * FOR_BACKGROUND:
            return False
        held_back = 0 if turn is Priority.LOOKUP else self.limit * FOR_COMMANDS
        return self.remaining + self.prepaid - cost >= held_back

    def charge(self, cost: int, turn: Priority, headers: Mapping[str, str], now: datetime) -> None:
        """Count a request. Its headers win, since keyless users of one address share credits."""

        def told(name: str, otherwise: int) -> int:
            value = headers.get(f"X-RateLimit-{name}", "")
            return int(value) if value.isdecimal() and len(value) < 12 else otherwise

        cost = told("Credits-Used", cost)
        self.limit = told("Limit", self.limit)
        self.remaining = told("Remaining", max(self.remaining - cost, 0))
        self.prepaid = told("Onetime-Remaining", self.prepaid)
        if 0 < (seconds := told("Reset", 0)) <= DAY:
            self.resets_at = now.timestamp() + seconds
        if turn is Priority.BACKGROUND:
            self.in_background += cost


def load(tx: Tx, now: datetime, keyed: bool) -> CreditAccount:
    """Load the account. It is full again after midnight UTC, or once a key is set or unset."""
    account = CreditAccount(**(state.get(tx, KEY) or {}))
    if account.keyed != keyed:
        account = CreditAccount(keyed)
    if not 0 < account.resets_at - now.timestamp() <= DAY:
        midnight = datetime.combine(now.date() + timedelta(days=1), time(), UTC)
        account.remaining, account.in_background = account.limit, 0
        account.resets_at = midnight.timestamp()
    return account


def save(tx: Tx, account: CreditAccount) -> None:
    state.put(tx, KEY, asdict(account))


def save_outcome(tx: Tx, account: CreditAccount, fault: str | None, now: datetime) -> None:
    """Save what a request has shown. `fault` is empty after a success, and None if unknown."""
    if fault == "" or not outage(tx, account.keyed):
        faults.clear(tx, Work.OPENALEX)
    if fault:
        faults.record(tx, Failing(Work.OPENALEX, None, fault, now))
    save(tx, account)


def outage(tx: Tx, keyed: bool) -> Failing | None:
    """Return OpenAlex's failure, unless a key has come or gone since, which may be the cure."""
    failing = faults.get(tx, Work.OPENALEX)
    return failing if failing and (state.get(tx, KEY) or {}).get("keyed") == keyed else None
