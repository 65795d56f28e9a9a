"""Incoming webhooks: Markdown for Mattermost, Rocket.Chat and Zulip, or JSON for a program."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from bot.base.declarations import PlatformSpec, PlatformVariables

if TYPE_CHECKING:
    from pydantic import SecretStr

    from bot.messages import Sender
    from bot.settings import Settings

PREFIX, FORMAT = "BYLINE_WEBHOOK_", "_FORMAT"
# These two endings would make its variable that of another webhook's format or file.
NAME = r"(?!.+[_-](?:format|file)$)[a-z0-9][a-z0-9_-]{0,39}"


def _connect(settings: "Settings") -> "Sender":
    from bot.chat.webhook.sender import connect

    return connect(settings)


def _check(variables: "Mapping[str, SecretStr]") -> None:
    from bot.chat.webhook.hooks import read_hooks

    read_hooks(variables)


PLATFORM = PlatformSpec(
    prefix="webhook",
    connect=_connect,
    channel_pattern=NAME,
    channel_help=f"name (in lower case, with its address in {PREFIX}NAME)",
    variables=PlatformVariables(PREFIX, _check, not_secret=(FORMAT,)),
)
