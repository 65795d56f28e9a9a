"""`like`."""

from collections.abc import Sequence

from bot.commands.context import Context
from bot.commands.naming import refs_named
from bot.errors import BadInput
from bot.features.taste.examples import short_title
from bot.messages import Button, Call, Reply, note
from bot.text.folding import first_of
from bot.text.ids import Ref
from storage.database import Tx
from storage.features import likes
from storage.features.likes import Like
from storage.follows import follows
from storage.papers import dois, papers
from storage.records import FollowKind

TITLES_SHOWN = 3


async def like(context: Context) -> Reply:
    call = context.call
    ids = list(dict.fromkeys(ref.id for ref in await refs_named(context, changes=True)))
    if not ids:
        raise BadInput(f"Say which paper. For example: {context.spelt('like 2501.19393')}")
    member = whose(context, "undo")
    if call.flag("undo"):
        return await _undo(context, member, ids)

    found = await context.finder.by_ids(list(map(Ref, ids)))
    less, liked = call.flag("less"), found.papers
    await store(context, [Like(context.request.user, paper.id, less) for paper in liked])
    titles = first_of([short_title(paper) for paper in liked], TITLES_SHOWN, ", ")
    buttons = [Button("Undo", Call.of("like", id=[paper.id for paper in liked], undo=True))]
    if len(liked) == 1 and not less:
        buttons.append(Button("Similar papers", Call.of("similar", id=liked[0].id)))
    done = note(
        f"{'Fewer' if less else 'More'} like {titles} from the next digest on.",
        await nothing_to_rank(context),
        buttons=buttons,
    )
    return found.reply(done)


def whose(context: Context, flag: str) -> str | None:
    """Return the member whose likes `flag` takes back, or None for everyone's."""
    if not context.call.flag("everyone"):
        return context.request.user
    if not context.call.flag(flag):
        option = context.dialect.option
        raise BadInput(f"{option('everyone')} goes with {option(flag)}.")
    context.require_admin("take back other members' likes")
    return None


async def store(context: Context, new: Sequence[Like], source: str = likes.SAID) -> None:
    def write(tx: Tx) -> None:
        context.establish(tx, as_owner=False)
        likes.add(tx, context.address, new, source)

    await context.database.write(write)


async def nothing_to_rank(context: Context) -> str:
    """Return advice if the destination follows no topic, since likes would change nothing."""
    everyone = await context.database.read(follows.of, context.address)
    if any(follow.wish.kind is FollowKind.TOPIC for follow in everyone):
        return ""
    example = context.spelt("topic --in cs.CL")
    return f"Picks come from topics and categories, and none is followed here yet. Try {example}"


async def _undo(context: Context, member: str | None, ids: list[str]) -> Reply:
    same = await context.database.read(dois.with_resolved, ids)
    every = [id for its in same.values() for id in its]
    removed = set(await context.database.write(likes.remove, context.address, member, every))
    stored = await context.database.read(papers.latest, every)
    names = {
        typed: next((short_title(stored[id]) for id in its if id in stored), typed)
        for typed, its in same.items()
    }
    taken = [name for id, name in names.items() if removed.intersection(same[id])]
    others = [name for id, name in names.items() if removed.isdisjoint(same[id])]
    nobody = "Nobody had said anything" if member is None else "You had said nothing"
    return Reply(
        (
            note(
                f"Taken back: {first_of(taken, TITLES_SHOWN, ', ')}." if taken else "",
                f"{nobody} of {first_of(others, TITLES_SHOWN, ', ')} here." if others else "",
            ),
        )
    )
