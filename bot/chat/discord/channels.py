"""What Discord says of channels, servers' roles and Byline's membership, kept for a while."""

from typing import Any

from cachetools import TTLCache
from discord import ChannelType
from discord.http import Route

from bot.base.clock import Clock
from bot.chat.discord.faults import DiscordRefusal
from bot.chat.discord.rest import DiscordApi
from bot.messages import Fault, SendError

Json = dict[str, Any]

KEPT_SECONDS = 600
MOST_KEPT = 5000
THREADS = (ChannelType.news_thread, ChannelType.public_thread, ChannelType.private_thread)


class Channels:
    """A cache of the reads that many posts share. Each may raise SendError."""

    def __init__(self, rest: DiscordApi, clock: Clock) -> None:
        self._rest = rest
        self._kept = TTLCache[str, Any](MOST_KEPT, KEPT_SECONDS, lambda: clock.now().timestamp())

    async def about(self, channel: str) -> Json:
        found = await self._read(_channel(channel))
        return found if isinstance(found, dict) else {}

    def forget(self, channel: str) -> None:
        self._kept.pop(_channel(channel).url, None)

    async def kind(self, channel: str) -> ChannelType:
        return kind_of(await self.about(channel))

    async def roles(self, guild: str) -> list[Json]:
        found = await self._read(Route("GET", "/guilds/{guild_id}/roles", guild_id=guild))
        return found if isinstance(found, list) else []

    async def own_roles(self, guild: str) -> list[str]:
        path, me = "/guilds/{guild_id}/members/{user_id}", await self._rest.user_id()
        found = await self._read(Route("GET", path, guild_id=guild, user_id=me))
        return list(found["roles"]) if isinstance(found, dict) else []

    async def is_under_ours(self, thread: str, parent: str) -> bool:
        """Whether the thread was started from one of Byline's messages, whose id it then has."""
        path = f"/channels/{{channel_id}}/messages?after={int(thread) - 1}&limit=1"
        try:
            found = await self._read(Route("GET", path, channel_id=parent))
        except DiscordRefusal as refusal:
            if refusal.status in (403, 404):
                return False
            raise
        me = await self._rest.user_id()
        return any((one["id"], one["author"]["id"]) == (thread, me) for one in found or ())

    async def _read(self, route: Route) -> Any:
        """GET a route, or None if a proxy lacks it. A failure is never in doubt: it only read."""
        if (kept := self._kept.get(route.url)) is not None:
            return kept
        try:
            self._kept[route.url] = found = await self._rest.request(route)
        except SendError as error:
            if isinstance(error, DiscordRefusal) and error.unrouted:
                return None
            if error.fault is Fault.UNKNOWN:
                raise SendError(Fault.LATER, str(error), error.retry_after) from error
            raise
        return found


def kind_of(about: Json) -> ChannelType:
    """A kind that is new to the SDK is taken for a text channel."""
    return next((kind for kind in ChannelType if kind.value == about.get("type")), ChannelType.text)


def _channel(channel: str) -> Route:
    return Route("GET", "/channels/{channel_id}", channel_id=channel)
