"""The order of waiting requests, both within a process and among processes."""

from collections import deque
from dataclasses import dataclass
from enum import Enum

SECONDS_PER_LOOKUP = 10  # of a harvest's request, for each further look-up that may follow it


class Priority(Enum):
    LOOKUP = "lookup"  # someone is waiting for the answer
    HARVEST = "harvest"
    BACKGROUND = "background"


def rank(turn: Priority, last: Priority) -> int:
    """Return a sort key: look-ups and harvest pages alternate, and background work comes last."""
    return 2 if turn is Priority.BACKGROUND else int(turn is last)


@dataclass(frozen=True, eq=False)
class Ticket:
    """One waiting request."""

    priority: Priority
    asker: str


class FairQueue:
    """Waiting requests, by rank. Askers of one priority go round robin."""

    def __init__(self, last: Priority = Priority.HARVEST, owed: int = 0) -> None:
        self.last = last  # which of look-ups and the harvest had the last turn
        self.owed = owed  # further look-ups before their turn is over
        self._waiting: dict[Priority, dict[str, deque[Ticket]]] = {p: {} for p in Priority}

    def join(self, ticket: Ticket) -> None:
        self._waiting[ticket.priority].setdefault(ticket.asker, deque()).append(ticket)

    def front(self) -> Ticket:
        present = (priority for priority, askers in self._waiting.items() if askers)
        askers = self._waiting[min(present, key=lambda priority: rank(priority, self.last))]
        return next(iter(askers.values()))[0]

    def leave(self, ticket: Ticket, *, served: bool) -> None:
        """Remove a ticket. If it was served, its asker's other requests go to the back."""
        askers = self._waiting[ticket.priority]
        tickets = askers[ticket.asker]
        tickets.remove(ticket)
        if served or not tickets:
            del askers[ticket.asker]
        if tickets:
            askers[ticket.asker] = tickets
        if served and ticket.priority is Priority.LOOKUP and self.owed:
            self.owed -= 1
        elif served and ticket.priority is not Priority.BACKGROUND:
            self.last = ticket.priority

    def took(self, priority: Priority, seconds: float) -> None:
        """Note how long a request took. After a slow harvest page, several look-ups go in a row."""
        if priority is Priority.HARVEST:
            self.owed = max(int(seconds // SECONDS_PER_LOOKUP), 0)
