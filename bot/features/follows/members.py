"""`follow --this-is-me` and `--not-me`, and an editor's approval where the member is no editor."""

from bot.base.declarations import ME, Right
from bot.commands.arguments import number_in
from bot.commands.context import Context
from bot.delivery import notices
from bot.errors import BadInput
from bot.features.follows import follow
from bot.messages import Button, Call, Card, Reply, Span, Tone, line, note
from bot.text.folding import clip, one_line
from storage.database import Tx
from storage.follows import follows
from storage.outbox import notices as stored_notices
from storage.records import Follow

MENTIONED = "I will mention you when a new paper of yours is posted."


async def this_is_me(context: Context) -> Reply:
    if set(context.call.values) - {"name", "this-is-me", ME.name}:
        context.require_editor()
        return await follow.follow(context)
    try:
        person = await context.followed_person(context.call.text("name"))
    except BadInput as error:
        if context.may_edit:
            return await follow.follow(context)
        raise BadInput(f"{error} (Only {context.editors} can add someone.)") from None
    user = context.request.user
    if not context.may_edit and person.wish.member != user:
        return await _ask_editors(context, person)
    if await context.database.write(_set_member, context, person.id, user):
        context.announcements.append(_announcement(person))
    return Reply((note(f"Noted: you are {person.title}. {MENTIONED}"),))


async def _ask_editors(context: Context, person: Follow) -> Reply:
    """Post the member's request with a button for editors, at most once a day."""
    context.require(Right.POST)
    _require_unassigned(context, person, context.request.user)
    user, name = context.request.user, clip(one_line(context.request.user_name), 80)
    call = Call.of("approve", member=user, follow=person.id, day=f"{context.now:%Y%m%d}")
    said = line(Span(f"@{name or user}", mention=user), f" says that they are {person.title}.")
    buttons = [Button("Approve", call, primary=True)]
    card = note(said, "An editor can approve that.", buttons=buttons, tone=Tone.QUESTION)
    key = _request_key(person.id, user, call.text("day"))
    if not await context.database.write(notices.queue, context.address, key, [card], context.now):
        return Reply((note("The editors were asked today already. You can ask again tomorrow."),))
    return Reply((note(f"I will ask the editors in this channel. Once one approves, {MENTIONED}"),))


async def approve(context: Context) -> Reply:
    call = context.call
    number, member = number_in(call, "follow") or 0, call.text("member")

    def write(tx: Tx) -> Card:
        person = _locked_follow(tx, context, number)
        if _request_key(number, member, call.text("day")) not in _open_requests(
            tx, context, number, member
        ):
            raise BadInput("That claim was withdrawn or is settled, so nothing was changed.")
        _set_member(tx, context, number, member)
        who = clip(one_line(context.request.user_name), 80)
        said = line(Span(f"@{member}", mention=member), f" is {person.title}.")
        card = note(said, _announcement(person), who and f"Approved by {who}.")
        _close_requests(tx, context, number, member, card)
        _close_requests(tx, context, number, "", note(f"Another member is {person.title}."))
        return card

    return Reply((await context.database.write(write),))


def _request_key(follow_id: int, member: str, day: str = "") -> str:
    """Return the key of a request's notice. With an empty member or day, it is a prefix."""
    return f"claim {follow_id} " + (member and f"{member} {day}")


def _open_requests(tx: Tx, context: Context, follow_id: int, member: str) -> list[str]:
    """Return the keys of a member's open requests, or of everyone's if `member` is empty."""
    found = stored_notices.starting_with(tx, context.address, _request_key(follow_id, member))
    return [n.key for n in found if not n.expires_at and (n.pending or n.message_id)]


def _close_requests(tx: Tx, context: Context, follow_id: int, member: str, instead: Card) -> bool:
    """Replace the open requests with a card. Returns whether there were any."""
    for key in (keys := _open_requests(tx, context, follow_id, member)):
        notices.withdraw(tx, context.address, key, instead=[instead])
    return bool(keys)


async def not_me(context: Context) -> Reply:
    person = await context.followed_person(context.call.text("name"))
    user, withdrawn = context.request.user, note(f"A claim to be {person.title} was withdrawn.")
    had_asked = await context.database.write(_close_requests, context, person.id, user, withdrawn)
    if had_asked and person.wish.member != user:
        return Reply((withdrawn,))
    said = f"Nobody is mentioned for the papers of {person.title}."
    if await context.database.write(_set_member, context, person.id, ""):
        context.announcements.append(said)
    return Reply((note(said),))


def _announcement(person: Follow) -> str:
    return f"{person.title} is one of us, and will be congratulated."


def _set_member(tx: Tx, context: Context, follow_id: int, member: str) -> bool:
    """Record which member the followed person is. Returns whether that is a change."""
    person = _locked_follow(tx, context, follow_id)
    _require_unassigned(context, person, member)
    follows.change(tx, follow_id, member=member)
    return person.wish.member != member


def _locked_follow(tx: Tx, context: Context, follow_id: int) -> Follow:
    person = follows.locked(tx, follow_id)
    if person is None or person.destination != context.address:
        raise BadInput("They are no longer followed here, so nothing was changed.")
    return person


def _require_unassigned(context: Context, person: Follow, member: str) -> None:
    if person.wish.member not in ("", member, context.request.user) and not context.owns(person):
        raise BadInput(
            f"Someone else has said that they are {person.title}, so nothing was changed. They "
            f"or {context.admins} can take that back with {context.dialect.option('not-me')}."
        )
