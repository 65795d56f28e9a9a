"""Incoming webhooks: Markdown for Mattermost, Rocket.Chat and Zulip, or JSON for a program."""

from bot.base.declarations import Lazy, PlatformSpec, PlatformVariables

PREFIX, FORMAT = "BYLINE_WEBHOOK_", "_FORMAT"
# These two endings would make its variable that of another webhook's format or file.
NAME = r"(?!.+[_-](?:format|file)$)[a-z0-9][a-z0-9_-]{0,39}"

PLATFORM = PlatformSpec(
    prefix="webhook",
    connect=Lazy("bot.chat.webhook.sender:connect"),
    channel_pattern=NAME,
    channel_help=f"name (in lower case, with its address in {PREFIX}NAME)",
    variables=PlatformVariables(
        PREFIX, Lazy("bot.chat.webhook.hooks:read_hooks"), not_secret=(FORMAT,)
    ),
)
