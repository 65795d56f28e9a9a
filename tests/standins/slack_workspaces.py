"""The Slack stand-in for a distributed app: many workspaces, installs, and little history."""

from base64 import b64encode
from html import unescape
from re import search
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import aiohttp

from tests.standins.slack import SlackStandIn
from tests.standins.slack_blocks import require
from tests.standins.slack_workspace import BOT_USER

PUBLIC_URL = "https://byline.example.org"
SECRET_KEY = "a phrase that is long enough to be a key"
_SHARED = (
    "url",
    "api_url",
    "sockets",
    "refusals",
    "settle",
    "now",
    "_acks",
    "_answers",
    "_uploads",
)


class Page(NamedTuple):
    status: int
    html: str
    cookie: str

    @property
    def link(self):
        return unescape(search(r'href="([^"]+)"', self.html)[1])


async def visit(port, path, cookie="", **query):
    """Get one of Byline's pages, as a browser does through the proxy."""
    async with (
        aiohttp.ClientSession(headers={"Cookie": cookie} if cookie else {}) as browser,
        browser.get(f"http://127.0.0.1:{port}{path}", params=query) as reply,
    ):
        given = reply.headers.get("Set-Cookie", "").partition(";")[0]
        return Page(reply.status, await reply.text(), given)


class ManyWorkspaces(SlackStandIn):
    """It is itself the app's own workspace. A token reaches only the workspace that granted it."""

    client_id, client_secret = "1234.5678", "client-secret"

    def __init__(self, history_seconds=60):
        super().__init__()
        self.history_seconds = history_seconds
        self._by_token = {}
        self._codes = {}

    @property
    def hosting_env(self):
        """It has no SLACK_BOT_TOKEN."""
        return {
            "SLACK_APP_TOKEN": self.app_token,
            "SLACK_CLIENT_ID": self.client_id,
            "SLACK_CLIENT_SECRET": self.client_secret,
            "BYLINE_SLACK_API_URL": self.api_url,
            "BYLINE_PUBLIC_URL": PUBLIC_URL,
            "BYLINE_SECRET_KEY": SECRET_KEY,
        }

    def add_workspace(self, team):
        """Returns a stand-in of its own, on this server. Its first user is `installer`."""
        added = SlackStandIn(team)
        for name in _SHARED:
            setattr(added, name, getattr(self, name))
        added._first, added.bot_token, added.history_seconds = self, None, self.history_seconds
        added.installer = added.add_user("installer", admin=True)
        return added

    def approve(self, workspace, link, **changes):
        """Follow the install page's link, and allow. Returns the query that Slack sends back."""
        asked = dict(parse_qsl(urlsplit(link).query))
        assert link.startswith("https://slack.com/oauth/v2/authorize?")
        assert asked["client_id"] == self.client_id
        assert asked["redirect_uri"] == f"{PUBLIC_URL}/slack/oauth_redirect"
        code = self.new_id("code")
        self._codes[code] = (workspace, asked, changes)
        return {"code": code, "state": asked["state"]}

    async def install(self, workspace, port, back_to=None, **changes):
        """`changes` go into Slack's account of the installation. Returns the last page."""
        first = await visit(port, "/slack/install")
        query = self.approve(workspace, first.link, **changes)
        return await visit(back_to or port, "/slack/oauth_redirect", first.cookie, **query)

    async def uninstall(self, workspace):
        workspace.bot_token = None
        await workspace.event("tokens_revoked", tokens={"bot": [BOT_USER]})
        await workspace.event("app_uninstalled")

    def _holder(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return self._by_token.get(token, self)

    async def _call(self, request, name, args):
        if name != "oauth.v2.access":
            return await super()._call(request, name, args)

        def run():
            secret = b64encode(f"{self.client_id}:{self.client_secret}".encode()).decode()
            require(request.headers["Authorization"] == f"Basic {secret}", "", "bad_client_secret")
            require(args["code"] in self._codes, "", "invalid_code")
            workspace, asked, changes = self._codes.pop(args["code"])
            require(args["redirect_uri"] == asked["redirect_uri"], "", "bad_redirect_uri")
            workspace.scopes = set(asked["scope"].split(","))
            workspace.bot_token = workspace.bot_token or self.new_id("xoxb-installed-")
            self._by_token[workspace.bot_token] = workspace
            return {
                "app_id": "A0BYLINE",
                "access_token": workspace.bot_token,
                "token_type": "bot",
                "scope": asked["scope"],
                "bot_user_id": BOT_USER,
                "team": {"id": workspace.team, "name": f"Lab {workspace.team}"},
                "enterprise": None,
                "is_enterprise_install": False,
                "authed_user": {"id": next(iter(workspace.users))},
                **changes,
            }

        return await self._serve(request, name, self.broken.get(name), run, refusal_status=200)
