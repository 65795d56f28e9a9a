"""Fitting a digest to one screen: what the channel's message shows, and what goes to its thread."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from bot.digests import picks
from bot.digests.entries import Entry
from bot.digests.selection import Digest
from storage.records import ChangeKind

MOST_PICKS = 5
FEW = 3
MOST_CITATIONS = 5
FIRST_CITATIONS = 2  # get their lines before followed people's papers grow from lines to cards


class EntryForm(Enum):
    LINE = auto()
    CARD = auto()


@dataclass
class Screen:
    """Fills the channel's message, most wanted first, for as long as `fits` allows."""

    fits: Callable[["Screen"], bool]
    forms: dict[str, EntryForm] = field(default_factory=dict)  # by id; others go to the thread
    backlog: bool = False  # too much to list, so the message opens with a summary

    def show(self, entries: Iterable[Entry], form: EntryForm) -> bool:
        """Add entries in order until one does not fit. Returns whether all did."""
        for entry in entries:
            before = dict(self.forms)
            self.forms[entry.paper.id] = form
            if not self.fits(self):
                self.forms = before
                return False
        return True

    def shown(self, entries: Iterable[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.paper.id in self.forms]

    def absent(self, entries: Iterable[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.paper.id not in self.forms]


def fill(digest: Digest, fits: Callable[[Screen], bool], long_away: bool) -> Screen:
    """Choose what the channel shows. Picks get only the room that followed people leave.

    `long_away` says that the digest covers over a week.
    """
    news = [entry for entry in digest.by_people if not entry.small]
    # Acceptances come first, since they are rarer.
    ours = sorted((e for e in news if e.celebrated), key=lambda e: e.kind is ChangeKind.NEW)
    screen = Screen(fits, backlog=long_away and len(digest.entries) > MOST_PICKS)
    screen.show(ours, EntryForm.LINE)
    screen.show(digest.questions[:1], EntryForm.CARD)
    if not screen.show(news, EntryForm.LINE):
        screen = Screen(fits, backlog=True)  # again, with room for its summary
        screen.show(ours, EntryForm.LINE)
        screen.show(ours[:FEW], EntryForm.CARD)
        screen.show(screen.absent(news), EntryForm.LINE)
        return screen
    screen.show(ours, EntryForm.CARD)
    citations = digest.citations[:MOST_CITATIONS]
    screen.show(citations[:FIRST_CITATIONS], EntryForm.LINE)
    # A revision's line says all that its card would.
    in_full = [e for e in news if e.kind in (ChangeKind.NEW, ChangeKind.WITHDRAWN)]
    if not screen.show(in_full, EntryForm.CARD):
        return screen
    earned = [entry for entry in digest.by_topics if picks.earns_card(entry)][:MOST_PICKS]
    screen.show(digest.questions, EntryForm.CARD)
    screen.show(citations[:FIRST_CITATIONS], EntryForm.CARD)
    screen.show(earned, EntryForm.LINE)
    screen.show(screen.absent(citations), EntryForm.LINE)
    screen.show(screen.shown([*earned, *citations]), EntryForm.CARD)
    _avoid_a_thread(digest, screen)
    return screen


def _avoid_a_thread(digest: Digest, screen: Screen) -> None:
    """Fill an empty screen with lines, and add the last few to save opening a thread."""
    if not screen.forms:
        fair = [e for e in digest.by_topics if not (e.small or picks.is_disliked(e))]
        screen.show(fair[:MOST_PICKS], EntryForm.LINE)
    rest = screen.absent(digest.entries)
    lines = [entry for entry in rest if not entry.minor]
    if not screen.forms or (len(lines) <= FEW and not any(map(picks.is_disliked, lines))):
        screen.show([*lines[:FEW], *(entry for entry in rest if entry.minor)], EntryForm.LINE)
