"""What the setup dialog's answers do. A part that is refused does not undo the others."""

import re
from collections.abc import Awaitable, Sequence
from dataclasses import replace

from bot.base.schedules import parse_schedule, parse_zone
from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.follows import described
from bot.features.follows.adding import add_typed
from bot.features.follows.import_export import import_list
from bot.features.follows.topic import topic
from bot.features.setup import BUTTON, first_digest
from bot.messages import Call, Card, File, Reply, Tone, note
from bot.text.categories import categories_named
from storage.follows import follows


async def offer(context: Context) -> Reply:
    """Answer where no dialog can open, as in a typed message."""
    return Reply((note("One dialog asks for people, a field and the hour.", buttons=[BUTTON]),))


async def start(context: Context) -> Reply:
    people, interests = context.call.text("people"), context.call.text("interests")
    files = [context.request.file, File("", people.encode(errors="replace")) if people else None]
    if not (any(files) or interests):
        nothing = note("Give some people, a file or a field.", buttons=[BUTTON], tone=Tone.WARNING)
        return Reply((nothing,), exit_status=BadInput.exit_status)

    # First, so that the parts below name the right time. An export may bring a schedule of its own.
    cards = await _part("The schedule is unchanged", _schedule(context))
    for file in filter(None, files):
        importing = _as(context, Call("import"), file)
        cards += await _part("Nobody was followed from that", import_list(importing))
        context.destination = importing.destination
    if interests:
        cards += await _part("That subject is not followed", _follow_subject(context, interests))

    if not await context.database.read(follows.of, context.address):
        return Reply((*cards, note("Nothing is followed yet.", buttons=[BUTTON])), exit_status=2)
    cards += [*await context.posting_warnings(), note(await first_digest.request(context))]
    return Reply(tuple(card for at, card in enumerate(cards) if card not in cards[:at]))


async def _part(failed: str, answering: Awaitable[Reply]) -> list[Card]:
    try:
        return list((await answering).cards)
    except BadInput as error:
        return [note(f"{failed}. {error}", tone=Tone.WARNING)]


def _as(context: Context, call: Call, file: File | None = None) -> Context:
    """Return the context of another command that needs the same right."""
    own = {"me": ("1",)} if context.call.flag("me") else {}
    call = Call(call.command, {**call.values, **own})
    return replace(context, request=replace(context.request, call=call, file=file))


async def _schedule(context: Context) -> Reply:
    """Set the hour. The days stay, and so does the zone if the one given is none."""
    was, warning = context.destination, ""
    try:
        zone = parse_zone(context.call.text("zone") or was.timezone)
    except BadInput as error:
        zone, warning = was.timezone, f"{error} To change it: {context.spelt('help schedule')}"
    chosen = parse_schedule(context.call.text("hour") or "daily", zone)
    chosen = replace(chosen, days=parse_schedule(was.schedule, zone).days or chosen.days)
    await context.change(
        schedule=chosen.when, timezone=chosen.zone, next_due=chosen.next_after(context.now)
    )
    summary = f"Schedule: {chosen.when} ({chosen.zone})."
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
