"""Previews of the papers that a chat message links to, on any platform."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.commands.catalog import MAX_PREVIEWS
from bot.messages import Call, Card, Desk, Reply, Request
from bot.text.ids import Ref
from storage.paper_ids import abstract_url, is_arxiv, url

LOOK_UP = Call("paper")


async def previews(
    desk: Desk, refs: Sequence[Ref], asker: Request | None
) -> dict[Ref, Card | None] | Reply | None:
    """A card for each of the first few papers, or None for one that cannot be found.

    The papers are fetched as one look-up by `asker`, within that person's limits. If the desk
    refuses it, or has seen it before, its answer is returned instead. With no asker, nothing is
    fetched or counted, and only stored papers have a card.
    """
    shown = _distinct(refs)[:MAX_PREVIEWS]
    if asker and shown:
        call = Call.of(LOOK_UP.command, id=[str(ref) for ref in shown])
        reply = await desk.answer(replace(asker, call=call))
        if reply is None or not reply.data:
            return reply
    return {ref: await desk.preview(_link(ref)) for ref in shown}


def _link(ref: Ref) -> str:
    return abstract_url(*ref) if is_arxiv(ref.id) else url(ref.id)


def _distinct(refs: Iterable[Ref]) -> list[Ref]:
    """Each paper once, in the version that is linked last."""
    return list({ref.id: ref for ref in refs}.values())
