"""How the fault replay ends: with a backup from the middle of its last round, restored."""

import asyncio
from contextlib import closing, suppress

from storage.database import Database, StorageError
from storage.upkeep import backups, restores


async def back_up(database, path, is_time):
    """Takes a backup beside the running services, once `is_time()` and the database is up."""
    while True:
        if is_time():
            with suppress(StorageError):
                return await asyncio.to_thread(backups.back_up, database, path)
        await asyncio.sleep(0.1)


async def restore(path, url, processes, env, announce):
    """Restores into the empty database at `url`, and serves the channels from there.

    `announce` lists a paper once it has caught up. Returns how many papers it held back, and what
    went wrong.
    """
    problems = []

    async def run(*command):
        status, output = await processes.run(*command, **env, BYLINE_DATABASE_URL=url)
        if status:
            problems.append(f"`{command[0]}` on the restored database gave {status}:\n{output}")

    await run("restore", str(path))
    await run("run", "--once")
    announce()
    await run("run", "--once")
    with closing(Database(url)) as database, database.transaction(write=False) as tx:
        return restores.count_held(tx).total(), problems
