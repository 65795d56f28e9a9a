"""`diff`: two versions of a paper, word by word, and what changed in its body."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from urllib.parse import quote

from bot.base.computing import compute
from bot.commands.arguments import number_in
from bot.commands.context import Context
from bot.commands.naming import ref_named
from bot.errors import BadInput
from bot.messages import Button, Call, Card, Line, Reply, Span, Tone, line, note
from bot.papers import cards
from bot.papers.pages.fetching import outlines_now
from bot.papers.pages.outline import Outline, Part
from bot.papers.paper_cards import timeline
from bot.papers.revisions.body import BodyChange
from bot.papers.revisions.compare import Revision, compare_versions, withdrawal_reason
from bot.papers.revisions.wording import word_diff
from bot.sources import model
from bot.text.ids import Ref
from storage.papers.papers import Versions
from storage.records import Paper

WAIT_SECONDS = 40  # for two pages, which arXiv asks to be fetched 15 seconds apart
MOST_LINKS = 6  # of one kind


async def versions_asked(context: Context) -> tuple[Paper | None, Paper, Versions]:
    """Return the older and the newer version, and all that are known. A lone one has no older."""
    ref = await ref_named(context)
    wanted = number_in(context.call, "old")
    ref = Ref(ref.id, number_in(context.call, "new") or ref.version)
    [new], known, _ = await context.finder.by_ids([ref])
    if max(known[new.id]) == 1 and not wanted:
        return None, new, known[new.id]
    wanted = wanted or new.version - 1 or 2
    if wanted == new.version:
        raise BadInput(f"Give two different versions; both are v{wanted}.")
    versions = (await context.finder.by_ids([Ref(new.id, wanted)])).versions[new.id]
    old, new = (versions[n] for n in sorted((wanted, new.version)))
    return old, new, versions


async def diff(context: Context) -> Reply:
    old, new, versions = await versions_asked(context)
    if old is None:
        alone = note(f"{new.id} has only one version, so nothing has changed yet.")
        return Reply((alone,), data={"id": new.id, "changes": None})
    pages = [] if new.withdrawn else [(paper.id, paper.version) for paper in (new, old)]
    outlines = await outlines_now(
        context.resources, context.address, pages, WAIT_SECONDS, context.request.user
    )
    offer = context.resources.contacts(model.NAME) and not context.call.flag("explain")
    return await compute(_reply, old, new, versions, outlines, offer)


def _reply(
    old: Paper,
    new: Paper,
    versions: Versions,
    outlines: Mapping[tuple[str, int], Outline],
    offer_explanation: bool,
) -> Reply:
    revision = compare_versions(old, new, outlines)
    data = {"id": new.id, "changes": revision.as_json()}
    card = _card(old, new, versions, revision)
    if offer_explanation and revision.body and revision.body.substantial:
        call = Call.of("diff", id=new.id, old=old.version, new=new.version, explain=True)
        card = replace(card, buttons=(Button("Explain", call, primary=True), *card.buttons))
    return Reply((card,), data=data)


def _card(old: Paper, new: Paper, versions: Versions, revision: Revision) -> Card:
    account = revision.summary()
    if new.withdrawn:
        account.insert(0, f"withdrawn: {withdrawal_reason(new)}".rstrip(": "))
    authors = [line(Span(name, strike=True)) for name in revision.authors_removed[:50]]
    authors += [line(Span(name, bold=True)) for name in revision.authors_added[:50]]
    return cards.paper_card(
        new,
        [
            cards.joined(account),
            _part("Title", word_diff(old.title, new.title) if revision.old_title else ()),
            _part("Authors", cards.joined(authors, ", ")),
            _part(
                "Abstract",
                word_diff(old.abstract, new.abstract) if revision.abstract_changed else (),
            ),
            *_body(revision.body, old, new),
            _part("Versions", timeline(versions)),
        ],
        cards.pdf_buttons(new),
        detail=f"v{old.version} → v{new.version}",
        tone=Tone.REVISED,
    )


def _body(body: BodyChange | None, old: Paper, new: Paper) -> Iterator[Line]:
    """Yield a line for each kind of change, with links to the parts in their version's page."""
    if not body:
        yield _part("Text", line("not compared, since I could not read both versions as HTML"))
        return
    edited = [part for part, _ in sorted(body.sections_edited, key=lambda pair: -pair[1])]
    for label, parts, paper in (
        ("New sections", body.sections_added, new),
        ("Numbers changed", body.tables_changed, new),
        ("Added", body.theorems_added + body.tables_added + body.figures_added, new),
        ("Dropped", body.sections_removed + body.theorems_removed + body.tables_removed, old),
        ("Edited", [*body.theorems_edited, *edited], new),
    ):
        links = [line(_link(part, paper)) for part in parts[:MOST_LINKS]]
        rest = len(parts) - len(links)
        yield _part(label, cards.joined([*links, f"{rest} more" if rest else ""]))
    if not body.same_converter:
        yield line("arXiv converted these two versions differently, so some changes may not show.")


def _link(part: Part, paper: Paper) -> Span:
    name = f"{part.label} {part.title}".strip() if part.depth else part.label
    address = f"https://arxiv.org/html/{paper.id}v{paper.version}#{quote(part.anchor)}"
    return Span(name, url=address)


def _part(label: str, content: Line) -> Line:
    # Not bold: here that marks what was added.
    marked = (replace(span, inserted=span.bold) for span in content)
    return line(Span(f"{label}:", italic=True), " ", *marked) if content else ()
