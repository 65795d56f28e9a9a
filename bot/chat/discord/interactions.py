"""Commands, buttons, completions, previews and direct messages, translated for the Desk."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import aiohttp
import discord

from bot.base.logs import logged
from bot.chat.discord import buttons, commands, markdown, modals, permissions, replies
from bot.chat.discord.channels import Channels
from bot.chat.late import INTERRUPTED, SlowAnswer, deadline
from bot.chat.previews import LOOK_UP, previews
from bot.commands.parsing import parse_message
from bot.errors import APOLOGY, BadInput, BylineError, Failure
from bot.messages import MAX_FILE_BYTES, Call, Desk, File, Reply, Request, Tone, note
from bot.text.dois import find_ids

log = logging.getLogger(__name__)

ALREADY_ANSWERED, EXPIRED = 40060, 10062
SUGGEST_SECONDS = 1.8  # of the three that Discord allows; the network needs the rest
ANSWER_SECONDS = 14 * 60  # an interaction can be answered for fifteen minutes
DOWNLOAD_SECONDS = 60
MAX_CHOICES, MAX_CHOICE = 25, 100

_TROUBLE = (discord.HTTPException, aiohttp.ClientError, OSError)


class Interactions:
    """Answers each interaction in time, whatever the Desk does."""

    def __init__(
        self, desk: Desk, direct_channel: Callable[[str], Awaitable[str]], channels: Channels
    ) -> None:
        self._channels = channels
        self._desk = desk
        self._direct_channel = direct_channel

    async def handle(self, interaction: discord.Interaction) -> None:
        data: Mapping[str, Any] = interaction.data or {}
        if interaction.type is discord.InteractionType.autocomplete:
            await self._complete(interaction, data)
        elif modal := _modal(interaction, data):
            await _first_response(interaction.response.send_modal(modal))
        # `thinking` opens a new message, where a button's default is to edit the one it is on.
        elif await _first_response(interaction.response.defer(ephemeral=True, thinking=True)):
            await self._answer(interaction, data)

    async def direct_message(self, message: discord.Message) -> None:
        """Take what a person writes to Byline as if it followed /byline."""
        if message.author.bot or message.is_system():
            return
        text = re.sub(r"^\s*<@!?\d+>[:,]?", "", message.content).strip()
        where, user = f"discord:{message.channel.id}", str(message.author.id)
        with logged(log, "Answering a direct message"):
            try:
                call = parse_message(text or ("import" if message.attachments else ""))
                reply = call and await self._desk.answer(
                    Request(call, where, user, direct=True, event=str(message.id))
                )
            except BadInput as error:
                reply = Reply((note(str(error), tone=Tone.WARNING),))
            if reply:
                await replies.send(message.channel, reply)

    async def _answer(self, interaction: discord.Interaction, data: Mapping[str, Any]) -> None:
        try:
            async with deadline(ANSWER_SECONDS):
                reply = await self._reply(interaction, data)
            if reply is None:
                await interaction.delete_original_response()
            else:
                await replies.show(interaction, reply)
        except BylineError as error:
            await _warn(interaction, str(error))
        except asyncio.CancelledError:
            await _warn(interaction, INTERRUPTED)
            raise
        except Exception:
            log.exception("Discord interaction %s failed", interaction.id)
            await _warn(interaction, APOLOGY)

    async def _reply(
        self, interaction: discord.Interaction, data: Mapping[str, Any]
    ) -> Reply | None:
        if data.get("name") == commands.PREVIEW:
            return await self._preview(interaction, commands.resolved(data, "messages") or {})
        pressed = interaction.type is discord.InteractionType.component
        if pressed:
            call = _pressed_call(data)
        elif interaction.type is discord.InteractionType.modal_submit:
            call = modals.submitted(data)
        else:
            call = commands.call_of(data)
        attachment = commands.resolved(data, "attachments")
        direct = interaction.guild_id is None or call.flag("me")
        destination = await self._destination(interaction, call)
        parent, in_forum = ("", False) if direct else await self._parent(interaction)
        if call.flag(commands.FORUM.name) and not in_forum:
            raise BadInput("forum:True works in a forum's post, and not together with me:True.")
        request = Request(
            call,
            parent if call.flag(commands.FORUM.name) else destination,
            user=str(interaction.user.id),
            admin=interaction.permissions.manage_channels or interaction.permissions.administrator,
            direct=direct,
            # Direct messages belong to no server, and go on when Byline leaves one.
            workspace="" if direct else str(interaction.guild_id),
            event=str(interaction.id),
            pressed=pressed,
            file=await _download(interaction, attachment) if attachment else None,
            waiting=_waiting(interaction),
            user_name=_name(interaction.user),
            has_role=partial(_has_role, interaction.user),
            parent=parent,
            announce_in=destination if in_forum else "",  # in the forum it would open a post
            # From a digest's thread, Byline's messages go to the channel above it.
            read_only=_only_reads(interaction, above=bool(parent) and not in_forum),
            asked_in=str(interaction.guild_id or ""),
        )
        reply = await self._desk.answer(request)
        if reply and reply.public and _only_reads(interaction):
            raise BadInput("You cannot send messages in this channel, so nothing was shared.")
        # What concerns a person's own list is not for the channel in which they happened to ask.
        return replace(reply, public=False) if reply and call.flag("me") else reply

    async def _destination(self, interaction: discord.Interaction, call: Call) -> str:
        if interaction.channel_id is None:
            raise Failure("Byline does not work in this kind of channel. Use a text channel.")
        if call.flag("me") and interaction.guild_id is not None:
            return f"discord:{await self._direct_channel(str(interaction.user.id))}"
        return f"discord:{interaction.channel_id}"

    async def _parent(self, interaction: discord.Interaction) -> tuple[str, bool]:
        """The destination above a forum's post or a digest's thread, and whether it is a forum."""
        thread = interaction.channel
        if not isinstance(thread, discord.Thread):
            return "", False
        parent = str(thread.parent_id)
        in_forum = await self._channels.kind(parent) is discord.ChannelType.forum
        if in_forum or await self._channels.is_under_ours(str(thread.id), parent):
            return f"discord:{parent}", in_forum
        return "", False

    async def _preview(
        self, interaction: discord.Interaction, message: Mapping[str, Any]
    ) -> Reply | None:
        refs = find_ids("\n".join(_texts(message)))
        if not refs:
            return Reply((note("That message has no arXiv link or id, and no DOI."),))
        asker = Request(
            LOOK_UP,
            f"discord:{interaction.channel_id}",
            user=str(interaction.user.id),
            direct=interaction.guild_id is None,
            workspace=str(interaction.guild_id or ""),
            event=str(interaction.id),
            waiting=_waiting(interaction),
        )
        found = await previews(self._desk, refs, asker)
        if not isinstance(found, dict):
            return found
        cards = [card or note(f"Nothing could be found for {ref}.") for ref, card in found.items()]
        if (linked := len({ref.id for ref in refs})) > len(found):
            cards.append(note(f"These are the first {len(found)} of {linked} papers."))
        return Reply(tuple(cards))

    async def _complete(self, interaction: discord.Interaction, data: Mapping[str, Any]) -> None:
        # Not a time-out, which would also wait for the search to finish being cancelled.
        search = asyncio.create_task(self._suggestions(interaction, data))
        try:
            await asyncio.wait([search], timeout=SUGGEST_SECONDS)
        finally:
            search.cancel()
        names = dict.fromkeys(search.result() if search.done() else ())
        # A shortened name would be another name, so a long one is left out.
        usable = [name for name in names if name.strip() and markdown.length(name) <= MAX_CHOICE]
        choices = [discord.app_commands.Choice(name=n, value=n) for n in usable[:MAX_CHOICES]]
        await _first_response(interaction.response.autocomplete(choices))

    async def _suggestions(
        self, interaction: discord.Interaction, data: Mapping[str, Any]
    ) -> list[str]:
        try:
            call = commands.call_of(data)
            destination = await self._destination(interaction, call)
            suggest = partial(self._desk.suggest, call.command, commands.typed_so_far(data))
            if (found := await suggest(destination)) or call.flag("me"):
                return found
            parent, _ = await self._parent(interaction)
            return await suggest(parent) if parent else []
        except Exception:
            log.exception("Discord completion %s failed", interaction.id)
            return []


def _pressed_call(data: Mapping[str, Any]) -> Call:
    """A menu's chosen option holds its call, as a button's custom_id does."""
    return buttons.call_of((data.get("values") or [data.get("custom_id", "")])[0])


def _modal(interaction: discord.Interaction, data: Mapping[str, Any]) -> discord.ui.Modal | None:
    if interaction.type is discord.InteractionType.component:
        return modals.opened_by(_pressed_call(data), interaction)
    if interaction.type is discord.InteractionType.application_command:
        with suppress(BadInput):  # which the answer will report
            return modals.opened_by(commands.call_of(data), interaction)
    return None


def _name(user: discord.User | discord.Member) -> str:
    """Return the nickname with the username, since anyone can copy a nickname."""
    return user.name if user.display_name == user.name else f"{user.display_name} ({user.name})"


async def _has_role(user: discord.User | discord.Member, role: str) -> bool:
    # The interaction's own list: `roles` would leave out any that the SDK's cache has not seen.
    return isinstance(user, discord.Member) and role in map(str, user._roles)


def _waiting(interaction: discord.Interaction) -> SlowAnswer:
    """Show the reason for a wait in place of the spinner, until the answer replaces it."""

    async def show(reason: str) -> None:
        await interaction.edit_original_response(content=markdown.escape(reason.rstrip(".…")) + "…")

    return SlowAnswer(show)


def _texts(message: Mapping[str, Any]) -> Iterator[str]:
    """Yield each part of a message that can hold a link, including a forward's snapshot."""
    yield message.get("content") or ""
    for embed in message.get("embeds") or ():
        yield from (embed.get(part) or "" for part in ("url", "description"))
    for snapshot in message.get("message_snapshots") or ():
        yield from _texts(snapshot.get("message") or {})


def _only_reads(interaction: discord.Interaction, above: bool = False) -> bool:
    """Whether the member may read but not write here. They can still press buttons."""
    held = interaction.permissions
    in_thread = isinstance(interaction.channel, discord.Thread)
    return held.view_channel and not permissions.writes(held, in_thread and not above)


async def _first_response(response: Awaitable[object]) -> bool:
    """Whether the interaction is ours to act on: Discord takes one first response only."""
    try:
        await response
    except _TROUBLE as error:
        code = getattr(error, "code", None)
        if code != ALREADY_ANSWERED:
            reason = "it had expired" if code == EXPIRED else repr(error)
            log.warning("A Discord interaction could not be acknowledged: %s", reason)
        return False
    return True


async def _warn(interaction: discord.Interaction, text: str) -> None:
    try:
        async with asyncio.timeout(5):
            await replies.show(interaction, Reply((note(text, tone=Tone.WARNING),)))
    except _TROUBLE as error:
        log.warning("Discord interaction %s was left unanswered: %r", interaction.id, error)


async def _download(interaction: discord.Interaction, attachment: Mapping[str, Any]) -> File:
    name = attachment.get("filename", "attachment")
    too_big = BadInput(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB. Send it in parts.")
    if attachment.get("size", 0) > MAX_FILE_BYTES:
        raise too_big
    try:
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            content = await interaction.client.http.get_from_cdn(attachment["url"])
    except _TROUBLE as error:
        raise Failure(f"Discord did not hand over {name}. Please attach it again.") from error
    if len(content) > MAX_FILE_BYTES:
        raise too_big
    return File(name, content)
