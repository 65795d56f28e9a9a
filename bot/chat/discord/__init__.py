"""Discord, through discord.py."""

from typing import TYPE_CHECKING

from bot.base.declarations import Guide, PlatformSpec

if TYPE_CHECKING:
    from bot.messages import Platform
    from bot.settings import Settings


def _connect(settings: "Settings") -> "Platform":
    from bot.chat.discord.platform import DiscordPlatform

    token = settings.secret(PLATFORM.token)
    urls = settings.discord_api_url, settings.discord_gateway_url
    return DiscordPlatform(token, *urls, hears_mentions=bool(settings.model_url))


def _set_up(settings: "Settings") -> Guide:
    from bot.chat.discord.setup import guide

    return guide(settings.secret(PLATFORM.token))


PLATFORM: PlatformSpec = PlatformSpec(
    prefix="discord",
    connect=_connect,
    channel_pattern=r"[0-9]{1,20}",
    channel_help="CHANNEL_ID (a number)",
    token="DISCORD_TOKEN",
    set_up=_set_up,
    prompt="/papers",
    has_threads=lambda destination: not PLATFORM.is_direct(destination),
    named_options=True,
    editors="admins",  # a server is often open to anyone, where a Slack workspace is a team
    admins="members with Manage Channels",
    is_direct=lambda destination: bool(destination.owner) and not destination.workspace,
    direct_in_workspace=False,
    listener_lease="Discord gateway",
    role_noun="role",
    role_pattern=r"\b[1-9][0-9]{14,19}\b",
    words_per_card=5,
)
