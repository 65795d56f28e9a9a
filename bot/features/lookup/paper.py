"""`paper`, `share` and `bibtex`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.base.computing import compute
from bot.commands.arguments import cited_in, page_of, ref_in, refs_in, refs_or_citation_in
from bot.commands.context import Context
from bot.digests.entries import paper_json
from bot.errors import BadInput, BylineError, Failure
from bot.messages import MAX_TEXT, Reply, Tone, note
from bot.papers import cards
from bot.papers.bibtex import entries, keys
from bot.papers.figures import FOR_A_CARD, Figures, FiguresFound, Imprint, figures_of
from bot.papers.paper_cards import brief_card, full_cards, own_venue
from bot.query import parse_query
from bot.query.document import Passage
from bot.query.parser import plain_words
from bot.query.tokens import plain
from bot.text.folding import clip, plural, words
from bot.text.ids import Ref
from bot.text.tex import readable
from storage.outbox import digests
from storage.paper_ids import is_arxiv
from storage.papers import dois
from storage.papers.papers import Versions, latest
from storage.records import Paper

PATIENCE = 8.0  # seconds for an entry's volume and pages
TITLES_OFFERED = 5
ALIKE = 88  # percent of the letters of a misspelt title

# A link, or something that is nearly an id: a mistake in it is no reason to look for a title.
_MEANT_AS_ID = re.compile(r"://|www\.|\.(?:org|com)/|\d{3}\.\d|/\d{4}|^[\W\dv]*$")

RESULTS_PER_PAGE = 5


def not_found(ref: Ref, trouble: str) -> BylineError:
    if trouble:
        why = "arXiv could not be asked" if is_arxiv(ref.id) else "could not be looked up"
        return Failure(f"{ref} is not in my index, and {why}. {trouble}")
    if is_arxiv(ref.id):
        return BadInput(f"{ref} was not found on arXiv.")
    return BadInput(f"{ref} was not found. Check it; a new DOI can take days to be listed.")


async def look_up(
    context: Context, refs: Sequence[Ref]
) -> tuple[list[tuple[Paper, Versions]], Reply]:
    """The papers that could be had, and a reply that tells of the rest. Raises if none could.

    A DOI may lead to a paper with another id, so what is stored has to take the paper's own.
    """
    # Apart, so that each missing paper is told with the trouble of its own source.
    answers = {
        kind: await context.library.versions([ref for ref in refs if is_arxiv(ref.id) is kind])
        for kind in {is_arxiv(ref.id) for ref in refs}
    }
    found, errors = {}, []
    for ref in refs:
        known, trouble = answers[is_arxiv(ref.id)]
        versions = known.get(ref.id, {})
        if paper := versions.get(ref.version or max(versions, default=0)):
            found[paper.id, paper.version] = paper, versions
        else:
            errors.append(not_found(ref, trouble))
    if errors and not found:
        raise errors[0]
    missing = tuple(note(str(error), tone=Tone.WARNING) for error in errors)
    return list(found.values()), Reply(missing, exit_status=errors[0].exit_status if errors else 0)


async def own_id(context: Context, ref: Ref) -> str:
    """The id under which digests and answers have this paper, or would have it."""
    if is_arxiv(ref.id) or ref.id in await context.database.read(latest, [ref.id]):
        return ref.id
    found, _ = await look_up(context, [ref])
    return found[0][0].id


async def _figures(context: Context, papers: Sequence[Paper]) -> FiguresFound:
    return await figures_of(context.resources, papers, context.request.user, FOR_A_CARD)


async def paper(context: Context) -> Reply:
    call = context.call
    typed = call.text("id")
    try:
        refs = refs_in(call)
    except BadInput:
        refs = [cited] if (cited := cited_in(typed)) else []
        if not refs and _MEANT_AS_ID.search(typed):
            raise
        if not refs:
            titled, others = await _by_title(context, typed)
            if titled is None:
                return _offer(context, typed, others)
            refs = [Ref(titled.id)]
    if not refs or (call.flag("json") and len({ref.id for ref in refs}) > 1):
        refs = [ref_in(call)]
    found, missing = await look_up(context, refs)
    figures, lacking = await _figures(context, [paper for paper, _ in found])
    shown = await compute(
        lambda: [
            c for p, its in found for c in full_cards(context.request, p, its, figures.get(p.id))
        ]
    )
    if lacking:
        shown.append(note(f"Citations are missing. {lacking}"))
    first = found[0][0]
    told = figures.get(first.id) or Figures("")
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
    }
    return replace(missing, cards=(*shown, *missing.cards), data=data)


async def _by_title(context: Context, typed: str) -> tuple[Paper | None, list[Paper]]:
    """The one paper that is meant, if that is clear, and those that come close."""
    if len(typed) > 2 * MAX_TEXT:
        raise BadInput(f"A title can have at most {2 * MAX_TEXT} characters, not {len(typed):,}.")
    query = plain_words(typed)
    found, trouble = await context.library.matching(query)
    close = found or await context.library.nearest(query)
    if not close:
        where = f"in my index. {trouble}" if trouble else "on arXiv."
        raise BadInput(
            f"“{clip(typed, 80)}” is not an arXiv id or link, nor a title {where} To look with "
            f"fewer words, use {context.spelt('search')}."
        )
    same = [each for each in found if _letters(each.title) == _letters(typed)]
    if not same:
        terms = query.clauses[0].terms
        same = [p for p in found if all(term.is_within(Passage(p.title)) for term in terms)]
    if not same:
        from rapidfuzz.fuzz import ratio

        same = [p for p in close if ratio(_letters(p.title), _letters(typed)) >= ALIKE]
    return (same[0] if len(same) == 1 else None), same or close


def _letters(title: str) -> str:
    return "".join(words(plain(title)))


def _offer(context: Context, typed: str, others: Sequence[Paper]) -> Reply:
    if context.call.flag("json"):
        listed = "; ".join(f"{p.id} {cards.title_of(p, 60)}" for p in others[:TITLES_OFFERED])
        raise BadInput(f"No one paper has that title. Give the id of one of these: {listed}")
    told = note(f"No one paper has the title “{clip(typed, 80)}”. The closest:")
    return Reply((told, *map(brief_card, others[:TITLES_OFFERED])))


async def share(context: Context) -> Reply:
    found, _ = await look_up(context, [ref_in(context.call)])
    paper = found[0][0]
    figures, _ = await _figures(context, [paper])
    return Reply((brief_card(paper, figures.get(paper.id)),), public=True)


async def bibtex(context: Context) -> Reply:
    refs = refs_or_citation_in(context.call)
    if context.call.flag("digest"):
        last = await context.database.read(digests.last, context.address)
        if last is None:
            raise BadInput("No digest has been posted here yet.")
        refs += [
            Ref(found, None) for found in await context.database.read(digests.papers_in, last[0])
        ]
    if not refs:
        flag = context.dialect.option("digest")
        raise BadInput(f"Give arXiv ids, DOIs or links, or {flag} for the last digest's papers.")
    found, missing = await look_up(context, refs)
    cited = [paper for paper, _ in found]
    stems = await compute(lambda: {paper.id: keys.stem(paper) for paper in cited})
    numbers = await context.database.write(keys.numbers, stems)
    imprints, lacking = await _imprints(context, refs, cited)
    notes = [note(f"Volumes and pages are missing. {lacking}")] if lacking else []
    text = await compute(entries.bibtex, cited, numbers, imprints=imprints)
    return replace(missing, cards=(*missing.cards, *notes), verbatim=text)


async def _imprints(
    context: Context, refs: Sequence[Ref], cited: Sequence[Paper]
) -> tuple[dict[str, Imprint], str]:
    """Whoever gives a DOI wants the published version cited, even of an arXiv paper."""
    asked = await context.database.read(dois.resolve, [ref.id for ref in refs])
    wanted = [paper for paper in cited if paper.id in asked.values() or not is_arxiv(paper.id)]
    figures, lacking = await figures_of(context.resources, wanted, context.request.user, PATIENCE)
    return {id: its.imprint for id, its in figures.items() if its.imprint}, lacking


async def search(context: Context) -> Reply:
    typed = context.call.text("words")
    query = parse_query(typed)
    found, trouble = await context.library.matching(query)
    if found:
        order = ", best first" if len(found) > 1 else ""
        told = f"{plural(len(found), 'match', 'matches')} for “{typed}”{order}."
    elif found := await context.library.nearest(query):
        told = f"No paper has every word of “{typed}”. The nearest:"
    else:
        told = f"Nothing found for “{typed}”."
    page, turner = page_of(found, context.call, RESULTS_PER_PAGE)
    summary = note(told, trouble and f"This is from my own index only. {trouble}")
    return Reply((summary, *map(brief_card, page), *turner))
