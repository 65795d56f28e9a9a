"""`byline demo`: two sample listings, polled and digested as any others would be."""

from importlib.resources import files
from tempfile import TemporaryDirectory

from pydantic import SecretStr
from rich.text import Text

from bot.chat.terminal.render import console
from bot.cli import wiring
from bot.cli.wiring import App
from bot.harvest.poll import polling
from bot.messages import TERMINAL, Call, Request
from bot.settings import Settings
from bot.sources.arxiv.reading import read_listing


def demonstrate() -> int:
    with TemporaryDirectory(prefix="byline-demo-") as folder:
        # Built without the environment, so that no token or database of the user's is touched.
        url = SecretStr(f"sqlite:///{folder}/demo.db")
        return wiring.run(_steps, Settings.model_construct(database_url=url, offline=True))


async def _steps(app: App) -> int:
    print("Sample listings: real ids, titles and authors, with summaries in place of abstracts.")
    _step("1. Poll a first listing, which becomes the baseline")
    await _poll(app, "1-baseline.xml")
    _step("2. Follow someone and two topics: byline import percy-liang, byline topic …")
    failed = await app.say(Request(Call.of("import", source="percy-liang"), TERMINAL))
    for topic in ({"phrase": "reinforcement learning"}, {"in_": "cs.LG"}):
        await app.desk.answer(Request(Call.of("topic", **topic), TERMINAL))
    print("\nAlso following “reinforcement learning” and cs.LG.")
    _step("3. Poll a later listing")
    await _poll(app, "2-later.xml")
    _step("4. Send the digest: byline digest")
    failed |= await app.say(Request(Call("digest"), TERMINAL))
    _step("5. Poll the same listing again: nothing is posted twice")
    await _poll(app, "2-later.xml")
    failed |= await app.say(Request(Call("digest"), TERMINAL))
    print("\nNothing was kept. To begin: byline follow NAME, byline setup slack or setup discord.")
    return failed


def _step(title: str) -> None:
    console().print(Text(f"\n{title}\n", "bold cyan"))


async def _poll(app: App, name: str) -> None:
    async with polling(app.resources) as poll:
        await poll.read(read_listing((files("seeds") / "demo" / name).read_bytes()))
    print(f"Read {poll.tally}.")
