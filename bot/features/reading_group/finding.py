"""The queued paper that someone means: by its id, or by words from its title."""

import re
from collections.abc import Sequence

from bot.commands.arguments import refs_in
from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.reading_group.club import JournalClub
from bot.features.reading_group.links import link_in
from bot.features.reading_group.views import quoted
from bot.messages import Call
from bot.papers.cards import title_of
from bot.text.fillers import trimmed
from bot.text.folding import clip, words
from storage.database import Tx
from storage.features import reading_groups
from storage.features.reading_groups import QueuedPaper
from storage.paper_ids import LINK, is_link, shown

MOST_OFFERED = 5


async def meant(context: Context) -> list[str]:
    """Return the ids of the papers meant. One given by its id need not be in the queue."""
    typed = re.sub(r"(?i)^for ", "", context.call.text("id"))
    if re.fullmatch(r"#?\d{1,3}", typed):
        raise BadInput(
            "A paper's place in the list changes as votes come in. Give its id, or words from "
            "its title."
        )
    queue = await context.database.read(reading_groups.queue_of, context.address)
    if completed := [r.paper.id for r in queue if typed in (r.paper.id, _completion(r))]:
        return completed
    if is_link(typed):  # from a button, perhaps after it has left the queue
        return [typed]
    if link := link_in(typed):
        return [link.id]
    try:
        refs = refs_in(Call.of(context.call.command, id=typed))
    except BadInput:
        found = titled(queue, typed) if words(typed) and not typed.isdigit() else []
        if len(found) == 1:
            return [found[0].paper.id]
        if found:
            listed = "; ".join(f"{r.paper.id} {quoted(r.paper)}" for r in found[:MOST_OFFERED])
            raise BadInput(f"That could be any of: {listed}. Give the id.") from None
        raise BadInput(
            f"“{clip(typed, 80)}” is neither a paper's id nor from a title in the queue. "
            f"{context.spelt('queue')} shows it."
        ) from None
    if not refs:
        raise BadInput(f"Say which paper. {context.spelt('queue')} shows the queue.")
    return list(dict.fromkeys([await context.finder.own_id(ref) for ref in refs]))


async def one_meant(context: Context) -> str:
    first, *others = await meant(context)
    if others:
        raise BadInput("Give one paper at a time.")
    return first


def queued(context: Context, club: JournalClub, paper_id: str) -> QueuedPaper:
    found = club.get(paper_id)
    if found and found.queued:
        return found
    state = f"{quoted(found.paper)} has been read" if found else f"{paper_id} is not in the queue"
    adding = context.spelt(f"queue {paper_id.removeprefix(LINK)}")
    raise BadInput(f"{state}, so nothing was changed. {adding} adds it.")


def complete(tx: Tx, typed: str, address: str) -> list[str]:
    return [
        _completion(found) for found in titled(reading_groups.queue_of(tx, address), typed)[:25]
    ]


def _completion(found: QueuedPaper) -> str:
    return clip(f"{shown(found.paper.id)} {title_of(found.paper)}", 100)


def titled(queue: Sequence[QueuedPaper], typed: str) -> list[QueuedPaper]:
    """Return the queued papers in whose id or title each typed word begins a word."""
    wanted = [f" {word}" for word in words(trimmed(typed[:400]) or typed[:400])]
    texts = (" " + " ".join(words(f"{r.paper.id} {title_of(r.paper)}")) for r in queue)
    return [r for r, text in zip(queue, texts, strict=True) if all(w in text for w in wanted)]
