"""Greeting a server that has just invited Byline."""

import secrets
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

import discord

from bot.chat.discord import permissions
from bot.messages import Call, Desk, Post, Request

# An invitation often comes before the first start, and then no event tells of it.
RECENT = timedelta(days=3)  # within the week for which a repeated event is known

Send = Callable[[str, Post], Awaitable[str]]


async def greet(guild: discord.Guild, desk: Desk, send: Send, now: datetime) -> None:
    """Say hello, once, in the system channel or else the first in which Byline may post."""
    me = guild.me
    if not (me and me.joined_at and now - me.joined_at < RECENT):
        return
    for channel in filter(None, (guild.system_channel, *guild.text_channels)):
        if permissions.obstacle(channel.type, channel.permissions_for(me)):
            continue
        request = Request(
            Call("welcome"),
            f"discord:{channel.id}",
            user=str(me.id),
            workspace=str(guild.id),
            event=f"joined {guild.id} {me.joined_at.timestamp():.0f}",
        )
        if (reply := await desk.answer(request)) and reply.public:
            await send(str(channel.id), Post(secrets.token_hex(12), "", reply.cards))
        return
