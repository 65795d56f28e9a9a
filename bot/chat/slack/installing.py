"""The two pages through which a workspace adds Byline, on Bolt's OAuth flow."""

import logging
import secrets
from collections.abc import Awaitable, Callable
from html import escape
from typing import Any
from urllib.parse import urlencode

from aiohttp import web
from cryptography.fernet import InvalidToken
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response
from slack_bolt.async_app import AsyncBoltRequest
from slack_bolt.oauth.async_callback_options import (
    AsyncCallbackOptions,
    AsyncFailureArgs,
    AsyncSuccessArgs,
)
from slack_bolt.oauth.async_oauth_flow import AsyncOAuthFlow
from slack_bolt.oauth.async_oauth_settings import AsyncOAuthSettings
from slack_sdk.oauth.installation_store import Installation
from slack_sdk.oauth.installation_store.async_installation_store import AsyncInstallationStore
from slack_sdk.oauth.state_store.async_state_store import AsyncOAuthStateStore
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.base.abilities import Admit
from bot.base.logs import logged
from bot.chat.slack.api import SlackApi, classified
from bot.chat.slack.faults import SlackRefusal
from bot.chat.slack.hosting import HostedSlack
from bot.chat.slack.listener import SlackListener
from bot.chat.slack.setup import INSTALL_PATH, REDIRECT_PATH, SCOPES
from bot.errors import BadInput
from bot.messages import Desk, SendError
from storage.database import StorageError
from storage.outbox import requests

log = logging.getLogger(__name__)

STATE_SECONDS = 600
_SPENT = (
    "It was used already, is over ten minutes old, or was opened in another browser or without "
    "cookies. If you have just added Byline, look for its message in Slack."
)
_UNCONFIRMED = (
    "Slack did not confirm the installation. If that happens again, ask Byline's operator to check "
    "SLACK_CLIENT_ID, SLACK_CLIENT_SECRET and BYLINE_PUBLIC_URL."
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 1.1rem/1.5 system-ui, sans-serif; max-width: 34rem; margin: 12vh auto;
  padding: 0 1.5rem; overflow-wrap: anywhere }}
h1 {{ font-size: 1.7rem; line-height: 1.2 }}
a {{ display: inline-block; margin-top: 0.5rem; padding: 0.6rem 1.3rem; border-radius: 0.4rem;
  background: #1264a3; color: white; font-weight: 600; text-decoration: none }}
</style>
<main><h1>{title}</h1>{paragraphs}<a href="{url}">{label}</a></main>
</html>
"""


def _page(title: str, *paragraphs: str, label: str, url: str) -> str:
    text = "".join(f"<p>{escape(each)}</p>" for each in paragraphs)
    return _PAGE.format(title=escape(title), paragraphs=text, label=label, url=escape(url))


class _States(AsyncOAuthStateStore):
    """A state is sealed with the time, and stored only once it is used. Any replica can take it."""

    def __init__(self, host: HostedSlack) -> None:
        self._host = host

    async def async_issue(self, *_: object, **__: object) -> str:
        now = int(self._host.clock.now().timestamp())
        return self._host.states.encrypt_at_time(secrets.token_bytes(15), now).decode().rstrip("=")

    async def async_consume(self, state: str) -> bool:
        now = self._host.clock.now()
        try:
            id = self._host.states.decrypt_at_time(
                f"{state}==", STATE_SECONDS, int(now.timestamp())
            )
        except (InvalidToken, ValueError):
            return False
        return await self._host.database.write(requests.use_once, f"install {id.hex()}", now)


class _Store(AsyncInstallationStore):
    def __init__(self, host: HostedSlack, admit: Admit) -> None:
        self._host, self._admit = host, admit

    async def async_save(self, installation: Installation) -> None:
        """Keep the token, or raise BadInput with the reason for not serving it."""
        workspace, token = installation.team_id, installation.bot_token
        if installation.is_enterprise_install or not (workspace and token):
            raise BadInput(
                "Byline cannot be added to a whole Enterprise organisation. Start again, and "
                "choose one of its workspaces at the top right of Slack's page."
            )
        if installation.bot_refresh_token:
            raise BadInput(
                "This Slack app's tokens expire, and Byline does not renew them. Its operator "
                "must create the app anew, without token rotation."
            )
        if not await self._admit("slack", workspace):
            raise BadInput(
                f"This Byline does not serve the workspace {installation.team_name or ''} "
                f"({workspace}). Ask its operator to add that id to BYLINE_WORKSPACES, and then "
                "start again. Slack may list the app meanwhile, but Byline has kept no access."
            )
        await self._host.install(workspace, token, installation.bot_user_id or "")


class _OAuthClient(AsyncWebClient):
    """Raises SendError. Bolt would swallow the SDK's error, and log it with the secret code."""

    async def api_call(self, api_method: str, **options: Any) -> AsyncSlackResponse:
        with classified():
            return await super().api_call(api_method, **options)


class InstallFlow(AsyncOAuthFlow):
    def __init__(self, host: HostedSlack, desk: Desk, admit: Admit) -> None:
        self._host, self._desk = host, desk
        settings = AsyncOAuthSettings(
            client_id=host.settings.slack_client_id,
            client_secret=host.settings.secret("SLACK_CLIENT_SECRET"),
            scopes=list(SCOPES),
            user_scopes=[],
            redirect_uri=host.public_url + REDIRECT_PATH,
            installation_store=_Store(host, admit),
            state_store=_States(host),
            state_expiration_seconds=STATE_SECONDS,
            callback_options=AsyncCallbackOptions(self._added, self._failed),
        )
        client = SlackApi("", host.settings.slack_api_url, _OAuthClient).web
        super().__init__(client=client, settings=settings)

    def routes(self) -> list[web.RouteDef]:
        async def to_install(_: web.Request) -> web.Response:
            raise web.HTTPFound(self._host.install_url)

        return [
            web.get("/", to_install),
            web.get(INSTALL_PATH, self._route(self.handle_installation)),
            web.get(REDIRECT_PATH, self._route(self.handle_callback), allow_head=False),
        ]

    def _route(
        self, handle: Callable[[AsyncBoltRequest], Awaitable[BoltResponse]]
    ) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def route(request: web.Request) -> web.Response:
            cookies = {"cookie": request.headers.getall("Cookie", [])}
            asked = AsyncBoltRequest(body="", query=request.query_string, headers=dict(cookies))
            try:
                answer = await handle(asked)
            except BadInput as refusal:
                answer = self._refusal(403, str(refusal))
            except SlackRefusal as refusal:
                log.warning("Slack did not confirm an installation (%s).", refusal.code)
                answer = self._refusal(401, _UNCONFIRMED)
            except (SendError, StorageError) as error:
                log.warning("An installation failed: %s", error)
                answer = self._refusal(503, "Slack or Byline's database did not answer just now.")
            response = await to_aiohttp_response(answer)
            response.headers.update(_HEADERS)
            return response

        return route

    async def build_install_page_html(self, url: str, request: AsyncBoltRequest) -> str:
        return _page(
            "Add Byline to Slack",
            "Byline follows researchers on arXiv, and posts their new and revised papers in the "
            "channels that you choose.",
            "Slack will ask which workspace to add it to, and show what Byline may do there. "
            "Other workspaces cannot see your lists. Whoever runs this Byline can.",
            label="Add to Slack",
            url=url,
        )

    async def _added(self, args: AsyncSuccessArgs) -> BoltResponse:
        new = args.installation
        workspace = new.team_id or ""
        log.info("The Slack workspace %s has added Byline.", workspace)
        await self._desk.set_installed("slack", workspace, True)
        where, how = {"app": new.app_id}, "In any channel, type /papers help to begin."
        with logged(log, "Greeting an installer"):
            api = await self._host.api_of(workspace)
            channel = await api.direct_channel(new.user_id)
            if await SlackListener(api, self._desk, workspace).greet(channel, new.user_id):
                where, how = (
                    {"channel": channel},
                    "It has sent you a message that shows how to begin.",
                )
        page = _page(
            f"Byline is in {new.team_name or 'your workspace'}",
            how,
            label="Open Byline in Slack",
            url=f"https://slack.com/app_redirect?{urlencode({**where, 'team': workspace})}",
        )
        return _html(200, page)

    async def _failed(self, args: AsyncFailureArgs) -> BoltResponse:
        status = args.suggested_status_code
        if args.reason in ("invalid_browser", "invalid_state"):  # as after reloading the last page
            return self._refusal(status, _SPENT, "This link no longer works")
        if args.reason == "access_denied":
            return self._refusal(status, "You cancelled, so nothing was changed.")
        return self._refusal(status, "Slack did not complete the installation.")

    def _refusal(
        self, status: int, reason: str, title: str = "Byline was not added"
    ) -> BoltResponse:
        page = _page(title, reason, label="Start again", url=self._host.install_url)
        return _html(status, page)


def _html(status: int, page: str) -> BoltResponse:
    return BoltResponse(status=status, body=page, headers={"Content-Type": "text/html"})
