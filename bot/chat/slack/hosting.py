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

from bot.base.abilities import Admit
from bot.base.clock import Clock
from bot.base.computing import compute
from bot.chat.slack.api import BRIEF_TIMEOUT, SlackApi, call
from bot.chat.slack.faults import BAD_TOKEN, SlackRefusal
from bot.chat.slack.platform import SlackPlatform, certain
from bot.chat.slack.setup import INSTALL_PATH, check_hosting
from bot.messages import Desk, Fault, SendError
from bot.settings import Settings
from bot.text.folding import first_of, plural
from storage.addresses import channel_of, workspace_in
from storage.database import Database, StorageError, Tx
from storage.follows import destinations
from storage.outbox import installations
from storage.outbox.installations import Installation
from storage.sql import serialize

if TYPE_CHECKING:
    from aiohttp.web import RouteDef

MOST_KEPT = 2000  # workspaces with a client and its caches in memory
MOST_PROBED = 5  # channels, to tell whether lists made in the terminal are a workspace's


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
        if self.own.web.token and not self._own_refusal:
            try:
                return await self.own.workspace_of("")
            except SendError as error:
                if error.fault is not Fault.INSTALLATION:
                    raise certain(error) from None
                self._own_refusal = str(error)
        return ""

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
        await self.database.write(_save, new, await self._was_own(workspace, token))

    async def _was_own(self, workspace: str, token: str) -> bool:
        """Whether the addresses that name no workspace are this one's."""
        if own := await self.own_workspace():
            return own == workspace
        if its := await self.database.read(installations.addresses_in, workspace):
            return not workspace_in(its[0])
        web = SlackApi(token, self.settings.slack_api_url).web
        unplaced = await self.database.read(_unplaced_channels)
        for channel in unplaced[:MOST_PROBED]:
            with suppress(SlackRefusal):
                await call(web.conversations_info(channel=channel), BRIEF_TIMEOUT)
                return True
        return False

    async def uninstall(self, workspace: str, at: float) -> bool:
        stored = await self.database.read(installations.get, workspace)
        if stored and at < stored.installed_at.timestamp():
            with suppress(SendError):
                await self.of(workspace).directory.identify()
                return False  # a late event, about an earlier installation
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
        if operator := self.settings.operator:  # who is to hear of a failing database too
            with suppress(SendError):
                await self.api_of(workspace_in(operator))
        return [*problems, self._own_refusal] if self._own_refusal else problems


class _WorkspaceApi(SlackApi):
    """One workspace's client. It reads its token for each request, as a replica may replace it."""

    distributed = True

    def __init__(self, host: HostedSlack, workspace: str) -> None:
        self._host, self._workspace = host, workspace
        super().__init__("", host.settings.slack_api_url, partial(_Client, self.read_token))
        self.team = workspace

    async def read_token(self) -> str:
        """Take up the token. Returns what to do should Slack refuse it, unless it is our own."""
        host, workspace = self._host, self._workspace
        again = f"add Byline at {host.install_url}"
        try:
            stored = await host.database.read(installations.get, workspace)
            plain = stored.plain if stored else not await host.database.read(installations.get, "")
        except StorageError as error:
            if not self.web.token:
                raise SendError(Fault.LATER, "The database is failing. Try again later.") from error
            return ""
        self.prefix = "slack:" if plain else f"slack:{workspace}:"
        if stored and (token := host.opened(stored)):
            self.web.token, self.user_id = token, stored.bot_user
            return f"Slack refuses this workspace's token. Someone there must {again} again"
        if host.own.web.token and (not workspace or workspace == await host.own_workspace()):
            self.web.token, self.user_id = host.own.web.token, host.own.user_id
            return ""
        self.web.token = None
        if stored:
            raise SendError(
                Fault.INSTALLATION,
                "BYLINE_SECRET_KEY does not open this workspace's token. Byline's operator can set "
                f"the key that encrypted it, or you can {again} again. Your lists are kept.",
            )
        raise SendError(Fault.INSTALLATION, f"This workspace has yet to {again}.")

    async def workspace_of(self, channel: str) -> str:
        try:
            return await super().workspace_of(channel)
        except SendError as error:
            if error.fault is not Fault.INSTALLATION:
                raise
            return ""


class _Client(AsyncWebClient):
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
                raise SlackRefusal(body["error"], Fault.INSTALLATION, advice) from None
            raise


def _ciphers(phrase: str) -> tuple[Fernet, Fernet]:
    """Derive a cipher for tokens and one for the install page's states. Scrypt slows guessing."""
    keys = hashlib.scrypt(
        phrase.encode(errors="surrogateescape"), salt=b"byline", n=2**14, r=8, p=1
    )
    return Fernet(urlsafe_b64encode(keys[:32])), Fernet(urlsafe_b64encode(keys[32:]))


def _unplaced_channels(tx: Tx) -> list[str]:
    """Return the channels of lists that were made in the terminal, if nothing says whose."""
    plain = installations.plain_lists(tx)
    return [] if any(plain.values()) else [channel_of(address) for address in plain]


def _save(tx: Tx, new: Installation, was_own: bool) -> None:
    """Store an installation. A workspace's addresses keep their form, and only one's are plain."""
    serialize(tx, "installations")
    if stored := installations.get(tx, new.workspace):
        plain = stored.plain
    else:
        named = any(map(workspace_in, installations.addresses_in(tx, new.workspace)))
        plain = was_own and not named and not installations.get(tx, "")
    installations.save(tx, new._replace(plain=plain))
    for each in destinations.without_workspace(tx, "slack") if plain else ():
        destinations.change(tx, each.address, workspace=new.workspace)
