"""`import` and `export`."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from bot.authors.names import parse_name
from bot.commands.context import Context
from bot.commands.lists import some
from bot.errors import BadInput
from bot.messages import Button, Call, Card, File, Reply, Tone, note
from bot.text.folding import clip, plural
from bot.tracking.following import Granted, Result, wishes_of
from bot.tracking.titles import resolve_titles
from bot.watchlists.watchlist import Form, Refusal
from storage.records import FollowKind, Wish

REFUSALS_IN_CHAT = 20
MAX_ENTRIES = 50_000  # they are written in one transaction, and other writers wait meanwhile


@dataclass
class _Report:
    granted: dict[int, Granted] = field(default_factory=dict)  # by follow
    refused: list[Refusal] = field(default_factory=list)
    profiles: list[Card] = field(default_factory=list)

    def note(self, granted: Granted) -> None:
        """A follow counts once, however many rows name it."""
        earlier = self.granted.get(granted.follow.id)
        if earlier is None or earlier.result is Result.ALREADY:
            self.granted[granted.follow.id] = granted

    def titles(self, result: Result) -> list[str]:
        return [each.follow.title for each in self.granted.values() if each.result is result]


async def import_list(context: Context) -> Reply:
    # The readers are loaded only here, to keep every other command quick to start.
    from bot.watchlists.reading import read_watchlist

    call = context.call
    try:
        read = await asyncio.to_thread(read_watchlist, _file(context), call.text("name"))
    except BadInput as error:
        if context.dialect.named_options:  # the readers' advice is worded for flags
            raise BadInput(re.sub(r'--name "(.*)"', r"name:\1", str(error))) from None
        raise
    wishes = [*read.wishes, *((0, wish) for wish in read.offered if call.flag("coauthors"))]
    if len(wishes) > MAX_ENTRIES:
        raise BadInput(f"An import has at most {MAX_ENTRIES:,} entries, not {len(wishes):,}.")
    report = _Report(refused=list(read.refused))
    asked = [_as_asked(context, wish) for _, wish in wishes]
    for at, wish in enumerate(asked):
        if read.form is Form.PROFILE and (wish.publications or wish.coauthors):
            name = parse_name(wish.name)
            found = await context.database.read(resolve_titles, name, wish.publications)
            report.profiles.append(_profile_card(wish, found))
            asked[at] = replace(wish, known=(*wish.known, *found.values()))

    outcomes = await context.database.write(
        lambda tx: context.watchlist(tx).add_all(asked, context.request.user, context.owns)
    )
    for (number, wish), outcome in zip(wishes, outcomes, strict=True):
        if isinstance(outcome, BadInput):
            report.refused.append((number, wish.name, str(outcome)))
        else:
            report.note(outcome)
    for result, verb in ((Result.ADDED, "Following"), (Result.CHANGED, "Updated the follow of")):
        if titles := report.titles(result):
            context.announcements.append(f"{verb} {some(titles, 5)}.")
    reply = [_summary(context, report)] if wishes or not read.offered else []
    reply += report.profiles
    if read.offered and not call.flag("coauthors"):
        reply.append(_offer(context, read.offered, read.form))
    reply += [*_refusals(context, report.refused), *await context.posting_warnings()]
    failed = report.refused and not report.granted and not read.offered
    return Reply(tuple(reply), exit_status=2 if failed else 0)


def _file(context: Context) -> File:
    from bot.watchlists.starters import starter

    source = context.call.text("source")
    if file := context.request.file or starter(source):
        return file
    if not source:
        example = context.spelt("import percy-liang")
        raise BadInput(f"Give a file, names with semicolons, or a starter list: {example}")
    return File("pasted text", source.encode(errors="replace"))


def _as_asked(context: Context, wish: Wish) -> Wish:
    call = context.call
    # A file must not let a member have someone else mentioned.
    may_mention = context.is_admin or wish.member == context.request.user
    return replace(
        wish,
        anyone=wish.anyone or (call.flag("anyone") and wish.kind is FollowKind.AUTHOR),
        group=call.text("group") or wish.group,
        member=wish.member if may_mention else "",
    )


def _summary(context: Context, report: _Report) -> Card:
    verbs = {Result.ADDED: "Added", Result.CHANGED: "Updated", Result.ALREADY: "Already followed"}
    lines = [
        f"{verb} {len(titles):,}: {some(titles)}."
        for result, verb in verbs.items()
        if (titles := report.titles(result))
    ]
    return note(*lines, context.next_digest()) if lines else note("Nobody was added.")


def _profile_card(wish: Wish, found: dict[str, str]) -> Card:
    known = len({*wish.known, *found.values()})
    return note(
        f"{wish.name}: {plural(len(wish.publications), 'publication')} ({known} with an arXiv id) "
        f"and {plural(len(wish.coauthors), 'co-author')} to tell them from namesakes.",
        *(f"{found[title]} {clip(title, 100)}" for title in wish.publications if title in found),
        *(
            f"Not found on arXiv so far: {clip(title, 100)}"
            for title in wish.publications
            if title not in found and not wish.known
        ),
    )


def _offer(context: Context, offered: Sequence[Wish], form: Form) -> Card:
    from bot.watchlists.export import write_export

    who = "Its most frequent authors" if form is Form.BIBLIOGRAPHY else "Frequent co-authors"
    listed = f"{who}: {some([wish.name for wish in offered], 25)}."
    if not context.in_chat:
        return note(listed, "Import again with --coauthors to follow them.")
    source = write_export([_as_asked(context, wish) for wish in offered]).decode("utf-8-sig")
    return note(listed, buttons=[Button("Follow them", Call.of("import", source=source))])


def _refusals(context: Context, refused: list[Refusal]) -> Iterator[Card]:
    shown = sorted(refused)[: REFUSALS_IN_CHAT if context.in_chat else None]
    if shown:
        yield note(
            f"Refused {len(refused):,}:",
            *(f"{f'line {n}: ' if n else ''}{clip(text, 60)}: {why}" for n, text, why in shown),
            f"and {len(refused) - len(shown):,} more" if len(refused) > len(shown) else "",
            tone=Tone.WARNING,
        )


async def export_list(context: Context) -> Reply:
    from bot.watchlists.export import write_export

    wishes = await context.database.read(wishes_of, context.address)
    summary = note(
        f"{plural(len(wishes), 'follow')}. {context.spelt('import')} restores this file."
    )
    return Reply((summary,), file=File("byline-follows.csv", write_export(wishes)))
