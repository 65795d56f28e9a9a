"""The sender for each platform and workspace, and how much each may do at once."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from bot.base.abilities import ChannelInfo, ChannelInspector, Host, MemberDirectory
from bot.base.addresses import platform_of
from bot.delivery import frozen
from bot.errors import Failure
from bot.messages import Card, Fault, Post, Sender, SendError
from storage.addresses import channel_of, workspace_in
from storage.records import Destination

log = logging.getLogger(__name__)

REQUESTS_IN_FLIGHT = 50  # for each token
DELIVERIES_AT_ONCE = 100  # for each token. More would share those requests, and all finish late
WORKSPACE_SHARE = 0.9  # of either limit, so that a workspace that hangs leaves room for others
HOSTED_TOKENS = 2  # installed workspaces together get the limits of this many tokens

# A platform and a workspace. With no workspace, it stands for all that have no token of their own.
Account = tuple[str, str]


class _Slots:
    """Limits what runs at once, in all and for each workspace."""

    def __init__(self, total: int, tokens: int) -> None:
        self._all = asyncio.Semaphore(total * tokens)
        self._by_workspace: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(int(total * WORKSPACE_SHARE))
        )

    @asynccontextmanager
    async def take(self, workspace: str) -> AsyncIterator[None]:
        async with self._by_workspace[workspace], self._all:
            yield


class Senders:
    """Finds the sender for a platform and workspace."""

    def __init__(
        self,
        connect: Mapping[Account, Callable[[], Sender]],
        hosts: Mapping[str, Callable[[], Host]] | None = None,
    ) -> None:
        """Each sender is made when first needed, as a platform's SDK is slow to import.

        `hosts` are the platforms on which each workspace has a token of its own.
        """
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)  # by platform, for the metrics
        self._connect = connect
        self._hosts = hosts or {}
        self._slots: dict[tuple[str, Account], _Slots] = {}

    def _account(self, platform: str, workspace: str) -> Account:
        return (platform, workspace if (platform, workspace) in self._connect else "")

    def has(self, platform: str, workspace: str = "") -> bool:
        return self._account(platform, workspace) in self._connect

    def reaches(self, address: str) -> bool:
        platform = address.partition(":")[0]
        return platform in self._hosts if workspace_in(address) else self.has(platform)

    def at(self, address: str, workspace: str = "") -> Sender:
        """Return an address's sender. An installed workspace never gets another's token."""
        if workspace_in(address) and not self.reaches(address):
            raise Failure(
                f"Nothing can be sent to {address} without SLACK_CLIENT_ID and BYLINE_SECRET_KEY."
            )
        return self.of(address.partition(":")[0], workspace_in(address) or workspace)

    def of(self, platform: str, workspace: str = "") -> Sender:
        if workspace and platform in self._hosts:
            return self._hosts[platform]().of(workspace)
        if not self.has(platform, workspace):
            token = platform_of(platform).token
            raise Failure(f"{token} is not set, so nothing can be sent to {platform}.")
        return self._connect[self._account(platform, workspace)]()

    def request_slot(self, platform: str, workspace: str) -> AbstractAsyncContextManager[None]:
        return self._slot("requests", REQUESTS_IN_FLIGHT, platform, workspace)

    def delivery_slot(self, platform: str, workspace: str) -> AbstractAsyncContextManager[None]:
        return self._slot("deliveries", DELIVERIES_AT_ONCE, platform, workspace)

    def _slot(
        self, kind: str, total: int, platform: str, workspace: str
    ) -> AbstractAsyncContextManager[None]:
        if (key := (kind, self._account(platform, workspace))) not in self._slots:
            self._slots[key] = _Slots(total, HOSTED_TOKENS if platform in self._hosts else 1)
        return self._slots[key].take(workspace)

    def directory(self, platform: str, workspace: str = "") -> MemberDirectory | None:
        return getattr(self.of(platform, workspace), "directory", None)

    def fits_on(self, platform: str) -> Callable[[Sequence[Card]], bool]:
        """Return the test of what fits one message. A preview without a token has no limit."""
        return self.of(platform).fits if self.has(platform) else lambda _: True

    async def survey(self, to: Destination) -> ChannelInfo:
        """Ask the platform what kind of channel this is. Raises SendError."""
        sender = self.at(to.address, to.workspace) if self.reaches(to.address) else None
        if isinstance(sender, ChannelInspector):
            return await sender.survey(to.channel)
        return ChannelInfo()

    async def tell(self, address: str, card: Card, workspace: str = "") -> bool:
        """Try once to post a card, without the database. False if it certainly did not arrive."""
        post = Post(frozen.new_key(), "", (card,))
        try:
            await self.at(address, workspace).send(channel_of(address), post)
        except Failure as error:
            log.warning("Could not post a notice to %s: %s", address, error)
            return isinstance(error, SendError) and error.fault is Fault.UNKNOWN
        return True
