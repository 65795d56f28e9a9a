"""The Socket Mode connection: acknowledge at once, then let Bolt route the payload."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from math import inf
from typing import TYPE_CHECKING, Any

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse
from slack_sdk.web.async_client import AsyncWebClient

from bot.base.logs import logged
from bot.chat.slack import dialog
from bot.chat.slack.answers import explain
from bot.chat.slack.api import TIMEOUT, Json
from bot.chat.slack.listener import SlackListener
from bot.messages import Desk, Fault, SendError

if TYPE_CHECKING:
    from bot.chat.slack.platform import SlackPlatform

log = logging.getLogger(__name__)
# Bolt finds SLACK_BOT_TOKEN by itself, and would open every log by saying that it ignores it.
logging.getLogger("slack_bolt.AsyncApp").addFilter(lambda r: "will be unused" not in r.getMessage())

CHECK_SECONDS = 15
FAREWELL_SECONDS = 3  # for answers that are under way at shutdown
MAX_PAUSE = 60


class SocketConnection:
    def __init__(self, platform: "SlackPlatform", app_token: str, desk: Desk) -> None:
        self._platform = platform
        self._api = platform.socket_api
        self._app_token = app_token
        self._desk = desk
        self._app = _routes(platform, desk)
        self._socket: SocketModeClient | None = None
        self._working: set[asyncio.Task[Any]] = set()

    @property
    def connected(self) -> bool:
        session = self._socket.current_session if self._socket else None
        return session is not None and not session.closed

    async def run(self) -> None:
        """Stay connected. The SDK alone would retry a bad token or a spent address for ever."""
        pause = 1.0
        try:
            while True:
                try:
                    await self._connect()
                    pause = 1.0
                    await self._watch()
                except (SendError, TimeoutError) as error:
                    if isinstance(error, SendError) and error.fault is Fault.INSTALLATION:
                        raise
                    log.warning("Could not connect to Slack. %s", error)
                await self.hang_up()
                await asyncio.sleep(pause)
                pause = min(pause * 2, MAX_PAUSE)
        finally:
            await self.hang_up()
            await self._finish_work()

    async def hang_up(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            await socket.close()  # type: ignore[no-untyped-call]

    async def _connect(self) -> None:
        # Checked here, since the SDK only logs a refused token.
        workspace = await self._platform.own_workspace()
        url = await self._api.socket_url(self._app_token)
        await self._desk.set_installed("slack", workspace, True)
        handler = _Handler(self._app, self._app_token, web_client=self._api.web)
        handler.working = self._working
        self._socket = handler.client
        self._socket.wss_uri = url
        self._socket.proxy = self._api.web.proxy
        async with asyncio.timeout(TIMEOUT):
            await self._socket.connect()  # type: ignore[no-untyped-call]
        log.info("Connected to Slack")

    async def _watch(self) -> None:
        """Return once two checks in a row have found the socket closed."""
        misses = 0
        while misses < 2:
            await asyncio.sleep(CHECK_SECONDS)
            misses = 0 if self.connected else misses + 1

    async def _finish_work(self) -> None:
        if self._working:
            await asyncio.wait(self._working, timeout=FAREWELL_SECONDS)
        for task in self._working:
            task.cancel()
        if self._working:  # they tell their askers that no answer will come
            await asyncio.wait(self._working, timeout=FAREWELL_SECONDS)


class _Handler(AsyncSocketModeHandler):
    """Acknowledges each payload at once. Bolt's `ack()` can be held up by later work."""

    working: set[asyncio.Task[Any]]

    async def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        if task := asyncio.current_task():
            self.working.add(task)
            task.add_done_callback(self.working.discard)
        receipt = SocketModeResponse(req.envelope_id, _dialog_errors(req.payload))
        await client.send_socket_mode_response(receipt)
        await self.app.async_dispatch(AsyncBoltRequest(mode="socket_mode", body=req.payload))


def _dialog_errors(payload: Json) -> Json | None:
    if payload.get("type") != "view_submission":
        return None
    errors = dialog.Submission(payload["view"]).errors
    return {"response_action": "errors", "errors": errors} if errors else None


def _routes(platform: "SlackPlatform", desk: Desk) -> AsyncApp:
    # Bolt gets no token, so that every call goes through our client and its error handling.
    app = AsyncApp(
        name="byline",
        client=AsyncWebClient(retry_handlers=[]),
        authorize=_authorize,
        process_before_response=True,
        request_verification_enabled=False,  # signatures exist only over HTTP
        ignoring_self_events_enabled=False,
    )

    def to(handle: Callable[[SlackListener, Json], Awaitable[None]]) -> Callable[..., Any]:
        """Route to the workspace whose installation a payload is for, which Bolt works out."""

        async def route(ack: AsyncAck, body: Json, context: AsyncBoltContext) -> None:
            await ack()  # without which Bolt logs the request as unhandled
            # An organisation's installation names no workspace, and an empty id would mean our own.
            workspace = context.team_id or body.get("team_id") or "unknown"
            try:
                api = await platform.api_of(workspace)
            except SendError as error:
                log.warning("Could not answer the Slack workspace %s. %s", workspace, error)
                if url := body.get("response_url"):  # which needs no token
                    await explain(platform.socket_api, url, str(error))
                return
            await handle(SlackListener(api, desk, workspace), body)

        return route

    async def removal(body: Json, context: AsyncBoltContext) -> None:
        tokens, workspace = body["event"].get("tokens"), context.team_id
        if not workspace or (tokens and not tokens.get("bot")):  # a person's token is not ours
            return
        with logged(log, "Noting a removal"):
            if await platform.uninstall(workspace, body.get("event_time") or inf):
                await desk.set_installed("slack", workspace, False)

    anything = re.compile(".*")
    app.command(anything)(to(SlackListener.command))  # a workspace may have renamed /papers
    app.block_action(anything)(to(SlackListener.button))
    app.view_submission(dialog.CALLBACK)(to(SlackListener.submission))
    app.event("message")(to(SlackListener.message))
    app.event("app_mention")(to(SlackListener.mention))
    app.event("app_home_opened")(to(SlackListener.visit))
    app.event("member_joined_channel")(to(SlackListener.arrival))
    app.event("link_shared")(to(SlackListener.links))
    app.event("channel_id_changed")(to(SlackListener.move))
    app.event("app_uninstalled")(removal)
    app.event("tokens_revoked")(removal)
    return app


async def _authorize(enterprise_id: str | None, team_id: str | None) -> AuthorizeResult:
    return AuthorizeResult(enterprise_id=enterprise_id, team_id=team_id)
