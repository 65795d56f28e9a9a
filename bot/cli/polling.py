"""`byline poll`."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bot.arxiv.listing import Listing, Unreadable
from bot.arxiv.reading import read_file
from bot.cli.wiring import App
from bot.errors import BadInput
from bot.tracking.poll import PATIENCE, Tally, polling

QUIET_SECONDS = 15


async def poll(app: App, files: Sequence[Path]) -> int:
    with _progress("Reading" if files else "Harvesting arXiv") as progress:
        if files:
            async with polling(app.resources, progress, PATIENCE) as running:
                for path in files:
                    await running.read(await asyncio.to_thread(_read, path))
            tally = running.tally
        else:
            from bot.service.duties import harvest

            tally = await harvest(app.resources, app.courier, progress, PATIENCE)
    print(f"Read {tally}.")
    return 0


def _read(path: Path) -> Listing:
    try:
        return read_file(path)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except Unreadable as error:
        raise BadInput(f"{path}: {error}") from None


@contextmanager
def _progress(doing: str) -> Iterator[Callable[[Tally], None]]:
    if not sys.stderr.isatty():
        told = time.monotonic()

        def now_and_then(tally: Tally) -> None:
            nonlocal told
            if time.monotonic() - told >= QUIET_SECONDS:
                told = time.monotonic()
                print(f"{doing}… {tally}", file=sys.stderr)

        yield now_and_then
        return
    from bot.chat.terminal.render import console

    with console(stderr=True).status(f"{doing}…") as status:
        yield lambda tally: status.update(f"{doing}… {tally}")
