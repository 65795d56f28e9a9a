"""How the fault replay begins: with a release's filled database, and a troubled upgrade."""

import asyncio
import signal
import warnings
from dataclasses import replace

from storage import migrations
from tests.lab import paper
from tests.released import samples
from tests.released.fill import CLUB, LONG
from tests.service.processes import until

KILL = "SIGKILL during the upgrade"
RESTART = "PostgreSQL crash during the upgrade"

# What tests/released/fill.py left. In both channels paper 5 and v2 of paper 1 are waiting, and
# Discord's digest with v1 of paper 1 is frozen and unsent. Slack's was sent, with papers 1 to 4.
SLACK, DISCORD = "slack:C1", "discord:100"
OWED = [
    *((address, f"2611.0000{number}") for address in (SLACK, DISCORD) for number in (1, 5)),
    (DISCORD, "2611.00001"),
]
# It is in the baseline, so listing it again is no news, even to a new follower of Kim Oak.
KNOWN = paper(3, authors="Wei Wang, Kim Oak")

# Runs before `byline`, and holds it after that many migrations until it gets SIGUSR1.
HALFWAY = "Halfway through the upgrade"
PRELUDE = """
import itertools, signal
from sqlalchemy import Engine, event
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
steps = itertools.count(1)
@event.listens_for(Engine, "after_cursor_execute")
def hold(connection, cursor, statement, *_):
    if statement.startswith("UPDATE alembic_version") and next(steps) == {steps}:
        print({words!r}, flush=True)
        signal.sigwait([signal.SIGUSR1])
"""


def add_channels(slack, discord):
    """The released database's channels, at the stand-ins."""
    discord.guild = "9"  # its list's server, and so the only one that is served
    slack.channels["C1"] = slack.channels.pop(slack.add_channel("released"))
    discord.channels["100"] = replace(
        discord.channels.pop(discord.add_channel("released")), id="100"
    )
    return {SLACK: (slack, "C1"), DISCORD: (discord, "100")}


async def upgrade(schema, url, database, processes, injector, times, replicas):
    """Cuts an upgrade short `times` in each way, then lets `replicas` processes race to make it.

    Returns what went wrong.
    """
    postgres, random = injector.postgres, injector.random
    warnings.filterwarnings("ignore", ".*(expression-based|Did not recognize type)")
    # Not in a thread: Alembic runs one migration at a time in a process.
    samples.fill(url, schema)
    migrations_due = int(migrations.HEAD) - int(schema)
    before, problems = await asyncio.to_thread(samples.contents, database), []
    for kind in ([KILL, RESTART] if postgres else [KILL]) * times:
        prelude = PRELUDE.format(steps=random.randint(1, migrations_due), words=HALFWAY)
        process = await processes.start("run", prelude=prelude)
        await until(lambda p=process: HALFWAY in p.output or not p.running)
        if kind == RESTART:
            await asyncio.to_thread(postgres.restart)
        status = await process.stop(signal.SIGKILL if kind == KILL else signal.SIGUSR1)
        injector.counts[kind] += 1
        if HALFWAY not in process.output or status != (-signal.SIGKILL if kind == KILL else 1):
            problems.append(f"After a {kind}, it exited with {status}:\n{process.output}")
        if await asyncio.to_thread(samples.contents, database) != before:
            problems.append(f"A {kind} left the database changed.")
    ran = await asyncio.gather(*(processes.run("list", "--to", SLACK) for _ in range(replicas)))
    problems += [f"The upgrade failed:\n{output}" for status, output in ran if status]
    return problems


async def carry_on(lab, schema):
    """Drops the follows whose matches the replay cannot work out, and wants every revision."""
    if schema != "0001":
        await _ask(lab, "forget --yes", CLUB)
    for name in (LONG, 'lévy walks -"bird"', "Zoë Maren"):
        await _ask(lab, f"unfollow {name}", SLACK)
    await _ask(lab, "settings --revisions all", SLACK)
    await _ask(lab, "follow Kim Oak --anyone", DISCORD)


async def _ask(lab, command, address):
    if (reply := await lab.ask(command, address)).exit_status:
        raise RuntimeError(f"{command}: {reply.cards}")
