"""`follow --this-is-me` and `--not-me`, which any member may say of someone on the list."""

from bot.commands import follow
from bot.commands.context import Context
from bot.declarations import ME
from bot.errors import BadInput
from bot.messages import Reply, note
from storage import follows
from storage.database import Tx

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
    if await _hand(context, person.id, context.request.user):
        context.announcements.append(f"{person.title} is one of us, and will be congratulated.")
    return Reply((note(f"Noted: you are {person.title}. {MENTIONED}"),))


async def not_me(context: Context) -> Reply:
    person = await context.followed_person(context.call.text("name"))
    said = f"Nobody is mentioned for the papers of {person.title}."
    if await _hand(context, person.id, ""):
        context.announcements.append(said)
    return Reply((note(said),))


async def _hand(context: Context, follow_id: int, member: str) -> bool:
    """Whether that changed who the follow is."""

    def write(tx: Tx) -> bool:
        person = follows.locked(tx, follow_id)
        if person is None:
            raise BadInput("They are no longer followed here, so nothing was changed.")
        if person.wish.member not in ("", context.request.user) and not context.owns(person):
            raise BadInput(
                f"Someone else has said that they are {person.title}, so nothing was changed. They "
                f"or {context.admins} can take that back with {context.dialect.option('not-me')}."
            )
        follows.change(tx, follow_id, member=member)
        return person.wish.member != member

    return await context.database.write(write)
