"""What a person may do in a destination. Commands, buttons and private questions all ask here."""

from collections.abc import Iterable
from dataclasses import replace

from bot.base.abilities import Role
from bot.base.addresses import platform_of
from bot.base.declarations import Right
from bot.commands.catalog import CALLABLE
from bot.delivery.outbox import Outbox
from bot.digests.preferences import CURATORS
from bot.messages import Button, Call, Card, Request
from storage.records import Destination

ADDS = ("follow", "topic", "queue")  # what a member can do on a list of their own instead


async def right_of(request: Request, destination: Destination) -> Right:
    """Return the highest right that the request's sender has there."""
    if request.outsider:
        return Right.LOOK_UP
    if request.admin or request.direct or not request.user:
        return Right.ADMIN
    role = CURATORS.of(destination)
    if role and request.has_role and await request.has_role(Role.from_stored(role).id):
        return Right.CURATE
    if request.read_only:
        return Right.READ
    return Right.POST if request.guest or destination.editors == "admins" else Right.EDIT


def just_for_me(call: Call) -> Button:
    return Button("Just for me", Call(call.command, {**call.values, "me": ("1",)}))


def usable(cards: Iterable[Card], right: Right) -> tuple[Card, ...]:
    """Remove the buttons that an outsider may not press from a private reply's cards."""

    def kept(buttons: Iterable[Button]) -> tuple[Button, ...]:
        return tuple(b for b in buttons if not b.call or CALLABLE[b.call.command].right <= right)

    if right > Right.LOOK_UP:
        return tuple(cards)
    return tuple(replace(c, buttons=kept(c.buttons), more=kept(c.more)) for c in cards)


async def as_if_in(outbox: Outbox, request: Request, destination: Destination) -> Request | None:
    """Return a request from direct messages as it would now come from the destination itself.

    None if its sender can no longer see the destination. Raises Failure if that cannot be told.
    """
    is_own = platform_of(destination.address).is_direct(destination)
    request = replace(request, destination=destination.address, direct=is_own)
    if not outbox.workspaces.allows(destination.workspace):
        return None
    if is_own:
        return request
    directory = outbox.senders.directory(destination.platform, destination.workspace)
    return await directory.as_member(destination.channel, request) if directory else request
