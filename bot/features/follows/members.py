"""`follow --this-is-me` and `--not-me`, and an editor's approval where the member is no editor."""

from bot.base.declarations import ME, Right
from bot.commands.arguments import number_in
from bot.commands.context import Context
from bot.delivery import notices
from bot.errors import BadInput
from bot.features.follows import follow
from bot.messages import Button, Call, Reply, Span, Tone, line, note
from bot.text.folding import clip, one_line
from storage.database import Tx
from storage.follows import follows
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
    if await context.database.write(_hand, context, person.id, user):
        context.announcements.append(_one_of_us(person))
    return Reply((note(f"Noted: you are {person.title}. {MENTIONED}"),))


async def _ask_editors(context: Context, person: Follow) -> Reply:
    """Posts the claim with a button for editors, at most once a day."""
    context.require(Right.POST)
    _require_free(context, person, context.request.user)
    user, name = context.request.user, clip(one_line(context.request.user_name), 80)
    call = Call.of("approve", member=user, follow=person.id, day=f"{context.now:%Y%m%d}")
    said = line(Span(f"@{name or user}", mention=user), f" says that they are {person.title}.")
    buttons = [Button("Approve", call, primary=True)]
    card = note(said, "An editor can approve that.", buttons=buttons, tone=Tone.QUESTION)
    if not await context.database.write(
        notices.queue, context.address, call.encode(), [card], context.now
    ):
        return Reply((note("The editors were asked today already. You can ask again tomorrow."),))
    return Reply((note(f"I will ask the editors in this channel. Once one approves, {MENTIONED}"),))


async def approve(context: Context) -> Reply:
    call = context.call
    number, member = number_in(call, "follow") or 0, call.text("member")
    key = Call.of("approve", member=member, follow=number, day=call.text("day")).encode()

    def write(tx: Tx) -> str:
        _hand(tx, context, number, member)
        said = _one_of_us(_followed(tx, context, number))
        who = clip(one_line(context.request.user_name), 80)
        notices.withdraw(
            tx, context.address, key, instead=[note(said, who and f"Approved by {who}.")]
        )
        return said

    return Reply((note(await context.database.write(write)),))


async def not_me(context: Context) -> Reply:
    person = await context.followed_person(context.call.text("name"))
    said = f"Nobody is mentioned for the papers of {person.title}."
    if await context.database.write(_hand, context, person.id, ""):
        context.announcements.append(said)
    return Reply((note(said),))


def _one_of_us(person: Follow) -> str:
    return f"{person.title} is one of us, and will be congratulated."


def _hand(tx: Tx, context: Context, follow_id: int, member: str) -> bool:
    """Say which member the follow is. Returns whether that is a change."""
    person = _followed(tx, context, follow_id)
    _require_free(context, person, member)
    follows.change(tx, follow_id, member=member)
    return person.wish.member != member


def _followed(tx: Tx, context: Context, follow_id: int) -> Follow:
    person = follows.locked(tx, follow_id)
    if person is None or person.destination != context.address:
        raise BadInput("They are no longer followed here, so nothing was changed.")
    return person


def _require_free(context: Context, person: Follow, member: str) -> None:
    if person.wish.member not in ("", member, context.request.user) and not context.owns(person):
        raise BadInput(
            f"Someone else has said that they are {person.title}, so nothing was changed. They "
            f"or {context.admins} can take that back with {context.dialect.option('not-me')}."
        )
