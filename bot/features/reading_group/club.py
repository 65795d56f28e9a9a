"""One destination's reading group in a writing transaction, with the list that it has posted."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TypeVar

from bot.base.addresses import platform_of
from bot.base.schedules import spoken_day
from bot.commands.context import Context
from bot.commands.dialect import Phrasing
from bot.delivery import notices
from bot.features.reading_group import views
from bot.features.reading_group.timetable import Step, awaiting, pulled_back
from bot.messages import Button, Call, Card, note
from bot.text.folding import plural
from storage.database import Tx
from storage.features import likes, reading_groups
from storage.features.likes import Like
from storage.features.reading_groups import MeetingPlan, QueuedPaper
from storage.follows import destinations
from storage.outbox import notices as stored_notices
from storage.paper_ids import is_link
from storage.records import Destination
from storage.sql import lock_destination
from storage.upkeep.clock_repair import SLACK, is_behind

T = TypeVar("T")

SOURCE = "reading group"  # of the likes that it gives to the taste
SCROLLED_AWAY = timedelta(days=7)

WINNER, REMINDER = "winner", "reminder"  # what their notices' keys begin with
_BALLOT = "ballot"
_WHOLE_QUEUE = Button("Whole queue", Call("queue"))


class JournalClub:
    """Changes a locked reading group. Call `show` after a change, to update the posted list."""

    def __init__(self, tx: Tx, destination: Destination, now: datetime) -> None:
        lock_destination(tx, destination.address)
        self.tx, self.address, self.now = tx, destination.address, now
        self.group = reading_groups.group_of(tx, self.address)
        if self.group.saved_at and self.group.saved_at > now + SLACK and not is_behind(tx, now):
            self._undo_clock_jump()
        platform = platform_of(self.address)
        self._dialect = Phrasing.for_notice(self.address)
        # Elsewhere a message cannot be edited, or its one reader has just had the reply.
        self._keeps_list = bool(platform.prompt) and not platform.is_direct(destination)

    def _undo_clock_jump(self) -> None:
        """Go back to a meeting that was passed over while the clock ran ahead, and to its paper.

        That paper stays chosen and announced, so the meeting's end marks it again.
        """
        self.save(group := pulled_back(self.group, self.now))
        if not group.meets_at or group.meets_at <= self.now:
            return
        for marked in reading_groups.read_at(self.tx, self.address, group.meets_at):
            paper_id = marked.paper.id
            reading_groups.change(self.tx, self.address, paper_id, queued=True, read_at=None)
            posted = stored_notices.mentioning(self.tx, self.address, paper_id)
            told = [n.key for n in posted if n.message_id and n.key.startswith((WINNER, REMINDER))]
            if told:
                stored_notices.change(self.tx, self.address, told[-1], key=winner_key(group))
            step = Step.READ if told and told[-1].startswith(REMINDER) else Step.REMINDER
            self.save(awaiting(step, replace(group, paper_id=paper_id)))

    def queue(self) -> list[QueuedPaper]:
        return reading_groups.queue_of(self.tx, self.address)

    def get(self, paper_id: str) -> QueuedPaper | None:
        return reading_groups.get(self.tx, self.address, paper_id)

    def save(self, group: MeetingPlan) -> None:
        self.group = replace(group, saved_at=self.now)
        reading_groups.save(self.tx, self.group)

    def update_likes(self, paper_id: str, *members: str) -> None:
        """Update these members' likes: queueing, voting for or presenting a paper counts as one."""
        if is_link(paper_id):
            return
        found = self.get(paper_id)
        keen = {found.added_by, found.presenter, *found.voters} if found else set()
        likes.add(self.tx, self.address, [Like(m, paper_id) for m in members if m in keen], SOURCE)
        for member in set(members) - keen:
            likes.remove(self.tx, self.address, member, [paper_id], SOURCE)

    def show(self) -> None:
        """Edit the posted list, if there is one."""
        key = self.group.list_key
        if key and (posted := stored_notices.get(self.tx, self.address, key)):
            headline = self._ballot_headline() if self._ballot_is_open else posted.headline
            notices.show(self.tx, self.address, key, self._list(), self.now, headline=headline)

    def show_addition(self) -> None:
        """Edit the posted list, or post it again if it has scrolled out of sight."""
        at = self.group.listed_at
        if self._ballot_is_open or (at and self.now - at < SCROLLED_AWAY):
            self.show()
        elif self._keeps_list:
            self._post(f"queue {self.now.isoformat()}", "Reading queue")

    def post_ballot(self) -> None:
        key, headline = self._ballot_key, self._ballot_headline()
        if self._keeps_list:
            self._post(key, headline)
        else:
            notices.queue(
                self.tx,
                self.address,
                key,
                self._list(),
                self.now,
                headline=headline,
                expires_at=self.group.due,
            )

    def _post(self, key: str, headline: str) -> None:
        """Post a new list and empty the old one, since only the newest is kept up to date."""
        if old := self.group.list_key:
            moved = [note("The queue has moved to a later message.", buttons=[_WHOLE_QUEUE])]
            notices.withdraw(self.tx, self.address, old, instead=moved)
        self.save(replace(self.group, list_key=key, listed_at=self.now))
        notices.show(self.tx, self.address, key, self._list(), self.now, headline=headline)

    @property
    def _ballot_key(self) -> str:
        return f"{_BALLOT} {self.group.round}"

    @property
    def _ballot_is_open(self) -> bool:
        return self.group.step == Step.WINNER and self.group.list_key == self._ballot_key

    def _ballot_headline(self) -> str:
        assert self.group.meets_at
        return f"Ballot for {spoken_day(self.group.meets_at, self.group.timezone)}"

    def _list(self) -> list[Card]:
        group, spelt = self.group, self._dialect.command
        queue = views.chosen_first(self.queue(), group)
        closed = group.list_key.startswith(_BALLOT) and not self._ballot_is_open
        state = ["This ballot has closed; this is the queue now."] if closed else []
        state.append(views.next_meeting(group))
        if not queue:
            state.append("The queue is empty.")
            if group.step == Step.WINNER:
                state.append("If it stays so, there will be no paper and no reminder.")
        opening = " ".join(filter(None, state))
        rows = [views.row(each, group) for each in queue[: views.PER_PAGE]]
        hidden = len(queue) - len(rows)
        from_menu = "choose Queue in its menu, or " if self._dialect.in_chat else ""
        closing = note(
            f"{plural(hidden, 'more paper')} in the queue." if hidden else "",
            f"To add a paper, {from_menu}type {spelt('queue ID')}",
            buttons=[_WHOLE_QUEUE] if queue else [],
        )
        return [*([note(opening)] if opening else []), *rows, closing]


def winner_key(group: MeetingPlan) -> str:
    return f"{WINNER} {group.round}"


async def in_club(context: Context, change: Callable[[JournalClub], T]) -> T:
    """Run a command's change in one transaction, which a BadInput rolls back."""

    def write(tx: Tx) -> T:
        context.establish(tx, as_owner=context.request.direct or context.call.command == "meeting")
        stored = destinations.get(tx, context.address)
        return change(JournalClub(tx, stored or context.destination, context.now))

    return await context.database.write(write)
