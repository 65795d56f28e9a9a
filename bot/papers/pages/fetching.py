"""Getting papers' outlines: from the database, or from arXiv once, after which they are kept."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from bot.base.computing import compute
from bot.errors import Failure
from bot.papers.pages.outline import Outline, UnreadablePage
from bot.sources.arxiv.pages import NoPage, PageClient, PageFailed, PagesStopped, PageTooLarge
from bot.sources.resources import Resources
from storage.database import StorageError, Tx
from storage.paper_ids import is_arxiv
from storage.papers import pages, papers
from storage.papers.pages import ABSENT, Attempt, PageId, Places, Urgency
from storage.records import Paper

log = logging.getLogger(__name__)

RETRY_AFTER = (40, 240, 1440)  # turns: at the usual pace 10 minutes, an hour and six hours
ASK_AGAIN = timedelta(days=1)  # after which a person may ask for a page that could not be read


def stored_outlines(tx: Tx, wanted: Iterable[PageId]) -> dict[PageId, Outline]:
    packed = pages.packed_outlines(tx, wanted)
    return {page: Outline.unpack(outline) for page, outline in packed.items()}


async def outlines_now(
    resources: Resources, destination: str, wanted: Sequence[PageId], seconds: float, asker: str
) -> dict[PageId, Outline]:
    """Return these outlines for a command, after `fetch_now` has tried for those not stored."""
    await fetch_now(resources, destination, wanted, seconds, asker)
    return await resources.database.read(stored_outlines, wanted)


async def fetch_now(
    resources: Resources,
    destination: str,
    wanted: Sequence[PageId],
    seconds: float,
    asker: str,
    later: Urgency = Urgency.COMMAND,
) -> None:
    """Read pages ahead of the queue, for at most `seconds`, and queue the rest at `later`.

    It does not wait for a turn that would come too late, and no page's failure is raised.
    """
    if not (client := resources.pages):
        return
    database, clock = resources.database, resources.clock
    tried, now = await database.read(pages.get, wanted), clock.now()
    missing = [
        page
        for page in dict.fromkeys(wanted)
        if is_arxiv(page[0]) and _worth_asking(tried.get(page), now)
    ]
    by = now + timedelta(seconds=seconds)
    with suppress(TimeoutError, PagesStopped, StorageError):
        async with asyncio.timeout(seconds):
            for page in missing:
                await fetch(resources, client, page, tried.get(page), Urgency.COMMAND, by, asker)
    if missing and (missing := await database.read(pages.unsettled, missing)):
        with suppress(StorageError):
            await database.write(pages.want, destination, missing, later, now)


def _worth_asking(tried: Attempt | None, now: datetime) -> bool:
    if tried is None:
        return True
    return bool(tried.problem) and (tried.retry_at or tried.fetched_at + ASK_AGAIN) <= now


async def fetch(
    resources: Resources,
    client: PageClient,
    page: PageId,
    before: Attempt | None,
    urgency: Urgency,
    by: datetime | None,
    asker: str = "",
) -> None:
    """Read a page and store how that went, unless another has since `before` was read.

    Raises PagesStopped. The turn lasts until the page is stored, so that no other fetches it too.
    """
    database = resources.database
    if not (versions := (await database.read(papers.versions_of, [page[0]])).get(page[0])):
        return  # nothing could show that the page is this paper's
    async with client.turn(urgency, asker, by):
        if (await database.read(pages.get, [page])).get(page) != before:
            return
        paper, outline, packed = versions.get(page[1]) or versions[max(versions)], Outline(), b""
        problem, failures, retry_at = "", 0, None
        try:
            outline, packed = await compute(_read, await client.download(page), paper)
        except NoPage:
            problem = ABSENT
        except (UnreadablePage, PageTooLarge) as error:
            problem = str(error)
        except PageFailed as error:
            problem, failures = str(error), (before.failures if before else 0) + 1
            if failures <= len(RETRY_AFTER):
                pace = (await database.read(client.availability)).pace
                wait = timedelta(seconds=pace * RETRY_AFTER[failures - 1])
                retry_at = resources.clock.now() + min(wait, ASK_AGAIN)
        places = Places(outline.institutions, outline.affiliations)
        now = resources.clock.now()
        outcome = Attempt(now, problem, failures, retry_at, outline.code or "", places)
        await database.write(pages.store, page, outcome, packed)


def _read(html: bytes, paper: Paper) -> tuple[Outline, bytes]:
    from bot.papers.pages.reader import read_page  # most commands need no lxml

    try:
        outline = read_page(html, paper)
        return outline, outline.pack()
    except UnreadablePage:
        raise
    except Exception as error:  # or the queue would stop at this page for ever
        log.exception("The page of %s could not be read", paper.id)
        raise UnreadablePage(f"Reading the page failed ({type(error).__name__}).") from None


async def page_html(resources: Resources, paper: Paper, asker: str, seconds: float) -> bytes:
    """Download a page for a command that needs its text, which is never stored. Raises Failure."""
    if not (client := resources.pages):
        raise Failure("Papers' pages are not read here.")
    if not is_arxiv(paper.id):
        raise NoPage("Only papers on arXiv have a page that I can read.")
    by = resources.clock.now() + timedelta(seconds=seconds)
    try:
        async with asyncio.timeout(seconds), client.turn(Urgency.COMMAND, asker, by):
            return await client.download((paper.id, paper.version))
    except TimeoutError:
        raise PageFailed("The paper's page did not come in time. Try again later.") from None
