"""Getting a destination's frozen messages posted: in order, each once."""

import asyncio
import logging
from collections import Counter
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.clock import Clock
from bot.digests import frozen
from bot.leases import Lease
from bot.messages import Fault, Post, Sender, SendError
from storage import digests
from storage.database import Database, StorageError, Tx
from storage.records import Destination, FrozenPost

log = logging.getLogger(__name__)

# Beyond these, the next attempt's time is stored and the destination waits for it.
QUICK_RETRIES = (0.5, 1.0, 2.0, 4.0)
QUICK_RETRIES_SECONDS = 40

SETTLE = 2.0  # a request that outlived its sender may still be landing
DATABASE_PATIENCE = 30
FINISHING_SECONDS = 5


@dataclass
class Posting:
    """Lasts while the destination's lease is held."""

    database: Database
    clock: Clock
    sender: Sender
    slots: asyncio.Semaphore  # the platform's requests in flight
    lease: Lease
    destination: Destination
    counts: Counter[str]
    posted: int = 0

    async def flush(self, *, with_set_aside: bool) -> None:
        """Raises SendError at the first message that has to wait."""
        address = self.destination.address
        again = {p.key for p in await self.database.read(digests.unsent, address) if with_set_aside}
        while queue := [
            post
            for post in await self.database.read(digests.unsent, address)
            if not post.set_aside or post.key in again
        ]:
            try:
                await self._land(queue[0])
            except SendError as error:
                if error.fault is not Fault.PAYLOAD:
                    raise
                log.warning("%s refused a message, which will be reshaped: %s", address, error)
                await self.database.write(self._reshape, queue[0])

    def _reshape(self, tx: Tx, post: FrozenPost) -> None:
        self.lease.renew(tx)
        digests.replace_post(tx, post, frozen.after_refusal(post))

    async def _land(self, stored: FrozenPost) -> None:
        thread = await self.database.read(digests.first_message, stored.digest_id)
        post = frozen.thaw(stored, thread)
        in_doubt = stored.attempted_at
        if self.posted or in_doubt:
            await self.clock.sleep(SETTLE if in_doubt else self.sender.pace)
        deadline = self.clock.now() + timedelta(seconds=QUICK_RETRIES_SECONDS)
        for pause in (*QUICK_RETRIES, None):
            sent_at = None
            try:
                if in_doubt and (message_id := await self._look_for(post, in_doubt)):
                    await self._mark_sent(post.key, message_id)
                    return
                async with self.slots:
                    sent_at = self.clock.now()
                    await _finishing(self._attempt(post, in_doubt or sent_at))
                return
            except SendError as error:
                self.counts[error.fault.name.lower()] += 1
                if error.fault is Fault.UNKNOWN:
                    in_doubt = in_doubt or sent_at
                elif in_doubt is None:
                    await self.database.write(self._mark_attempt, post.key, None)
                if pause is None or error.fault not in (Fault.LATER, Fault.UNKNOWN):
                    raise
                wait = max(error.retry_after or pause, SETTLE * (error.fault is Fault.UNKNOWN))
                if wait > (deadline - self.clock.now()).total_seconds():
                    raise
                await self.clock.sleep(wait)

    async def _attempt(self, post: Post, first_at: datetime) -> None:
        await self.database.write(self._mark_attempt, post.key, first_at)
        await self._mark_sent(post.key, await self.sender.send(self.destination.channel, post))

    async def _look_for(self, post: Post, attempted_at: datetime) -> str | None:
        await self.database.write(self.lease.renew)
        found = await self.sender.find(self.destination.channel, post, attempted_at)
        self.counts["found_in_history"] += bool(found)
        return found

    def _mark_attempt(self, tx: Tx, key: str, at: datetime | None) -> None:
        self.lease.renew(tx)
        digests.mark(tx, key, attempted_at=at)

    async def _mark_sent(self, key: str, message_id: str) -> None:
        """Sit out a database restart: only this process knows for certain that the post landed."""
        self.posted += 1
        self.counts["posted"] += 1
        deadline = self.clock.now() + timedelta(seconds=DATABASE_PATIENCE)
        while True:
            try:
                now = self.clock.now()
                await self.database.write(digests.mark, key, sent_at=now, message_id=message_id)
                return
            except StorageError:
                if self.clock.now() >= deadline:
                    raise
                await self.clock.sleep(1)


async def _finishing(attempt: Coroutine[None, None, None]) -> None:
    """At shutdown a post in flight gets a moment to be answered, so that it leaves no doubt."""
    task = asyncio.create_task(attempt)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        with suppress(Exception):
            await asyncio.wait_for(task, FINISHING_SECONDS)
        raise
    task.result()
