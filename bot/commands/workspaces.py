"""Which Discord servers and Slack workspaces are served, as BYLINE_WORKSPACES says.

Without it they are those that have a list, and on each platform the first to arrive if none has.
"""

import logging
from contextlib import suppress

from bot.base.addresses import platform_of
from bot.digests.sending import ANY, DigestSender
from bot.errors import BadInput, BylineError
from bot.messages import Request, SendError
from bot.registry import platforms
from storage.database import Database, Tx
from storage.follows import destinations
from storage.sql import serialize
from storage.upkeep import state

log = logging.getLogger(__name__)


async def require_served(database: Database, digest_sender: DigestSender, request: Request) -> None:
    """Raises BadInput, with what the operator must do."""
    if digest_sender.workspaces == ANY or not request.user:
        return
    platform = request.destination.partition(":")[0]
    if workspace := request.workspace or request.asked_in:
        if not await arrive(database, digest_sender, platform, workspace):
            raise BadInput(
                f"This Byline does not serve the server or workspace {workspace}. Its operator "
                "will find the whole BYLINE_WORKSPACES line that adds it in Byline's log."
            )
    elif request.direct and not await _belongs(database, digest_sender, platform, request):
        raise BadInput(
            "This Byline serves none of your servers. Its operator can add one to those in "
            "BYLINE_WORKSPACES, and restart it."
        )


async def arrive(
    database: Database, digest_sender: DigestSender, platform: str, workspace: str
) -> bool:
    """Whether the workspace is served. If not, the log alone says which others are."""
    if await _admit(database, digest_sender, platform, workspace):
        return True
    ids = digest_sender.workspaces.split() or await _all_served(database, digest_sender)
    log.warning(
        "Refused %s. To serve it beside those served now, restart with BYLINE_WORKSPACES=%s",
        workspace,
        ",".join(sorted({*ids, workspace})),
    )
    return False


async def _all_served(database: Database, digest_sender: DigestSender) -> set[str]:
    found: set[str] = set()
    for platform, spec in platforms().items():
        if spec.token and digest_sender.serves(platform):
            with suppress(SendError, BylineError):
                await _place_lists(database, digest_sender, platform, "")
        found |= (await database.read(_served, platform))[1]
    return found


async def _admit(
    database: Database, digest_sender: DigestSender, platform: str, workspace: str
) -> bool:
    """The first that is served is remembered."""
    if digest_sender.workspaces:
        return digest_sender.allows(workspace)
    first, served = await database.read(_served, platform)
    if workspace not in served:
        served |= await _place_lists(database, digest_sender, platform, workspace)
    if first or (served and workspace not in served):
        return workspace in served
    return await database.write(_admit_first, platform, workspace)


def leave(tx: Tx, platform: str, workspace: str) -> None:
    """Byline was removed from the workspace, which so gives up its place as the first."""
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


async def _place_lists(
    database: Database, digest_sender: DigestSender, platform: str, sought: str
) -> set[str]:
    """Learn the workspaces of lists made in the terminal, until `sought` is among them."""
    found: set[str] = set()
    if directory := digest_sender.directory(platform):
        for each in await database.read(destinations.without_workspace, platform):
            if sought in found:
                break
            if not platform_of(platform).is_direct(each) and (
                workspace := await directory.workspace_of(each.channel)
            ):
                await database.write(destinations.change, each.address, workspace=workspace)
                found.add(workspace)
    return found


async def _belongs(
    database: Database, digest_sender: DigestSender, platform: str, request: Request
) -> bool:
    """Whether someone who writes from no workspace has a list already, or is in a served one."""
    directory = digest_sender.directory(platform)
    own = await database.read(destinations.get, request.destination)
    if own or not directory:
        return True
    served = digest_sender.workspaces.split() or (await database.read(_served, platform))[1]
    for workspace in served:
        if await directory.is_in(workspace, request.user):
            return True
    return not served
