"""Writes a release's samples: a backup with rows in every table, an export and JSON replies.

Run it in the release's checkout: PYTHONPATH=. python fill.py FOLDER
"""

import asyncio
import gzip
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.messages import File
from storage import backups
from storage.database import Database
from tests.lab import Lab, paper
from tests.standins.arxiv import ArxivStandIn
from tests.support import FakeClock

DISCORD = "discord:100"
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


async def main(folder):
    clock = FakeClock()
    with TemporaryDirectory() as scratch:
        database = Database(f"sqlite:///{scratch}/byline.db")
        database.migrate()
        async with ArxivStandIn(clock=clock) as arxiv:
            lab = Lab(database, clock, arxiv, offline=True)
            await fill(lab)
            replies = {asked: (await lab.ask(asked)).data for asked in ASKED}
            (folder / "export.csv").write_bytes((await lab.ask("export")).file.content)
            await lab.close()
        backups.back_up(database, Path(scratch, "backup.db"))
        database.close()
        backup = gzip.compress(Path(scratch, "backup.db").read_bytes(), mtime=0)
    (folder / "backup.db.gz").write_bytes(backup)
    (folder / "replies.json").write_text(json.dumps(replies, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
