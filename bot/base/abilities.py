"""What a Sender or a Desk may be able to do beyond bot/messages.py. Each is optional."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self, runtime_checkable

from bot.messages import Card, Desk, Fault, Platform, Post, Request, Sender, SendError

if TYPE_CHECKING:
    from aiohttp.web import RouteDef

Admit = Callable[[str, str], Awaitable[bool]]  # whether a platform's workspace is served


class Host(Platform, Protocol):
    """A Platform that workspaces install, each with a token of its own."""

    def of(self, workspace: str) -> Sender: ...

    def pages(self, desk: Desk, admit: Admit) -> "list[RouteDef]":
        """Return the routes through which a workspace installs Byline."""


class NoToken(SendError):
    """An installed workspace has no token that works, so none of its members can be told."""

    def __init__(self, reason: str) -> None:
        super().__init__(Fault.INSTALLATION, reason)


class SearchPaused(SendError):
    """A search of history has to wait. A `retry_after` holds for its whole workspace."""

    def __init__(self, cause: SendError, place: str = "") -> None:
        super().__init__(Fault.LATER, str(cause), cause.retry_after)
        self.place = place
        self.rate_limited = cause.fault is Fault.LATER and bool(cause.retry_after)


@runtime_checkable
class ResumableSearch(Protocol):
    """A Sender that may read only a little history at a time."""

    async def search(
        self, channel: str, post: Post, since: datetime, place: str, timed: bool
    ) -> str | None:
        """Do as `find` does, from the `place` of a SearchPaused if it raised one.

        With `timed`, the attempt was made at `since`. Without, it may have been made later.
        """


class ChannelInfo(NamedTuple):
    """How a channel takes a digest."""

    threads: bool = True  # False where no thread can be started under a message
    forum: bool = False  # it takes a post for each paper, and no message of its own
    advice: str = ""  # what an admin could improve there


@runtime_checkable
class ChannelInspector(Protocol):
    """A Sender whose channels are not all alike."""

    async def survey(self, channel: str) -> ChannelInfo:
        """Ask what kind of channel this is. Raises SendError."""


class Role(NamedTuple):
    """A named set of members: a role in Discord, a user group in Slack."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    no_ping: str = ""  # why a mention would notify nobody, and the fix

    @property
    def stored(self) -> str:
        """The role as a setting holds it. Only the id counts, since a role can be renamed."""
        return f"@{self.name} ({self.id})"

    @classmethod
    def from_stored(cls, value: str) -> Self:
        name, _, id = value.removeprefix("@").removesuffix(")").rpartition(" (")
        return cls(id, name)


@runtime_checkable
class RoleDirectory(Protocol):
    """A Sender that knows the roles of a channel's server or workspace."""

    async def roles(self, channel: str) -> Sequence[Role]:
        """List the roles, except any that everyone has. Raises SendError."""


class MemberDirectory(Protocol):
    """Looks up members and channels, or raises SendError. A Sender may have one as `directory`."""

    async def workspace_of(self, channel: str) -> str:
        """The id of the channel's server or workspace; empty if Byline sees none."""

    async def is_in(self, workspace: str, user: str) -> bool: ...

    async def as_member(self, channel: str, request: Request) -> Request | None:
        """The request with its user's present rights in the channel; None if they cannot see it."""


@runtime_checkable
class SetupAdviser(Protocol):
    """A Platform that can say what its installation lacks, though it works."""

    async def advice(self, with_model: bool = False) -> list[str]:
        """List what could be improved. Never raises."""


@runtime_checkable
class HomePages(Protocol):
    """A Desk that gives each member a page of their own."""

    async def home(
        self, request: Request, channels: Sequence[str]
    ) -> Sequence[tuple[str, Sequence[Card]]]:
        """The page's parts, each with the destination that its buttons are about. Never raises.

        `request` is from the member's direct messages, and `channels` are destinations they are in.
        """
