"""The buttons of a private message, which answer for the channel that it asks about."""

from dataclasses import replace

from bot.commands import identity
from bot.commands.arguments import ref_in
from bot.commands.context import Context
from bot.commands.rights import as_if_in, right_of
from bot.digests.questions import MOST_NAMED, Question, place
from bot.errors import BadInput
from bot.messages import Reply, line, note
from bot.tracking import answers
from storage import destinations, follows
from storage.database import Tx
from storage.records import Destination, Evidence, Follow


async def answer(context: Context) -> Reply:
    call = context.call
    destination, people = await context.database.read(_their_own, context)
    if not (request := await as_if_in(context.courier, context.request, destination)):
        raise BadInput("You are no longer in that channel, so nothing was changed.")
    right = await right_of(request, destination)
    there = replace(context, request=request, destination=destination, right=right)
    there.require_editor()
    if not call.flag("id"):
        return await context.database.read(_open_questions, there)
    said = Evidence.CONFIRMED if call.text("say") == "confirm" else Evidence.REJECTED
    return await identity.record(there, Question(people, ref_in(call).id, private=True), said)


def _their_own(tx: Tx, context: Context) -> tuple[Destination, list[Follow]]:
    """The follows that the call names, which the one who pressed must have added."""
    numbers = [n for n in context.call.text("follows").split() if n.isdecimal() and len(n) < 10]
    platform, user = context.destination.platform, context.request.user
    found = filter(None, (follows.get(tx, int(number)) for number in numbers[:MOST_NAMED]))
    own = [f for f in found if f.added_by == user and f.destination.startswith(f"{platform}:")]
    destination = destinations.get(tx, own[0].destination) if own else None
    if destination is None or destination.removed_at:
        raise BadInput("That follow is gone, or is not one that you added. Nothing was changed.")
    return destination, [follow for follow in own if follow.destination == destination.address]


def _open_questions(tx: Tx, context: Context) -> Reply:
    doubts = answers.doubts(tx, context.address, [context.request.user])
    listed = identity.listing(tx, context, doubts, private=True)
    return Reply((note(line("For ", place(context.address))), *listed))
