"""One round of the service's work, for cron."""

import asyncio
import logging
from collections.abc import Mapping
from datetime import timedelta

from bot.digests.courier import PATIENCE, Courier
from bot.logs import logged
from bot.messages import Platform
from bot.service import duties
from bot.text.folding import plural
from bot.tracking import poll
from bot.tracking.resources import Resources
from storage import destinations

log = logging.getLogger(__name__)

HISTORY_BATCHES = 3


async def run_once(
    resources: Resources, courier: Courier, platforms: Mapping[str, Platform], retention: timedelta
) -> bool:
    """True if everything worked and nothing is left unsent. No failure stops the rest."""
    # Side by side, so that a platform that does not answer holds up no other.
    results = await asyncio.gather(
        _poll_and_deliver(resources, courier),
        *(_verify(name, platform) for name, platform in platforms.items()),
    )
    with logged(log, "Tidying"):
        await duties.tidy(resources, retention)
        return all(results)
    return False


async def _poll_and_deliver(resources: Resources, courier: Courier) -> bool:
    polled = await _poll(resources, courier)
    owed = await resources.database.read(destinations.owed)
    return all([polled, *await asyncio.gather(*(_deliver(courier, d.address) for d in owed))])


async def _verify(name: str, platform: Platform) -> bool:
    with logged(log, f"Checking the {name.title()} token"):
        await platform.verify()
        return True
    return False


async def _poll(resources: Resources, courier: Courier) -> bool:
    if resources.offline:
        return True
    with logged(log, "The poll"):
        log.info("Read %s.", await duties.harvest(resources, courier, patience=poll.PATIENCE))
        with logged(log, "Fetching history"):
            for _ in range(HISTORY_BATCHES):
                await duties.fetch_history(resources, urgent_only=True)
        await duties.fetch_earlier_versions(resources)
        return True
    return False


async def _deliver(courier: Courier, address: str) -> bool:
    with logged(log, f"The digest for {address}"):
        async with courier.turn(address):
            delivery = await courier.deliver(address, patience=PATIENCE)
        log.info("Posted %s to %s.", plural(len(delivery.entries), "paper"), address)
        return not delivery.set_aside
    return False
