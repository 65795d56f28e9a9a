"""Where every request arrives, from any platform."""

import asyncio
import json
import logging
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pkgutil import resolve_name
from typing import cast

from bot import registry
from bot.base.declarations import Right
from bot.base.logs import logged
from bot.base.ratelimit.waiting import willing_to_wait
from bot.commands.arguments import Unclear, checked
from bot.commands.catalog import CALLABLE, COMMANDS, FLAGS
from bot.commands.context import Context, new_destination
from bot.commands.dialect import Phrasing
from bot.commands.rights import ADDS, just_for_me, right_of, usable
from bot.delivery import workspaces
from bot.delivery.buttons import SAVED, map_calls, shorten
from bot.delivery.outbox import Outbox
from bot.errors import APOLOGY, BadInput, BylineError
from bot.messages import MAX_TEXT, Button, Call, Card, Reply, Request, Span, Tone, line, note
from bot.sources.resources import Resources
from bot.text.dois import parse_id
from bot.text.fillers import trimmed
from bot.text.folding import clip, one_line
from storage.addresses import beside
from storage.database import StorageError, Tx, on_behalf_of
from storage.follows import destinations
from storage.outbox import requests

log = logging.getLogger(__name__)

ANNOUNCING_SECONDS = 5

PER_MINUTE = 30
DOUBLE_CLICK = timedelta(seconds=2)


class CommandDesk:
    """Admits a request, checks its values and rights, and hands it to its command's handler."""

    def __init__(self, resources: Resources, outbox: Outbox, default_zone: str) -> None:
        self.counts: Counter[str] = Counter()
        self._resources = resources
        self._database = resources.database
        self._outbox = outbox
        self._default_zone = default_zone

    async def answer(self, request: Request) -> Reply | None:
        try:
            await self._outbox.workspaces.require(request)
            now = self._resources.clock.now()
            if request.user and not await self._database.write(admit, request, now):
                return None
            with on_behalf_of(request.destination, _person(request)):
                reply = await self._run(request)
        except BylineError as error:
            reply = _refusal(str(error), error.exit_status)
        except StorageError as error:
            # The cause names the database's address, which is not for a channel's members.
            if request.user:
                log.error("%s", error)
            reply = _refusal(
                "The database is failing. Try again later." if request.user else str(error)
            )
        except Exception:
            if not request.user:
                raise
            log.exception("The command %s failed", request.call.command)
            reply = _refusal(APOLOGY)
        self.counts[("done", "failed", "refused")[reply.exit_status]] += 1
        return reply

    async def _run(self, request: Request) -> Reply:
        if request.parent:
            request = await self._database.read(_to_parent_list, request)
        call, dialect = request.call, Phrasing.of(request)
        if call.command == SAVED:
            where = (request.destination, call.text("token"))
            call = Call.decode(await self._database.read(requests.saved_action, *where))
        command = CALLABLE.get(call.command)
        if command is None:
            raise BadInput("That button or command no longer works. /papers help lists the rest.")
        request = replace(request, call=checked(call, command))

        stored = await self._database.read(destinations.get, request.destination)
        now = self._resources.clock.now()
        destination = stored or new_destination(request, self._default_zone, now)
        held = await right_of(request, destination)
        context = Context(self._resources, self._outbox, request, destination, dialect, held)
        handler, right = command.handler, command.right
        for each in FLAGS:
            if each.command == command.name and request.call.flag(each.flag.name):
                handler, right = each.handler, each.right
        try:
            context.require(right)
        except BadInput as error:
            if command.name not in ADDS or held < Right.READ:
                raise
            offer = note(str(error), tone=Tone.WARNING, buttons=[just_for_me(request.call)])
            cards = await self._shortened([offer], context.address)
            return Reply(cards, exit_status=error.exit_status)
        if (
            request.user
            and held >= Right.READ
            and (destination.suspended or destination.removed_at)
        ):
            # Someone is using the channel, so it may have been fixed.
            await context.change(retry_at=None, removed_at=None)

        async with willing_to_wait(request.user, request.waiting, _person(request)):
            try:
                reply = await load_handler(handler)(context)
            except BadInput as error:
                if not request.user:
                    raise
                context.announcements.clear()
                refusal = error if isinstance(error, Unclear) else _refusal(str(error))
                reply = Reply(refusal.cards, exit_status=error.exit_status)
        if request.call.flag("json") and reply.data is not None:
            text = json.dumps(reply.data, ensure_ascii=False)
            return Reply(verbatim=text, exit_status=reply.exit_status)
        if not request.user:
            return reply
        await self._announce(context)
        cards = usable(reply.cards, held)
        if not (request.pressed or reply.public) and (reply.exit_status or context.announcements):
            cards += await self._as_subject(request.call)
        if dialect.me:
            # The reply shows in the channel, but its buttons are about the user's own list.
            cards = map_calls(cards, lambda call: Call(call.command, {**call.values, "me": ("1",)}))
        return replace(reply, cards=await self._shortened(cards, context.address))

    async def _as_subject(self, call: Call) -> tuple[Card, ...]:
        """Offer a search if the command, as typed, is also a subject: "link prediction"."""
        from bot.papers.name_suggestions import is_subject

        arguments = COMMANDS[call.command].arguments[:1] if call.command in COMMANDS else ()
        typed = trimmed(" ".join([call.command, *(call.text(each.name) for each in arguments)]))
        is_phrase = typed.startswith(f"{call.command} ") and len(typed) <= MAX_TEXT
        if not (is_phrase and await self._database.read(is_subject, typed)):
            return ()
        search = Button("Search for it", Call.of("search", words=typed), primary=True)
        return (note(f"Did you mean papers on “{typed}”?", buttons=[search]),)

    async def _announce(self, context: Context) -> None:
        request = context.request
        if context.announcements and context.right >= Right.POST and not request.direct:
            who = request.user_name and f" Changed by {clip(one_line(request.user_name), 80)}."
            said = clip(" ".join(context.announcements), 400)
            notice = note(line(said, who and Span(who, italic=True)))
            with suppress(TimeoutError):
                async with asyncio.timeout(ANNOUNCING_SECONDS):
                    address = request.announce_in or context.address
                    await self._outbox.senders.tell(address, notice, request.workspace)

    async def _shortened(self, cards: Sequence[Card], address: str) -> tuple[Card, ...]:
        short, calls = shorten(cards, address)
        if calls:
            await self._database.write(requests.save_actions, address, calls)
        return short

    async def home(
        self, request: Request, channels: Sequence[str]
    ) -> Sequence[tuple[str, Sequence[Card]]]:
        tenants = (request.destination, _person(request))
        with logged(log, "Making a member's page"), on_behalf_of(*tenants):
            try:
                await self._outbox.workspaces.require(request)
            except BadInput as error:
                return [(request.destination, _refusal(str(error)).cards)]
            now = self._resources.clock.now()
            parts = await self._database.read(registry.home().page, request, channels, now)
            return [(address, await self._shortened(cards, address)) for address, cards in parts]
        return [(request.destination, _refusal(APOLOGY).cards)]

    async def suggest(self, command: str, typed: str, destination: str) -> list[str]:
        from bot.commands.completions import complete

        with logged(log, "Completing a name"):
            *done, last = (name.strip() for name in typed.split(";"))
            if kind := COMMANDS[command].arguments[0].complete:
                found = await self._database.read(complete, kind, last[:MAX_TEXT], destination)
                return ["; ".join([*done, name]) for name in found]
        return []

    async def preview(self, link: str) -> Card | None:
        """Return a stored paper's card. It never asks arXiv, since previews have no rate limit."""
        from bot.papers.paper_cards import stored_card

        with logged(log, "Previewing a link"):
            if ref := parse_id(link):
                return await self._database.read(stored_card, ref, self._resources.clock.now())
        return None

    async def set_installed(self, platform: str, workspace: str, installed: bool) -> None:
        if not workspace:
            return
        database, removed_at = self._database, None if installed else self._resources.clock.now()
        with logged(log, "Noting an installation"):
            await database.write(destinations.set_removed, platform, workspace, removed_at)
            if not installed:
                await database.write(workspaces.leave, platform, workspace)
            elif not await self._outbox.workspaces.admit(platform, workspace):
                log.warning("%s", workspaces.not_served(workspace))

    async def move(self, old: str, new: str) -> None:
        with logged(log, "Moving a destination"):
            await self._database.write(destinations.move, old, new)


def load_handler(name: str) -> Callable[[Context], Awaitable[Reply]]:
    """Import a handler by its "module:function" name. `make check` tests each one's signature."""
    return cast("Callable[[Context], Awaitable[Reply]]", resolve_name(name))


def _to_parent_list(tx: Tx, request: Request) -> Request:
    """Point a request from a thread without a list at its channel's list, if there is one."""
    if destinations.get(tx, request.destination) or not destinations.get(tx, request.parent):
        return request
    return replace(request, destination=request.parent)


def _person(request: Request) -> str:
    """Return who asks, apart from anyone with that id elsewhere. Empty for the operator."""
    return request.user and beside(request.destination, request.user)


def _refusal(reason: str, exit_status: int = 1) -> Reply:
    return Reply((note(reason, tone=Tone.WARNING),), exit_status=exit_status)


def admit(tx: Tx, request: Request, now: datetime) -> bool:
    """Record a request, or return False for a repeat, which may have reached another replica."""
    person = _person(request)
    recent = requests.recent(tx, person, now - timedelta(minutes=1))
    key = beside(request.destination, request.event or secrets.token_hex(12))
    press = f"{request.destination} {request.call.encode()}" if request.pressed else ""
    if requests.seen(tx, key):
        return False
    if press and recent and recent[-1].press == press and now - recent[-1].at < DOUBLE_CLICK:
        return False
    if len(recent) >= PER_MINUTE:
        raise BadInput(f"That is more than {PER_MINUTE} commands in a minute. Try again shortly.")
    requests.record(tx, person, requests.Event(key, press, now))
    return True
