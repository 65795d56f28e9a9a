"""Turns Slack's commands, buttons and events into calls on the Desk."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from bot.base.abilities import HomePages
from bot.chat import dialogs
from bot.chat.late import INTERRUPTED, SlowAnswer, deadline
from bot.chat.previews import LOOK_UP, previews
from bot.chat.slack import blocks, dialog, files, home, markup
from bot.chat.slack.answers import MAX_MESSAGES, Origin, answer
from bot.chat.slack.api import Json, SlackApi, call
from bot.chat.slack.markup import as_typed, unescape
from bot.commands.catalog import COMMANDS
from bot.commands.parsing import parse_command
from bot.errors import APOLOGY, BadInput, BylineError
from bot.messages import Button, Call, Card, Desk, File, Reply, Request, SendError, Tone, note
from bot.text.dois import parse_id

log = logging.getLogger(__name__)

ANSWER_SECONDS = 29 * 60  # a response_url lasts thirty minutes
ZONE_SECONDS = 1.0  # of the three that a trigger lasts


class SlackListener:
    """Each handler takes a payload that has been acknowledged already."""

    def __init__(self, api: SlackApi, desk: Desk, workspace: str) -> None:
        self._api = api
        self._desk = desk
        self._workspace = workspace

    async def command(self, body: Json) -> None:
        where = (body["user_id"], body["channel_id"], self._workspace)
        origin = Origin(*where, body.get("response_url", ""))
        async with self._reporting_errors(origin):
            asked = parse_command(as_typed(body.get("text") or ""))
            await self._start(asked, origin, body.get("trigger_id", ""), pressed=False)

    async def button(self, body: Json) -> None:
        action = body["actions"][0]
        if not (value := (action.get("selected_option") or action).get("value")):
            return  # a link, which Slack has opened
        channel = _id(body, "channel") or (body.get("container") or {}).get("channel_id", "")
        where = (_id(body, "user"), channel, self._api.team, body.get("response_url", ""))
        origin = Origin(*where, team=body["user"].get("team_id", ""))
        asked = Call.decode(value)
        if (body.get("view") or {}).get("type") == "home":
            asked, channel = home.pressed(asked)
            origin = replace(origin, channel=channel, home=True)
        async with self._reporting_errors(origin):
            await self._start(asked, origin, body.get("trigger_id", ""), pressed=True)

    async def message(self, body: Json) -> None:
        event = body["event"]
        if not markup.is_typed(event) or event["user"] == self._api.user_id:
            return
        where = (event["user"], event["channel"], self._workspace)
        origin = Origin(*where, "", typed=True, thread=event.get("thread_ts", ""))
        async with self._reporting_errors(origin):
            if (asked := markup.call_in(event, self._api.user_id)) is None:
                return
            file = None
            if event.get("files") and asked.command not in COMMANDS:
                raise BadInput("To follow the people in a file, send it with no other words.")
            if event.get("files") and COMMANDS[asked.command].takes_file:
                if len(event["files"]) > 1:
                    raise BadInput("Send one file at a time.")
                file = await files.download(self._api, event["files"][0])
            elif dialogs.for_file(asked):  # which only a command or a button can open
                button = Button("Choose a file", asked, primary=True)
                how = note("Send the file with that message, or choose one.", buttons=[button])
                await self._show(origin, Reply((how,)))
                return
            await self._ask(asked, origin, body.get("event_id", ""), file=file)

    async def mention(self, body: Json) -> None:
        """A question in a thread is answered there, and any other mention in private."""
        event = body["event"]
        if not event.get("user") or event.get("bot_id") or event.get("edited"):
            return
        thread, team = event.get("thread_ts", ""), event.get("user_team", "")
        where = (event["user"], event["channel"], self._workspace, "")
        origin = Origin(*where, typed=bool(thread), thread=thread, team=team)
        text = re.sub(rf"<@{self._api.user_id}(?:\|[^>]*)?>[:,]?", "", event.get("text") or "")
        async with self._reporting_errors(origin):
            asked = Call.of("mention", question=as_typed(text), thread=thread)
            await self._ask(asked, origin, body.get("event_id", ""))

    async def visit(self, body: Json) -> None:
        if body["event"].get("tab") == "home" and isinstance(self._desk, HomePages):
            await home.publish(self._api, self._desk, body["event"]["user"])

    async def arrival(self, body: Json) -> None:
        """Byline greets a channel that it has joined."""
        event = body["event"]
        if event.get("user") == self._api.user_id:
            await self.greet(event["channel"], event=body.get("event_id", ""))

    async def greet(self, channel: str, installer: str = "", event: str = "") -> bool:
        """Greet a channel, or an installer in their direct messages. Returns whether it did."""
        origin = Origin(installer or self._api.user_id, channel, self._workspace, "")
        request = Request(
            Call("welcome"),
            self._api.prefix + channel,
            origin.user,
            direct=bool(installer),
            workspace=self._workspace,
            event=event,
        )
        if (reply := await self._desk.answer(request)) and reply.public:
            with suppress(SendError):
                await answer(self._api, origin, reply)
                return True
        return False

    async def submission(self, body: Json) -> None:
        form = dialog.Submission(body["view"])
        if form.errors:
            return  # the acknowledgement has shown them
        async with self._reporting_errors(form.origin):
            file = await files.download(self._api, form.upload) if form.upload else form.pasted
            event = body.get("trigger_id") or _id(body, "view")
            await self._ask(form.call, form.origin, event, file=file)

    async def links(self, body: Json) -> None:
        event = body["event"]
        urls = (link["url"] for link in event.get("links") or ())
        refs = {url: ref for url in urls if (ref := parse_id(unescape(url)))}
        poster = Request(
            LOOK_UP,
            f"{self._api.prefix}{event.get('channel')}",
            user=event.get("user") or "nobody",  # an app's message; no user would be the operator
            workspace=self._workspace,
            event=body.get("event_id", ""),
        )
        # Slack also reports links in a draft, as it is typed. Those must not use up the allowance.
        asker = None if event.get("source") == "composer" else poster
        found = await previews(self._desk, list(refs.values()), asker)
        if isinstance(found, dict):
            first_url = {ref: url for url, ref in reversed(refs.items())}
            await self._unfurl(event, {first_url[r]: card for r, card in found.items() if card})

    async def move(self, body: Json) -> None:
        old, new = body["event"]["old_channel_id"], body["event"]["new_channel_id"]
        await self._desk.move(self._api.prefix + old, self._api.prefix + new)

    async def _start(self, asked: Call, origin: Origin, trigger: str, pressed: bool) -> None:
        zone = ""
        if asked.command == "setup":
            with suppress(TimeoutError):
                async with asyncio.timeout(ZONE_SECONDS):
                    zone = (await self._api.member(origin.user, origin.team)).timezone
        if opened := dialogs.for_file(asked) or dialogs.opened_by(
            asked, pressed=pressed, zone=zone
        ):
            view = dialog.view(opened, origin)
            await call(self._api.web.views_open(trigger_id=trigger, view=view))
        else:
            await self._ask(asked, origin, trigger, pressed=pressed)

    async def _ask(
        self,
        asked: Call,
        origin: Origin,
        event: str,
        pressed: bool = False,
        file: File | None = None,
    ) -> None:
        channel = (
            await self._api.direct_channel(origin.user) if asked.flag("me") else origin.channel
        )
        member = await self._api.member(origin.user, origin.team)
        direct = asked.flag("me") or await self._api.is_direct_with(channel, origin.user)
        # The tab may have stood open since before they left.
        if origin.home and not direct and channel not in await self._api.channels_of(origin.user):
            raise BadInput("You are no longer in that channel, so nothing was changed.")
        waiting = SlowAnswer(lambda reason: self._show(origin, Reply((note(reason),))))
        request = Request(
            asked,
            self._api.prefix + channel,
            user=origin.user,
            direct=direct,
            workspace=origin.workspace,
            event=event,
            pressed=pressed,
            file=file,
            waiting=waiting,
        )
        async with deadline(ANSWER_SECONDS):
            reply = await self._desk.answer(self._api.described(request, member))
        if reply is None:
            return
        if channel != origin.channel:  # a personal list is not this channel's business
            reply = replace(reply, public=False)
        try:
            await self._show(origin, reply, MAX_MESSAGES - waiting.told)
        except SendError as error:
            log.warning("Could not answer %s in Slack: %s", asked.command, error)

    async def _show(self, origin: Origin, reply: Reply, most: int = MAX_MESSAGES) -> None:
        if origin.home and isinstance(self._desk, HomePages) and not (reply.public or reply.file):
            await home.publish(self._api, self._desk, origin.user, reply, origin.channel)
        else:
            await answer(self._api, origin, reply, most)

    async def _unfurl(self, event: Json, cards: dict[str, Card]) -> None:
        unfurls = {url: {"blocks": blocks.preview(card)} for url, card in cards.items()}
        if not unfurls:
            return
        if event.get("unfurl_id") and event.get("source"):
            where = {"unfurl_id": event["unfurl_id"], "source": event["source"]}
        else:
            where = {"channel": event.get("channel"), "ts": event.get("message_ts")}
        try:
            await call(self._api.web.chat_unfurl(unfurls=unfurls, **where))
        except SendError as error:
            log.warning("Could not show a link's preview in Slack: %s", error)

    @asynccontextmanager
    async def _reporting_errors(self, origin: Origin) -> AsyncIterator[None]:
        try:
            yield
        except BylineError as error:
            await self._warn(origin, str(error))
        except asyncio.CancelledError:
            await self._warn(origin, INTERRUPTED)
            raise
        except Exception:
            log.exception("A request from Slack failed")
            await self._warn(origin, APOLOGY)

    async def _warn(self, origin: Origin, problem: str) -> None:
        with suppress(SendError):
            await self._show(origin, Reply((note(problem, tone=Tone.WARNING),)))


def _id(body: Json, part: str) -> str:
    return str((body.get(part) or {}).get("id", ""))
