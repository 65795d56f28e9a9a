"""Sending a destination's queued notices and edits."""

import logging
from collections import deque
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from hashlib import sha256
from typing import Any

from bot.base.faults import reason_for
from bot.delivery import frozen
from bot.delivery.back_off import back_off
from bot.delivery.outbox import PATIENCE, Outbox
from bot.delivery.posting import CRASHES_ALLOWED, Outgoing, Poster, Withheld
from bot.errors import BylineError
from bot.messages import Card, Editor, Fault, Post, SendError, note, paginate
from storage.database import StorageError, Tx
from storage.follows import destinations
from storage.outbox import digests, notices
from storage.outbox.notices import Notice
from storage.records import FrozenPost

log = logging.getLogger(__name__)

HOPELESS = timedelta(days=1)  # between attempts that only a person can make succeed
WHILE_NOT_SERVED = timedelta(minutes=10)  # between looks at a refused workspace's notices
CUT_SHORT = note("The rest does not fit in one message.")

_SETTLED = {"fault": "", "failures": 0, "retry_at": None, "attempted_at": None}


async def deliver_notices(outbox: Outbox, address: str, *, once: bool = False) -> None:
    """Send a destination's notices and edits. Raises the SendError of the first that has to wait.

    `once` is for cron: back-offs are ignored, and nothing will answer a button.
    """
    patience = PATIENCE if once else timedelta()
    async with outbox.poster("notices", address, patience, answered=not once) as poster:
        if poster is None:
            return
        if not outbox.workspaces.allows(poster.destination.workspace):
            until = poster.clock.now() + WHILE_NOT_SERVED
            await poster.database.write(notices.postpone, address, until)
        elif errors := await NoticeDelivery(poster, heed_back_offs=not once).flush():
            raise errors[0]


@dataclass
class NoticeDelivery:
    """Sends each recipient's notices in order. One who cannot be reached holds up no other."""

    poster: Poster
    heed_back_offs: bool

    async def flush(self) -> list[SendError]:
        """Send what is pending, and return the errors of those that have to wait."""
        errors = []
        blocked: dict[str, dict[str, Any]] = {}  # by recipient: until when, and why
        queue = deque(await self.poster.database.read(notices.pending, self._address))
        done = set()
        bug: Exception | None = None
        while queue:
            notice = queue.popleft()
            if notice.key in done:
                continue
            done.add(notice.key)
            is_new = not (notice.of_digest or notice.message_id)
            if is_new and notice.recipient in blocked and not notice.or_here:
                await self._change(notice, **blocked[notice.recipient])
                continue
            if self.heed_back_offs and (notice.retry_at or self._now) > self._now:
                if is_new and notice.simplified <= frozen.PLAINEST:
                    blocked[notice.recipient] = {"retry_at": notice.retry_at}
                continue
            try:
                error = await self._deliver(notice.key)
            except (BylineError, StorageError):
                raise
            except Exception as crash:
                if not await self.poster.database.write(self._record_crash, notice.key, crash):
                    raise
                error, bug = None, crash
            if error:
                errors.append(error)
                waiting = self._back_off(notice, error)
                await self._change(notice, **waiting, failures=notice.failures + 1)
                if is_new and error.fault is not Fault.PAYLOAD:
                    blocked[notice.recipient] = waiting
            if rest := await self.poster.database.write(self._current, _rest_key(notice)):
                queue.appendleft(rest)
        if bug:
            raise bug
        return errors

    def _record_crash(self, tx: Tx, key: str, bug: Exception) -> bool:
        """Count a crash, and set the notice aside at its third. Returns whether it did."""
        if (notice := self._current(tx, key)) is None:
            return False
        notices.change(tx, self._address, key, fault=reason_for(bug), failures=notice.failures + 1)
        if notice.failures < CRASHES_ALLOWED:
            return False
        self._set_aside(tx, notice)
        notices.change(tx, self._address, key, retry_at=self._now + HOPELESS)
        return True

    def _back_off(self, notice: Notice, error: SendError) -> dict[str, Any]:
        """Return the columns that say why a notice waits, and until when."""
        closed = notice.recipient and error.fault is Fault.DESTINATION
        hopeless = closed or error.fault is Fault.PAYLOAD
        wait = HOPELESS if hopeless else back_off(notice.failures, error.retry_after)
        return {"fault": str(error), "retry_at": self._now + wait}

    async def _deliver(self, key: str) -> SendError | None:
        """Work on a notice until it is done, or return the error that it has to wait for."""
        while (notice := await self.poster.database.write(self._current, key)) and notice.pending:
            try:
                await self._step(notice)
            except Withheld:
                break
            except SendError as error:
                if not await self._work_around(notice, error):
                    return error
        return None

    def _current(self, tx: Tx, key: str) -> Notice | None:
        self.poster.lease.renew(tx)
        return notices.get(tx, self._address, key)

    async def _step(self, notice: Notice) -> None:
        if notice.of_digest:
            await self._edit_digest(notice)
        elif notice.message_id:
            await self._edit(notice, notice.message_id)
        elif notice.expires_at and notice.expires_at <= self._now:
            # Its cards stay until tidying, in case it is the clock that is wrong.
            await self._change(notice, pending=False, retry_at=None)
        else:
            await self._post(notice)

    async def _post(self, notice: Notice) -> None:
        first, *others = self._pages(notice)
        if others and not notice.in_place:
            rest = frozen.stored(card for page in others for card in page) + notice.rest
            await self._change_if_same(notice, cards=frozen.stored(first), rest=rest)
            return
        post = Post(notice.post_key, notice.headline, first)
        marks = partial(self._mark_attempt, notice), partial(self._mark_sent, notice)
        channel = await self._channel(notice)
        await self.poster.post(Outgoing(channel, post, notice.attempted_at, *marks))

    def _pages(self, notice: Notice) -> list[tuple[Card, ...]]:
        cards, fits = frozen.cards_of(notice.cards), self.poster.sender.fits
        if notice.in_place and not fits(cards):
            return [(*paginate(cards, lambda some: fits([*some, CUT_SHORT]))[0], CUT_SHORT)]
        return paginate(cards, fits) or [()]

    def _mark_attempt(self, notice: Notice, tx: Tx, at: datetime | None) -> None:
        destination = destinations.get(tx, self._address)
        current = notices.get(tx, self._address, notice.key)
        if at and not (destination and not destination.paused and current and current.pending):
            raise Withheld
        notices.change(tx, self._address, notice.key, attempted_at=at)

    def _mark_sent(self, notice: Notice, tx: Tx, message_id: str) -> None:
        if (current := notices.get(tx, self._address, notice.key)) is None:
            return
        # After an attempt in doubt, the message that was found may hold earlier content.
        outdated = current.revision != notice.revision or (notice.attempted_at and notice.revision)
        values = {"message_id": message_id, "pending": bool(outdated), "rest": []}
        notices.change(tx, self._address, notice.key, **_SETTLED, **values)
        if current.rest:
            notices.add(tx, _continued(current))

    async def _edit_digest(self, notice: Notice) -> None:
        database = self.poster.database
        if message_id := await database.read(digests.message_of, notice.post_key):
            await self._edit(notice, message_id)
        elif await database.read(digests.is_unsent, notice.post_key):
            await self._change(notice, retry_at=self._now + timedelta(minutes=1))
            raise Withheld
        else:
            await self._finish(notice)

    async def _edit(self, notice: Notice, message_id: str) -> None:
        if not isinstance(editor := self.poster.sender, Editor):
            await self._give_up_editing(notice)
            return
        cards = frozen.cards_of(notice.cards) if notice.of_digest else self._pages(notice)[0]
        post = Post(notice.post_key, notice.headline, cards)
        await self.poster.edit(editor, await self._channel(notice), message_id, post)
        await self._finish(notice)

    async def _give_up_editing(self, notice: Notice) -> None:
        """Drop an edit that cannot be made. A message that is kept up to date is posted anew."""
        if notice.in_place and not notice.of_digest:
            await self._change(notice, message_id=None, post_key=frozen.new_key())
        else:
            await self._finish(notice)

    async def _work_around(self, notice: Notice, error: SendError) -> bool:
        """Redirect, halve or simplify a refused notice. Returns whether to try it again now."""
        if error.fault is Fault.DESTINATION and notice.or_here and not notice.message_id:
            await self._change(notice, recipient="", or_here=False, attempted_at=None)
            return True
        if error.fault is not Fault.PAYLOAD:
            return False
        log.warning("%s refused a notice or an edit: %s", self._address, error)
        if notice.of_digest or notice.message_id:
            await self._give_up_editing(notice)
            return True
        refused = FrozenPost(notice.post_key, 0, 0, "", notice.cards, notice.simplified)
        first, *others = frozen.after_refusal(refused)
        if first.set_aside:
            await self.poster.database.write(self._set_aside, notice)
            return False
        later = [] if notice.in_place else [card for part in others for card in part.cards]
        reshaped = {"cards": first.cards, "rest": later + notice.rest, "post_key": first.key}
        await self._change_if_same(
            notice, **reshaped, simplified=first.simplified, attempted_at=None
        )
        return True

    def _set_aside(self, tx: Tx, notice: Notice) -> None:
        """Set a notice's first message aside, and queue its other cards as a new notice."""
        notices.change(tx, self._address, notice.key, simplified=frozen.PLAINEST + 1, rest=[])
        if notice.rest:
            notices.add(tx, _continued(notice))

    async def _channel(self, notice: Notice) -> str:
        if notice.recipient:
            return await self.poster.sender.direct_channel(notice.recipient)
        return self.poster.destination.channel

    async def _finish(self, notice: Notice) -> None:
        await self._change_if_same(notice, **_SETTLED, pending=False)

    async def _change(self, notice: Notice, **values: Any) -> None:
        await self.poster.database.write(notices.change, self._address, notice.key, **values)

    async def _change_if_same(self, notice: Notice, **values: Any) -> None:
        """Change a notice, unless its content was revised since it was read."""

        def write(tx: Tx) -> None:
            current = self._current(tx, notice.key)
            if current and current.revision == notice.revision:
                notices.change(tx, self._address, notice.key, **values)

        await self.poster.database.write(write)

    @property
    def _address(self) -> str:
        return self.poster.destination.address

    @property
    def _now(self) -> datetime:
        return self.poster.clock.now()


def _rest_key(notice: Notice) -> str:
    return f"rest {sha256(notice.key.encode()).hexdigest()[:24]}"


def _continued(notice: Notice) -> Notice:
    """Return a new notice with the cards that did not fit this one's message."""
    return Notice(
        notice.destination,
        _rest_key(notice),
        frozen.new_key(),
        notice.headline,
        notice.rest,
        notice.queued_at - timedelta.resolution,  # ahead of those that were queued with it
        notice.recipient,
        notice.or_here,
    )
