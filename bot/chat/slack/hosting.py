"""Slack for many workspaces, each with a token of its own that is stored encrypted."""

import hashlib
from base64 import urlsafe_b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from cryptography.fernet import Fernet, InvalidToken
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.base.abilities import Admit, NoToken
from bot.base.clock import Clock
from bot.base.computing import compute
from bot.chat.slack.api import SlackApi
from bot.chat.slack.faults import BAD_TOKEN
from bot.chat.slack.platform import SlackPlatform, certain
from bot.chat.slack.setup import INSTALL_PATH, check_hosting
from bot.messages import Desk, Fault, SendError
from bot.settings import Settings
from bot.text.folding import first_of, plural
from storage.addresses import workspace_in
from storage.database import Database, StorageError, Tx
from storage.follows import destinations
from storage.outbox import installations
from storage.outbox.installations import Installation
from storage.sql import serialize
from storage.upkeep import state

if TYPE_CHECKING:
    from aiohttp.web import RouteDef

MOST_KEPT = 2000  # workspaces with a client and its caches in memory
_OWN_WORKSPACE = "workspace of SLACK_BOT_TOKEN"  # stored, to be known once the token is gone
_REPLACED = "Slack refuses SLACK_BOT_TOKEN. Remove it, as its workspace has added Byline since."
_UNPLACED = (
    "Byline cannot tell which workspace this is in. Set SLACK_BOT_TOKEN to that workspace's token, "
    "or name the workspace, as in slack:T0123:C0123. A list can be moved with export and import."
)


class HostedSlack(SlackPlatform):
    """Listens for every workspace. As a sender, it serves the addresses that name no workspace."""

    def __init__(self, settings: Settings, database: Database, clock: Clock) -> None:
        check_hosting(settings)
        self.settings, self.database, self.clock = settings, database, clock
        self.public_url = (settings.public_url or "").rstrip("/")
        self.install_url = self.public_url + INSTALL_PATH
        self.tokens, self.states = _ciphers(settings.secret("BYLINE_SECRET_KEY"))
        self.own = SlackApi(settings.secret("SLACK_BOT_TOKEN"), settings.slack_api_url)
        self._own_refusal = ""
        self._kept = lru_cache(MOST_KEPT)(
            lambda team: SlackPlatform(_WorkspaceApi(self, team), None)
        )
        super().__init__(_WorkspaceApi(self, ""), settings.secret("SLACK_APP_TOKEN"))
        self.socket_api = self.own

    def of(self, workspace: str) -> SlackPlatform:
        return self._kept(workspace)

    def pages(self, desk: Desk, admit: Admit) -> "list[RouteDef]":
        from bot.chat.slack.installing import InstallFlow

        return InstallFlow(self, desk, admit).routes()

    async def own_workspace(self) -> str:
        """Return SLACK_BOT_TOKEN's workspace, or an empty string if it is unset or refused."""
        if self.own.web.token and not (self.own.team or self._own_refusal):
            try:
                await self.own.identify()
                with suppress(StorageError):
                    await self.database.write(state.put, _OWN_WORKSPACE, self.own.team)
            except SendError as error:
                if error.fault is not Fault.INSTALLATION:
                    raise certain(error) from None
                self._own_refusal = str(error)
        return self.own.team

    async def api_of(self, workspace: str) -> SlackApi:
        api = self.of(workspace).directory
        assert isinstance(api, _WorkspaceApi)
        await api.read_token()
        return api

    def opened(self, installation: Installation) -> str:
        """Return its token, or an empty string if another key encrypted it."""
        try:
            return self.tokens.decrypt(installation.token).decode()
        except InvalidToken:
            return ""

    async def install(self, workspace: str, token: str, bot_user: str) -> None:
        sealed = self.tokens.encrypt(token.encode()).decode()
        new = Installation(workspace, sealed, bot_user, False, self.clock.now())
        await self.database.write(_save, new, await self.own_workspace())

    async def uninstall(self, workspace: str, at: float) -> bool:
        stored = await self.database.read(installations.get, workspace)
        if stored and at < stored.installed_at.timestamp():
            # A late event, about an earlier installation, unless Slack refuses this one's token.
            try:
                await self.of(workspace).directory.identify()
                return False
            except SendError as error:
                if error.fault is not Fault.INSTALLATION:
                    return False
        await self.database.write(installations.remove, workspace)
        return True

    async def verify(self) -> list[str]:
        """Check the app's token. A workspace's is only a lesser problem, as it stops no other."""
        try:
            await self.own.socket_url(self.settings.secret("SLACK_APP_TOKEN"))
        except SendError as error:
            raise certain(error) from None
        problems = []
        if await self.own_workspace():
            with suppress(SendError):
                problems += await self.own.lacking_scopes()
        stored = await self.database.read(installations.everyone)
        if shut := await compute(lambda: [i.workspace for i in stored if not self.opened(i)]):
            problems.append(
                f"BYLINE_SECRET_KEY does not open the tokens of {plural(len(shut), 'workspace')} "
                f"({first_of(shut)}). Set the key that encrypted them, or have each add Byline "
                f"again at {self.install_url}. Their lists are kept."
            )
        if operator := self.settings.operator:  # load their token now, in case the database fails
            with suppress(SendError):
                await self.api_of(workspace_in(operator))
        if self._own_refusal:
            replaced = any(each.plain for each in stored)
            problems.append(_REPLACED if replaced else self._own_refusal)
        return problems

    async def advice(self, with_model: bool = False) -> list[str]:
        count = plural(len(await self.database.read(installations.everyone)), "workspace")
        closed = "" if self.settings.workspaces else " More can once BYLINE_WORKSPACES lists them."
        return [
            f"{count} added Byline at {self.install_url}.{closed}",
            *await super().advice(with_model),
        ]


class _WorkspaceApi(SlackApi):
    """One workspace's client. It reads its token for each request, as a replica may replace it."""

    distributed = True

    def __init__(self, host: HostedSlack, workspace: str) -> None:
        self._host, self._workspace = host, workspace
        super().__init__("", host.settings.slack_api_url, partial(_TokenClient, self.read_token))
        self.team, self.prefix = workspace, f"slack:{workspace}:"

    async def read_token(self) -> str:
        """Load the token. Returns the advice for a refusal of it, or none for SLACK_BOT_TOKEN."""
        host, workspace = self._host, self._workspace
        again = f"add Byline at {host.install_url}"
        try:
            stored = await host.database.read(installations.get, workspace)
            plain = stored.plain if stored else not await host.database.read(installations.get, "")
        except StorageError as error:
            if not self.web.token:
                raise SendError(Fault.LATER, "The database is failing. Try again later.") from error
            return ""
        prefix = "slack:" if plain else f"slack:{workspace}:"
        if stored and (token := host.opened(stored)):
            self.web.token, self.user_id, self.prefix = token, stored.bot_user, prefix
            return f"Slack refuses {stored.workspace}'s token. Someone there must {again} again"
        if host.own.web.token and (not workspace or workspace == await host.own_workspace()):
            self.web.token, self.user_id, self.prefix = host.own.web.token, host.own.user_id, prefix
            return ""
        self.web.token = None
        if stored:
            raise NoToken(
                "BYLINE_SECRET_KEY does not open the stored tokens. Byline's operator can set the "
                f"key that encrypted them, or each workspace can {again} again. No list is lost."
            )
        raise NoToken(f"The workspace {workspace} has yet to {again}." if workspace else _UNPLACED)

    async def workspace_of(self, channel: str) -> str:
        try:
            return await super().workspace_of(channel)
        except SendError as error:
            if error.fault is not Fault.INSTALLATION:
                raise
            return ""


class _TokenClient(AsyncWebClient):
    def __init__(self, read_token: Callable[[], Awaitable[str]], *args: Any, **options: Any):
        super().__init__(*args, **options)
        self._read_token = read_token

    async def api_call(self, api_method: str, **options: Any) -> AsyncSlackResponse:
        advice = await self._read_token()
        try:
            return await super().api_call(api_method, **options)
        except SlackApiError as error:
            body = getattr(error.response, "data", None)
            if advice and isinstance(body, dict) and body.get("error") in BAD_TOKEN:
                raise NoToken(f"{advice} ({body['error']}).") from None
            raise


def _ciphers(phrase: str) -> tuple[Fernet, Fernet]:
    """Derive a cipher for tokens and one for the install page's states. Scrypt slows guessing."""
    keys = hashlib.scrypt(
        phrase.encode(errors="surrogateescape"), salt=b"byline", n=2**14, r=8, p=1
    )
    return Fernet(urlsafe_b64encode(keys[:32])), Fernet(urlsafe_b64encode(keys[32:]))


def _save(tx: Tx, new: Installation, own_workspace: str) -> None:
    """Store an installation. Its addresses keep their form; only one workspace has plain ones."""
    serialize(tx, "installations")
    its = installations.addresses_in(tx, new.workspace)
    if stored := installations.get(tx, new.workspace):
        plain = stored.plain
    elif installations.get(tx, "") or any(map(workspace_in, its)):
        plain = False
    else:
        own_workspace = own_workspace or state.get(tx, _OWN_WORKSPACE)
        plain = new.workspace == own_workspace if own_workspace else bool(its)
    installations.save(tx, new._replace(plain=plain))
    for each in destinations.without_workspace(tx, "slack") if plain else ():
        destinations.change(tx, each.address, workspace=new.workspace)
