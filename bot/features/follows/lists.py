"""`unfollow` and `list`."""

from collections import Counter
from typing import Any

from bot.base.abilities import Role
from bot.base.computing import compute
from bot.commands.arguments import names_in, page_of
from bot.commands.context import Context
from bot.errors import BadInput
from bot.follows import following
from bot.follows.keys import description_of
from bot.messages import Card, Line, Reply, Span, line, note
from bot.papers.cards import joined
from bot.text.folding import clip, first_of, fold, plural
from storage.follows import follows, pings
from storage.records import Follow, FollowKind

FOLLOWS_PER_PAGE = 40


async def unfollow(context: Context) -> Reply:
    everyone = await context.database.read(follows.of, context.address)
    gone = await compute(_named, context, everyone)
    await context.database.write(follows.remove, [follow.id for follow in gone])
    summary = f"No longer following {first_of([follow.title for follow in gone])}."
    context.announcements.append(summary)
    return Reply((note(summary),))


def _named(context: Context, everyone: list[Follow]) -> list[Follow]:
    """Return the follows that `unfollow` names. Raises BadInput unless the user may remove all."""
    gone: dict[int, Follow] = {}
    whole = context.call.text("name")  # a topic may have a semicolon of its own
    for typed in [whole] if any(f.title == whole for f in everyone) else names_in(context.call):
        found = following.find(everyone, typed)
        if sum(follow.wish.kind is FollowKind.AUTHOR for follow in found) > 1:
            raise context.not_one_follow(typed, found, everyone)
        if not (found := found or following.in_group(everyone, typed)):
            raise context.not_one_follow(typed, found, everyone)
        gone |= {follow.id: follow for follow in found}
    if theirs := [follow.title for follow in gone.values() if not context.owns(follow)]:
        raise BadInput(
            f"Someone else added {clip('; '.join(theirs), 200)}. Only they or "
            f"{context.admins} can remove that, so nothing was changed."
        )
    return list(gone.values())


async def show(context: Context) -> Reply:
    everyone = await context.database.read(follows.of, context.address)
    stored = await context.database.read(pings.of, context.address)
    roles = {id: f"@{Role.from_stored(role).name}" for id, role in stored.items()}
    data = {"follows": [_follow_json(follow, roles.get(follow.id, "")) for follow in everyone]}
    if not everyone:
        empty = (
            "Your own list is empty" if context.request.direct else "Nobody is followed here yet"
        )
        hint = f"{empty}. Try: {context.spelt('follow Percy Liang')}"
        return Reply((note(hint),), data=data)
    everyone.sort(
        key=lambda follow: (follow.wish.kind, fold(follow.wish.group), fold(follow.title))
    )
    size = FOLLOWS_PER_PAGE if context.in_chat or context.call.flag("page") else len(everyone)
    page, turner = page_of(everyone, context.call, size)
    kinds = Counter(follow.wish.kind for follow in everyone)
    title = "Following " + " and ".join(plural(count, kind) for kind, count in kinds.items())
    rows = tuple(_follow_line(follow, roles.get(follow.id, "")) for follow in page)
    return Reply((Card(title=title, lines=rows), *turner), data=data)


def _follow_line(follow: Follow, role: str) -> Line:
    wish = follow.wish
    named = wish.name or wish.label
    return joined(
        [
            line(Span(follow.title, bold=True)),
            "topic" if wish.kind is FollowKind.TOPIC else "",
            "the best few" if description_of(wish) else "",
            wish.name if wish.label else "",
            f"in {', '.join(wish.categories)}" if wish.categories and named else "",
            "anyone of that name" if wish.anyone else "",
            wish.group and f"group: {wish.group}",
            role and f"pings {role}",
        ]
    )


def _follow_json(follow: Follow, role: str) -> dict[str, Any]:
    wish = follow.wish
    optional = {
        "author": wish.name if wish.label else "",
        "about": description_of(wish) and follow.title,
        "categories": list(wish.categories),
        "anyone": wish.anyone,
        "group": wish.group,
        "ping": role,
    }
    return {"kind": str(wish.kind), "name": follow.title} | {k: v for k, v in optional.items() if v}
