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


async def restore(path, url, processes, env):
    """Restores into the empty database at `url`, and serves the channels from there.

    Returns how many papers it held back, and what went wrong.
    """
    problems = []
    for command in (("restore", str(path)), ("run", "--once"), ("run", "--once")):
        status, output = await processes.run(*command, **env, BYLINE_DATABASE_URL=url)
        if status:
            problems.append(f"`{command[0]}` on the restored database gave {status}:\n{output}")
    with closing(Database(url)) as database, database.transaction(write=False) as tx:
        return restores.count_held(tx).total(), problems
