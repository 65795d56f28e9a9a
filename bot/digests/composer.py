"""Composing a digest, if need be without the papers that make it fail."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from datetime import date
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from bot.base.abilities import ChannelInfo
from bot.base.leases import Busy
from bot.base.logs import logged
from bot.digests import drafting
from bot.digests.drafting import DigestDraft
from bot.digests.layout import Fits
from bot.messages import SendError
from bot.papers.library import Library
from bot.sources.resources import Resources
from storage.database import StorageError, Tx
from storage.outbox import extras
from storage.records import Destination, Match

log = logging.getLogger(__name__)

MOST_TRIALS = 200  # after these, what is still suspect is set aside whole


class LeftOut(NamedTuple):
    """Papers that a digest went out without. They still wait, and the next digest tries again."""

    papers: list[str]
    error: Exception


Commit = Callable[[Tx, DigestDraft, LeftOut | None], None]


def _failed_extras(draft: DigestDraft) -> LeftOut | None:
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
        survey: Callable[[Destination], Awaitable[ChannelInfo]],
    ) -> None:
        """`fits_on` gives a platform's limit on a message."""
        self._survey = survey
        self._fits_on = fits_on
        self._resources = resources
        self._database = resources.database
        # A thousand digests due at once must not take every database thread from commands.
        self._slots = asyncio.Semaphore(2)

    async def preview(self, destination: Destination, since: date | None) -> DigestDraft:
        return (await self.compose(destination, since, None))[0]

    async def compose(
        self, destination: Destination, since: date | None, commit: Commit | None
    ) -> tuple[DigestDraft, LeftOut | None]:
        """Draft what waits, and run `commit` on it in a write."""
        found = await drafting.gather(self._database, destination, since)
        with logged(log, "Fetching earlier versions"):
            library = Library(self._resources, asker="digests")
            await drafting.fetch_earlier(library, destination, found)
        held = drafting.releases(destination, since)
        waits = bool(found or await self._database.read(extras.waiting, destination.address, held))
        try:
            room = await self._survey(destination) if waits else ChannelInfo()
        except SendError:
            if commit:  # a guess would be frozen
                raise
            room = ChannelInfo()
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
        room: ChannelInfo,
        found: list[Match],
        commit: Commit | None,
        left_out: LeftOut | None,
    ) -> DigestDraft:
        fits = self._fits_on(destination.platform)
        # A preview waits for its asker's turn at the database, and must not hold a slot meanwhile.
        async with self._slots if commit else nullcontext():
            now = self._resources.clock.now()
            draft = await self._database.read(
                drafting.draft, destination, found, now, fits, room, since
            )
        if commit:
            await self._database.write(commit, draft, left_out or _failed_extras(draft))
        return draft

    async def _works(
        self,
        destination: Destination,
        since: date | None,
        room: ChannelInfo,
        commit: Commit | None,
        found: list[Match],
    ) -> bool:
        def rehearse(tx: Tx, draft: DigestDraft, left_out: LeftOut | None) -> None:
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


async def culprits(
    found: Sequence[Match], works: Callable[[list[Match]], Awaitable[bool]]
) -> list[Match]:
    """By halving. `found` is known to fail. A follow's changes of one paper stay together."""

    def claim(match: Match) -> tuple[int, str]:
        return match.follow_id, match.change.paper_id

    suspects = deque([[list(its) for _, its in groupby(sorted(found, key=claim), claim)]])
    guilty: list[Match] = []
    trials = 0
    while suspects:
        claims = suspects.popleft()
        if len(claims) <= 1 or trials >= MOST_TRIALS:
            guilty += chain(*claims)
            continue
        cut = _cut(claims)
        for half in (claims[:cut], claims[cut:]):
            trials += 1
            if not await works(list(chain(*half))):
                suspects.append(half)
    return guilty


def _cut(claims: Sequence[Sequence[Match]]) -> int:
    """Between two follows where there are several, so that a bad follow is soon on its own."""
    middle = len(claims) // 2
    borders = (
        n for n in range(1, len(claims)) if claims[n][0].follow_id != claims[n - 1][0].follow_id
    )
    return min(borders, key=lambda n: abs(n - middle), default=middle)
