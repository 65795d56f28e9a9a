"""Fitting a digest to one screen: what the channel's message shows, and what goes to its thread."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from bot.digests import picks
from bot.digests.entries import Entry
from bot.digests.selection import Digest
from storage.records import ChangeKind

MOST_PICKS = 5
FIRST_PICKS = 2  # get their cards before followed people's papers grow from lines to cards
FEW = 3
MOST_CITATIONS = 5
FIRST_CITATIONS = 2  # get their lines before any pick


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


def fill(digest: Digest, fits: Callable[[Screen], bool], long_away: bool) -> Screen:
    """Choose what the channel shows. `long_away` says that the digest covers over a week."""
    news = [entry for entry in digest.by_people if not entry.small]
    strong = [e for e in digest.by_topics if picks.is_strong(e) and not e.small][:MOST_PICKS]
    screen = Screen(fits, backlog=long_away and len(digest.entries) > MOST_PICKS)
    screen.show(_celebrated(news), EntryForm.LINE)
    screen.show(digest.questions[:1], EntryForm.CARD)
    if not screen.show(news, EntryForm.LINE):
        return _best_of_backlog(digest, news, strong, Screen(fits, backlog=True))
    screen.show(_celebrated(news), EntryForm.CARD)
    citations = digest.citations[:MOST_CITATIONS]
    screen.show(citations[:FIRST_CITATIONS], EntryForm.LINE)
    screen.show(strong[:FIRST_PICKS], EntryForm.CARD)
    screen.show(news, EntryForm.CARD)
    screen.show(digest.questions, EntryForm.CARD)
    screen.show(strong, EntryForm.CARD)
    if screen.show(citations[FIRST_CITATIONS:], EntryForm.LINE):
        screen.show(citations, EntryForm.CARD)
    _avoid_a_thread(digest, screen)
    return screen


def _celebrated(news: Sequence[Entry]) -> list[Entry]:
    """Return the lab's good news, with acceptances first since they are rarer."""
    return sorted((e for e in news if e.celebrated), key=lambda e: e.kind is ChangeKind.NEW)


def _best_of_backlog(
    digest: Digest, news: Sequence[Entry], strong: Sequence[Entry], screen: Screen
) -> Screen:
    """Show a few papers in full when even their titles would not all fit."""
    screen.show(_celebrated(news), EntryForm.LINE)
    screen.show(news[:FEW], EntryForm.CARD)
    screen.show(digest.citations[:1], EntryForm.LINE)
    screen.show(strong[:FIRST_PICKS], EntryForm.CARD)
    screen.show(digest.questions[:1], EntryForm.CARD)
    screen.show(news, EntryForm.CARD)
    return screen


def _avoid_a_thread(digest: Digest, screen: Screen) -> None:
    """Fill an empty screen, and add the last few small revisions to save opening a thread."""
    if not screen.forms:
        unliked = [e for e in digest.by_topics if not (e.small or (e.score and e.score.disliked))]
        screen.show(unliked[:FEW], EntryForm.CARD)
    rest = [entry for entry in digest.entries if entry.paper.id not in screen.forms]
    if not screen.forms or (len(rest) <= FEW and all(entry.small for entry in rest)):
        screen.show(rest[:FEW], EntryForm.LINE)
