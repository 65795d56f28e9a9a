"""Which Discord servers and Slack workspaces are served, as BYLINE_WORKSPACES says.

Without it they are those that have a list, and on each platform the first to arrive if none has.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass

from bot.base.addresses import platform_of
from bot.delivery.senders import Senders
from bot.errors import BadInput, BylineError
from bot.messages import Request
from bot.registry import platforms
from bot.text.folding import first_of
from storage.addresses import channel_of, workspace_in
from storage.database import Database, Tx
from storage.follows import destinations
from storage.outbox import installations
from storage.sql import serialize
from storage.upkeep import state

log = logging.getLogger(__name__)

ANY = "any"


def not_served(workspace: str) -> str:
    return (
        f"This Byline does not serve the server or workspace {workspace}. Its operator must list "
        "that id in BYLINE_WORKSPACES, beside all others that are to be served, and restart it."
    )


@dataclass
class ServedWorkspaces:
    """Decides whose commands are answered and whose lists get posts."""

    database: Database
    senders: Senders
    setting: str  # ids with spaces between them, ANY, or empty for the default

    def allows(self, workspace: str) -> bool:
        """Whether a workspace's lists get posts. By default every list does."""
        return self.setting in ("", ANY) or workspace in ("", *self.setting.split())

    async def require(self, request: Request) -> None:
        """Raise BadInput, with what the operator must do, unless the request is served."""
        if not request.user:
            return
        platform = request.destination.partition(":")[0]
        if platform == "slack" and await self._is_astray(request):
            raise BadInput(
                "This Byline serves only its own workspace just now. Its operator must set "
                "SLACK_CLIENT_ID and BYLINE_SECRET_KEY again. Your lists are kept."
            )
        if self.setting == ANY:
            return
        if workspace := request.workspace or request.asked_in:
            if not await self.admit(platform, workspace):
                raise BadInput(
                    f"This Byline does not serve the server or workspace {workspace}. Its operator "
                    "will find the whole BYLINE_WORKSPACES line that adds it in Byline's log."
                )
        elif request.direct and not await self._belongs(platform, request):
            raise BadInput(
                "This Byline serves none of your servers. Its operator can add one to those in "
                "BYLINE_WORKSPACES, and restart it."
            )

    async def _is_astray(self, request: Request) -> bool:
        """Whether an installed workspace asks at another's address, as with installs off."""
        if not request.workspace or workspace_in(request.destination):
            return False
        installed = await self.database.read(installations.get, request.workspace)
        if not installed or installed.plain or not (directory := self.senders.directory("slack")):
            return False
        return await directory.workspace_of("") != request.workspace

    async def admit(self, platform: str, workspace: str) -> bool:
        """Return whether the workspace is served. If not, only the log names those that are."""
        if self.allows(workspace) and (self.setting or await self._by_default(platform, workspace)):
            return True
        ids = self.setting.split() or await self._all_served()
        log.warning(
            "Refused %s. To serve it beside those served now, restart with BYLINE_WORKSPACES=%s",
            workspace,
            ",".join(sorted({*ids, workspace})),
        )
        return False

    async def _all_served(self) -> set[str]:
        found: set[str] = set()
        for platform, spec in platforms().items():
            if spec.token and self.senders.has(platform):
                with suppress(BylineError):
                    await self._place_lists(platform, "")
            found |= (await self.database.read(_served, platform))[1]
        return found

    async def _by_default(self, platform: str, workspace: str) -> bool:
        """Whether the workspace is served without the setting. The first that is gets stored."""
        first, served = await self.database.read(_served, platform)
        if workspace not in served:
            served |= await self._place_lists(platform, workspace)
        if first or (served and workspace not in served):
            return workspace in served
        return await self.database.write(_admit_first, platform, workspace)

    async def _place_lists(self, platform: str, sought: str) -> set[str]:
        """Learn the workspaces of lists made in the terminal, until `sought` is among them."""
        found: set[str] = set()
        if directory := self.senders.directory(platform):
            for each in await self.database.read(destinations.without_workspace, platform):
                if sought in found:
                    break
                if not platform_of(platform).is_direct(each) and (
                    its := await directory.workspace_of(each.channel)
                ):
                    await self.database.write(destinations.change, each.address, workspace=its)
                    found.add(its)
        return found

    async def _belongs(self, platform: str, request: Request) -> bool:
        """Whether someone who writes from no workspace has a list, or is in a served workspace."""
        directory = self.senders.directory(platform)
        own = await self.database.read(destinations.get, request.destination)
        if own or not directory:
            return True
        served = self.setting.split() or (await self.database.read(_served, platform))[1]
        for workspace in served:
            if await directory.is_in(workspace, request.user):
                return True
        return not served


def locate(tx: Tx, address: str, hosts_only: bool) -> str:
    """Return the stored form of a Slack address that the operator typed, or raise BadInput.

    The workspace can be left out wherever only one can be meant. `hosts_only` says that workspaces
    install Byline, and that there is no SLACK_BOT_TOKEN.
    """
    workspace, channel = workspace_in(address), channel_of(address)
    if destinations.get(tx, address):
        return address
    if installations.get(tx, channel):
        raise BadInput(f"{channel} is a workspace. Add a channel, as in slack:{channel}:C0123.")
    if workspace:
        if installation := installations.get(tx, workspace):
            return f"slack:{channel}" if installation.plain else address
        raise BadInput(
            f"The workspace {workspace} has not added Byline. If it is that of SLACK_BOT_TOKEN, "
            f"write slack:{channel}."
        )
    meant = installations.addresses_of(tx, channel)
    if hosts_only and not (meant or installations.get(tx, "")):
        meant = sorted(f"slack:{each.workspace}:{channel}" for each in installations.everyone(tx))
        if not meant:
            raise BadInput(f"No workspace has added Byline yet, so {address} is in none.")
    if len(meant) > 1:
        raise BadInput(f"{address} could be in several workspaces. Say which: {first_of(meant)}.")
    return meant[0] if meant else address


def leave(tx: Tx, platform: str, workspace: str) -> None:
    """Forget that a workspace was the first to arrive, once Byline is removed from it."""
    if state.get(tx, _first_key(platform)) == workspace:
        state.put(tx, _first_key(platform), None)


def _first_key(platform: str) -> str:
    return f"first workspace {platform}"


def _served(tx: Tx, platform: str) -> tuple[str | None, set[str]]:
    """The first to arrive, and all that are served by default."""
    first = state.get(tx, _first_key(platform))
    return first, destinations.workspaces(tx, platform) | ({first} if first else set())


def _admit_first(tx: Tx, platform: str, workspace: str) -> bool:
    serialize(tx, _first_key(platform))
    first, served = _served(tx, platform)
    if served and workspace not in served:
        return False
    state.put(tx, _first_key(platform), first or workspace)
    return True
