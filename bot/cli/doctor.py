"""`byline doctor`. Settings and the database were checked by the time that it has an App."""

from collections.abc import AsyncIterator

from bot.arxiv.listing import ArxivError
from bot.chat.terminal.render import console, print_cards
from bot.cli.wiring import App
from bot.digests.courier import TOKENS
from bot.messages import TERMINAL, SendError, Tone, note
from bot.tracking import harvests
from storage import destinations
from storage.records import Destination

PROBE = "1706.03762"  # any paper that exists would do

Finding = tuple[bool, str]  # whether all is well, and what was found


async def examine(app: App) -> int:
    healthy = True
    async for well, text in _findings(app):
        healthy &= well
        tone = Tone.PLAIN if well else Tone.WARNING
        print_cards(console(), [note(f"{'ok  ' if well else 'FAIL'}  {text}", tone=tone)])
    return 0 if healthy else 1


async def _findings(app: App) -> AsyncIterator[Finding]:
    yield True, "Settings are valid."
    await app.database.write(lambda tx: None)
    yield True, f"Database: {app.database.name} is up to date and takes writes."

    working = {TERMINAL}
    if not app.tokens:
        yield True, "No chat token is set, so digests go to the terminal only. See: byline setup"
    for name, platform in app.platforms().items():
        try:
            problems = await platform.verify()
        except SendError as error:
            yield False, f"{name.title()}: {error}"
            continue
        working.add(name)
        for problem in problems:
            yield False, f"{name.title()}: {problem}"
        if not problems:
            yield True, f"{name.title()}: the tokens work."

    for destination in await app.database.read(destinations.everyone):
        if destination.removed_at is None:
            yield await _destination(app, destination, working)
    if (operator := app.settings.operator) and operator.partition(":")[0] not in working:
        yield False, f"BYLINE_OPERATOR is {operator}, but that platform has no working token."
    yield await _arxiv(app)


async def _destination(app: App, destination: Destination, working: set[str]) -> Finding:
    address, platform = destination.address, destination.platform
    if platform not in working:
        return False, f"{address}: its digests wait for a working {TOKENS[platform]}."
    obstacle = await app.courier.sender(platform).obstacle(destination.channel)
    if problem := obstacle or destination.fault:
        return False, f"{address}: {problem} Then: byline digest --to {address}"
    return True, f"{address}: nothing stands in the way of its digests."


async def _arxiv(app: App) -> Finding:
    if app.settings.offline:
        return True, "arXiv: not contacted, as BYLINE_OFFLINE is set."
    try:
        await app.resources.arxiv.paper(PROBE)
    except ArxivError as error:
        return False, f"arXiv: {error} Check the network and BYLINE_ARXIV_URL, or try later."
    if fault := (await app.database.read(harvests.load)).fault:
        return False, f"arXiv answers, but the last harvest failed: {fault} Try: byline poll"
    return True, "arXiv answers."
