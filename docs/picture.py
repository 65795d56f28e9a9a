"""Draws the manual's pictures from what the real commands print: python -m docs.picture

The demo has real papers. The others are invented, and are served by the tests' arXiv stand-in.
"""

import asyncio
import io
import os
import re
import shlex
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from storage.records import Paper
from tests import pages
from tests.standins.arxiv import ArxivStandIn

WIDTH = 100
PICTURES = Path(__file__).with_name("pictures")
TODAY = datetime.now(UTC).date()
EARLIER = TODAY - timedelta(days=180)


def invented(number: int, title: str, authors: str, abstract: str, old: bool = False) -> Paper:
    paper_id = f"{EARLIER if old else TODAY:%y%m}.{number:05}"
    return Paper(paper_id, 1, title, authors, abstract=abstract, categories=("cs.LG",))


OURS = invented(
    1234,
    "Sparse Probes for Long Random Walks",
    "Ada Quill, Cy Marsh",
    "We show that 40 times fewer samples recover the step law when they are spread evenly in time.",
)
FOLLOWED = invented(
    1302,
    "Quiet Graphs Mix Faster",
    "Bo Fenn, Ida Thorn",
    "We prove that removing the noisiest tenth of the edges halves the time to equilibrium.",
)
CITING = invented(1377, "Step Laws Without Sampling", "Di Reed, Eva Moss", "We need no samples.")
PICK = invented(
    1410,
    "Tidal Caches at Scale",
    "Gil Oakes, Hana Varnick",
    "We find that evicting entries on a fixed rhythm raises the hit rate by 12% in production.",
)
CITED = invented(101, "A Theory of Lazy Random Walks", "Ada Quill", "Walks rest.", old=True)
REVISED = invented(202, "Eviction by the Moon", "Bo Fenn", "Caches ebb.", old=True)
NAMESAKES = {
    ("Harbour University", "cs.CV", "Wei Lan, Jo Pell, Kit Arden"): (
        "Seeing Through Sea Fog",
        "Depth from Sea Fog",
    ),
    ("Pier Institute", "cond-mat.mes-hall", "Lu Sorrel, Wei Lan, Max Birch"): (
        "Phonon Drag in Thin Films",
        "Phonon Drag Below Four Kelvin",
    ),
}


def publish_earlier(arxiv: ArxivStandIn) -> None:
    arxiv.publish(CITED, REVISED, day=EARLIER)
    numbers = count(301)
    for (place, category, authors), titles in NAMESAKES.items():
        for title in titles:
            paper = invented(next(numbers), title, authors, title, old=True)
            arxiv.publish(paper := replace(paper, categories=(category,)), day=EARLIER)
            arxiv.add_page(paper, affiliations={"Wei Lan": place})


def publish_today(arxiv: ArxivStandIn) -> None:
    second = replace(REVISED, version=2, comments="Accepted at ICML 2027")
    arxiv.publish(OURS, FOLLOWED, CITING, PICK, second)
    places = {"Ada Quill": "Harbour University", "Cy Marsh": "Tide Labs"}
    arxiv.add_page(OURS, affiliations=places, code="https://github.com/example/probes")
    arxiv.add_page(FOLLOWED, affiliations={"Bo Fenn": "Pier Institute"})
    sentence = "Unlike the lazy walks of Quill {}, our estimator needs no samples at all."
    arxiv.add_page(CITING, references=[(f"A. Quill. {CITED.title}. 2026.", sentence)])
    for paper, score, more in ((REVISED, "71.2", []), (second, "68.4", ["Failure Cases"])):
        sections = (
            pages.section(n, title, pages.prose(title, 150 if title in more else 600))
            for n, title in enumerate(["Introduction", "Method", "Results", *more], 1)
        )
        table = pages.table(2, "Hit rates", "Baseline", "64.0", "59.3", "Ours", score, "70.5")
        arxiv.add_page(paper, pages.page(*sections, table, title=paper.title))


def draw(name: str, title: str, text: Text) -> None:
    console = Console(record=True, width=WIDTH, file=io.StringIO())
    text.rstrip()
    console.print(text, end="\n\n")
    picture = console.export_svg(title=title, theme=MONOKAI, unique_id=name)
    # The reader's own monospace font will do, and then the picture loads nothing.
    picture = re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    (PICTURES / f"{name}.svg").write_text(picture, encoding="utf-8")


async def draw_all(folder: str, arxiv: ArxivStandIn) -> None:
    # Nothing of the developer's own settings, so that no token or real database is touched.
    environment = {
        "PATH": os.defpath,
        "PYTHONUTF8": "1",
        "FORCE_COLOR": "1",
        "TERM": "xterm-256color",
        "COLUMNS": str(WIDTH),
        "BYLINE_DATABASE_URL": f"sqlite:///{folder}/pictures.db",
        "BYLINE_ARXIV_URL": arxiv.url,
        "BYLINE_ARXIV_INTERVAL": "0.01",
    }

    async def byline(command: str) -> Text:
        process = await asyncio.create_subprocess_exec(
            Path(sys.executable).with_name("byline"),
            *shlex.split(command),
            env=environment,
            cwd=folder,
            stdout=asyncio.subprocess.PIPE,
        )
        printed, _ = await process.communicate()
        if process.returncode:
            sys.exit(f"byline {command} failed.")
        return Text.from_ansi(printed.decode())

    rows = (await byline("demo")).split("\n")
    start, end = (next(n for n, row in enumerate(rows) if row.plain[:2] == s) for s in ("4.", "5."))
    draw("demo", "byline demo", Text("\n").join(rows[start + 2 : end]))

    publish_earlier(arxiv)
    for command in (
        "poll",
        "follow Ada Quill --group Tide Lab",
        "follow Bo Fenn",
        "settings --lab Tide Lab",
        "topic tidal caches",
        "citations Tide Lab",
    ):
        await byline(command)
    publish_today(arxiv)
    await byline("poll")
    for name, command in (("digest", "digest"), ("diff", f"diff {REVISED.id}")):
        draw(name, f"byline {command}", await byline(command))
    for command in (f"queue {PICK.id} {FOLLOWED.id}", f"vote {FOLLOWED.id}", "meeting thu 15:00"):
        await byline(command)
    for name, command in (("queue", "queue"), ("follow", "follow Wei Lan")):
        draw(name, f"byline {command}", await byline(command))


async def main() -> None:
    with TemporaryDirectory() as folder:
        async with ArxivStandIn(today=TODAY) as arxiv:
            await draw_all(folder, arxiv)


if __name__ == "__main__":
    asyncio.run(main())
