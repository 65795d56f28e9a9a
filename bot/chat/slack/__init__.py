"""Slack, through slack-bolt in Socket Mode."""

from typing import TYPE_CHECKING

from bot.base.declarations import Guide, PlatformSpec

if TYPE_CHECKING:
    from bot.base.abilities import Host
    from bot.base.clock import Clock
    from bot.messages import Platform
    from bot.settings import Settings
    from storage.database import Database


def _connect(settings: "Settings") -> "Platform":
    from bot.chat.slack.platform import SlackPlatform

    app_token = settings.secret("SLACK_APP_TOKEN") or None
    return SlackPlatform(settings.secret(PLATFORM.token), app_token, settings.slack_api_url)


def _hosts(settings: "Settings") -> bool:
    """Whether workspaces are meant to install Byline. A client's id alone may be a stray."""
    has_no_bot = settings.slack_app_token and not settings.slack_bot_token
    meant = settings.public_url or settings.secret_key or has_no_bot
    return bool(settings.slack_client_id and meant)


def _host(settings: "Settings", database: "Database", clock: "Clock") -> "Host":
    from bot.chat.slack.hosting import HostedSlack

    return HostedSlack(settings, database, clock)


def _set_up(settings: "Settings") -> Guide:
    from bot.chat.slack.setup import guide

    return guide((settings.public_url or "").rstrip("/"))


PLATFORM: PlatformSpec = PlatformSpec(
    prefix="slack",
    connect=_connect,
    channel_pattern=r"(?:T[A-Z0-9]{1,30}:)?[A-Z][A-Z0-9_]{1,30}",
    channel_help="CHANNEL_ID (such as slack:C0123ABCD)",
    token="SLACK_BOT_TOKEN",
    host=_host,
    hosts=_hosts,
    set_up=_set_up,
    prompt="/papers",
    has_threads=lambda _: True,
    admins="workspace admins",
    is_direct=lambda destination: destination.channel.startswith("D"),
    role_noun="user group",
    role_pattern=r"\bS(?=[A-Z]*[0-9])[A-Z0-9]{2,40}\b",
)
