"""A strict Slack on loopback, for the unmodified SDK, with methods to act as its users."""

import asyncio
import json
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from email.utils import formatdate

from aiohttp import web

from bot.chat.slack.setup import manifest
from bot.messages import File
from tests.standins import slack_blocks
from tests.standins.slack_blocks import Refused, require
from tests.standins.slack_workspace import BOT_USER, METHODS, TEAM, Message, Throttled, Workspace

ACK_SECONDS = 3
RESPONSE_USES = 5


@dataclass(eq=False)
class Answer:
    """All that came of one command or press. It grows if more arrives."""

    slack: Workspace = field(repr=False)
    channel: str
    user: str
    start: int  # how many messages there were before
    pressed: Message | None = None
    envelope: dict = field(default_factory=dict, repr=False)
    messages: list = field(default_factory=list)
    ack_seconds: float | None = None
    dialog: dict | None = None
    errors: dict = field(default_factory=dict)  # shown in a dialog
    uses: int = 0  # of its response_url
    end: int | None = None

    @property
    def text(self):
        return "\n".join([*(message.text for message in self.messages), *self.errors.values()])

    @property
    def buttons(self):
        return [label for message in self.messages for label in message.buttons]

    @property
    def options(self):
        return [label for message in self.messages for label in message.options]

    @property
    def private(self):
        return all(message.private for message in self.messages)

    @property
    def files(self):
        seen = (self.channel, self.slack.direct_channel(self.user))
        during = self.slack.posted[self.start : self.end]
        return [file for message in during if message.channel in seen for file in message.files]


class SlackStandIn(Workspace):
    bot_token = "xoxb-stand-in"
    app_token = "xapp-stand-in"

    def __init__(self, team=TEAM):
        super().__init__(manifest()["oauth_config"]["scopes"]["bot"], team)
        self.events = set(manifest()["settings"]["event_subscriptions"]["bot_events"])
        self.refusals = []  # what Slack itself would refuse; injected faults are not among them
        self.faults = []  # the kinds injected so far
        self.fault = None  # called without arguments for each post; returns a kind or None
        self.broken = {}  # by API method or "response_url": a kind, or one of Slack's error codes
        self.calls = []  # API methods, "response_url" and "download"
        self.retry_after = 1
        self.settle = 0.1  # the silence that ends an answer of several messages
        self.sockets = []
        self._planned = deque()
        self._answers = {}
        self._acks = defaultdict(asyncio.Queue)
        self._downloads = {}
        self._turn = 0
        self._first = self  # the workspace whose server this is

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_get("/socket", self._socket)
        app.router.add_post("/respond/{id}", self._respond)
        app.router.add_post("/upload/{id}", self._upload)
        app.router.add_get("/download/{id}", self._download)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.api_url = f"{self.url}/api/"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @property
    def env(self):
        return {
            "SLACK_BOT_TOKEN": self.bot_token,
            "SLACK_APP_TOKEN": self.app_token,
            "BYLINE_SLACK_API_URL": self.api_url,
        }

    def new_id(self, prefix):
        """Channels, users and groups are numbered within a workspace, so that their ids recur."""
        if len(prefix) > 1 or prefix == "F":
            return Workspace.new_id(self._first, prefix)
        return super().new_id(prefix)

    def use_first_manifest(self):
        """As an app that was installed from Byline 0.1."""
        self.scopes.remove("usergroups:read")
        self.events -= {"app_home_opened", "member_joined_channel", "message.im"}
        self.home_enabled = False

    def fail_next(self, kind, times=1):
        """For chat.postMessage: "429", "500", "lost", "hang" or "payload"."""
        self._planned.extend([kind] * times)

    async def wait_for(self, predicate, timeout=30):
        deadline = time.monotonic() + timeout
        while not (result := predicate()):
            assert time.monotonic() < deadline, f"waited in vain; refusals: {self.refusals}"
            await asyncio.sleep(0.005)
        return result

    async def connected(self, count=1, timeout=30):
        await self.wait_for(lambda: len(self.sockets) >= count, timeout)

    async def refresh(self):
        """Ask for new connections, as Slack does every few hours, and wait for them."""
        old = list(self.sockets)
        for socket in old:
            await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
        await self.wait_for(lambda: sum(one not in old for one in self.sockets) >= len(old))

    async def command(self, text, *, channel, user, file=None, wait=True, escape=True):
        """`file` is a File or (name, bytes). `escape=False` lets `text` hold Slack's markup."""
        if escape:
            text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        answer = Answer(self, channel, user, len(self.posted))
        if channel in self.channels:
            self.channels[channel].people.add(user)
        where = {"team_id": self.team, "channel_id": channel, "user_id": user}
        payload = {"command": "/papers", "text": text, **where}
        await self._interact(answer, "slash_commands", payload, wait)
        return await self.submit(answer, file=file) if file and answer.dialog else answer

    async def press(self, source, label, *, user, nth=0, wait=True):
        """Press a button, or choose from a menu."""
        message, button = [
            (message, action)
            for message in (source.messages if isinstance(source, Answer) else [source])
            for name, action in _controls(message.body)
            if name == label
        ][nth]
        assert message.only_for in ("", user), "this user cannot see that message"
        answer = Answer(self, message.channel, user, len(self.posted), pressed=message)
        payload = {
            "type": "block_actions",
            "team": {"id": self.team},
            "user": {"id": user, "team_id": self.users.get(user, {}).get("team_id", self.team)},
            "channel": {"id": message.channel},
            "container": {"message_ts": message.id, "is_ephemeral": message.private},
            "actions": [{"block_id": "auto", "action_id": "auto", **button}],
        }
        return await self._interact(answer, "interactive", payload, wait and "url" not in button)

    async def open_home(self, user):
        """Returns the tab, once it has been published anew."""
        before, where = self.homes.get(user), self.direct_channel(user)
        await self.event("app_home_opened", user=user, channel=where, tab="home")
        return await self._new_home(user, before)

    async def press_at_home(self, label, *, user, nth=0):
        """Such a press has no channel and no response_url. Returns the tab as it is afterwards."""
        before = self.homes[user]
        button = [action for name, action in _controls(before.body) if name == label][nth]
        payload = {
            "type": "block_actions",
            "team": {"id": self.team},
            "user": {"id": user, "team_id": self.team},
            "trigger_id": self.new_id("trigger"),
            "container": {"type": "view", "view_id": before.id},
            "view": before.body | {"id": before.id},
            "actions": [{"block_id": "auto", "action_id": "auto", **button}],
        }
        await self.deliver(self._envelope("interactive", payload))
        return await self._new_home(user, before)

    async def _new_home(self, user, before):
        return await self.wait_for(lambda: self.homes.get(user) is not before and self.homes[user])

    async def write(self, text, *, user, file=None, wait=True, event_id=None, **fields):
        """A direct message to the bot. Returns the messages that the bot then posts there."""
        channel, start = self.direct_channel(user), len(self.direct_messages(user))
        if file:
            fields |= {"subtype": "file_share", "files": [self._store(file, None)]}
        where = {"channel": channel, "channel_type": "im", "ts": f"{time.time():.6f}"}
        if "message.im" in self.events and "im:history" in self.scopes:
            await self.event("message", event_id, user=user, text=text, **where, **fields)
        if wait:
            await self.wait_for(lambda: any(m.body for m in self.direct_messages(user)[start:]))
        await asyncio.sleep(self.settle)
        return self.direct_messages(user)[start:]

    async def invite(self, channel, *, user, event_id=None):
        """Someone invites the bot."""
        self.allow(channel)
        who = {"user": BOT_USER, "inviter": user}
        await self.event("member_joined_channel", event_id, channel=channel, **who)

    async def submit(self, answer, *, file=None, paste=None, size=None, **typed):
        """Submit an answer's dialog, with any fields given by name. `size` misstates the file's."""
        state = {}
        for block in answer.dialog["blocks"]:
            element = block["element"]
            if element["type"] == "file_input":
                value = {"files": [self._store(file, size)] if file else []}
            elif element["type"] == "checkboxes":
                value = {"selected_options": element.get("initial_options", [])}
            elif element["type"] == "static_select":
                options = {option["value"]: option for option in element["options"]}
                chosen = typed.pop(block["block_id"], None)
                value = {
                    "selected_option": options[chosen] if chosen else element["initial_option"]
                }
            else:
                text = paste if element.get("multiline") else element.get("initial_value")
                value = {"value": typed.pop(block["block_id"], text) or None}
                assert len(value["value"] or "") <= element.get("max_length", 3000)
            assert block.get("optional") or any(value.values()), f"{block['block_id']} is required"
            state[block["block_id"]] = {element["action_id"]: {"type": element["type"], **value}}
        assert not typed, f"the dialog has no field {list(typed)}"
        payload = {
            "type": "view_submission",
            "team": {"id": self.team},
            "user": {"id": answer.user, "team_id": self.team},
            "trigger_id": self.new_id("trigger"),
            "view": answer.dialog
            | {"state": {"values": state}, "app_installed_team_id": self.team},
        }
        answer.end = None
        answer.ack_seconds, reply = await self.deliver(self._envelope("interactive", payload))
        answer.errors = reply.get("errors", {})
        assert answer.errors.keys() <= state.keys(), "an error names no block of the dialog"
        return await self._settled(answer, lambda: answer.messages or answer.errors)

    async def event(self, type, event_id=None, **fields):
        if type != "message" and type not in self.events:
            return
        payload = {
            "type": "event_callback",
            "team_id": self.team,
            "event": {"type": type, **fields},
        }
        payload |= {"event_id": event_id or self.new_id("Ev"), "event_time": int(self.now())}
        payload["authorizations"] = [{"team_id": self.team, "user_id": BOT_USER, "is_bot": True}]
        await self.deliver(self._envelope("events_api", payload))

    async def share(self, *urls, channel, user, event_id=None, source="conversations_history"):
        """Someone posts links; their previews arrive in `unfurls`."""
        links = [{"domain": "arxiv.org", "url": url} for url in urls]
        where = {"channel": channel, "unfurl_id": f"unfurl-{channel}", "source": source}
        await self.event("link_shared", event_id, user=user, links=links, **where)

    async def deliver(self, envelope):
        """To one of the connections, in turn. Returns the acknowledgement's delay and payload."""
        await self.connected()
        self._first._turn += 1
        sent = time.monotonic()
        await self.sockets[self._first._turn % len(self.sockets)].send_json(envelope)
        arrived, reply = await asyncio.wait_for(self._acks[envelope["envelope_id"]].get(), 30)
        if arrived - sent > ACK_SECONDS:
            self.refusals.append(f"{envelope['type']}: acknowledged after {arrived - sent:.1f} s")
        return arrived - sent, reply

    def _envelope(self, type, payload):
        return {"envelope_id": self.new_id("envelope"), "type": type, "payload": payload}

    def _store(self, file, size):
        name, content = (file.name, file.content) if isinstance(file, File) else file
        id = self.new_id("F")
        self._downloads[id] = content
        address = {"url_private_download": f"{self.url}/download/{id}"}
        return {"id": id, "name": name, "size": size or len(content), **address}

    async def _interact(self, answer, type, payload, wait):
        await self.connected()
        id = self.new_id("trigger")
        self._answers[id] = answer
        self._triggers[id] = (time.monotonic(), answer)
        payload |= {"trigger_id": id, "response_url": f"{self.url}/respond/{id}"}
        answer.envelope = self._envelope(type, payload)
        answer.ack_seconds, _ = await self.deliver(answer.envelope)
        if wait:
            await self._settled(answer, lambda: answer.messages or answer.dialog)
        return answer

    async def _settled(self, answer, begun):
        await self.wait_for(begun)
        count = None
        while count != len(answer.messages):
            count = len(answer.messages)
            await asyncio.sleep(self.settle)
        answer.end = len(self.posted)
        return answer

    async def _socket(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append(socket)
        try:
            async for frame in socket:
                if frame.type is web.WSMsgType.TEXT:
                    ack = json.loads(frame.data)
                    arrival = (time.monotonic(), ack.get("payload") or {})
                    self._acks[ack["envelope_id"]].put_nowait(arrival)
        finally:
            self.sockets.remove(socket)
        return socket

    async def _api(self, request):
        name = request.match_info["method"]
        is_json = request.content_type == "application/json"
        args = {**request.query, **(await request.json() if is_json else await request.post())}
        return await self._holder(request)._call(request, name, args)

    def _holder(self, request):
        """The workspace whose token a request bears."""
        return self

    async def _call(self, request, name, args):
        kind = self.broken.get(name)
        if name == "chat.postMessage" and not kind:
            kind = self._planned.popleft() if self._planned else self.fault and self.fault()

        def run():
            token = self.app_token if name == "apps.connections.open" else self.bot_token
            require("Authorization" in request.headers, "", "not_authed")
            require(request.headers["Authorization"] == f"Bearer {token}", "", "invalid_auth")
            require(args.get("team_id", self.team) == self.team, "", "team_access_not_granted")
            require(name in METHODS, "", "unknown_method")
            function, scope = METHODS[name]
            self.need(scope)
            return function(self, args)

        return await self._serve(request, name, kind, run, refusal_status=200)

    async def _respond(self, request):
        body = await request.json()
        answer = self._answers[request.match_info["id"]]

        def run():
            answer.uses += 1
            require(answer.uses <= RESPONSE_USES, "", "used_url")
            slack_blocks.check_message(body)
            if answer.pressed and body.get("replace_original", True):
                answer.pressed.body = body
                answer.messages.append(answer.pressed)
            else:
                only_for = "" if body.get("response_type") == "in_channel" else answer.user
                answer.messages.append(answer.slack.record(answer.channel, body, only_for))
            answer.messages[-1].ack_seconds = answer.ack_seconds
            return {}

        kind = self.broken.get("response_url")
        return await self._serve(request, "response_url", kind, run, refusal_status=404)

    async def _serve(self, request, name, kind, run, refusal_status):
        self.calls.append(name)
        if kind:
            self.faults.append(kind)
        if kind == "429":
            return _throttled(self.retry_after)
        if kind == "500":
            return web.Response(
                status=500, text="<html>Server Error</html>", content_type="text/html"
            )
        while kind == "hang" and request.transport:  # until the client gives up
            await asyncio.sleep(0.05)
        if kind and kind != "lost":
            code = "invalid_blocks" if kind == "payload" else kind
            return web.json_response({"ok": False, "error": code}, status=refusal_status)
        try:
            headers = {"x-oauth-scopes": ",".join(sorted(self.scopes))}
            headers["Date"] = formatdate(self.now(), usegmt=True)
            response = web.json_response({"ok": True, **run()}, headers=headers)
        except Throttled as throttled:
            response = _throttled(*throttled.args)
        except Refused as refused:
            self.refusals.append(f"{name}: {refused}")
            body = {"ok": False, "error": refused.code, **refused.extra}
            response = web.json_response(body, status=refusal_status)
        if kind == "lost" and request.transport:
            request.transport.abort()
        return response

    async def _upload(self, request):
        id = request.match_info["id"]
        self._uploads[id] = File(self._uploads[id].name, await request.read())
        return web.Response(text="OK")

    async def _download(self, request):
        self.calls.append("download")
        own, id = self._holder(request), request.match_info["id"]
        authorized = request.headers.get("Authorization") == f"Bearer {own.bot_token}"
        if not authorized or "files:read" not in own.scopes or id not in own._downloads:
            self.refusals.append("download: not_authed")
            return web.Response(status=403)
        return web.Response(body=own._downloads[id])


def _throttled(seconds):
    body = {"ok": False, "error": "ratelimited"}
    return web.json_response(body, status=429, headers={"Retry-After": str(seconds)})


def _controls(body):
    """Each button's and option's label, with the action that Slack reports for it."""
    for button in slack_blocks.buttons(body):
        yield button["text"]["text"], button
    for menu, option in slack_blocks.options(body):
        yield option["text"]["text"], {"type": menu["type"], "selected_option": option}
