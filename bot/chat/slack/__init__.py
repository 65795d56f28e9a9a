"""Slack, through slack-bolt in Socket Mode."""

from typing import TYPE_CHECKING

from bot.base.declarations import PlatformSpec

if TYPE_CHECKING:
    from bot.messages import Platform, Reply
    from bot.settings import Settings


def _connect(settings: "Settings") -> "Platform":
    from bot.chat.slack.platform import SlackPlatform

    app_token = settings.secret("SLACK_APP_TOKEN") or None
    return SlackPlatform(settings.secret(PLATFORM.token), app_token, settings.slack_api_url)


def _set_up() -> "Reply":
    from bot.chat.slack.setup import instructions

    return instructions()


PLATFORM: PlatformSpec = PlatformSpec(
    prefix="slack",
    connect=_connect,
    channel_pattern=r"[A-Z][A-Z0-9_]{1,30}",
    channel_help="CHANNEL_ID (such as slack:C0123ABCD)",
    token="SLACK_BOT_TOKEN",
    set_up=_set_up,
    prompt="/papers",
    has_threads=lambda _: True,
    admins="workspace admins",
    is_direct=lambda destination: destination.channel.startswith("D"),
    role_noun="user group",
    role_pattern=r"\bS(?=[A-Z]*[0-9])[A-Z0-9]{2,40}\b",
)
