"""The app's manifest, and the steps that create the app from it."""

import json
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from bot.base.declarations import Guide
from bot.errors import BadInput
from bot.messages import Card, Line, Reply, Span, line, note
from bot.text.folding import in_series

if TYPE_CHECKING:
    from bot.settings import Settings

INSTALL_PATH, REDIRECT_PATH = "/slack/install", "/slack/oauth_redirect"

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
    "app_mentions:read": "answer questions in a digest's thread",
}
# The first manifest lacked these scopes, and the last four events. Slack tells only of scopes.
LATER_SCOPE, MENTIONS_SCOPE = "usergroups:read", "app_mentions:read"
EVENTS = (
    *("app_uninstalled", "channel_id_changed", "link_shared", "tokens_revoked"),
    *("app_home_opened", "member_joined_channel", "message.im", "app_mention"),
)
OLD_MANIFEST = (
    "The app seems to be from an older manifest, and keeps working. The new one adds the Home tab, "
    "commands typed as direct messages, a welcome in each new channel, and user groups as "
    f"curators (the scope {LATER_SCOPE}). Paste what `byline setup slack` prints under App "
    "Manifest at api.slack.com/apps, and reinstall."
)
NO_MENTIONS = (
    f"To ask about a paper in a digest's thread, the app needs the scope {MENTIONS_SCOPE}. Paste "
    "what `byline setup slack` prints under App Manifest at api.slack.com/apps, and reinstall."
)
_GENERATE = (
    "3. Under Basic Information, generate an App-Level Token (xapp-…) with the scope "
    "connections:write."
)
_APP_TOKEN = f"{_GENERATE} Set `SLACK_APP_TOKEN` to it."
_ONE = (
    "2. Under Install App, install it. Set `SLACK_BOT_TOKEN` to the Bot User OAuth Token (xoxb-…).",
    _APP_TOKEN,
    "4. Start `byline run`, and type `/papers setup` in a channel. A private channel "
    "needs /invite @Byline first.",
    "To let many workspaces add this Byline, set `BYLINE_PUBLIC_URL` and run this command again.",
)
_MANY = (
    "2. Under Basic Information, copy the Client ID and Client Secret to `SLACK_CLIENT_ID` and "
    "`SLACK_CLIENT_SECRET`.",
    _APP_TOKEN,
    "4. Under Manage Distribution, activate public distribution.",
    "5. Set `BYLINE_SECRET_KEY` to 32 or more random characters, and keep a copy apart from your "
    "backups. Set `BYLINE_WORKSPACES` to `any`, or to the ids that may join, yours included.",
    "6. Start `byline run` behind an HTTPS proxy, and send people to `{url}`",
    "If Byline has an app already, skip step 1 and paste the manifest under its App Manifest. "
    "Keep `SLACK_BOT_TOKEN`.",
)


def manifest(public_url: str = "") -> dict[str, Any]:
    redirect = {"redirect_urls": [public_url + REDIRECT_PATH]} if public_url else {}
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
        "oauth_config": {"scopes": {"bot": list(SCOPES)}, **redirect},
        "settings": {
            "socket_mode_enabled": True,
            "interactivity": {"is_enabled": True},
            "event_subscriptions": {"bot_events": list(EVENTS)},
        },
    }


def instructions(public_url: str = "") -> Reply:
    """Return the steps for one workspace, or with `public_url` for many that install Byline."""
    app = manifest(public_url)
    steps: tuple[str | Span, ...] = (
        *_creation(app),
        *((step.format(url=public_url + INSTALL_PATH) for step in _MANY) if public_url else _ONE),
        "If the link fails, choose “From a manifest” at api.slack.com/apps and paste this:",
    )
    card = Card(title="Set up Byline in Slack", lines=tuple(map(_with_code, steps)))
    return Reply((card,), verbatim=json.dumps(app, indent=2))


def guide(public_url: str) -> Guide:
    """Ask for one workspace's tokens. Hosting many takes steps that only the operator can do."""
    install = "2. Under Install App, install it, and copy the Bot User OAuth Token (xoxb-…)."
    first, link = _creation(manifest())
    tokens = {
        "SLACK_BOT_TOKEN": note(first, line(link), install),
        "SLACK_APP_TOKEN": note(f"{_GENERATE} Copy it."),
    }
    closing = (
        "Once Byline runs, type `/papers setup` in a channel. A private one needs /invite @Byline."
    )
    return Guide(instructions(public_url), {} if public_url else tokens, note(_with_code(closing)))


def _creation(app: dict[str, Any]) -> tuple[str, Span]:
    compact = quote(json.dumps(app, separators=(",", ":")), safe="")
    link = f"https://api.slack.com/apps?new_app=1&manifest_json={compact}"
    return "1. Open this link, pick your workspace and choose Create:", Span(link, url=link)


def _with_code(step: str | Span) -> Line:
    if isinstance(step, Span):
        return line(step)
    return line(*(Span(part, code=n % 2 == 1) for n, part in enumerate(step.split("`"))))


def check_hosting(settings: "Settings") -> None:
    """Raise BadInput unless workspaces can install Byline with these settings."""
    needed = ("SLACK_CLIENT_SECRET", "SLACK_APP_TOKEN", "BYLINE_SECRET_KEY")
    missing = [name for name in needed if not settings.secret(name)]
    if missing := missing + ["BYLINE_PUBLIC_URL"] * (not settings.public_url):
        raise BadInput(
            f"SLACK_CLIENT_ID lets workspaces install Byline, which needs {in_series(missing)} "
            "too. For one workspace alone, leave SLACK_CLIENT_ID out."
        )
    url = urlsplit(settings.public_url or "")
    if url.scheme != "https" and url.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise BadInput("BYLINE_PUBLIC_URL must begin with https://, as Slack requires.")
