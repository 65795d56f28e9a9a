"""The sender for each platform and workspace, and how much each may do at once."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from bot.base.abilities import ChannelInfo, ChannelInspector, MemberDirectory
from bot.base.addresses import platform_of
from bot.delivery import frozen
from bot.errors import Failure
from bot.messages import Card, Fault, Post, Sender, SendError
from storage.records import Destination

log = logging.getLogger(__name__)

REQUESTS_IN_FLIGHT = 50  # for each token
DELIVERIES_AT_ONCE = 100  # for each token. More would share those requests, and all finish late
WORKSPACE_SHARE = 0.9  # of either limit, so that a workspace that hangs leaves room for others

# A platform and a workspace. With no workspace, it stands for all that have no token of their own.
Account = tuple[str, str]


class _Slots:
    """Limits what runs at once with one token, in all and for each workspace."""

    def __init__(self, total: int) -> None:
        self._all = asyncio.Semaphore(total)
        self._by_workspace: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(int(total * WORKSPACE_SHARE))
        )

    @asynccontextmanager
    async def take(self, workspace: str) -> AsyncIterator[None]:
        async with self._by_workspace[workspace], self._all:
            yield


class Senders:
    """Finds the sender for a platform and workspace."""

    def __init__(self, connect: Mapping[Account, Callable[[], Sender]]) -> None:
        """Each sender is made when first needed, as a platform's SDK is slow to import."""
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)  # by platform, for the metrics
        self._connect = connect
        self._requests: dict[Account, _Slots] = defaultdict(lambda: _Slots(REQUESTS_IN_FLIGHT))
        self._deliveries: dict[Account, _Slots] = defaultdict(lambda: _Slots(DELIVERIES_AT_ONCE))

    def _account(self, platform: str, workspace: str) -> Account:
        return (platform, workspace if (platform, workspace) in self._connect else "")

    def has(self, platform: str, workspace: str = "") -> bool:
        return self._account(platform, workspace) in self._connect

    def of(self, platform: str, workspace: str = "") -> Sender:
        if not self.has(platform, workspace):
            token = platform_of(platform).token
            raise Failure(f"{token} is not set, so nothing can be sent to {platform}.")
        return self._connect[self._account(platform, workspace)]()

    def request_slot(self, platform: str, workspace: str) -> AbstractAsyncContextManager[None]:
        return self._requests[self._account(platform, workspace)].take(workspace)

    def delivery_slot(self, platform: str, workspace: str) -> AbstractAsyncContextManager[None]:
        return self._deliveries[self._account(platform, workspace)].take(workspace)

    def directory(self, platform: str, workspace: str = "") -> MemberDirectory | None:
        return getattr(self.of(platform, workspace), "directory", None)

    def fits_on(self, platform: str) -> Callable[[Sequence[Card]], bool]:
        """Return the test of what fits one message. A preview without a token has no limit."""
        return self.of(platform).fits if self.has(platform) else lambda _: True

    async def survey(self, to: Destination) -> ChannelInfo:
        """Ask the platform what kind of channel this is. Raises SendError."""
        sender = self.of(to.platform, to.workspace) if self.has(to.platform, to.workspace) else None
        if isinstance(sender, ChannelInspector):
            return await sender.survey(to.channel)
        return ChannelInfo()

    async def tell(self, address: str, card: Card, workspace: str = "") -> bool:
        """Try once to post a card, without the database. False if it certainly did not arrive."""
        platform, _, channel = address.partition(":")
        try:
            await self.of(platform, workspace).send(channel, Post(frozen.new_key(), "", (card,)))
        except Failure as error:
            log.warning("Could not post a notice to %s: %s", address, error)
            return isinstance(error, SendError) and error.fault is Fault.UNKNOWN
        return True
