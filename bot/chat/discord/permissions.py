"""What Byline or a member may do in a channel, worked out from its permissions."""

from collections.abc import Mapping, Sequence

from discord import ChannelType, Permissions

from bot.base.abilities import ChannelInfo, Role
from bot.base.clock import Clock
from bot.chat.discord.channels import THREADS, Channels, Json, kind_of
from bot.chat.discord.faults import WRONG_KIND
from bot.chat.discord.rest import DiscordApi

NO_THREADS = (
    "The rest of a long digest follows in the channel. For it to go into a thread, give Byline "
    "Create Public Threads and Send Messages in Threads there."
)
NO_PING = (
    "Discord will notify nobody until that role may be mentioned: turn on “Allow anyone to "
    "@mention this role”, or give Byline “Mention @everyone, @here, and All Roles” here."
)

_WITHOUT_MESSAGES = (ChannelType.category, ChannelType.media)


def obstacle(kind: ChannelType, granted: Permissions) -> str | None:
    if kind in _WITHOUT_MESSAGES:
        return WRONG_KIND
    if kind is ChannelType.private or granted.administrator:
        return None
    needed = {"View Channel": granted.view_channel}
    if kind in THREADS:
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


def channel_info(kind: ChannelType, granted: Permissions) -> ChannelInfo:
    if kind not in (ChannelType.text, ChannelType.news):
        return ChannelInfo(threads=False, forum=kind is ChannelType.forum)
    threads = granted.create_public_threads and granted.send_messages_in_threads
    return (
        ChannelInfo()
        if threads or granted.administrator
        else ChannelInfo(threads=False, advice=NO_THREADS)
    )


def role(about: Json, granted: Permissions) -> Role:
    pings = about.get("mentionable") or granted.mention_everyone or granted.administrator
    return Role(about["id"], about["name"], no_ping="" if pings else NO_PING)


async def fetch_obstacle(rest: DiscordApi, channel_id: str) -> str | None:
    channels = Channels(rest, Clock())  # with nothing kept: someone may just have mended it
    kind = await channels.kind(channel_id)
    granted = await fetch_granted(channels, channel_id, await rest.user_id())
    return obstacle(kind, Permissions.all() if granted is None else granted)


def writes(granted: Permissions, in_thread: bool) -> bool:
    sends = granted.send_messages_in_threads if in_thread else granted.send_messages
    return sends or granted.administrator


async def fetch_granted(
    channels: Channels, channel_id: str, user: str, roles: Sequence[str] | None = None
) -> Permissions | None:
    """Work out a user's permissions, or Byline's if `roles` is None. None if they are unknown."""
    channel = await channels.about(channel_id)
    if kind_of(channel) in THREADS:  # a thread has its parent's permissions
        channel = await channels.about(channel["parent_id"])
    if not (guild := channel.get("guild_id")):
        return None
    by_role = {role["id"]: int(role["permissions"]) for role in await channels.roles(guild)}
    if guild not in by_role:  # @everyone has the server's id
        return None
    granted, roles = by_role[guild], await channels.own_roles(guild) if roles is None else roles
    for held in roles:
        granted |= by_role.get(held, 0)
    for holders in ([guild], roles, [user]):
        granted = _overwritten(granted, channel.get("permission_overwrites", ()), holders)
    return Permissions(granted)


def _overwritten(
    granted: int, overwrites: Sequence[Mapping[str, str]], holders: Sequence[str]
) -> int:
    allowed = denied = 0
    for overwrite in overwrites:
        if overwrite["id"] in holders:
            allowed |= int(overwrite["allow"])
            denied |= int(overwrite["deny"])
    return granted & ~denied | allowed
