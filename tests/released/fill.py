"""Writes a release's samples: a backup with rows in every table, an export and JSON replies.

Run it in the release's checkout: PYTHONPATH=. python fill.py FOLDER
"""

import asyncio
import gzip
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.delivery import notices
from bot.messages import Button, Call, File, note
from bot.sources.openalex.client import OpenAlex
from storage.database import Database
from storage.outbox import forum_posts
from storage.upkeep import backups, faults
from tests.delivery.test_notices import EditingChat
from tests.features.citations.world import GRAPHS, World
from tests.lab import Lab, paper
from tests.standins.arxiv import ArxivStandIn
from tests.standins.openalex import OpenAlexStandIn, work
from tests.support import FakeClock

DISCORD, CLUB = "discord:100", "slack:C3"
LONG = "Wilhelmina Featherstonehaugh-Cholmondeley of the long and tidal lab"
ASKED = ("digest --preview", "paper 2611.00001", "list", "status")


async def fill(lab):
    """Papers 1 to 4 were shown in slack:C1, and 5 waits. Discord's digest is frozen and unsent."""
    await lab.ask("follow Ada Quill --anyone --this-is-me", user="U1", workspace="T1")
    await lab.ask("follow Gone Again --anyone")
    await lab.ask(f"follow Wei Wang --as {LONG}")
    await lab.ask('topic lévy walks -"bird" --in cs.LG')
    people = "kind,name,anyone,coauthors\nauthor,Zoë Maren,no,Bo Fenn (3)\n"
    await lab.ask("import --group Our lab", file=File("lab.csv", people.encode()))
    await lab.ask("settings --revisions major --timezone Europe/Berlin")
    await lab.ask("follow Ada Quill --anyone", DISCORD, user="7", admin=True, workspace="9")
    await lab.ask("topic --in cs.LG", "slack:C2")
    await lab.ask("pause", "slack:C2")
    await lab.ask("follow Last One --anyone")
    for name in ("Gone Again", "Last One"):
        await lab.ask(f"unfollow {name}")
    await lab.feed(
        paper(1),
        paper(2, authors="Wei Wang, Ann Lee"),
        paper(3, authors="Wei Wang, Kim Oak"),
        paper(4, authors="Ann Lee", title=r"Step laws of L\'evy walks"),
    )
    await lab.digest()
    await lab.ask(f"reject {LONG} 2611.00003")
    await lab.ask(f"confirm {LONG} 2611.00002")
    lab.chat.forbidden.add("100")
    await lab.ask("digest", DISCORD)
    lab.clock.advance(days=1)
    await lab.feed(paper(5), (paper(1, 2, title="Tidal caches, revisited"), "replace"))


async def fill_features(lab, openalex):
    """In slack:C3: citations, a journal paper, a reading group, a question and an unsent notice."""
    world, member = World(lab, openalex), {"user": "U3", "workspace": "T1", "admin": True}
    for asked in (
        f"follow Ada Quill --paper {GRAPHS.id} --ping S0123ABCD",
        "follow Li Zhang",
        "settings --sources all",
        f"like {GRAPHS.id}",
        f"queue {GRAPHS.id}",
        f"vote {GRAPHS.id}",
        "meeting mon 15:00",
    ):
        assert (await lab.ask(asked, CLUB, event=asked, **member)).exit_status == 0, asked
    await world.watch(to=CLUB)
    world.cite(10, "Moths")
    openalex.add(work(11, "Lichens", date=world.today))
    await world.check(days=1)
    pulsars = {"title": "Pulsars", "categories": ("astro-ph.HE",), "doi": "10.1234/pulsars"}
    await lab.feed(paper(20, authors="Li Zhang", **pulsars))
    await lab.digest(to=CLUB)
    await lab.tick()
    await lab.tick()
    world.cite(12, "Glaciers")
    await world.check(days=1)
    await lab.database.write(forum_posts.expect, CLUB, [GRAPHS.id])
    unsent = note("Unsent", buttons=[Button("Find", Call.of("search", query="tides " * 30))])
    await lab.database.write(notices.queue, CLUB, "unsent", [unsent], lab.clock.now())
    now = lab.clock.now()
    for failed, address in ((faults.Work.CITATIONS, None), (faults.Work.DIGEST, CLUB)):
        failing = faults.Failing(failed, address, "No answer.", now)
        await lab.database.write(faults.record, failing)


async def main(folder):
    clock = FakeClock()
    with TemporaryDirectory() as scratch:
        database = Database(f"sqlite:///{scratch}/byline.db")
        database.migrate()
        clock.advance(days=-3)
        async with ArxivStandIn(clock=clock) as arxiv, OpenAlexStandIn(clock) as openalex:
            lab = Lab(database, clock, arxiv, chat=EditingChat())
            lab.connect("openalex", OpenAlex(database, clock, openalex.url))
            await fill_features(lab, openalex)
            await lab.close()
            clock.time = FakeClock().now()
            lab = Lab(database, clock, arxiv, offline=True)
            await fill(lab)
            replies = {asked: (await lab.ask(asked)).data for asked in ASKED}
            (folder / "export.csv").write_bytes((await lab.ask("export")).file.content)
            with_settings = await lab.ask("export --settings", CLUB)
            (folder / "settings.csv").write_bytes(with_settings.file.content)
            await lab.close()
        backups.back_up(database, Path(scratch, "backup.db"))
        database.close()
        backup = gzip.compress(Path(scratch, "backup.db").read_bytes(), mtime=0)
    (folder / "backup.db.gz").write_bytes(backup)
    (folder / "replies.json").write_text(json.dumps(replies, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
