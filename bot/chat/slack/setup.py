"""The app's manifest, and the steps that create the app from it."""

import json
from typing import Any
from urllib.parse import quote

from bot.messages import Card, Reply, Span, line

# Each scope, with what it lets Byline do.
SCOPES = {
    "commands": "answer /papers",
    "chat:write": "post digests",
    "channels:join": "post in public channels without an invitation",
    "channels:read": "warn when it cannot post in a public channel",
    "groups:read": "warn when it cannot post in a private channel",
    "channels:history": "avoid a repeat in a public channel after a lost connection",
    "groups:history": "avoid a repeat in a private channel after a lost connection",
    "im:history": "avoid a repeat in direct messages after a lost connection",
    "im:write": "keep personal lists in direct messages",
    "users:read": "tell who is an admin, and learn time zones",
    "files:read": "import a file",
    "files:write": "export a list",
    "links:read": "notice arXiv links",
    "links:write": "preview arXiv links",
    "usergroups:read": "tell who is a curator, and find a user group to mention",
}
# The first manifest lacked this scope, and the last three events. Slack tells only of scopes.
LATER_SCOPE = "usergroups:read"
EVENTS = (
    *("app_uninstalled", "channel_id_changed", "link_shared", "tokens_revoked"),
    *("app_home_opened", "member_joined_channel", "message.im"),
)
OLD_MANIFEST = (
    "The app seems to be from an older manifest, and keeps working. The new one adds the Home tab, "
    "commands typed as direct messages, a welcome in each new channel, and user groups as "
    f"curators (the scope {LATER_SCOPE}). Paste what `byline setup slack` prints under App "
    "Manifest at api.slack.com/apps, and reinstall."
)


def manifest() -> dict[str, Any]:
    return {
        "display_information": {"name": "Byline", "description": "Follows researchers on arXiv"},
        "features": {
            "bot_user": {"display_name": "Byline"},
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "slash_commands": [
                {
                    "command": "/papers",
                    "description": "Follow researchers and look up arXiv papers",
                    "usage_hint": "follow Percy Liang | 2501.19393 | help",
                    "should_escape": True,
                }
            ],
            "unfurl_domains": ["arxiv.org", "doi.org"],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "socket_mode_enabled": True,
            "interactivity": {"is_enabled": True},
            "event_subscriptions": {"bot_events": list(EVENTS)},
        },
    }


def instructions() -> Reply:
    compact = quote(json.dumps(manifest(), separators=(",", ":")), safe="")
    link = f"https://api.slack.com/apps?new_app=1&manifest_json={compact}"
    steps = (
        line("1. Open this link, pick your workspace and choose Create:"),
        line(Span(link, url=link)),
        line(
            "2. Under Install App, install it. Set ",
            Span("SLACK_BOT_TOKEN", code=True),
            " to the Bot User OAuth Token (xoxb-…).",
        ),
        line(
            "3. Under Basic Information, generate an App-Level Token (xapp-…) with the scope "
            "connections:write. Set ",
            Span("SLACK_APP_TOKEN", code=True),
            " to it.",
        ),
        line(
            "4. Start ",
            Span("byline run", code=True),
            ", and type ",
            Span("/papers follow Percy Liang", code=True),
            " in a channel. A private channel needs /invite @Byline first.",
        ),
        line("If the link fails, choose “From a manifest” at api.slack.com/apps and paste this:"),
    )
    card = Card(title="Set up Byline in Slack", lines=steps)
    return Reply((card,), verbatim=json.dumps(manifest(), indent=2))
