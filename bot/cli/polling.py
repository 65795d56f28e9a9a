"""`byline poll`."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from bot.base.faults import recorded
from bot.cli.wiring import App
from bot.errors import BadInput, Failure
from bot.harvest.poll import PATIENCE, polling
from bot.sources import openalex
from bot.sources.arxiv.listing import Listing, Unreadable
from bot.sources.arxiv.reading import read_file
from bot.text.folding import plural
from storage.database import Tx
from storage.upkeep import restores
from storage.upkeep.faults import Work

QUIET_SECONDS = 15


async def poll(app: App, files: Sequence[Path], skip: bool = False) -> int:
    database, clock = app.database, app.resources.clock
    before = (await database.read(restores.count_held)).total()
    # After `restore`, all that may repeat is held anyway, and the rest is known to be unposted.
    hold_all = skip and not await database.read(_just_restored, clock.now())
    complete = True
    if files:
        await _read_files(app, files)
        await _read_pages(app)
    else:
        complete = await _poll_sources(app)
    if hold_all:
        if not complete:
            raise Failure(
                "Nothing was skipped, as the poll was incomplete. "
                "Run it again, or leave out a source with BYLINE_SOURCES."
            )
        from bot.features.channel.skipping import hold_everywhere

        await database.write(hold_everywhere, clock.now())
    held = max((await database.read(restores.count_held)).total() - before, 0)
    if skip or held:
        print(f"Skipped {plural(held, 'waiting paper')} that may have been posted before.")
    if held:
        print("They are held, and each destination is told. digest --since 14d there posts them.")
    return 0


def _just_restored(tx: Tx, now: datetime) -> bool:
    return restores.is_unpolled(tx) or now.date() in restores.days(tx).values()


async def _read_files(app: App, files: Sequence[Path]) -> None:
    with _progress("Reading") as progress:
        async with polling(app.resources, progress, PATIENCE) as running:
            for path in files:
                listing = await asyncio.to_thread(_read, path)
                async with recorded(app.database, app.resources.clock, Work.SAVED_LISTING):
                    await running.read(listing)
    print(f"Read {running.tally}.")


async def _read_pages(app: App) -> None:
    if not app.resources.pages:
        return
    from bot.papers.pages.needed import queue_needed
    from bot.service.page_reading import read_waiting

    await queue_needed(app.resources)
    with _progress("Reading papers' pages") as progress:
        if count := await read_waiting(app.resources, progress):
            print(f"Asked arXiv for {plural(count, 'HTML page')}.")


async def _poll_sources(app: App) -> bool:
    """Poll each source, and return whether all worked. arXiv's failure is raised at the end."""
    from bot.features.citations.checking import check_now
    from bot.features.journals.polling import poll
    from bot.service.harvesting import harvest

    resources, failure, complete = app.resources, None, True
    # With no source on, the harvest says why it is off.
    if not (resources.offline and resources.sources):
        try:
            with _progress("Harvesting arXiv") as progress:
                found = await harvest(resources, app.outbox, progress, PATIENCE)
            print(f"Read {found}.")
        except Failure as error:
            failure = error
    await _read_pages(app)
    if resources.contacts(openalex.NAME):
        try:
            with _progress("Harvesting OpenAlex") as progress:
                tally = await poll(resources, again=True, progress=progress)
            if tally.read or tally.postponed:
                print(f"Read {tally}.")
        except Failure as error:
            complete = False
            print(f"OpenAlex was not read. {error}", file=sys.stderr)
    try:
        if outcome := await check_now(resources):
            print(outcome)
    except Failure as error:
        complete = False
        print(error, file=sys.stderr)
    if failure:
        raise failure
    return complete


def _read(path: Path) -> Listing:
    try:
        return read_file(path)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except Unreadable as error:
        raise BadInput(f"{path}: {error}") from None


@contextmanager
def _progress(doing: str) -> Iterator[Callable[[object], None]]:
    """Yield a function that shows a tally: beside a spinner, or in a log now and then."""
    if not sys.stderr.isatty():
        told = time.monotonic()

        def now_and_then(tally: object) -> None:
            nonlocal told
            if time.monotonic() - told >= QUIET_SECONDS:
                told = time.monotonic()
                print(f"{doing}… {tally}", file=sys.stderr)

        yield now_and_then
        return
    from bot.chat.terminal.render import console

    with console(stderr=True).status(f"{doing}…") as status:
        yield lambda tally: status.update(f"{doing}… {tally}")
