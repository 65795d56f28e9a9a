"""Composing a digest: fetch, draft, then store, if need be without the papers that make it fail."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import nullcontext
from datetime import date
from functools import partial
from typing import NamedTuple

from bot import registry
from bot.base.abilities import ChannelInfo
from bot.base.halving import Halving
from bot.base.leases import Busy
from bot.base.logs import logged
from bot.digests import drafting, storing
from bot.digests.drafting import DigestDraft, Waiting
from bot.digests.layout import Fits
from bot.digests.storing import DigestWrites
from bot.harvest import affiliation_topics
from bot.messages import SendError
from bot.papers.finder import PaperFinder
from bot.papers.pages.fetching import fetch_now
from bot.papers.pages.needed import needed_pages
from bot.sources import model
from bot.sources.resources import Resources
from storage.database import StorageError, Tx
from storage.follows import matches
from storage.papers.pages import Urgency
from storage.records import Destination, Outcome
from storage.sql import lock_destination

log = logging.getLogger(__name__)

MOST_TRIALS = 200  # after these, what is still suspect is set aside whole
PAGE_SECONDS = 60.0  # that a digest which someone asks for waits for its pages
SUMMARY_SECONDS = 60.0  # and for the model, meanwhile
SCHEDULED_SECONDS = 10.0  # in a minute, that all scheduled digests together wait for the model
_NO_FOLLOW = 0


class LeftOut(NamedTuple):
    """Papers that a digest went out without. They still wait, and the next digest tries again."""

    papers: list[str]
    error: Exception


# Runs first in the transaction that stores a digest, and undoes it by raising.
OnCommit = Callable[[Tx, DigestDraft, LeftOut | None], None]
# A follow's id and a paper's: the least that can be left out. A citing paper has _NO_FOLLOW.
_Suspect = tuple[int, str]


class _RolledBack(Exception):
    """Ends a trial's transaction without storing anything."""


class Composer:
    """Drafts digests to suit their channels, and stores them."""

    def __init__(
        self,
        resources: Resources,
        fits_on: Callable[[str], Fits],
        survey: Callable[[Destination], Awaitable[ChannelInfo]],
        asker: str | None = None,
    ) -> None:
        """`fits_on` gives a platform's limit on a message. No `asker` waits for a scheduled one."""
        self._asker = asker
        self._survey = survey
        self._fits_on = fits_on
        self._resources = resources
        self._database = resources.database
        # A thousand digests due at once must not take every database thread from commands.
        self._slots = asyncio.Semaphore(2)
        self._patience = self._patience_renewed = float("-inf")

    async def preview(self, destination: Destination, since: date | None) -> DigestDraft:
        return (await self.compose(destination, since, None))[0]

    async def compose(
        self, destination: Destination, since: date | None, on_commit: OnCommit | None
    ) -> tuple[DigestDraft, LeftOut | None]:
        """Draft what waits, and store it. Without `on_commit` it is a preview, and not stored."""
        with logged(log, "Matching affiliations"):
            await affiliation_topics.release(self._resources, destination.address)
        waiting = await drafting.gather(self._database, destination, since)
        if on_commit and waiting.unread:
            await self._database.write(matches.queue, waiting.unread, Outcome.UNREAD)
        waiting = waiting._replace(with_model=self._resources.contacts(model.NAME))
        channel = ChannelInfo()
        try:
            if waiting.matches or waiting.citing:
                channel = await self._survey(destination)
        except SendError:
            if on_commit:  # a guess at the kind of channel would be stored
                raise
        attempt = partial(self._attempt, destination, channel, on_commit)
        fetching = self._fetch_ahead(destination, waiting)
        if waiting.with_model and self._asker is not None:
            end = asyncio.get_running_loop().time() + SUMMARY_SECONDS
            summarise = partial(self._summarise, destination, channel, waiting, end)
            await asyncio.gather(fetching, summarise(insist=True))
            await summarise(insist=False)  # what has come may have changed which papers get a card
        else:
            await fetching
            if waiting.with_model and waiting.matches and on_commit:
                await self._summarise_briefly(destination, channel, waiting)

        async def works(suspects: Collection[_Suspect]) -> bool:
            try:
                await attempt(_only(waiting, suspects), trial=True)
            except (Busy, StorageError):
                raise
            except Exception as error:
                return isinstance(error, _RolledBack)
            return True

        try:
            return await attempt(waiting), None
        except (Busy, StorageError):
            raise
        except Exception as error:
            suspects = {(match.follow_id, match.change.paper_id) for match in waiting.matches}
            suspects |= {(_NO_FOLLOW, paper_id) for paper_id in waiting.citing}
            # If even an empty digest fails, no paper is to blame.
            if not suspects or not await works(()):
                raise
            log.warning("Papers fail the digest for %s", destination.address, exc_info=True)
            if not (bad := await _failing(suspects, works)):
                raise
            left_out = LeftOut(sorted({paper_id for _, paper_id in bad}), error)
        return await attempt(_only(waiting, suspects - bad), left_out), left_out

    async def _fetch_ahead(self, destination: Destination, waiting: Waiting) -> None:
        """Fetch and store what entries need from outside, for `drafting` to read.

        This is the place for anything slow: no transaction is open, and the digest goes without
        whatever fails or comes late.
        """
        with logged(log, "Fetching earlier versions"):
            wanted = drafting.earlier_versions(match.change for match in waiting.matches)
            if wanted and destination.revisions != "none":
                await PaperFinder(self._resources, asker="digests").versions(wanted)
        if self._asker is not None and self._resources.pages:
            with logged(log, "Fetching pages"):
                people, topics = await self._database.read(
                    needed_pages, destination, waiting.matches
                )
                address, later = destination.address, Urgency.FOLLOWED
                await fetch_now(
                    self._resources, address, people + topics, PAGE_SECONDS, self._asker, later
                )

    async def _summarise_briefly(
        self, to: Destination, channel: ChannelInfo, waiting: Waiting
    ) -> None:
        """Wait a little for the summaries that were not written ahead of a scheduled digest."""
        time = asyncio.get_running_loop().time
        if (began := time()) > self._patience_renewed + 60:
            self._patience, self._patience_renewed = SCHEDULED_SECONDS, began
        if self._patience > 0:
            await self._summarise(to, channel, waiting, began + self._patience, insist=False)
            self._patience -= time() - began

    async def _summarise(
        self, to: Destination, channel: ChannelInfo, waiting: Waiting, end: float, *, insist: bool
    ) -> None:
        """Have the model write on the papers that a draft shows in full, until the loop's `end`."""
        with logged(log, "Writing summaries"):
            papers = (await self._attempt(to, channel, None, waiting)).to_summarise
            left = end - asyncio.get_running_loop().time()
            await registry.summaries().write(self._resources, to.address, papers, left, insist)

    async def _attempt(
        self,
        destination: Destination,
        channel: ChannelInfo,
        on_commit: OnCommit | None,
        waiting: Waiting,
        left_out: LeftOut | None = None,
        *,
        trial: bool = False,
    ) -> DigestDraft:
        fits, address = self._fits_on(destination.platform), destination.address

        def work_out(tx: Tx) -> tuple[DigestDraft, DigestWrites | None]:
            now = self._resources.clock.now()
            draft = drafting.draft(tx, destination, waiting, now, fits, channel)
            return draft, storing.prepare(tx, draft, fits) if on_commit else None

        def commit(tx: Tx, draft: DigestDraft, writes: DigestWrites, first: OnCommit) -> int | None:
            lock_destination(tx, address)
            first(tx, draft, left_out)
            digest_id = storing.commit(tx, draft, writes)
            if trial:
                raise _RolledBack
            return digest_id

        # A preview waits for its asker's turn at the database, and must not hold a slot meanwhile.
        async with self._slots if on_commit else nullcontext():
            draft, writes = await self._database.read(work_out)
        if on_commit and writes:
            digest_id = await self._database.write(commit, draft, writes, on_commit)
            with logged(log, f"Finishing the digest for {address}"):  # or the next one does
                await storing.finish(self._database, address, writes, digest_id)
        return draft


def _only(waiting: Waiting, suspects: Collection[_Suspect]) -> Waiting:
    kept = set(suspects)
    return waiting._replace(
        matches=[m for m in waiting.matches if (m.follow_id, m.change.paper_id) in kept],
        citing=[paper_id for paper_id in waiting.citing if (_NO_FOLLOW, paper_id) in kept],
    )


async def _failing(
    suspects: set[_Suspect], works: Callable[[Collection[_Suspect]], Awaitable[bool]]
) -> set[_Suspect]:
    """Find by halving the suspects that fail. Together they are known to."""
    bad: set[_Suspect] = set()
    todo = Halving([sorted(suspects)], cut=_between_follows)
    for trial, batch in enumerate(todo):
        fails = trial == 0 or not await works(batch)
        if fails and (trial >= MOST_TRIALS or not todo.halve(batch)):
            bad.update(batch)
    return bad


def _between_follows(batch: Sequence[_Suspect]) -> int:
    """Cut between two follows if there are several, so that a bad follow is soon on its own."""
    middle = len(batch) // 2
    borders = (n for n in range(1, len(batch)) if batch[n][0] != batch[n - 1][0])
    return min(borders, key=lambda n: abs(n - middle), default=middle)
