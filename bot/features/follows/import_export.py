"""`import` and `export`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.authors.names import parse_name
from bot.base.computing import compute
from bot.base.ratelimit.fairness import Priority
from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.follows import settings_export
from bot.features.follows.import_replies import (
    ImportReport,
    as_asked,
    doubts_card,
    foreign_members_cards,
    offer_card,
    refusal_cards,
    summary_card,
)
from bot.features.questions import choosing
from bot.follows.drafts import FollowResult, ListDraft, ResultKind
from bot.follows.following import wishes_of
from bot.follows.watchlists.doubtful_names import doubtful_names
from bot.follows.watchlists.watchlist import FileFormat, Watchlist, check_count
from bot.messages import Card, File, Reply, note
from bot.papers import index
from bot.papers.titles import resolve_titles
from bot.sources.arxiv.listing import ArxivError
from bot.text.folding import first_of, plural
from storage.database import Tx
from storage.records import Wish

TITLES_LOOKED_UP = 20
MAX_CHOICES = 5_100  # a ping for each follow of a full list, and the settings


async def import_list(context: Context) -> Reply:
    # The readers are loaded only here, to keep every other command quick to start.
    from bot.follows.watchlists.reading import read_watchlist

    call = context.call
    try:
        read = await compute(read_watchlist, _file(context), call.text("name"))
    except BadInput as error:
        if context.dialect.named_options:  # the readers' advice is worded for flags
            raise BadInput(re.sub(r'--name "(.*)"', r"name:\1", str(error))) from None
        raise
    report = ImportReport(refused=list(read.refused))
    wishes = sorted([*read.wishes, *read.partial], key=lambda numbered: numbered[0])
    wishes += [(0, wish) for wish in read.offered if call.flag("coauthors")]
    check_count(len(wishes))
    if len(read.choices) > MAX_CHOICES:
        raise BadInput(f"An import has at most {MAX_CHOICES:,} settings and pings.")
    doubtful = await _doubtful(context, read)
    wishes = [(number, wish) for number, wish in wishes if wish.name not in doubtful]
    asked = await compute(lambda: [as_asked(context, wish) for _, wish in wishes])
    if is_profile := read.form is FileFormat.PROFILE:
        asked[0] = await _with_indexed_titles(context, asked[0])

    outcomes = await _add(context, asked)
    for (number, wish), outcome in zip(wishes, outcomes, strict=True):
        if isinstance(outcome, BadInput):
            report.refused.append((number, wish.name, str(outcome)))
        else:
            report.note(outcome)
    if is_profile and (asked[0].publications or asked[0].coauthors):
        report.profiles.append(await _profile_card(context, asked[0], read.wishes[0][1].known))
    for result, verb in (
        (ResultKind.ADDED, "Following"),
        (ResultKind.CHANGED, "Updated the follow of"),
    ):
        if (titles := report.titles(result)) and not call.flag("preview"):
            context.announcements.append(f"{verb} {first_of(titles, 5)}.")
    carried = await settings_export.apply(context, read.choices, report.refused)
    reply = [summary_card(context, report)] if wishes or not (read.offered or carried) else []
    reply += carried
    reply += report.profiles
    reply += foreign_members_cards(context, [wish for _, wish in wishes])
    if read.offered and not call.flag("coauthors"):
        reply.append(offer_card(context, read.offered, read.form))
    if doubtful:
        reply.append(await compute(doubts_card, context, list(doubtful.values())))
    reply += [*refusal_cards(context, report.refused), *await context.posting_warnings()]
    if not call.flag("preview"):
        reply += await choosing.learn_many(context, [g.follow for g in report.granted.values()])
    failed = (report.refused or doubtful) and not report.granted and not read.offered
    return Reply(tuple(reply), exit_status=2 if failed else 0)


async def _add(context: Context, wishes: Sequence[Wish]) -> list[FollowResult | BadInput]:
    """Worked out by a reader, since on SQLite every other command waits for a writer."""
    asked = wishes, context.request.user, context.owns

    def plan(tx: Tx) -> tuple[ListDraft, list[FollowResult | BadInput]]:
        draft = ListDraft(tx, context.address, context.most_follows)
        return draft, draft.draft(*asked)

    def write(tx: Tx, draft: ListDraft) -> bool:
        if unchanged := draft.rests_on(context.watchlist(tx)):
            draft.save(tx)
        return unchanged

    while True:
        draft, outcomes = await context.database.read(plan)
        if context.call.flag("preview"):
            return outcomes
        if await context.database.write(write, draft):
            return await compute(draft.as_saved, outcomes)


async def _doubtful(context: Context, read: Watchlist) -> dict[str, Wish]:
    """The lines of a list that are probably not people. Other forms say which text is a name."""
    if read.form is not FileFormat.LIST:
        return {}
    wishes = {wish.name: wish for _, wish in read.wishes if not wish.orcid}
    is_page = len(read.refused) > max(1, len(wishes) // 5)
    names = await context.database.read(doubtful_names, wishes, is_page)
    return {name: wish for name, wish in wishes.items() if name in names}


async def _with_indexed_titles(context: Context, wish: Wish) -> Wish:
    found = await context.database.read(resolve_titles, parse_name(wish.name), wish.publications)
    return replace(wish, known=tuple(dict.fromkeys((*wish.known, *found.values()))))


def _file(context: Context) -> File:
    from bot.follows.watchlists.starters import starter

    source = context.call.text("source")
    if file := context.request.file or starter(source):
        return file
    if not source:
        example = context.spelt("import percy-liang")
        raise BadInput(f"Give a file, names with semicolons, or a starter list: {example}")
    return File("pasted text", source.encode(errors="replace"))


async def _profile_card(context: Context, wish: Wish, printed_ids: Sequence[str]) -> Card:
    """What a profile gave. If it has titles without ids, arXiv is asked for them now."""
    later = ""
    if not printed_ids and len(wish.known) < len(wish.publications):
        later = " I will look for the others on arXiv."
        with suppress(ArxivError):
            if not context.call.flag("preview"):
                reply = await context.resources.arxiv.by_titles(
                    wish.publications[:TITLES_LOOKED_UP],
                    turn=Priority.LOOKUP,
                    asker=context.request.user,
                )
                found = [sighting.paper for sighting in reply.sightings]
                await index.store(context.database, found, context.now, for_good=False)
                wish, later = await _with_indexed_titles(context, wish), ""
    return note(
        f"{wish.name}: {plural(len(wish.publications), 'publication')} ({len(wish.known)} with an "
        f"arXiv id) and {plural(len(wish.coauthors), 'co-author')} to tell them from namesakes."
        + later
    )


async def export_list(context: Context) -> Reply:
    from bot.follows.watchlists.export import write_export

    wishes = await context.database.read(wishes_of, context.address)
    choices = await settings_export.choices_of(context) if context.call.flag("settings") else []
    held = plural(len(wishes), "follow") + (", with the schedule and settings" if choices else "")
    summary = note(f"{held}. {context.spelt('import')} restores this file.")
    content = await compute(write_export, wishes, choices)
    return Reply((summary,), file=File("byline-follows.csv", content))
