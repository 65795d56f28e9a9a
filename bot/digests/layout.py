"""A digest as a headline and cards, for any platform: one message, and the rest for its thread."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bot.base.addresses import platform_of
from bot.base.schedules import spoken_day
from bot.digests import entry_cards
from bot.digests.entries import Entry, Section
from bot.digests.pings import ping_lines
from bot.digests.preferences import QUESTIONS
from bot.digests.screen import EntryForm, Screen, fill
from bot.digests.selection import Digest
from bot.messages import Button, Call, Card, Purpose, Span, line, note
from bot.text.categories import subject
from bot.text.folding import in_series, plural
from storage.records import ChangeKind, Destination

MAX_WORDS = 450  # in the channel
RESERVED_WORDS = 50  # for the headline, and the labels of menus
LONG_AWAY = timedelta(days=8)
BEST_PICKS = 10  # stay in order of merit, where the others are grouped by subject

_HEADINGS = {Section.CITATIONS: "NEW CITATIONS", Section.PICKS: "PICKS", Section.QUESTIONS: ""}
_NOUNS = {Section.CITATIONS: "citing paper", Section.PICKS: "pick", Section.QUESTIONS: "question"}

Fits = Callable[[Sequence[Card]], bool]


class Layout(NamedTuple):
    channel: list[Card]  # one message
    thread: list[Card]
    entries: list[Entry]  # in the order shown


def headline(digest: Digest, now: datetime, zone: str, listed: date | None = None) -> str:
    """Return the date and the counts of the whole digest, with its thread.

    `listed` is the day of the newest listing behind it, which is named if it is not today.
    """
    kinds = Counter(entry.kind for entry in digest.by_people)
    counts = [f"{count:,} {kind}" for kind, count in kinds.items()]
    if digest.citations:
        counts.append(plural(len(digest.citations) + digest.more_citations, "citing paper"))
    if taken := len(digest.by_topics):
        among = taken + digest.more_topic_papers
        counts.append(plural(taken, "pick") + (f" from {among:,}" if among > taken else ""))
    if digest.questions:
        counts.append(plural(len(digest.questions), "question"))
    parts = [spoken_day(now, zone), ", ".join(counts)]
    if listed and listed < now.astimezone(ZoneInfo(zone)).date():
        parts.append(f"listed up to {_day(listed)}")
    return " · ".join(parts)


def _day(day: date) -> str:
    return spoken_day(datetime.combine(day, time(), UTC), "UTC")


def words_in(cards: Iterable[Card]) -> int:
    return sum(len(text.split()) for card in cards for text in _texts(card))


def _texts(card: Card) -> Iterator[str]:
    yield from (card.heading, card.title, card.tag, *(button.label for button in card.buttons))
    yield from ("".join(span.text for span in row) for row in card.lines)


def arrange(
    digest: Digest, destination: Destination, fits: Fits, days: Sequence[date], threads: bool
) -> Layout:
    """Lay a digest out as one screen for the channel, and a line each for the rest.

    `fits` is the platform's limit on a message, and `days` are those of the listings.
    `threads` is False where the platform has them, but this channel does not.
    """
    if not digest.entries and not digest.citations:
        return Layout([], [], [])
    renderer = _Renderer(digest, destination, min(days, default=None), threads)
    long_away = bool(days) and max(days) - min(days) >= LONG_AWAY
    words_per_card = platform_of(destination.address).words_per_card

    def is_short(screen: Screen) -> bool:
        cards = renderer.channel(screen)
        added = words_per_card * sum(bool(card.buttons or card.more) for card in cards)
        return words_in(cards) + added <= MAX_WORDS - RESERVED_WORDS

    screen = fill(digest, is_short, long_away)
    # Asking a platform means rendering, so it is asked at each step only if its limit matters.
    if not fits(renderer.channel(screen)):
        screen = fill(digest, lambda s: is_short(s) and fits(renderer.channel(s)), long_away)
    thread = renderer.thread(screen)
    return Layout(renderer.channel(screen), thread, renderer.in_order(screen))


def arrange_for_forum(digest: Digest, destination: Destination) -> Layout:
    """Give each paper a full card, which will be a post of its own."""
    entries, cards = [*digest.entries, *digest.citations], []
    for entry in entries:
        card = entry_cards.in_full(entry, destination.layout == "compact")
        heading = "PICK" if entry.section is Section.PICKS else _heading(entry) or card.heading
        if entry.people and entry.section is Section.PEOPLE and not entry.celebrated:
            heading = str(entry.kind).upper()  # a forum's tags can be named after it
        rows = (*card.lines, *ping_lines([entry], digest.pings))
        cards.append(replace(card, heading=heading, lines=rows))
    return Layout(cards, [], entries)


def _heading(entry: Entry) -> str:
    """Return the heading of an entry's section. A question's card has its own."""
    if entry.section in _HEADINGS:
        return _HEADINGS[entry.section]
    return "OUR LAB" if entry.celebrated else "PEOPLE YOU FOLLOW" if entry.people else "WITHDRAWN"


def _subjects(picks: Sequence[Entry]) -> dict[str, str]:
    """Return a heading for each pick after the best, by id, if they are of several categories."""
    listed = {e.paper.id: e.category for e in picks[BEST_PICKS:] if e.category}
    if len(set(listed.values())) < 2:
        return {}
    return {id: f"{subject(name).upper()} · {name}" for id, name in listed.items()}


def _noun(entry: Entry) -> str:
    """Return what an entry is called where those in the thread are counted."""
    if entry.small:
        return "minor revision"
    if entry.section in _NOUNS:
        return f"more {_NOUNS[entry.section]}"
    return "more new paper" if entry.kind is ChangeKind.NEW else "update"


class _Renderer:
    """Renders a digest for any filling of the screen, making each entry's card only once."""

    def __init__(
        self, digest: Digest, destination: Destination, since: date | None, threads: bool
    ) -> None:
        self._digest, self._destination, self._since = digest, destination, since
        self._threads = threads and platform_of(destination.address).has_threads(destination)
        pings = ping_lines(digest.entries, digest.pings)
        self._pings = [note(*pings)] if pings else []  # only here, so that each role hears once
        self._compact = destination.layout == "compact"
        self._made: dict[tuple[str, EntryForm], Card] = {}
        self._subjects = _subjects(digest.by_topics)
        picks = sorted(digest.by_topics, key=lambda entry: self._subjects.get(entry.paper.id, ""))
        entries = [*digest.by_people, *digest.citations, *picks, *digest.questions]
        self._entries = sorted(entries, key=lambda entry: entry.minor)

    def in_order(self, screen: Screen) -> list[Entry]:
        return screen.shown(self._entries) + screen.absent(self._entries)

    def channel(self, screen: Screen) -> list[Card]:
        opening = [self._summary()] if screen.backlog else []
        body = self._sections(screen.shown(self._entries), screen.forms)
        return [*self._pings, *opening, *body, *self._closing(screen.absent(self._entries))]

    def thread(self, screen: Screen) -> list[Card]:
        return self._sections(screen.absent(self._entries), {})

    def _sections(self, entries: Sequence[Entry], forms: Mapping[str, EntryForm]) -> list[Card]:
        laid: list[Card] = []
        told = (entry for entry in entries if not entry.minor)
        for heading, its in groupby(told, lambda e: self._subjects.get(e.paper.id) or _heading(e)):
            first, *others = (self._card(e, forms.get(e.paper.id, EntryForm.LINE)) for e in its)
            laid += [replace(first, heading=heading or first.heading), *others]
        return laid + entry_cards.as_links([e for e in entries if e.minor], self._compact)

    def _card(self, entry: Entry, form: EntryForm) -> Card:
        if (key := (entry.paper.id, form)) not in self._made:
            make = entry_cards.in_full if form is EntryForm.CARD else entry_cards.in_one_line
            self._made[key] = make(entry, self._compact)
        return self._made[key]

    def _summary(self) -> Card:
        digest = self._digest
        new = [entry for entry in digest.by_people if entry.kind is ChangeKind.NEW]
        people = len({match.follow.id for entry in new for match in entry.people})
        topical = len(digest.by_topics) + digest.more_topic_papers
        counts = [
            new and f"{plural(len(new), 'new paper')} by {people:,} of the people you follow",
            (n := len(digest.by_people) - len(new)) and plural(n, "update"),
            topical and f"{plural(topical, 'paper')} on your topics",
        ]
        since = f"Since {_day(self._since)}: " if self._since else ""
        return note(
            f"{since}{in_series(str(count) for count in counts if count)}. These are the best."
        )

    def _closing(self, rest: Sequence[Entry]) -> Iterator[Card]:
        digest, platform = self._digest, platform_of(self._destination.address)
        parts, buttons = [], []
        if rest:
            verb = "is" if len(rest) == 1 else "are"
            where = "in the thread" if self._threads else "below"
            kinds = [plural(count, noun) for noun, count in Counter(map(_noun, rest)).items()]
            parts.append(f"{in_series(kinds)} {verb} {where}")
        unseen = []
        if digest.more_topic_papers:
            unseen.append(f"{plural(digest.more_topic_papers, 'more paper')} on your topics")
            buttons.append(Button("More on topics", Call.of("review", topics=True), primary=True))
        if QUESTIONS.of(self._destination) == "here" and (digest.more_questions or digest.skipped):
            if digest.more_questions:
                unseen.append(f"{plural(digest.more_questions, 'more paper')} that may be theirs")
            if digest.skipped:
                unseen.append(f"{plural(digest.skipped, 'paper')} skipped as by a namesake")
            buttons.append(Button("Review", Call("review"), primary=True))
        if digest.more_citations:
            unseen.append(plural(digest.more_citations, "more citing paper"))
            buttons.append(Button("All citing papers", Call("citations"), primary=True))
        if unseen:
            parts.append(f"Not shown: {'; '.join(unseen)}")
        row = line(" · ".join(parts))
        if platform.prompt:
            row += (Span(f"{' · ' if row else ''}{platform.prompt} help", purpose=Purpose.HELP),)
        if row:
            yield note(row, buttons=buttons)
