"""`paper`, `share`, `bibtex` and `search`."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from bot import registry
from bot.base.computing import compute
from bot.base.declarations import Right
from bot.commands.arguments import Unclear, page_of, ref_in
from bot.commands.context import Context
from bot.commands.naming import refs_named
from bot.digests.entries import paper_json
from bot.errors import BadInput
from bot.messages import Call, Card, Reply, note
from bot.papers import cards
from bot.papers.bibtex import entries, keys
from bot.papers.citation_counts import FOR_A_CARD, Figures, FiguresFound, Imprint, figures_of
from bot.papers.finder import SearchResult
from bot.papers.pages.fetching import outlines_now
from bot.papers.pages.outline import Outline
from bot.papers.paper_cards import brief_card, full_cards, own_venue
from bot.papers.revisions.compare import listed_code
from bot.query import parse_query
from bot.sources import model
from bot.text.folding import plural
from bot.text.ids import Ref
from bot.text.tex import readable
from storage.features import summaries
from storage.follows import follows
from storage.outbox import digests
from storage.paper_ids import is_arxiv
from storage.papers import dois
from storage.records import Paper

PATIENCE = 8.0  # seconds for an entry's volume and pages
SUMMARY_SECONDS = 30.0  # that `--json` waits for a missing summary
RESULTS_PER_PAGE = 5


async def _figures(context: Context, papers: Sequence[Paper]) -> FiguresFound:
    return await figures_of(context.resources, papers, context.request.user, FOR_A_CARD)


async def _summaries(context: Context, papers: Sequence[Paper]) -> dict[str, str]:
    """Return the stored summaries. Chat has the others written for next time, and JSON waits."""
    if not (resources := context.resources).contacts(model.NAME):
        return {}
    if (seconds := SUMMARY_SECONDS * context.call.flag("json")) or context.in_chat:
        await registry.summaries().write(resources, context.address, papers, seconds, False)
    return await context.database.read(summaries.of, papers)


async def _followed(context: Context) -> set[str]:
    if not context.in_chat or context.right < Right.READ:
        return set()
    return {each.title for each in await context.database.read(follows.of, context.address)}


def _without(followed: set[str], offers: Sequence[Card]) -> list[Card]:
    """Drop the offers to follow those who are followed already."""
    kept = []
    for card in offers:
        buttons = [b for b in card.buttons if not (b.call and b.call.text("name") in followed)]
        if buttons:
            kept.append(replace(card, buttons=tuple(buttons)))
    return kept


async def paper(context: Context) -> Reply:
    call = context.call
    try:
        refs = await refs_named(context)
    except Unclear as error:
        if call.flag("json"):
            raise
        return Reply(error.cards)
    if not refs or (call.flag("json") and len({ref.id for ref in refs}) > 1):
        refs = [ref_in(call)]
    found = await context.finder.by_ids(refs)
    pages = [(each.id, each.version) for each in found.papers]
    (figures, lacking), outlines, written = await asyncio.gather(
        _figures(context, found.papers),
        outlines_now(context.resources, context.address, pages, FOR_A_CARD, context.request.user),
        _summaries(context, found.papers),
    )
    followed = await _followed(context)
    shown: list[Card] = []
    for each in found.papers:
        versions, its = found.versions[each.id], figures.get(each.id)
        outline = outlines.get((each.id, each.version), Outline())
        card, *rest = await compute(full_cards, context.request, each, versions, its, outline)
        if context.resources.contacts(model.NAME):
            rows = (*card.lines[:1], cards.summary_line(written.get(each.id, "")), *card.lines[1:])
            more = (*card.more, *[cards.ask_button(each)] * context.in_chat)
            card = replace(card, lines=tuple(filter(None, rows)), more=more)
        shown += [card, *_without(followed, rest)]
    if lacking:
        shown.append(note(f"Citations are missing. {lacking}"))
    first = found.papers[0]
    told = figures.get(first.id) or Figures("")
    outline = outlines.get(pages[0], Outline())
    data = paper_json(first) | {
        "abstract": readable(first.abstract),
        "withdrawn": first.withdrawn,
        "categories": list(first.categories),
        "comments": readable(first.comments),
        "journal_ref": readable(first.journal_ref),
        "doi": first.doi,
        "venue": told.venue or own_venue(first) or None,
        "citations": told.citations,
        "open_access": told.open_access,
        "institutions": list(outline.institutions) or None,
        "code": outline.code or listed_code(first) or None,
        "summary": written.get(first.id) or None,
    }
    return replace(found.reply(*shown), data=data)


async def share(context: Context) -> Reply:
    paper = await context.finder.by_id(ref_in(context.call))
    figures, _ = await _figures(context, [paper])
    return Reply((brief_card(paper, figures.get(paper.id)),), public=True)


async def bibtex(context: Context) -> Reply:
    refs = await refs_named(context)
    if context.call.flag("digest"):
        last = await context.database.read(digests.last, context.address)
        if last is None:
            raise BadInput("No digest has been posted here yet.")
        refs += map(Ref, await context.database.read(digests.papers_in, last[0]))
    if not refs:
        flag = context.dialect.option("digest")
        raise BadInput(f"Give arXiv ids, DOIs or links, or {flag} for the last digest's papers.")
    found = await context.finder.by_ids(refs)
    cited, missing = found.papers, found.reply()
    numbers = await keys.numbers(context.database, cited)
    imprints, lacking = await _imprints(context, refs, cited)
    notes = [note(f"Volumes and pages are missing. {lacking}")] if lacking else []
    text = await compute(entries.bibtex, cited, numbers, imprints)
    return replace(missing, cards=(*missing.cards, *notes), verbatim=text)


async def _imprints(
    context: Context, refs: Sequence[Ref], cited: Sequence[Paper]
) -> tuple[dict[str, Imprint], str]:
    """Find where the papers given by DOI were published, since that version is to be cited."""
    asked = await context.database.read(dois.resolve, [ref.id for ref in refs])
    wanted = [paper for paper in cited if paper.id in asked.values() or not is_arxiv(paper.id)]
    figures, lacking = await figures_of(context.resources, wanted, context.request.user, PATIENCE)
    return {id: its.imprint for id, its in figures.items() if its.imprint}, lacking


async def search(context: Context) -> Reply:
    query = parse_query(context.call.text("words"))
    return results(context.call, await context.finder.by_words(query))


def results(call: Call, result: SearchResult) -> Reply:
    typed, (found, exact, trouble) = call.text("words"), result
    if exact:
        order = ", best first" if len(found) > 1 else ""
        told = f"{plural(len(found), 'match', 'matches')} for “{typed}”{order}."
    elif found:
        told = f"No paper has every word of “{typed}”. The nearest:"
    else:
        told = f"Nothing found for “{typed}”."
    page, turner = page_of(found, call, RESULTS_PER_PAGE)
    summary = note(told, trouble and f"This is from my own index only. {trouble}")
    return Reply((summary, *map(brief_card, page), *turner))
