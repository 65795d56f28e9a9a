"""The week's doubtful papers: one private message for each person, or one line in the channel."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from bot.base.addresses import platform_of
from bot.base.declarations import Right
from bot.commands.rights import as_if_in, right_of
from bot.commands.task_context import TaskContext
from bot.delivery import notices
from bot.digests.layout import Fits
from bot.digests.preferences import QUESTIONS
from bot.errors import Failure
from bot.features.questions.question_cards import ANSWER, place, question_card
from bot.features.questions.triage import RECENT, triage
from bot.identity import answers
from bot.identity.answers import Doubt
from bot.messages import Button, Call, Card, Request, line, note
from bot.text.folding import clip, first_of, plural
from storage.addresses import beside, channel_of
from storage.database import Database, Tx
from storage.features import questions
from storage.follows import destinations
from storage.papers import papers
from storage.records import Destination
from storage.sql import lock_destination

log = logging.getLogger(__name__)

WEEK = timedelta(days=7)
GIVEN_UP = timedelta(days=1)  # a message that came any later would be too close to the next
MOST_SHOWN = 5


class _ChannelDoubts(NamedTuple):
    address: str
    doubts: Sequence[Doubt]  # the likeliest first
    need_a_choice: Sequence[Doubt]

    @property
    def held(self) -> list[Doubt]:
        return [*self.doubts, *self.need_a_choice]


async def ask(context: TaskContext) -> None:
    """Ask whoever added each follow. If they cannot be asked, count the papers in the channel."""
    database, now = context.database, context.now
    unreachable = await database.write(questions.take_back_undelivered)
    channels: dict[str, list[str]] = defaultdict(list)  # by person, as "slack:U1"
    unattended: dict[str, list[str]] = defaultdict(list)  # by channel: users, "" for nobody
    for address, user in await database.read(questions.wanted, (now - RECENT).date()):
        person = beside(address, user)
        try:
            is_asked = bool(user) and not await _lost_right(context, address, person, now)
        except Failure as error:
            log.warning("Could not tell whom to ask about %s, so it waits: %s", address, error)
            continue
        if is_asked:
            channels[person].append(address)
        if not is_asked or person in unreachable:
            unattended[address].append(user)
    # The channel's count comes first, or a private message that cannot arrive would use them up.
    for address, users in unattended.items():
        if found := await _find(database, address, [address], users, now):
            await database.write(_count_in_channel, address, found, now)
    for person, addresses in channels.items():
        platform, user = person.partition(":")[0], channel_of(person)
        if found := await _find(database, person, addresses, [user], now):
            fits = context.outbox.senders.fits_on(platform)
            await database.write(_ask_privately, person, found, fits, now)


async def _lost_right(context: TaskContext, address: str, person: str, now: datetime) -> bool:
    """Whether a person who is due for questions may no longer answer them for this destination."""
    for destination in await context.database.read(_due, person, [address], now):
        request = Request(Call(ANSWER), address, user=channel_of(person))
        there = await as_if_in(context.outbox, request, destination)
        return there is None or await right_of(there, destination) < Right.EDIT
    return False


def _due(tx: Tx, asked: str, addresses: Sequence[str], now: datetime) -> list[Destination]:
    """Return the destinations with private questions, or none within a week of the last asking."""
    if (last := questions.last_asked(tx, asked)) and now - WEEK < last <= now + WEEK:
        return []
    found = (destinations.get(tx, address) for address in addresses)
    return [each for each in found if each and QUESTIONS.of(each) == "private"]


async def _find(
    database: Database, asked: str, addresses: Sequence[str], users: Sequence[str], now: datetime
) -> list[_ChannelDoubts]:
    found, since = [], (now - RECENT).date()
    for destination in await database.read(_due, asked, addresses, now):
        address = destination.address
        if (await database.read(_to_ask, destination, users, now)).held:
            ranked = await answers.worth_asking(database, address, users, since)
            # Sorted again, since judging them may have settled some.
            batch = await database.read(_to_ask, destination, users, now)
            wanted = {doubt.paper_id for doubt in batch.doubts}
            found.append(batch._replace(doubts=[d for d in ranked if d.paper_id in wanted]))
    return found


def _to_ask(
    tx: Tx, destination: Destination, users: Sequence[str], now: datetime
) -> _ChannelDoubts:
    found = triage(tx, destination, now, users)
    waiting = [d for d in found.need_a_choice if not all(p.wish.choice_skipped for p in d.people)]
    return _unasked(tx, _ChannelDoubts(destination.address, found.questions, waiting))


def _unasked(tx: Tx, batch: _ChannelDoubts) -> _ChannelDoubts:
    unasked = partial(answers.still_unasked, tx, batch.address)
    return _ChannelDoubts(batch.address, unasked(batch.doubts), unasked(batch.need_a_choice))


def _still_due(
    tx: Tx, asked: str, found: Sequence[_ChannelDoubts], now: datetime
) -> list[_ChannelDoubts]:
    """Lock the destinations, and drop what was asked or settled since `_find` read it."""
    addresses = sorted(batch.address for batch in found)
    for address in addresses:
        lock_destination(tx, address)
    due = {destination.address for destination in _due(tx, asked, addresses, now)}
    left = (_unasked(tx, batch) for batch in found if batch.address in due)
    return [batch for batch in left if batch.held]


def _record(tx: Tx, batches: Sequence[_ChannelDoubts], asked: str, now: datetime) -> None:
    for batch in batches:
        ids = (doubt.paper_id for doubt in batch.held)
        questions.add(tx, batch.address, ids, asked, batches[0].address, now)


def _count_in_channel(tx: Tx, address: str, found: Sequence[_ChannelDoubts], now: datetime) -> None:
    if batches := _still_due(tx, address, found, now):
        prompt = platform_of(address).prompt
        how = f"{prompt} review" if prompt else f"byline review --to {address}"
        count = plural(len(batches[0].held), "paper")
        text = f"{count} held back this week may be by people followed here · {how}"
        card = note(text, buttons=[Button("Review", Call("review"))])
        notices.queue(tx, address, questions.notice_key(address, now), [card], now)
        _record(tx, batches, address, now)


def _ask_privately(
    tx: Tx, person: str, found: Sequence[_ChannelDoubts], fits: Fits, now: datetime
) -> None:
    user = channel_of(person)
    batches = _in_turn(_still_due(tx, person, found, now), now)
    if not batches:
        return
    attempts = (_message(tx, batches, room) for room in range(MOST_SHOWN, 0, -1))
    cards = next(filter(fits, attempts), None) or _message(tx, batches, 0)
    count = plural(sum(len(batch.held) for batch in batches), "paper")
    notices.queue(
        tx,
        batches[0].address,
        questions.notice_key(person, now),
        cards,
        now,
        user=user,
        headline=f"{count} may be by people whom you follow",
        expires_at=now + GIVEN_UP,
    )
    _record(tx, batches, person, now)


def _in_turn(batches: list[_ChannelDoubts], now: datetime) -> list[_ChannelDoubts]:
    """Take as many channels as a message holds. With more, each week begins further along."""
    if len(batches) <= MOST_SHOWN:
        return batches
    first = now.toordinal() // WEEK.days * MOST_SHOWN % len(batches)
    return (batches[first:] + batches[:first])[:MOST_SHOWN]


def _message(tx: Tx, batches: Sequence[_ChannelDoubts], room: int) -> list[Card]:
    """Ask at most `room` questions, from each channel in turn, with a button for the rest."""
    turns = sorted((n, at) for at, batch in enumerate(batches) for n in range(len(batch.doubts)))
    cards = []
    for at, (address, doubts, need_a_choice) in enumerate(batches):
        shown = [doubts[n] for n, its in turns[:room] if its == at]
        stored = papers.latest(tx, [doubt.paper_id for doubt in shown])
        said, buttons = [], []
        if need_a_choice:
            said.append(_choice_wanted(address, need_a_choice))
        if doubts:
            said.append(f"{plural(len(doubts), 'paper')} held back. A yes posts the paper there.")
        if shown != list(doubts):
            buttons.append(Button("See all", Call.of(ANSWER, follows=doubts[0].people[0].id)))
        cards.append(note(line("For ", place(address), f": {' '.join(said)}"), buttons=buttons))
        cards += [question_card(doubt, stored[doubt.paper_id], private=True) for doubt in shown]
    return cards


def _choice_wanted(address: str, doubts: Sequence[Doubt]) -> str:
    """Ask who is meant, which settles more than an answer about any one paper."""
    people = (person for doubt in doubts for person in doubt.people)
    names = list(dict.fromkeys(clip(p.title, 40) for p in people if not p.wish.choice_skipped))
    return (
        f"Say who is meant by {first_of(names)}, and I can judge {plural(len(doubts), 'paper')}. "
        f"Type {platform_of(address).prompt} review --names there."
    )
