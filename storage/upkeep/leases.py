"""Expiring rows that keep processes apart."""

import os
import secrets
import socket
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from sqlalchemy import bindparam, delete, select, update

from storage.database import Tx
from storage.sql import batches, insert_many, serialize
from storage.tables import leases

# A lease that ends this much later than a new one would was taken while the clock was ahead.
IMPLAUSIBLE = timedelta(hours=1)

_PROCESS = secrets.token_hex(4)
_abandoned: set[str] = set()

_NAMED = leases.c.name == bindparam("lease")
_OURS = _NAMED & (leases.c.holder == bindparam("ours"))
_GET = select(leases).where(_NAMED)
_EXTEND = update(leases).where(_OURS)
_RELEASE = delete(leases).where(_OURS)


def new_holder() -> str:
    return f"{_host()} {os.getpid()} {_PROCESS} {secrets.token_hex(4)}"


def take(tx: Tx, name: str, holder: str, now: datetime, until: datetime) -> bool:
    """Take or renew a lease, unless another holder has it and may still be at work."""
    serialize(tx, f"lease {name}")
    held = tx.execute(_GET, {"lease": name}).first()
    running = held is not None and now < held.until < until + IMPLAUSIBLE
    if held and running and held.holder != holder and not _gone(held.holder):
        return False
    terms = '(name) DO UPDATE SET holder = excluded.holder, "until" = excluded."until"'
    insert_many(tx, list(leases.c), [(name, holder, until)], terms)
    return True


def extend(tx: Tx, name: str, holder: str, until: datetime) -> bool:
    """Extend a lease. Returns False if another has had it since, even if it is free again."""
    serialize(tx, f"lease {name}")
    return tx.execute(_EXTEND, {"lease": name, "ours": holder, "until": until}).rowcount == 1


def release(tx: Tx, name: str, holder: str) -> None:
    tx.execute(_RELEASE, {"lease": name, "ours": holder})


def abandon(holder: str) -> None:
    """Note a lease that could not be released, so that this process need not wait for it."""
    _abandoned.add(holder)


def abandoned() -> set[str]:
    return set(_abandoned)


def release_all(tx: Tx, holders: set[str]) -> None:
    for batch in batches(holders):
        tx.execute(delete(leases).where(leases.c.holder.in_(batch)))


def forget(holders: set[str]) -> None:
    _abandoned.difference_update(holders)


@cache
def _host() -> str:
    """Name the space of process ids. Containers can share a host name, but not their processes."""
    parts = [socket.gethostname()]
    with suppress(OSError):
        parts.append(str(Path("/proc/self/ns/pid").stat().st_ino))
        parts.append(Path("/proc/sys/kernel/random/boot_id").read_text().strip())
    return "/".join(parts).replace(" ", "-")


def _gone(holder: str) -> bool:
    """Whether the holder is known to have ended, which can be seen only on its own host."""
    host, _, rest = holder.partition(" ")
    if host != _host():
        return False
    pid, process, _ = rest.split()
    if int(pid) == os.getpid():
        return process != _PROCESS or holder in _abandoned

    import psutil

    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
