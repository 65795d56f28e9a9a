"""Whether Byline may post in a channel, worked out from what Discord says of its permissions."""

from collections.abc import Mapping, Sequence

from discord import ChannelType, Permissions
from discord.http import Route

from bot.chat.discord.faults import WRONG_KIND
from bot.chat.discord.rest import Rest

_THREADS = (ChannelType.news_thread, ChannelType.public_thread, ChannelType.private_thread)
_WITHOUT_MESSAGES = (ChannelType.category, ChannelType.forum, ChannelType.media)


def obstacle(kind: ChannelType, granted: Permissions) -> str | None:
    if kind in _WITHOUT_MESSAGES:
        return WRONG_KIND
    if kind is ChannelType.private or granted.administrator:
        return None
    needed = {"View Channel": granted.view_channel}
    if kind in _THREADS:
        needed["Send Messages in Threads"] = granted.send_messages_in_threads
    else:
        needed["Send Messages"] = granted.send_messages
    needed["Embed Links"] = granted.embed_links
    if all(needed.values()):
        return None
    missing = ", ".join(name for name, held in needed.items() if not held)
    return (
        f"Byline may not post in this channel. Under Edit Channel, Permissions, give it {missing}."
    )


async def fetch_obstacle(rest: Rest, channel_id: str) -> str | None:
    channel = await rest.request(Route("GET", "/channels/{channel_id}", channel_id=channel_id))
    kind = ChannelType(channel["type"])
    if kind is ChannelType.private or kind in _WITHOUT_MESSAGES:
        return obstacle(kind, Permissions.none())
    if kind in _THREADS:  # a thread has its parent's permissions
        parent = Route("GET", "/channels/{channel_id}", channel_id=channel["parent_id"])
        channel = await rest.request(parent)
    guild, me = channel["guild_id"], await rest.user_id()
    roles = await rest.request(Route("GET", "/guilds/{guild_id}/roles", guild_id=guild))
    member = await rest.request(
        Route("GET", "/guilds/{guild_id}/members/{user_id}", guild_id=guild, user_id=me)
    )
    by_role = {role["id"]: int(role["permissions"]) for role in roles}
    granted = by_role[guild]  # @everyone has the server's id
    for role in member["roles"]:
        granted |= by_role[role]
    for holders in ([guild], member["roles"], [me]):
        granted = _overwritten(granted, channel.get("permission_overwrites", ()), holders)
    return obstacle(kind, Permissions(granted))


def _overwritten(
    granted: int, overwrites: Sequence[Mapping[str, str]], holders: Sequence[str]
) -> int:
    allowed = denied = 0
    for overwrite in overwrites:
        if overwrite["id"] in holders:
            allowed |= int(overwrite["allow"])
            denied |= int(overwrite["deny"])
    return granted & ~denied | allowed
