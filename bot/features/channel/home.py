"""A member's own page: their open questions, what their channels are reading, and their follows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from bot.features.questions.question_cards import place, question_card
from bot.features.questions.triage import triage
from bot.features.reading_group.views import home
from bot.messages import Button, Call, Card, Request, Span, line, note
from bot.text.folding import clip, first_of, plural
from storage.database import Tx
from storage.follows import destinations, follows
from storage.papers import papers
from storage.records import Destination

MOST_QUESTIONS = 5
MOST_FOLLOWS = 30  # named for each list

Part = tuple[str, list[Card]]  # a destination, and cards whose buttons are about it


def page(tx: Tx, request: Request, channels: Sequence[str], now: datetime) -> list[Part]:
    own = request.destination
    theirs = [d for d in destinations.among(tx, [own, *channels]) if not d.removed_at]
    theirs.sort(key=lambda destination: (destination.address != own, destination.address))
    questions = list(_questions(tx, request, theirs, now)) or [(own, [note("None.")])]
    reading = [part for destination in theirs for part in _reading(tx, request, destination)]
    return [
        *_headed("YOUR FOLLOWS", list(_follows(tx, request, theirs))),
        *_headed("YOUR OPEN QUESTIONS", questions),
        *_headed("YOUR CHANNELS' QUEUES", reading),
    ]


def _headed(heading: str, parts: list[Part]) -> list[Part]:
    for _, cards in parts[:1]:
        cards[0] = replace(cards[0], heading=heading)
    return parts


def _where(address: str, own: str) -> Span:
    return Span("your own list") if address == own else place(address)


def _follows(tx: Tx, request: Request, theirs: Sequence[Destination]) -> Iterator[Part]:
    own, user, found = request.destination, request.user, False
    for address in (destination.address for destination in theirs):
        listed = follows.of(tx, address)
        added = [f for f in listed if address == own or user in (f.added_by, f.wish.member)]
        if added:
            found = True
            titles = first_of([clip(follow.title, 60) for follow in added], MOST_FOLLOWS)
            whole = [Button("Whole list", Call("list"))] * (len(listed) > len(added[:MOST_FOLLOWS]))
            yield address, [note(line("In ", _where(address, own), f": {titles}"), buttons=whole)]
    if not found:
        how = line(
            "Nobody yet. Under Messages, write ",
            Span("follow Percy Liang", code=True),
            " for digests of your own. In a channel, begin with ",
            Span("/papers", code=True),
            ".",
        )
        yield own, [note(how, buttons=[Button("All commands", Call("help"))])]


def _questions(
    tx: Tx, request: Request, theirs: Sequence[Destination], now: datetime
) -> Iterator[Part]:
    """Yield the open questions about the follows that this member added."""
    own, room = request.destination, MOST_QUESTIONS
    for destination in theirs:
        address = destination.address
        users = None if address == own else [request.user]
        if doubts := triage(tx, destination, now, users).questions:
            shown, room = doubts[:room], max(0, room - len(doubts))
            stored = papers.latest(tx, [doubt.paper_id for doubt in shown])
            opening = line(f"{plural(len(doubts), 'question')} in ", _where(address, own))
            rest = [Button("Review", Call("review"))] * (len(doubts) > len(shown))
            cards = (question_card(doubt, stored[doubt.paper_id]) for doubt in shown)
            yield address, [note(opening, buttons=rest), *cards]


def _reading(tx: Tx, request: Request, destination: Destination) -> Iterator[Part]:
    address, own = destination.address, request.destination
    cards = home(tx, destination, request.user)
    if cards:
        yield address, [note(line("In ", _where(address, own))), *cards]
