"""Slack's Web API: one attempt a call, and every failure a SendError."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

import aiohttp
from async_lru import alru_cache
from cachetools import LRUCache
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.base.abilities import Role
from bot.chat.slack.faults import BARRED, SlackRefusal, classify, lacking
from bot.chat.slack.setup import LATER_SCOPE, MENTIONS_SCOPE, SCOPES
from bot.messages import Fault, Request, SendError
from bot.sources.http import NoReply, no_reply, retry_after

log = logging.getLogger(__name__)

Json = dict[str, Any]

TIMEOUT = 20
MAX_CHANNEL_PAGES = 10
BRIEF_TIMEOUT = 5  # for what an answer can do without
KEPT_SECONDS = 60  # for what Slack says of a member or of user groups
MOST_KEPT = 1000  # members, for each workspace


class Member(NamedTuple):
    admin: bool = False
    timezone: str = ""
    name: str = ""
    guest: bool = False
    outsider: bool = False
    deactivated: bool = False
    undescribed: bool = False
    teams: tuple[str, ...] = ()


@contextmanager
def classified() -> Iterator[None]:
    """Turn any failure of a request to Slack into a SendError."""
    try:
        yield
    except SlackApiError as error:
        # The SDK passes aiohttp's own response when the body is not JSON.
        response = error.response
        status = getattr(response, "status_code", None) or response.status
        data = getattr(response, "data", None)
        body = data if isinstance(data, dict) else {}
        wait = retry_after(response.headers)
        raise classify(status, str(body.get("error") or ""), wait, body.get("needed", "")) from None
    except NoReply as error:
        raise _unanswered(error) from error
    # The SDK raises ValueError or AttributeError on a body that is not a JSON object.
    except (aiohttp.ClientError, OSError, SlackClientError, ValueError, AttributeError) as error:
        raise _unanswered(no_reply(error)) from error


def _unanswered(error: NoReply) -> SendError:
    if error.host:
        return SendError(Fault.LATER, f"Slack cannot be reached at {error.host}.")
    if error.timed_out:
        return SendError(Fault.UNKNOWN, "Slack did not answer in time.")
    return SendError(Fault.UNKNOWN, f"The exchange with Slack broke off ({error.detail}).")


async def call(request: Awaitable[AsyncSlackResponse], seconds: float = TIMEOUT) -> Json:
    with classified():
        async with asyncio.timeout(seconds):
            data = (await request).data
    return data if isinstance(data, dict) else {}


class SlackApi:
    """The Web API client for one token, which is also Slack's Directory."""

    distributed = False  # as an app for many workspaces, which may read little history

    def __init__(
        self, token: str, url: str | None, client: Callable[..., AsyncWebClient] = AsyncWebClient
    ) -> None:
        # The SDK's default handler sends again after a dropped connection, and so posts twice.
        self.web = client(token or None, url or AsyncWebClient.BASE_URL, TIMEOUT, retry_handlers=[])
        if proxy_bypass(urlsplit(self.web.base_url).netloc):  # the SDK ignores NO_PROXY
            self.web.proxy = None
        self._members = alru_cache(MOST_KEPT, ttl=KEPT_SECONDS)(self._describe)
        self._groups = alru_cache(ttl=KEPT_SECONDS)(self._list_groups)
        self.user_id = ""  # the bot's own, once it has identified itself
        self.team = ""  # the token's workspace, likewise
        self.prefix = "slack:"  # of the workspace's addresses
        self._direct: LRUCache[str, str] = LRUCache(MOST_KEPT)

    async def identify(self) -> tuple[str, set[str] | None]:
        """Check the token. Returns its workspace, and its scopes if Slack tells them."""
        with classified():
            response = await self.web.auth_test()
        self.user_id, self.team = response.get("user_id", ""), response.get("team_id", "")
        granted = response.headers.get("x-oauth-scopes")
        scopes = {scope.strip() for scope in granted.split(",")} if granted else None
        return self.team, scopes

    async def lacking_scopes(self) -> list[str]:
        _, granted = await self.identify()
        return [
            f"{lacking(scope)}, so that Byline can {purpose}."
            for scope, purpose in SCOPES.items()
            if granted is not None and scope not in {*granted, LATER_SCOPE, MENTIONS_SCOPE}
        ]

    async def clock(self) -> tuple[float, float]:
        """Return Slack's time, and by how many seconds it is ahead of this machine's."""
        with classified():
            date = (await self.web.auth_test()).headers.get("Date")
            now = parsedate_to_datetime(date).timestamp() if date else time.time()
        return now, now - time.time()

    async def socket_url(self, app_token: str) -> str:
        try:
            opened = await call(self.web.apps_connections_open(app_token=app_token))
        except SlackRefusal as refusal:
            if refusal.code in BARRED:
                raise
            advice = (
                "Slack refuses SLACK_APP_TOKEN. Turn on Socket Mode, and generate an xapp- token "
                "with connections:write under Basic Information"
            )
            raise SlackRefusal(refusal.code, Fault.INSTALLATION, advice) from None
        return str(opened.get("url", ""))

    async def member(self, user: str, team: str = "") -> Member:
        """Describe a user. If Slack will not, they are a guest, or an outsider by `team`."""
        try:
            found = await self._members(user)
        except SendError as error:
            log.warning("Could not look up Slack user %s: %s", user, error)
            return Member(guest=True, outsider=team not in ("", self.team), undescribed=True)
        # Someone from another workspace can have the id of one of ours.
        return found if found.outsider or team in ("", *found.teams) else Member(outsider=True)

    async def _describe(self, user: str) -> Member:
        found = (await call(self.web.users_info(user=user), BRIEF_TIMEOUT)).get("user") or {}
        ours = await self.workspace_of("")
        # In an Enterprise organisation, one person can belong to several workspaces.
        teams = [found.get("team_id", ours), *(found.get("enterprise_user") or {}).get("teams", ())]
        outsider = bool(found.get("is_stranger")) or ours not in teams
        return Member(
            admin=bool(found.get("is_admin") or found.get("is_owner")) and not outsider,
            timezone=found.get("tz") or "",
            name=found.get("real_name") or found.get("name", ""),
            guest=bool(found.get("is_restricted") or found.get("is_ultra_restricted")),
            outsider=outsider,
            deactivated=bool(found.get("deleted")),
            teams=(*teams, (found.get("enterprise_user") or {}).get("enterprise_id", "")),
        )

    async def workspace_of(self, channel: str) -> str:
        return self.team or (await self.identify())[0]

    async def is_in(self, workspace: str, user: str) -> bool:
        return not (await self._describe(user)).outsider and workspace == self.team

    async def as_member(self, channel: str, request: Request) -> Request | None:
        try:
            member = await self._describe(request.user)
            info = await call(self.web.conversations_info(channel=channel), BRIEF_TIMEOUT)
            # A public channel is open to every full member, whether or not they have joined it.
            is_open = not (member.guest or (info.get("channel") or {}).get("is_private", True))
            if member.deactivated or not (
                is_open or channel in await self.channels_of(request.user)
            ):
                return None
        except SlackRefusal as refusal:
            if refusal.fault is Fault.DESTINATION:
                return None
            raise
        self._groups.cache_clear()
        return self.described(request, member)

    def described(self, request: Request, member: Member) -> Request:
        """The request, with what Slack says of its user."""
        return replace(
            request,
            admin=member.admin,
            guest=member.guest,
            undescribed=member.undescribed,
            outsider=member.outsider,
            timezone=member.timezone,
            user_name=member.name or request.user,
            has_role=partial(self.in_group, request.user),
        )

    async def groups(self) -> list[Role]:
        """List the user groups without the cache, since one may just have been made."""
        found = await self._list_groups()
        return [Role(g["id"], g.get("handle") or g["id"], (g.get("name", ""),)) for g in found]

    async def in_group(self, user: str, group: str) -> bool:
        try:
            groups = await self._groups()
        except SendError as error:
            log.warning("Could not look up Slack's user groups: %s", error)
            return False
        return any(one["id"] == group and user in one.get("users", ()) for one in groups)

    async def _list_groups(self) -> list[Json]:
        listed = await call(self.web.usergroups_list(include_users=True), BRIEF_TIMEOUT)
        return list(listed.get("usergroups") or ())

    async def channels_of(self, user: str) -> list[str]:
        """List a user's channels. A private one is listed only if Byline is in it too."""
        found, cursor = [], None
        for _ in range(MAX_CHANNEL_PAGES):
            request = self.web.users_conversations(
                user=user,
                types="public_channel,private_channel",
                exclude_archived=True,
                limit=200,
                cursor=cursor,
            )
            page = await call(request, BRIEF_TIMEOUT)
            found += [channel["id"] for channel in page.get("channels") or ()]
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                break
        return found

    async def direct_channel(self, user: str) -> str:
        if user not in self._direct:
            opened = await call(self.web.conversations_open(users=user))
            if not (channel := (opened.get("channel") or {}).get("id")):
                raise SendError(Fault.LATER, "Slack did not open the direct messages.")
            self._direct[user] = channel
        return self._direct[user]

    def is_direct(self, channel: str) -> bool:
        """Whether we have opened these direct messages ourselves."""
        return channel in self._direct.values()

    async def is_direct_with(self, channel: str, user: str) -> bool:
        """Whether this is the user's conversation with Byline, and not with another person."""
        with suppress(SendError):
            return channel.startswith("D") and channel == await self.direct_channel(user)
        return False

    async def join(self, channel: str) -> None:
        """Join a public channel. Unlike chat:write.public, that lets `find` read its history."""
        try:
            await call(self.web.conversations_join(channel=channel), BRIEF_TIMEOUT)
        except SlackRefusal as refusal:
            if refusal.fault is Fault.DESTINATION or refusal.code in BARRED:
                raise
            raise classify(200, "not_in_channel") from None
        except SendError as error:
            raise SendError(Fault.LATER, str(error), error.retry_after) from error
