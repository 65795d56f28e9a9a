"""Fitting a digest to one screen: what the channel's message shows, and what goes to its thread."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from bot.digests import picks
from bot.digests.entries import Entry
from bot.digests.extras import Extra
from bot.digests.selection import Digest
from storage.records import ChangeKind

MOST_PICKS = 5
FIRST_PICKS = 2  # get their cards before followed people's papers grow from lines to cards
FEW = 3
MOST_EXTRAS = 5
FIRST_EXTRAS = 2  # get their lines before any pick

Shown = Entry | Extra


class EntryForm(Enum):
    LINE = auto()
    CARD = auto()


# The form of each paper in the channel's message, by id. The others go to the thread.
Forms = dict[str, EntryForm]


@dataclass
class Screen:
    """Fills the channel's message, most wanted first, for as long as `holds` allows."""

    holds: Callable[["Screen"], bool]
    forms: Forms = field(default_factory=dict)
    backlog: bool = False  # too much to list, so the message opens with a summary

    def show(self, entries: Iterable[Shown], form: EntryForm) -> bool:
        """Stops at the first that does not fit, so that the order stays. True if all did."""
        for entry in entries:
            before = dict(self.forms)
            self.forms[entry.paper.id] = form
            if not self.holds(self):
                self.forms = before
                return False
        return True

    def shown(self, entries: Iterable[Shown]) -> list[Shown]:
        return [entry for entry in entries if entry.paper.id in self.forms]


def fill(digest: Digest, holds: Callable[[Screen], bool], long_away: bool = False) -> Screen:
    """`long_away` says that the digest covers more than a week."""
    news = [entry for entry in digest.by_people if not entry.small]
    strong = [e for e in digest.by_topics if picks.is_strong(e) and not e.small][:MOST_PICKS]
    screen = Screen(holds, backlog=long_away and len(digest.entries) > MOST_PICKS)
    screen.show(_celebrated(news), EntryForm.LINE)
    screen.show(digest.questions[:1], EntryForm.CARD)
    if not screen.show(news, EntryForm.LINE):
        return _best_of_backlog(digest, news, strong, Screen(holds, backlog=True))
    screen.show(_celebrated(news), EntryForm.CARD)
    extras = digest.extras.own[:MOST_EXTRAS]
    screen.show(extras[:FIRST_EXTRAS], EntryForm.LINE)
    screen.show(strong[:FIRST_PICKS], EntryForm.CARD)
    screen.show(news, EntryForm.CARD)
    screen.show(digest.questions, EntryForm.CARD)
    screen.show(strong, EntryForm.CARD)
    if screen.show(extras[FIRST_EXTRAS:], EntryForm.LINE):
        screen.show(extras, EntryForm.CARD)
    _spare_a_thread(digest, screen)
    return screen


def _celebrated(news: Sequence[Entry]) -> list[Entry]:
    """Acceptances come before new papers, being the rarer news."""
    return sorted((e for e in news if e.celebrated), key=lambda e: e.kind is ChangeKind.NEW)


def _best_of_backlog(
    digest: Digest, news: Sequence[Entry], strong: Sequence[Entry], screen: Screen
) -> Screen:
    """A wall of titles says less than a few papers in full."""
    screen.show(_celebrated(news), EntryForm.LINE)
    screen.show(news[:FEW], EntryForm.CARD)
    screen.show(digest.extras.own[:1], EntryForm.LINE)
    screen.show(strong[:FIRST_PICKS], EntryForm.CARD)
    screen.show(digest.questions[:1], EntryForm.CARD)
    screen.show(news, EntryForm.CARD)
    return screen


def _spare_a_thread(digest: Digest, screen: Screen) -> None:
    """A message never only points to its thread, and a few small revisions need none."""
    if not screen.forms:
        unliked = [e for e in digest.by_topics if not (e.small or (e.score and e.score.disliked))]
        screen.show(unliked[:FEW], EntryForm.CARD)
    rest = [entry for entry in digest.entries if entry.paper.id not in screen.forms]
    if not screen.forms or (len(rest) <= FEW and all(entry.small for entry in rest)):
        screen.show(rest[:FEW], EntryForm.LINE)
