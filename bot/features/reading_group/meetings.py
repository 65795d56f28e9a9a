"""The steps of a meeting: ballot, winner, reminder, and the paper marked as read.

A step's notice is queued in the transaction that moves the group on to the next step. So neither
a kill nor a second replica can lose or repeat one.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from bot.base.logs import logged
from bot.base.schedules import spoken
from bot.commands.task_context import TaskContext
from bot.delivery import notices
from bot.features.ask.briefs import brief
from bot.features.reading_group import timetable, views
from bot.features.reading_group.club import REMINDER, JournalClub, winner_key
from bot.features.reading_group.timetable import Step, awaiting, time_of
from bot.messages import Card, Line, line
from bot.papers import cards
from bot.sources import model
from storage.database import Tx
from storage.features import reading_groups
from storage.features.reading_groups import MeetingPlan, QueuedPaper
from storage.follows import destinations
from storage.outbox import notices as stored_notices
from storage.records import Paper
from storage.sql import lock_destination

log = logging.getLogger(__name__)

Briefs = Mapping[str, Sequence[Line]]  # by paper


async def due(context: TaskContext) -> list[str]:
    return await context.database.read(reading_groups.due, context.now)


async def work(context: TaskContext, address: str) -> None:
    briefs = {}
    if context.resources.contacts(model.NAME):
        with logged(log, "Writing a brief"):
            if paper := await context.database.read(_about_to_win, address, context.now):
                briefs[paper.id] = await brief(context.resources, address, paper)

    def write(tx: Tx) -> None:
        lock_destination(tx, address)
        if destination := destinations.get(tx, address):
            catch_up(JournalClub(tx, destination, context.now), briefs)

    await context.database.write(write)


def _about_to_win(tx: Tx, address: str, now: datetime) -> Paper | None:
    group = reading_groups.group_of(tx, address)
    if group.paper_id or not group.meets_at or now >= group.meets_at:
        return None
    choosing = timetable.step_now(group, now) in (Step.WINNER, Step.REMINDER)
    return queue[0].paper if choosing and (queue := reading_groups.queue_of(tx, address)) else None


def catch_up(club: JournalClub, briefs: Briefs | None = None) -> None:
    """Take each step that is due."""
    while (group := club.group).meets_at and group.due and group.due <= club.now:
        step = timetable.step_now(group, club.now)
        if step is Step.READ:
            _conclude(club)
        elif club.now >= group.meets_at:  # too late to remind anyone
            club.save(awaiting(Step.READ, group))
        elif step is Step.REMINDER:
            _remind(club, briefs or {})
        elif step is Step.WINNER:
            _announce_winner(club, briefs or {})
        else:
            club.save(awaiting(Step.WINNER, group))
            club.post_ballot()
    club.show()


def _announce_winner(club: JournalClub, briefs: Briefs) -> None:
    """Choose and announce the paper. With an empty queue, nothing is posted."""
    club.save(group := awaiting(Step.REMINDER, club.group))
    if queue := _choose(club):
        winner = queue[0]
        about = briefs.get(winner.paper.id) or [cards.gist_line(winner.paper)]
        card = views.chosen_card(winner, *about, line(views.why_it_won(queue)))
        expiry = time_of(Step.REMINDER, group)
        _post(club, winner_key(group), f"Next paper, for {_when(group)}", card, expiry)


def _remind(club: JournalClub, briefs: Briefs) -> None:
    """Post the reminder, first choosing the paper if the queue was empty the day before."""
    club.save(group := awaiting(Step.READ, club.group))
    why = ""
    if not group.paper_id and (queue := _choose(club)):
        why = views.why_it_won(queue)
    if chosen := club.get(club.group.paper_id or ""):
        headline = f"Reminder: the reading group meets {_when(group)}"
        card = views.chosen_card(chosen, *briefs.get(chosen.paper.id, ()), line(why))
        _post(club, _reminder_key(group), headline, card, group.meets_at)


def _choose(club: JournalClub) -> list[QueuedPaper]:
    if queue := club.queue():
        club.save(replace(club.group, paper_id=queue[0].paper.id))
    return queue


def _conclude(club: JournalClub) -> None:
    """End the meeting. Its paper is marked as read only if its announcement was delivered."""
    group = club.group
    told = (stored_notices.get(club.tx, club.address, key) for key in _keys(group))
    if group.paper_id and group.meets_at and any(n and n.message_id for n in told):
        mark_read(club, group.paper_id, group.meets_at)
    move_on(club, timetable.following(group, club.now))


def mark_read(club: JournalClub, paper_id: str, at: datetime) -> None:
    """Take a paper out of the queue as read. Its votes stay, for likes and `read --undo`."""
    reading_groups.change(club.tx, club.address, paper_id, queued=False, read_at=at)
    if found := club.get(paper_id):
        club.update_likes(paper_id, found.added_by)


def move_on(club: JournalClub, to: MeetingPlan) -> None:
    """Change to another plan, and withdraw the old one's unposted notices."""
    for key in set(_keys(club.group)) - set(_keys(to)):
        notices.withdraw(club.tx, club.address, key)
    club.save(timetable.noting_skip(club.group, to, club.now))


def choose_again(club: JournalClub) -> None:
    """Announce the runner-up, if there is time, since the chosen paper has left the queue."""
    group = replace(club.group, round=club.group.round + 1, paper_id=None)
    move_on(club, awaiting(Step.WINNER, group))


def show_presenter(club: JournalClub, chosen: QueuedPaper) -> None:
    change = partial(views.with_presenter, reading=chosen)
    notices.edit_paper(club.tx, club.address, chosen.paper.id, change, club.now)


def _post(club: JournalClub, key: str, headline: str, card: Card, expiry: datetime | None) -> None:
    notices.queue(
        club.tx, club.address, key, [card], club.now, headline=headline, expires_at=expiry
    )


def _when(group: MeetingPlan) -> str:
    assert group.meets_at
    return spoken(group.meets_at, group.timezone)


def _reminder_key(group: MeetingPlan) -> str:
    """Return a key that includes the time, so that a moved meeting gets a new reminder."""
    return f"{REMINDER} {group.round} {group.meets_at}"


def _keys(group: MeetingPlan) -> tuple[str, str]:
    return winner_key(group), _reminder_key(group)
