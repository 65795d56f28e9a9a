"""Composing a digest, if need be without the papers that make it fail."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from datetime import date
from functools import partial
from typing import NamedTuple

from bot.abilities import Room
from bot.digests import composing
from bot.digests.composing import Draft
from bot.digests.culprits import culprits
from bot.digests.layout import Fits
from bot.leases import Busy
from bot.logs import logged
from bot.messages import SendError
from bot.tracking.library import Library
from bot.tracking.resources import Resources
from storage import extras
from storage.database import StorageError, Tx
from storage.records import Destination, Match

log = logging.getLogger(__name__)


class LeftOut(NamedTuple):
    """Papers that a digest went out without. They still wait, and the next digest tries again."""

    papers: list[str]
    error: Exception


Commit = Callable[[Tx, Draft, LeftOut | None], None]


def _failed_extras(draft: Draft) -> LeftOut | None:
    failed = draft.digest.extras.failed
    return LeftOut(*failed) if failed else None


class _Rehearsed(Exception):
    """Rolls a trial's transaction back."""


class Composer:
    """Drafts digests to suit their channels."""

    def __init__(
        self,
        resources: Resources,
        fits_on: Callable[[str], Fits],
        survey: Callable[[Destination], Awaitable[Room]],
    ) -> None:
        """`fits_on` gives a platform's limit on a message."""
        self._survey = survey
        self._fits_on = fits_on
        self._resources = resources
        self._database = resources.database
        # A thousand digests due at once must not take every database thread from commands.
        self._slots = asyncio.Semaphore(2)

    async def preview(self, destination: Destination, since: date | None) -> Draft:
        return (await self.compose(destination, since, None))[0]

    async def compose(
        self, destination: Destination, since: date | None, commit: Commit | None
    ) -> tuple[Draft, LeftOut | None]:
        """Draft what waits, and run `commit` on it in a write."""
        found = await composing.gather(self._database, destination, since)
        with logged(log, "Fetching earlier versions"):
            library = Library(self._resources, asker="digests")
            await composing.fetch_earlier(library, destination, found)
        held = composing.releases(destination, since)
        waits = bool(found or await self._database.read(extras.waiting, destination.address, held))
        try:
            room = await self._survey(destination) if waits else Room()
        except SendError:
            if commit:  # a guess would be frozen
                raise
            room = Room()
        works = partial(self._works, destination, since, room, commit)
        try:
            draft = await self._attempt(destination, since, room, found, commit, None)
            return draft, _failed_extras(draft)
        except (Busy, StorageError):
            raise
        except Exception as error:
            # If even an empty digest fails, no paper is to blame.
            if not found or not await works([]):
                raise
            log.warning("Papers fail the digest for %s", destination.address, exc_info=True)
            bad = set(await culprits(found, works))
            if not bad:
                raise
            left_out = LeftOut(sorted({match.change.paper_id for match in bad}), error)
        rest = [match for match in found if match not in bad]
        return await self._attempt(destination, since, room, rest, commit, left_out), left_out

    async def _attempt(
        self,
        destination: Destination,
        since: date | None,
        room: Room,
        found: list[Match],
        commit: Commit | None,
        left_out: LeftOut | None,
    ) -> Draft:
        fits = self._fits_on(destination.platform)
        # A preview waits for its asker's turn at the database, and must not hold a slot meanwhile.
        async with self._slots if commit else nullcontext():
            now = self._resources.clock.now()
            draft = await self._database.read(
                composing.draft, destination, found, now, fits, room, since
            )
        if commit:
            await self._database.write(commit, draft, left_out or _failed_extras(draft))
        return draft

    async def _works(
        self,
        destination: Destination,
        since: date | None,
        room: Room,
        commit: Commit | None,
        found: list[Match],
    ) -> bool:
        def rehearse(tx: Tx, draft: Draft, left_out: LeftOut | None) -> None:
            assert commit
            commit(tx, draft, left_out)
            raise _Rehearsed

        try:
            await self._attempt(destination, since, room, found, commit and rehearse, None)
        except (Busy, StorageError):
            raise
        except Exception as error:
            return isinstance(error, _Rehearsed)
        return True
