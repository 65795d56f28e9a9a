"""Questions that are put by mentioning Byline, which needs no privileged intent."""

import logging
import re
from collections.abc import Awaitable, Callable

import discord

from bot.base.logs import logged
from bot.chat.discord import render
from bot.chat.discord.channels import THREADS, Channels, kind_of
from bot.messages import Call, Desk, Post, Request, paginate

log = logging.getLogger(__name__)


class Mentions:
    def __init__(
        self, desk: Desk, channels: Channels, send: Callable[[str, Post], Awaitable[str]]
    ) -> None:
        self._desk, self._channels, self._send = desk, channels, send

    async def handle(self, message: discord.Message, own_id: int) -> None:
        """Answer where the message is. A reply that only pings Byline is not meant for it."""
        question, mentioned = re.subn(rf"<@!?{own_id}>[:,]?", "", message.content)
        if not mentioned or message.author.bot or not message.guild:
            return
        with logged(log, "Answering a mention"):
            about = await self._channels.about(channel := str(message.channel.id))
            in_thread = kind_of(about) in THREADS
            request = Request(
                Call.of("mention", question=question, thread=channel if in_thread else ""),
                f"discord:{channel}",
                user=str(message.author.id),
                workspace=str(message.guild.id),
                event=str(message.id),
                parent=f"discord:{about['parent_id']}" if in_thread else "",
            )
            if reply := await self._desk.answer(request):
                # By its key, Discord drops another replica's copy of a refusal.
                for number, cards in enumerate(paginate(reply.cards, render.fits)):
                    await self._send(channel, Post(f"{message.id}n{number}", "", cards))
