"""The papers that a command names: by their ids, or one of them by its title."""

import re
from dataclasses import replace

from bot.commands.arguments import Unclear, cited_in, refs_in, with_value
from bot.commands.context import Context
from bot.errors import BadInput
from bot.messages import MAX_TEXT, Button, Call, note
from bot.papers import cards, titles
from bot.papers.paper_cards import brief_card
from bot.text.folding import clip
from bot.text.ids import Ref
from storage.records import Paper

TITLES_OFFERED = 5
ENOUGH_WORDS = 3  # of a title, to change something without asking

# A link, or something that is nearly an id: a mistake in it is no reason to look for a title.
_MEANT_AS_ID = re.compile(r"://|www\.|\.(?:org|com)/|\d{3}\.\d|/\d{4}|^[\W\dv]*$")


async def refs_named(context: Context, name: str = "id", *, changes: bool = False) -> list[Ref]:
    """Read ids, a title, or text around one id. Raises Unclear, with the papers to choose from.

    A command that `changes` something is stricter: beside an id, a word may be a mistyped option,
    and a few words from a title are not enough.
    """
    typed = context.call.text(name)
    try:
        return refs_in(context.call, name)
    except BadInput:
        if not changes and (cited := cited_in(typed)):
            return [cited]
        if _MEANT_AS_ID.search(typed):
            raise
    if len(typed) > 2 * MAX_TEXT:
        raise BadInput(f"A title can have at most {2 * MAX_TEXT} characters, not {len(typed):,}.")
    found, exact, trouble = await context.finder.by_title(typed)
    if exact and _will_do(typed, found[0], changes=changes, asked_arxiv=not trouble):
        return [Ref(found[0].id)]
    if found:
        raise _unclear(context.call, name, found[:TITLES_OFFERED])
    where = f"in my index. {trouble}" if trouble else "on arXiv."
    raise BadInput(
        f"“{clip(typed, 80)}” is not an arXiv id or link, nor a title {where} To look with "
        f"fewer words, use {context.spelt('search')}."
    )


def _will_do(typed: str, paper: Paper, *, changes: bool, asked_arxiv: bool) -> bool:
    if changes:
        return titles.is_enough(typed, paper, ENOUGH_WORDS)
    # Without arXiv the paper that is meant may be missing, so scattered words won't do.
    return asked_arxiv or titles.is_enough(typed, paper, 1) or titles.is_misspelt(typed, paper)


async def ref_named(context: Context, *, changes: bool = False) -> Ref:
    refs = await refs_named(context, changes=changes)
    if len(refs) != 1:
        raise BadInput("Give one arXiv id, DOI or link, such as 2501.19393, or a title.")
    return refs[0]


def _unclear(call: Call, name: str, found: list[Paper]) -> Unclear:
    listed = "; ".join(f"{paper.id} {cards.title_of(paper, 60)}" for paper in found)
    shown = [note(f"No one paper has the title “{clip(call.text(name), 80)}”. The closest:")]
    for paper in found:
        card = brief_card(paper)
        if call.command != "paper":
            label = f"This one: {call.command}"
            choice = Button(label, with_value(call, name, paper.id), primary=True)
            card = replace(card, buttons=(choice,), more=())
        shown.append(card)
    return Unclear(f"No one paper has that title. Give the id of one of these: {listed}", shown)
