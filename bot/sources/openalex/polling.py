"""When OpenAlex is read."""

from collections.abc import Callable

from bot.digests.courier import Courier
from bot.tracking.resources import Resources


async def poll_now(
    resources: Resources, courier: Courier, progress: Callable[[object], None]
) -> str:
    return "OpenAlex: no follow has a profile there."
