"""`paper`, `share` and `bibtex`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.bibtex import entries, keys
from bot.commands.arguments import ref_in, refs_in
from bot.commands.context import Context
from bot.declarations import MAX_TEXT
from bot.digests import cards
from bot.digests.entries import paper_json
from bot.errors import BadInput, BylineError, Failure
from bot.messages import Button, Call, Card, Line, Reply, Span, Tone, line, note
from bot.query.document import Passage
from bot.query.parser import plain_words
from bot.query.tokens import plain
from bot.revisions.compare import publication, withdrawal_reason
from bot.text.folding import clip, words
from bot.text.ids import Ref, find_refs
from bot.text.tex import readable
from storage import digests
from storage.papers import Versions
from storage.records import Paper

AUTHORS_SHOWN = 40

TITLES_OFFERED = 5
ALIKE = 88  # percent of the letters of a misspelt title

# A link, or something that is nearly an id: a mistake in it is no reason to look for a title.
_MEANT_AS_ID = re.compile(r"://|www\.|\.(?:org|com)/|\d{3}\.\d|/\d{4}|^[\W\dv]*$")


def not_found(ref: Ref, trouble: str) -> BylineError:
    if trouble:
        return Failure(f"{ref} is not in my index, and arXiv could not be asked. {trouble}")
    return BadInput(f"{ref} was not found on arXiv.")


async def look_up(
    context: Context, refs: Sequence[Ref]
) -> tuple[list[tuple[Paper, Versions]], Reply]:
    """The papers that could be had, and a reply that tells of the rest. Raises if none could."""
    known, trouble = await context.library.versions(refs)
    found, errors = {}, []
    for ref in refs:
        versions = known.get(ref.id, {})
        if paper := versions.get(ref.version or max(versions, default=0)):
            found[paper.id, paper.version] = paper, versions
        else:
            errors.append(not_found(ref, trouble))
    if errors and not found:
        raise errors[0]
    missing = tuple(note(str(error), tone=Tone.WARNING) for error in errors)
    return list(found.values()), Reply(missing, exit_status=errors[0].exit_status if errors else 0)


async def paper(context: Context) -> Reply:
    call = context.call
    typed = call.text("id")
    try:
        refs = refs_in(call)
    except BadInput:
        refs = find_refs(typed)[:1] if len(find_refs(typed)) == 1 else []  # a pasted citation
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
    cited = [paper for paper, _ in found]
    numbers = await context.database.write(keys.numbers, {p.id: keys.stem(p) for p in cited})
    return replace(missing, verbatim=entries.bibtex(cited, numbers))
