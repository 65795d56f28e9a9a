"""`diff`: two versions of a paper, word by word."""

from dataclasses import replace

from bot.base.computing import compute
from bot.commands.arguments import number_in, ref_in
from bot.commands.context import Context
from bot.errors import BadInput
from bot.messages import Card, Line, Reply, Span, Tone, line, note
from bot.papers import cards
from bot.papers.paper_cards import timeline
from bot.papers.revisions.compare import compare_versions, withdrawal_reason
from bot.papers.revisions.wording import word_diff
from bot.text.ids import Ref
from storage.papers.papers import Versions
from storage.records import Paper


async def diff(context: Context) -> Reply:
    ref = ref_in(context.call)
    wanted = number_in(context.call, "old")
    ref = Ref(ref.id, number_in(context.call, "new") or ref.version)
    [new], known, _ = await context.finder.by_ids([ref])
    if max(known[new.id]) == 1 and not wanted:
        return Reply((note(f"{new.id} has only one version, so nothing has changed yet."),))
    wanted = wanted or new.version - 1 or 2
    if wanted == new.version:
        raise BadInput(f"Give two different versions; both are v{wanted}.")
    versions = (await context.finder.by_ids([Ref(new.id, wanted)])).versions[new.id]
    old, new = (versions[n] for n in sorted((wanted, new.version)))
    return Reply((await compute(_card, old, new, versions),))


def _card(old: Paper, new: Paper, versions: Versions) -> Card:
    revision = compare_versions(old, new)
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
            _part("Versions", timeline(versions)),
        ],
        cards.pdf_buttons(new),
        detail=f"v{old.version} → v{new.version}",
        tone=Tone.REVISED,
    )


def _part(label: str, content: Line) -> Line:
    # Not bold: here that marks what was added.
    marked = (replace(span, inserted=span.bold) for span in content)
    return line(Span(f"{label}:", italic=True), " ", *marked) if content else ()
