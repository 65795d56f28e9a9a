"""`import` and `export`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.authors.names import parse_name
from bot.base.computing import compute
from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.follows import settings_export
from bot.features.follows.adding import VERBS, add_imported
from bot.features.follows.import_replies import (
    doubts_card,
    foreign_members_cards,
    offer_card,
    refusal_cards,
    summary_card,
    with_options,
)
from bot.features.questions import choosing
from bot.follows.drafts import FollowResult, ResultKind
from bot.follows.following import wishes_of
from bot.follows.watchlists.doubtful_names import doubtful_names
from bot.follows.watchlists.export import write_export
from bot.follows.watchlists.files import starter
from bot.follows.watchlists.reading import read_watchlist
from bot.follows.watchlists.watchlist import FileFormat, check_count
from bot.messages import Card, File, Reply, note
from bot.papers.titles import resolve_titles
from bot.sources.arxiv.listing import ArxivError
from bot.text.folding import first_of, plural
from storage.records import Wish

MAX_SETTINGS = 5_100  # a ping for each follow of a full list, and the settings


async def import_list(context: Context) -> Reply:
    call = context.call
    advice = "Give a file, names with semicolons, or a starter list"
    file = given_file(context, f"{advice}: {context.spelt('import percy-liang')}")
    try:
        read = await compute(read_watchlist, file, call.text("name"))
    except BadInput as error:
        if context.dialect.named_options:  # the readers' advice is worded for flags
            raise BadInput(re.sub(r'--name "(.*)"', r"name:\1", str(error))) from None
        raise
    refused = list(read.refused)
    wishes = [*read.wishes, *((0, wish) for wish in read.offered if call.flag("coauthors"))]
    check_count(len(wishes))
    if len(read.choices) > MAX_SETTINGS:
        raise BadInput(f"An import has at most {MAX_SETTINGS:,} settings and pings.")
    doubtful = await context.database.read(doubtful_names, read)
    wishes = [(number, wish) for number, wish in wishes if wish.name not in doubtful]
    asked = await compute(lambda: [with_options(context, wish) for _, wish in wishes])
    if is_profile := read.form is FileFormat.PROFILE:
        asked[0] = await _with_indexed_titles(context, asked[0])

    results: dict[int, FollowResult] = {}  # a follow counts once, however many rows name it
    for (number, wish), outcome in zip(wishes, await add_imported(context, asked), strict=True):
        if isinstance(outcome, BadInput):
            refused.append((number, wish.name, str(outcome)))
        elif results.setdefault(outcome.follow.id, outcome).result is ResultKind.ALREADY:
            results[outcome.follow.id] = outcome
    profile = []
    if is_profile and (asked[0].publications or asked[0].coauthors):
        profile.append(await _profile_card(context, asked[0], read.wishes[0][1].known))
    titles = {kind: [f.title for its, f in results.values() if its is kind] for kind in ResultKind}
    for kind in (ResultKind.ADDED, ResultKind.CHANGED):
        if titles[kind] and not call.flag("preview"):
            context.announcements.append(f"{VERBS[kind]} {first_of(titles[kind], 5)}.")
    settings = await settings_export.apply(context, read.choices, refused)
    reply = [summary_card(context, titles)] if wishes or not (read.offered or settings) else []
    reply += [*settings, *profile, *foreign_members_cards(context, [wish for _, wish in wishes])]
    if read.offered and not call.flag("coauthors"):
        reply.append(offer_card(context, read.offered, read.form))
    if doubtful:
        reply.append(await compute(doubts_card, context, list(doubtful.values())))
    reply += [*refusal_cards(context, refused), *await context.posting_warnings()]
    if not call.flag("preview"):
        reply += await choosing.learn_many(context, [g.follow for g in results.values()])
    failed = (refused or doubtful) and not results and not read.offered
    return Reply(tuple(reply), exit_status=2 if failed else 0)


async def _with_indexed_titles(context: Context, wish: Wish) -> Wish:
    found = await context.database.read(resolve_titles, parse_name(wish.name), wish.publications)
    return replace(wish, known=tuple(dict.fromkeys((*wish.known, *found.values()))))


def given_file(context: Context, advice: str) -> File:
    source = context.call.text("source")
    if not (context.request.file or source):
        raise BadInput(advice)
    return context.request.file or starter(source) or File("", source.encode(errors="replace"))


async def _profile_card(context: Context, wish: Wish, printed_ids: Sequence[str]) -> Card:
    """Say what a profile page gave, after looking its titles up on arXiv if it has no ids."""
    later = ""
    if not printed_ids and len(wish.known) < len(wish.publications):
        later = " I will look for the others on arXiv."
        with suppress(ArxivError):
            if not context.call.flag("preview"):
                await context.finder.fetch_by_titles(wish.publications)
                wish, later = await _with_indexed_titles(context, wish), ""
    return note(
        f"{wish.name}: {plural(len(wish.publications), 'publication')} ({len(wish.known)} with an "
        f"arXiv id) and {plural(len(wish.coauthors), 'co-author')} to tell them from namesakes."
        + later
    )


async def export_list(context: Context) -> Reply:
    wishes = await context.database.read(wishes_of, context.address)
    choices = await settings_export.exported(context) if context.call.flag("settings") else []
    held = plural(len(wishes), "follow") + (", with the schedule and settings" if choices else "")
    summary = note(f"{held}. {context.spelt('import')} restores this file.")
    content = await compute(write_export, wishes, choices)
    return Reply((summary,), file=File("byline-follows.csv", content))
