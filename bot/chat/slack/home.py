"""The Home tab: one member's page, made anew whenever they open it or press something on it."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from bot.base.abilities import HomePages
from bot.chat.slack import blocks
from bot.chat.slack.api import SlackApi, call
from bot.chat.slack.blocks import Block
from bot.delivery.buttons import map_calls
from bot.messages import Call, Card, Reply, Request, SendError, Tone, note
from storage.addresses import channel_of

log = logging.getLogger(__name__)

MAX_BLOCKS = 100
ANSWER_BLOCKS = 40
MAX_VERBATIM = 6000
ABOUT = "at"  # a press here has no channel, so each call names the one that it is about

_NO_CHANNELS = "Slack did not say which channels you are in, so only your own list is here."


async def publish(
    api: SlackApi, pages: HomePages, user: str, answer: Reply | None = None, about: str = ""
) -> None:
    """Show a member's Home tab. `answer`, to a button about the channel `about`, comes first."""
    try:
        direct = await api.direct_channel(user)
        top = _answer(answer, about or direct) if answer else []
        try:
            channels = await api.channels_of(user)
        except SendError as error:
            log.warning("Could not list a Slack user's channels: %s", error)
            channels, top = [], top + blocks.render([note(_NO_CHANNELS, tone=Tone.WARNING)])
        request = Request(
            Call("list"), api.prefix + direct, user=user, direct=True, workspace=api.team
        )
        parts = await pages.home(request, [api.prefix + channel for channel in channels])
        cards = [card for address, its in parts for card in _about(channel_of(address), its)]
        view = {"type": "home", "blocks": top + _fitted(cards, MAX_BLOCKS - len(top))}
        await call(api.web.views_publish(user_id=user, view=view))
    except SendError as error:
        log.warning("Could not show the Home tab in Slack: %s", error)


def pressed(asked: Call) -> tuple[Call, str]:
    """The call as it was offered, and the channel that it is about."""
    values = {name: found for name, found in asked.values.items() if name != ABOUT}
    return replace(asked, values=values), asked.text(ABOUT)


def _about(channel: str, cards: Sequence[Card]) -> tuple[Card, ...]:
    return map_calls(cards, lambda c: replace(c, values={**c.values, ABOUT: (channel,)}))


def _answer(reply: Reply, channel: str) -> list[Block]:
    shown = _fitted(_about(channel, reply.cards), ANSWER_BLOCKS)
    return [*shown, *blocks.preformatted(reply.verbatim[:MAX_VERBATIM]), {"type": "divider"}]


def _fitted(cards: Sequence[Card], room: int) -> list[Block]:
    made, more = blocks.render(cards), note("There is more than fits here.")
    return made if len(made) <= room else made[: room - 1] + blocks.render([more])
