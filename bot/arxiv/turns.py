"""Whose request to arXiv goes next."""

from collections import deque
from dataclasses import dataclass
from enum import Enum


class Turn(Enum):
    LOOKUP = "lookup"  # someone is waiting for the answer
    HARVEST = "harvest"
    BACKGROUND = "background"


def rank(turn: Turn, last: Turn) -> int:
    """Lowest goes first: look-ups and harvest pages alternate, and the background waits."""
    return 2 if turn is Turn.BACKGROUND else int(turn is last)


@dataclass(frozen=True, eq=False)
class Ticket:
    turn: Turn
    asker: str


class Line:
    """The requests that wait in one process. Within a turn, askers go round robin."""

    def __init__(self) -> None:
        self._waiting: dict[Turn, dict[str, deque[Ticket]]] = {turn: {} for turn in Turn}
        self._last = Turn.HARVEST

    def join(self, ticket: Ticket) -> None:
        self._waiting[ticket.turn].setdefault(ticket.asker, deque()).append(ticket)

    def front(self) -> Ticket:
        turns = (turn for turn, askers in self._waiting.items() if askers)
        askers = self._waiting[min(turns, key=lambda turn: rank(turn, self._last))]
        return next(iter(askers.values()))[0]

    def leave(self, ticket: Ticket, *, served: bool) -> None:
        askers = self._waiting[ticket.turn]
        tickets = askers[ticket.asker]
        tickets.remove(ticket)
        if served or not tickets:
            del askers[ticket.asker]
        if tickets:
            askers[ticket.asker] = tickets
        if served and ticket.turn is not Turn.BACKGROUND:
            self._last = ticket.turn
