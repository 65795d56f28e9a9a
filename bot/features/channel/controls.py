"""A destination's controls: `digest`, `schedule` and `forget`."""

import json
from collections.abc import Callable
from datetime import date
from typing import Any

from bot.base.schedules import parse_schedule, parse_since
from bot.commands.context import Context
from bot.delivery.outbox import PATIENCE
from bot.digests import drafting
from bot.errors import Failure
from bot.features.channel import held_papers
from bot.messages import TERMINAL, Button, Call, Card, Reply, SendError, Span, Tone, line, note
from bot.text.folding import clip, plural
from storage.follows import destinations

NOTHING = "Nothing is waiting, so there is no digest."


async def digest(context: Context) -> Reply:
    period = context.call.text("since")
    since = parse_since(period, context.now) if period else None
    if context.call.flag("preview"):
        return await _preview(context, since)
    context.require_editor()
    if context.call.flag("json") and context.address == TERMINAL and context.request.write:
        await _write_as_json(context, since, context.request.write)
        return Reply()
    try:
        delivery = await context.digest_sender.deliver(
            context.address, since=since, patience=PATIENCE
        )
        await held_papers.tell_now(context)
    except SendError as error:
        raise Failure(f"The digest was not delivered; its papers are kept. {error}") from error
    if delivery.set_aside:
        raise Failure(f"{plural(delivery.set_aside, 'message')} refused, and kept for another try.")
    if not delivery.entries:
        told: tuple[Card, ...] = (await _nothing(context, delivery.draft),)
    elif context.address == TERMINAL:
        told = ()
    else:
        told = (note(f"Posted {plural(len(delivery.entries), 'paper')}."),)
    if delivery.left_out:
        ids = clip(", ".join(delivery.left_out.papers), 300)
        told += (note(f"Left out by a fault, and still waiting: {ids}.", tone=Tone.WARNING),)
    return Reply(told, data={"entries": delivery.entries})


async def _nothing(context: Context, draft: drafting.DigestDraft | None) -> Card:
    _, held = await held_papers.reminder(context)
    if draft is None or not draft.digest.skipped:
        return note(NOTHING, held)
    skipped = f"{plural(draft.digest.skipped, 'paper')} skipped as by a namesake."
    return note(NOTHING, held, skipped, buttons=[Button("Review", Call("review"), primary=True)])


async def _preview(context: Context, since: date | None) -> Reply:
    stuck, entries = await context.database.read(drafting.undelivered, context.address)
    draft = await context.digest_sender.compose(context.destination, since)
    shown = [note("Still to be delivered:"), *stuck] if stuck else []
    if draft.entries:
        shown += [note(line(Span(draft.headline, bold=True), " (preview)")), *draft.cards]
    shown = shown or [await _nothing(context, draft), *await context.posting_warnings()]
    return Reply(tuple(shown), data={"entries": entries + draft.entries})


async def schedule(context: Context) -> Reply:
    if when := context.call.text("when"):
        context.require_editor()
        chosen = parse_schedule(when, context.destination.timezone)
        due = chosen.next_after(context.now)
        await context.change(schedule=chosen.when, timezone=chosen.zone, next_due=due)
    destination = context.destination
    summary = f"Schedule: {destination.schedule} ({destination.timezone})."
    if when:
        context.announcements.append(summary)
    return Reply((note(summary, context.next_digest()),))


async def forget(context: Context) -> Reply:
    context.require_admin("delete a channel's list")
    if not context.call.flag("yes"):
        warning = (
            "This deletes the list, its answers, settings, likes, reading queue and record of "
            "digests, for good. "
            f"{context.spelt('export')} makes a copy first."
        )
        button = Button("Delete it all", Call.of("forget", yes=True), primary=True)
        return Reply((note(warning, buttons=[button]),))
    await context.database.write(destinations.remove, context.address)
    context.announcements.append("This channel's list and settings were deleted.")
    return Reply((note("Deleted: the list, and all that was stored with it."),))


async def _write_as_json(
    context: Context, since: date | None, write: Callable[[str], None]
) -> None:
    """Deliver the terminal's digest as JSON. It counts as sent only once that is written."""

    def as_json(entries: list[dict[str, Any]]) -> None:
        try:
            write(json.dumps({"entries": entries}, ensure_ascii=False))
        except OSError as error:
            raise Failure(
                "The digest was not delivered; its papers are kept. "
                f"Standard output cannot be written to: {error.strerror}."
            ) from error

    await context.digest_sender.deliver(TERMINAL, since=since, patience=PATIENCE, hand_over=as_json)
