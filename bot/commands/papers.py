"""`paper`, `search` and `bibtex`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.bibtex import entries
from bot.commands.arguments import page_of, ref_in, refs_in
from bot.commands.context import Context
from bot.digests import cards
from bot.digests.entries import paper_json
from bot.errors import BadInput, BylineError, Failure
from bot.messages import Button, Call, Card, Line, Reply, Span, Tone, line, note
from bot.revisions.compare import publication, withdrawal_reason
from bot.text.folding import clip, plural, words
from bot.text.ids import Ref
from bot.text.tex import readable
from storage import digests
from storage.papers import Versions
from storage.records import Paper

RESULTS_PER_PAGE = 5
AUTHORS_SHOWN = 40

_EXCLUDED = re.compile(r"-[^\W\d_]")


def not_found(ref: Ref, trouble: str) -> BylineError:
    if trouble:
        return Failure(f"{ref} is not in my index, and arXiv could not be asked. {trouble}")
    return BadInput(f"{ref} was not found on arXiv.")


async def look_up(
    context: Context, refs: Sequence[Ref]
) -> tuple[list[tuple[Paper, Versions]], Reply]:
    """The papers that could be had, and a reply that tells of the rest. Raises if none could."""
    known, trouble = await context.library.versions(refs)
    found, errors = [], []
    for ref in refs:
        versions = known.get(ref.id, {})
        if paper := versions.get(ref.version or max(versions, default=0)):
            found.append((paper, versions))
        else:
            errors.append(not_found(ref, trouble))
    if errors and not found:
        raise errors[0]
    missing = tuple(note(str(error), tone=Tone.WARNING) for error in errors)
    return found, Reply(missing, exit_status=errors[0].exit_status if errors else 0)


async def paper(context: Context) -> Reply:
    call = context.call
    try:
        refs = refs_in(call)
    except BadInput as error:
        if any(map(str.isdigit, call.text("id"))):
            raise
        raise BadInput(f"{error} To find a title, use {context.spelt('search')}.") from None
    found, missing = await look_up(
        context, refs if refs and not call.flag("json") else [ref_in(call)]
    )
    shown = [card for pair in found for card in _full_cards(context, *pair)]
    first = found[0][0]
    data = paper_json(first) | {
        "abstract": readable(first.abstract),
        "withdrawn": first.withdrawn,
        "categories": list(first.categories),
        "comments": readable(first.comments),
        "journal_ref": readable(first.journal_ref),
        "doi": first.doi,
    }
    return replace(missing, cards=(*shown, *missing.cards), data=data)


async def share(context: Context) -> Reply:
    found, _ = await look_up(context, [ref_in(context.call)])
    return Reply((brief_card(found[0][0]),), public=True)


def brief_card(paper: Paper) -> Card:
    return cards.paper_card(
        paper,
        [
            cards.byline(cards.names_on(paper)),
            _withdrawal(paper),
            cards.gist_line(paper),
        ],
        cards.reading_buttons(paper),
    )


def _withdrawal(paper: Paper) -> Line:
    if not paper.withdrawn:
        return ()
    reason = withdrawal_reason(paper)
    return line(Span("Withdrawn", bold=True), reason and f": {reason}")


def timeline(versions: Versions) -> Line:
    dates = {n: at for paper in versions.values() for n, at in paper.submitted.items()}
    return cards.joined(
        f"v{n} {dates[n]:%Y-%m-%d}" if n in dates else f"v{n}"
        for n in sorted({*range(1, min(max(versions), 60)), max(versions)})
    )


def _full_cards(context: Context, paper: Paper, versions: Versions) -> list[Card]:
    def labelled(label: str, text: str) -> Line:
        return line(Span(f"{label}: ", bold=True), text) if text else ()

    authors = cards.names_on(paper)
    exact = f"{paper.id}v{paper.version}" if paper.version < max(versions) else paper.id
    buttons = [*cards.pdf_buttons(paper), cards.bibtex_button(paper)]
    if paper.version > 1:
        buttons.append(cards.diff_button(paper))
    if context.in_chat and not context.request.direct:
        buttons.append(Button("Share to channel", Call.of("share", id=exact)))
    card = cards.paper_card(
        paper,
        [
            cards.byline(authors, whole_up_to=AUTHORS_SHOWN),
            _withdrawal(paper),
            line(readable(paper.abstract)),
            labelled("Comments", "" if paper.withdrawn else readable(paper.comments)),
            labelled("Published", publication(paper)),
            line(Span("Versions: ", bold=True), *timeline(versions)),
        ],
        buttons,
        detail=" · ".join([f"v{paper.version}", ", ".join(paper.categories)]).strip(" ·"),
        tone=Tone.WARNING if paper.withdrawn else Tone.PLAIN,
    )
    if not context.in_chat or not authors:
        return [card]
    follow = [
        Button(f"Follow {clip(name, 50)}", Call.of("follow", name=name, paper=paper.id))
        for name in dict.fromkeys(author.display for author in (*authors[:2], authors[-1]))
    ]
    return [card, note("Hear of their next papers:", buttons=follow)]


async def search(context: Context) -> Reply:
    query = context.call.text("words")
    wanted = " ".join(word for word in query.split() if not _EXCLUDED.match(word))
    unwanted = [set(words(word)) for word in query.split() if _EXCLUDED.match(word)]
    if not words(wanted):
        raise BadInput("Give at least one word to search for.")
    found, trouble = await context.library.search(wanted)
    for excluded in unwanted:
        found = [p for p in found if not excluded <= set(words(f"{p.title} {p.abstract}"))]
    page, turner = page_of(found, context.call, RESULTS_PER_PAGE)
    count = plural(len(found), "match", "matches") if found else "Nothing found"
    summary = note(
        f"{count} for “{query}”{', best first' if len(found) > 1 else ''}.",
        trouble and f"This is from my own index only. {trouble}",
    )
    return Reply((summary, *map(brief_card, page), *turner))


async def bibtex(context: Context) -> Reply:
    refs = refs_in(context.call)
    if context.call.flag("digest"):
        last = await context.database.read(digests.last, context.address)
        if last is None:
            raise BadInput("No digest has been posted here yet.")
        refs += [
            Ref(found, None) for found in await context.database.read(digests.papers_in, last[0])
        ]
    if not refs:
        flag = context.dialect.option("digest")
        raise BadInput(f"Give arXiv ids or links, or {flag} for the last digest's papers.")
    found, missing = await look_up(context, refs)
    return replace(missing, verbatim=entries.bibtex([paper for paper, _ in found]))
