"""What the setup dialog's answers do. A part that is refused does not undo the others."""

import re
from collections.abc import Awaitable, Sequence
from dataclasses import replace

from bot.authors.vocabulary import is_affiliation, is_full_name
from bot.base.schedules import parse_schedule, parse_zone
from bot.commands.context import Context
from bot.errors import BadInput, BylineError
from bot.features.follows import described
from bot.features.follows.adding import add_typed
from bot.features.follows.import_export import import_list
from bot.features.follows.topic import topic
from bot.features.setup import BUTTON, first_digest
from bot.messages import Button, Call, Card, File, Reply, Tone, note
from bot.text.categories import categories_named
from storage.follows import follows

_TWO_NAMES = re.compile(r"^([^\n,;\d]+\w\w), ([^\n,;\d]+\w\w)(?=\s*$)", re.MULTILINE)


async def offer(context: Context) -> Reply:
    """Answer where no dialog can open, as in a typed message."""
    return Reply((note("One dialog asks for people, a field and the hour.", buttons=[BUTTON]),))


async def start(context: Context) -> Reply:
    people, interests = context.call.text("people"), context.call.text("interests")
    typed = File("", _TWO_NAMES.sub(_apart, people).encode(errors="replace")) if people else None
    files = [context.request.file, typed]
    if not (any(files) or interests):
        nothing = note("Give some people, a file or a field.", buttons=[BUTTON], tone=Tone.WARNING)
        return Reply((nothing,), exit_status=BadInput.exit_status)

    # First, so that the parts below name the right time. An export may bring a schedule of its own.
    before = {follow.id for follow in await context.database.read(follows.of, context.address)}
    cards = await _part("The schedule is unchanged", _schedule(context, is_new=not before))
    for file in filter(None, files):
        importing = _as(context, Call("import"), file)
        cards += await _part("Nobody was followed from that", import_list(importing))
        context.destination = importing.destination
    if interests:
        cards += await _part("That subject is not followed", _follow_subject(context, interests))

    if not (after := await context.database.read(follows.of, context.address)):
        return Reply((*cards, note("Nothing is followed yet.", buttons=[BUTTON])), exit_status=2)
    if before.issuperset(follow.id for follow in after):  # again, it would bring the leftovers
        catch_up = Button("Catch up on 14 days", Call.of("digest", since="14d"))
        closing = note("Nothing was added to the list.", buttons=[catch_up])
    else:
        closing = note(await first_digest.request(context))
    cards += [*await context.posting_warnings(), closing]
    return Reply(tuple(card for at, card in enumerate(cards) if card not in cards[:at]))


def _apart(line: re.Match[str]) -> str:
    """Read "Ada Quill, Bo Fenn" as two people. Only in a file may it be one, surname first."""
    two = all(is_full_name(part) and not is_affiliation(part) for part in line.groups())
    return "; ".join(line.groups()) if two else line[0]


async def _part(failed: str, answering: Awaitable[Reply]) -> list[Card]:
    try:
        return list((await answering).cards)
    except BylineError as error:
        return [note(f"{failed}. {error}", tone=Tone.WARNING)]


def _as(context: Context, call: Call, file: File | None = None) -> Context:
    """Return the context of another command that needs the same right."""
    own = {"me": ("1",)} if context.call.flag("me") else {}
    call = Call(call.command, {**call.values, **own})
    return replace(context, request=replace(context.request, call=call, file=file))


async def _schedule(context: Context, is_new: bool) -> Reply:
    """Set the hour and the zone, and keep the days. Without an hour, only a new list's zone is set.

    The dialog's zone is a guess about one member, which must not move a whole lab's digest.
    """
    was, hour, warning = context.destination, context.call.text("hour"), ""
    typed = context.call.text("zone") if hour or is_new else ""
    try:
        zone = parse_zone(typed or was.timezone)
    except BadInput as error:
        zone, warning = was.timezone, f"{error} To change it: {context.spelt('help schedule')}"
    chosen = parse_schedule(hour or was.schedule, zone)
    chosen = replace(chosen, days=parse_schedule(was.schedule, zone).days or chosen.days)
    summary = f"Schedule: {chosen.when} ({chosen.zone})."
    if (chosen.when, chosen.zone) != (was.schedule, was.timezone):
        await context.change(
            schedule=chosen.when, timezone=chosen.zone, next_due=chosen.next_after(context.now)
        )
        context.announcements.append(summary)
    return Reply((note(summary, warning, tone=Tone.WARNING if warning else Tone.PLAIN),))


async def _follow_subject(context: Context, typed: str) -> Reply:
    categories, about = _read_interests(typed)
    if not about:
        return await topic(_as(context, Call.of("topic", in_=categories)))
    wish = described.wish_about(about, tuple(categories))
    later = not categories and await first_digest.progress(context.resources)
    if not (categories or later):
        wish = await described.with_categories(context, wish)
    await add_typed(context, [wish], None)
    summary = f"Following papers about “{wish.label}”."
    context.announcements.append(summary)
    chosen = (
        "I will choose its categories once arXiv is read." if later else described.summary(wish)
    )
    return Reply((note(summary, chosen),))


def _read_interests(typed: str) -> tuple[Sequence[str], str]:
    """Split an answer into categories and a description. Beside a description, only codes count."""
    parts = [part for part in map(str.strip, re.split(r"[,;]| and ", typed)) if part]
    for some in ([typed], parts, typed.split()):
        meant = list(map(categories_named, some))
        if all(meant) and (some == parts or len(some) == 1 or all(map(_is_code, some))):
            return [name for names in meant for name in names], ""
    codes = list(filter(_is_code, parts))
    rest = ", ".join(part for part in parts if part not in codes) if codes else typed
    return [name for code in codes for name in categories_named(code)], rest


def _is_code(word: str) -> bool:
    return bool(re.fullmatch(r"\w+[.-][\w.-]+", word) and categories_named(word))
