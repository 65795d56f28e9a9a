"""Showing a Reply: to an interaction that was deferred privately, or to a direct message."""

from contextlib import suppress
from io import BytesIO
from typing import Any

import discord

from bot.chat.discord.buttons import Component
from bot.chat.discord.menus import SELECT
from bot.chat.discord.render import Page, reply_pages
from bot.errors import Failure
from bot.messages import Reply


async def show(interaction: discord.Interaction, reply: Reply) -> None:
    pages = reply_pages(reply)
    if any(len(file.content) > interaction.filesize_limit for file in pages[-1].files):
        raise Failure("The file is larger than Discord allows here. Use Byline's terminal command.")
    # Deferring made the first message private. Until it is filled, a follow-up would take its
    # place and be private too, so a public reply needs a placeholder.
    first = Page("Sharing with the channel…") if reply.public else pages.pop(0)
    await interaction.edit_original_response(attachments=_files(first), **_arguments(first))
    for page in pages:
        await interaction.followup.send(
            ephemeral=not reply.public, files=_files(page), **_arguments(page)
        )
    if reply.public:
        with suppress(discord.HTTPException):  # the reply is out; a placeholder left is no failure
            await interaction.delete_original_response()


async def send(channel: discord.abc.Messageable, reply: Reply) -> None:
    for page in reply_pages(reply):
        await channel.send(files=_files(page), **_arguments(page))


def _arguments(page: Page) -> dict[str, Any]:
    users = [discord.Object(user) for user in page.mentions]
    arguments: dict[str, Any] = {
        "content": page.content or None,
        "embeds": [discord.Embed.from_dict(embed) for embed in page.embeds],
        "allowed_mentions": discord.AllowedMentions(everyone=False, roles=False, users=users),
    }
    return arguments | {"view": _view(page)} if page.rows else arguments


def _view(page: Page) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for number, row in enumerate(page.rows):
        for component in row["components"]:
            view.add_item(_item(component, number))
    view.stop()  # or the SDK would keep it in memory; presses are read from custom_id alone
    return view


def _item(component: Component, row: int) -> discord.ui.Item[discord.ui.View]:
    if component["type"] == SELECT:
        return discord.ui.Select(
            custom_id=component["custom_id"],
            placeholder=component["placeholder"],
            options=[discord.SelectOption(**option) for option in component["options"]],
            row=row,
        )
    return discord.ui.Button(
        style=discord.ButtonStyle(component["style"]),
        label=component["label"],
        custom_id=component.get("custom_id"),
        url=component.get("url"),
        row=row,
    )


def _files(page: Page) -> list[discord.File]:
    return [discord.File(BytesIO(file.content), file.name) for file in page.files]
