"""The posting protocol, which gets each stored message posted once.

An attempt is recorded before the request and the message's id after it. An attempt with no id is
in doubt, so the channel's history is searched before the message is sent again.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot.base.abilities import ResumableSearch, SearchPaused
from bot.base.clock import Clock
from bot.base.leases import Lease
from bot.delivery import frozen
from bot.delivery.back_off import back_off
from bot.delivery.senders import Senders
from bot.errors import BylineError
from bot.messages import Button, Card, Editor, Fault, Post, Sender, SendError, without_help
from storage.database import Database, StorageError, Tx
from storage.follows import destinations
from storage.outbox import digests, forum_posts
from storage.records import Destination, FrozenPost
from storage.upkeep import clock_repair, state

log = logging.getLogger(__name__)

# Beyond these, the next attempt's time is stored and the destination waits for it.
QUICK_RETRIES = (0.5, 1.0, 2.0, 4.0)
QUICK_RETRIES_SECONDS = 40

SETTLE = 2.0  # seconds before a look in the history: a request may still be arriving
DATABASE_PATIENCE = 30  # seconds
FINISHING_SECONDS = 5
CRASHES_ALLOWED = 2  # at the next, a message that crashes its sender is set aside
SEARCHES = "history search "  # begins the stored keys, which tidying clears


class Withheld(Exception):
    """The message is no longer wanted now: it was skipped, or its destination was paused."""


@dataclass(frozen=True)
class Outgoing:
    """One message on its way, and how its progress is stored."""

    channel: str
    post: Post
    attempted_at: datetime | None  # of an earlier attempt whose outcome is unknown
    mark_attempt: Callable[[Tx, datetime | None], None]  # may raise Withheld
    mark_sent: Callable[[Tx, str], None]  # with the message's id


@dataclass
class Poster:
    """Sends to one destination, while its lease is held."""

    database: Database
    clock: Clock
    senders: Senders
    sender: Sender  # the destination's
    lease: Lease
    destination: Destination
    answered: bool  # whether anything will answer a button
    posted: int = 0

    @property
    def counts(self) -> Counter[str]:
        return self.senders.counts[self.destination.platform]

    def _slot(self) -> AbstractAsyncContextManager[None]:
        return self.senders.request_slot(self.destination.platform, self.destination.workspace)

    async def post_digests(self, *, with_set_aside: bool) -> None:
        """Post the unsent digests. Raises SendError or Withheld at the first that has to wait."""
        address = self.destination.address
        again = await self.database.read(digests.set_aside, address) if with_set_aside else set()
        while found := await self.database.read(_next_post, address, again):
            stored, post = found
            again.discard(stored.key)
            try:
                await self.post(self._outgoing(stored, post))
            except SendError as error:
                if error.fault is not Fault.PAYLOAD:
                    raise
                log.warning("%s refused a message, which will be reshaped: %s", address, error)
                await self.database.write(self._reshape, stored)
            except (Withheld, BylineError, StorageError):
                raise
            except Exception:
                if self.destination.failures < CRASHES_ALLOWED and not stored.set_aside:
                    raise
                log.exception("A message to %s cannot be sent", address)
                await self.database.write(self._isolate, stored)

    def _outgoing(self, stored: FrozenPost, post: Post) -> Outgoing:
        def mark_attempt(tx: Tx, at: datetime | None) -> None:
            current = destinations.get(tx, self.destination.address)
            # `digest` may be asked for in a paused channel, so only a new pause stops it.
            newly_paused = current is None or (current.paused and not self.destination.paused)
            if at and (newly_paused or not digests.is_unsent(tx, stored.key)):
                raise Withheld
            digests.mark(tx, stored.key, attempted_at=at)

        def mark_sent(tx: Tx, message_id: str) -> None:
            digests.mark(tx, stored.key, sent_at=self.clock.now(), message_id=message_id)
            if paper_id := _only_paper(post):
                forum_posts.landed(tx, self.destination.address, paper_id, message_id)

        return Outgoing(
            self.destination.channel, post, stored.attempted_at, mark_attempt, mark_sent
        )

    def _reshape(self, tx: Tx, post: FrozenPost) -> None:
        """Replace a refused message with its halves, or with a plainer one."""
        self.lease.renew(tx)
        digests.replace_post(tx, post, frozen.after_refusal(post))

    def _isolate(self, tx: Tx, post: FrozenPost) -> None:
        """Halve a message that crashes its sender, or set it aside if it has only one card."""
        if len(post.cards) > 1:
            self._reshape(tx, post)
        else:
            digests.mark(tx, post.key, set_aside=True)

    def _as_shown(self, post: Post) -> Post:
        """Keep only link buttons where no service answers. A menu's links join them if they fit."""
        if self.answered:
            return post
        plain = without_help(post.cards)
        cards = tuple(_links_only(card, (*card.buttons, *card.more)) for card in plain)
        if not self.sender.fits(cards):
            cards = tuple(_links_only(card, card.buttons) for card in plain)
        return replace(post, cards=cards)

    async def post(self, message: Outgoing) -> None:
        """Send it, unless an earlier attempt is found to have arrived. Raises SendError."""
        in_doubt = message.attempted_at
        if self.posted or in_doubt:
            await self.clock.sleep(SETTLE if in_doubt else self.sender.pace)
        deadline = self.clock.now() + timedelta(seconds=QUICK_RETRIES_SECONDS)
        for pause in (*QUICK_RETRIES, None):
            sent_at = None
            try:
                if in_doubt and (message_id := await self._look_for(message, in_doubt)):
                    await self._mark_sent(message, message_id)
                    return
                async with self._slot():
                    sent_at = self.clock.now()
                    await _finishing(self._attempt(message, sent_at))
                return
            except SendError as error:
                self.counts[error.fault.name.lower()] += 1
                if error.fault is Fault.UNKNOWN:
                    in_doubt = sent_at or in_doubt
                elif in_doubt is None:
                    await self.database.write(self._mark_attempt, message, None)
                if pause is None or error.fault not in (Fault.LATER, Fault.UNKNOWN):
                    raise
                wait = max(error.retry_after or pause, SETTLE * (error.fault is Fault.UNKNOWN))
                if wait > (deadline - self.clock.now()).total_seconds():
                    raise
                await self.clock.sleep(wait)

    async def edit(self, editor: Editor, channel: str, message_id: str, post: Post) -> None:
        """Replace a message's content. That is safe to repeat, so no attempt is recorded."""
        if self.posted:
            await self.clock.sleep(self.sender.pace)
        async with self._slot():
            await editor.edit(channel, message_id, self._as_shown(post))
        self.posted += 1
        self.counts["edited"] += 1

    async def _attempt(self, message: Outgoing, at: datetime) -> None:
        await self.database.write(self._mark_attempt, message, at)
        message_id = await self.sender.send(message.channel, self._as_shown(message.post))
        await self._mark_sent(message, message_id)

    async def _look_for(self, message: Outgoing, attempted_at: datetime) -> str | None:
        """Search the history. A search that has to wait is stored, for any process to resume."""
        sender, sought = self.sender, (message.channel, message.post, attempted_at)
        search = f"{SEARCHES}{message.post.key} {attempted_at.timestamp()}"
        place = await self.database.write(self._begin_search, search)
        try:
            if isinstance(sender, ResumableSearch):
                timed = await self.database.read(clock_repair.is_timed, attempted_at)
                found = await sender.search(*sought, place, timed)
            else:
                found = await sender.find(*sought)
        except SearchPaused as pause:
            await self.database.write(self._pause_search, search, pause)
            raise
        if place:
            await self.database.write(state.put, search, None)
        self.counts["found_in_history"] += bool(found)
        return found

    @property
    def _history_limit(self) -> str:
        return f"{SEARCHES}{self.destination.platform}:{self.destination.workspace}"

    def _begin_search(self, tx: Tx, search: str) -> str:
        """Return where it paused, if it has. Raises SearchPaused while the workspace must wait."""
        self.lease.renew(tx)
        since, until = state.get(tx, self._history_limit) or (0, 0)
        if since <= (now := self.clock.now().timestamp()) < until:
            reason = "A message may have been posted, and waits for its turn to be looked for."
            raise SearchPaused(SendError(Fault.LATER, reason, until - now))
        return state.get(tx, search) or ""

    def _pause_search(self, tx: Tx, search: str, pause: SearchPaused) -> None:
        state.put(tx, search, pause.place)
        if pause.retry_after:
            now = self.clock.now()
            until = now + back_off(0, pause.retry_after)
            state.put(tx, self._history_limit, [now.timestamp(), until.timestamp()])

    def _mark_attempt(self, tx: Tx, message: Outgoing, at: datetime | None) -> None:
        self.lease.renew(tx)
        message.mark_attempt(tx, at)

    async def _mark_sent(self, message: Outgoing, message_id: str) -> None:
        """Record the post, retrying while the database restarts: only this process knows of it."""
        self.posted += 1
        self.counts["posted"] += 1
        deadline = self.clock.now() + timedelta(seconds=DATABASE_PATIENCE)
        while True:
            try:
                await self.database.write(message.mark_sent, message_id)
                return
            except StorageError:
                if self.clock.now() >= deadline:
                    raise
                await self.clock.sleep(1)


def _links_only(card: Card, buttons: Iterable[Button]) -> Card:
    return replace(card, buttons=tuple(button for button in buttons if button.url)[:5], more=())


def _only_paper(post: Post) -> str:
    """Return the paper's id if the message is one card about one paper, as in a forum."""
    return post.cards[0].papers[0] if [len(card.papers) for card in post.cards] == [1] else ""


def _next_post(tx: Tx, address: str, again: set[str]) -> tuple[FrozenPost, Post] | None:
    """Return the next unsent message, as it is stored and as it is to be sent."""
    if (stored := digests.next_unsent(tx, address, again)) is None:
        return None
    post = frozen.thaw(stored, digests.first_message(tx, stored.digest_id))
    if paper_id := _only_paper(post):
        own = forum_posts.last_message(tx, address, paper_id)
        post = post if own is None else replace(post, thread=own)
    entries = digests.entries_of(tx, stored.digest_id) if stored.position == 0 else ()
    return stored, replace(post, entries=tuple(entries))


async def _finishing(attempt: Coroutine[None, None, None]) -> None:
    """Run an attempt. At shutdown it gets a moment to finish, so that it leaves no doubt."""
    task = asyncio.create_task(attempt)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        with suppress(Exception):
            await asyncio.wait_for(task, FINISHING_SECONDS)
        raise
    task.result()
