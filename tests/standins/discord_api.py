"""The Discord stand-in's REST routes."""

import asyncio
import json
import time
from collections import deque

from aiohttp import web

from bot.messages import File
from tests.standins import discord_rules as rules
from tests.standins.discord_forums import Forums
from tests.standins.discord_messages import EPHEMERAL, Message, pinged
from tests.standins.discord_rules import Refused
from tests.standins.discord_world import (
    DM,
    EMBED,
    FORUM,
    MENTION_EVERYONE,
    SEND,
    SEND_IN_THREADS,
    START_THREADS,
    THREAD,
    VIEW,
    Channel,
)

API = "/api/v10"
MESSAGE = "/channels/{channel_id}/messages/{message_id}"
WEBHOOK = "/webhooks/{webhook_id}/{webhook_token}"
ACK_SECONDS = 3


def reply(body, status=200, **headers):
    # The SDK reads JSON only if no charset follows the type.
    headers |= {"Content-Type": "application/json", "Via": "1.1 stand-in"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


class Api(Forums):
    def __init__(self, validate):
        super().__init__()
        self.validate = validate and rules.SPEC.exists()
        self.nonce_seconds = 180.0
        self.retry_after = 0.05
        self.limit_is_global = False
        self.history_readable = True
        self.fault = None  # called without arguments for each post; returns a kind or None
        self.faults = []  # the kinds injected so far
        self.absent = set()  # route templates that answer 404, as a lesser server's would
        self.broken = {}  # by (method, route template): the status and error code to answer
        self.requests = []  # (method, route template)
        self.pings = []
        self.commands = []
        self.application = {}  # fields to add to the application's description
        self._faults = deque()
        self._nonces, self._answers, self._uploads = {}, {}, {}

    def app(self):
        app = web.Application(client_max_size=32 * 2**20)
        app.router.add_get("/gateway", self._socket)
        app.router.add_get("/attachments/{id}", self._download)
        for method, path, handler in [
            ("GET", "/users/@me", lambda: self.bot),
            ("GET", "/users/@me/guilds", lambda limit: [{"id": self.guild}] * self.installed),
            ("POST", "/users/@me/channels", self._open_direct),
            ("GET", "/oauth2/applications/@me", self._application),
            ("GET", "/gateway/bot", self._gateway),
            ("GET", "/applications/{application_id}/commands", lambda **_: self.commands),
            ("PUT", "/applications/{application_id}/commands", self._register),
            ("GET", "/guilds/{guild_id}/roles", lambda **_: self.roles()),
            ("GET", "/guilds/{guild_id}/members/{user_id}", self._member),
            ("GET", "/guilds/{guild_id}", lambda **_: {"id": self.guild, "owner_id": self.owner}),
            ("GET", "/channels/{channel_id}", self._describe),
            ("GET", "/channels/{channel_id}/messages", self._history),
            ("POST", "/channels/{channel_id}/messages", self._post),
            ("PATCH", MESSAGE, self._edit),
            ("POST", MESSAGE + "/crosspost", self._crosspost),
            ("POST", "/channels/{channel_id}/threads", self._open_post),
            ("GET", "/channels/{channel_id}/threads/archived/public", self._archived_threads),
            ("GET", "/guilds/{guild_id}/threads/active", self._active_threads),
            ("POST", MESSAGE + "/threads", self._start_thread),
            ("POST", "/interactions/{interaction_id}/{interaction_token}/callback", self._callback),
            ("POST", WEBHOOK, self._follow_up),
            ("PATCH", WEBHOOK + "/messages/@original", self._edit_original),
            ("DELETE", WEBHOOK + "/messages/@original", self._delete_original),
        ]:
            app.router.add_route(method, API + path, self._endpoint(method, path, handler))
        return app

    def _endpoint(self, method, path, handler):
        async def serve(request):
            self.requests.append((method, path))
            if path in self.absent:
                return reply({"code": 0, "message": "404: Not Found"}, 404)
            if fault := self.broken.get((method, path)):
                return reply({"code": fault[1], "message": "Refused"}, fault[0])
            try:
                signed = request.headers.get("Authorization") == f"Bot {self.token}"
                if not signed and "_token}" not in path:
                    raise Refused(401, 0, "401: Unauthorized")
                arguments = {**request.query, **request.match_info}
                if method in ("POST", "PUT", "PATCH") and handler != self._crosspost:
                    arguments["body"], arguments["files"] = await _read(request)
                    if self.validate:
                        rules.check_schema(method, path, arguments["body"])
                if handler in (self._post, self._open_post):
                    return await self._post_or_fail(request, handler, arguments)
                result = handler(**arguments)
                return web.Response(status=204) if result is None else reply(result)
            except Refused as refusal:
                self.refusals.append(f"{method} {path}: {refusal.code} {refusal}")
                return reply({"code": refusal.code, "message": str(refusal)}, refusal.status)

        return serve

    def _application(self):
        about = {"id": self.bot["id"], "name": "Byline", "description": "", "icon": None}
        about |= {"bot_public": False, "bot_require_code_grant": False, "verify_key": ""}
        return about | {"owner": self.bot, "flags": 0} | self.application

    def _gateway(self):
        limit = {"total": 1000, "remaining": self.identifies_left, "reset_after": 3_600_000}
        limit["max_concurrency"] = self.max_concurrency
        return {"url": self.gateway_url, "shards": self.shards, "session_start_limit": limit}

    def _register(self, application_id, body, files):
        if application_id != self.bot["id"]:
            raise Refused(403, 50001, "Missing Access")
        rules.check_commands(body)
        added = {"application_id": application_id, "version": self.new_id(), "nsfw": False}
        self.commands = [{"id": self.new_id(), "description": ""} | added | c for c in body]
        return self.commands

    def direct_channel(self, user):
        for channel in self.channels.values():
            if channel.recipient == user:
                return channel.id
        channel = Channel(self.new_id(), "", DM, recipient=user)
        self.channels[channel.id] = channel
        return channel.id

    def _open_direct(self, body, files):
        if str(body["recipient_id"]) not in self.users:
            raise Refused(404, 10013, "Unknown User")
        return self._describe(self.direct_channel(str(body["recipient_id"])))

    def _visible(self, channel_id):
        rules.require(channel_id.isdecimal(), "channel_id is not a snowflake")
        if (channel := self.channels.get(channel_id)) is None:
            raise Refused(404, 10003, "Unknown Channel")
        if channel.kind != DM and not (self.installed and self.granted(channel) & VIEW):
            raise Refused(403, 50001, "Missing Access")
        return channel

    def _member(self, guild_id, user_id):
        user = self.bot if user_id == self.bot["id"] else self.users.get(user_id)
        if guild_id != self.guild or not user:
            raise Refused(404, 10007, "Unknown Member")
        return self.member(user)

    def _describe(self, channel_id):
        return self.channel_payload(self._visible(channel_id))

    def _history(self, channel_id, limit="50", after=None):
        history, limit = self._visible(channel_id).history, int(limit)
        rules.require(1 <= limit <= 100, "limit is from 1 to 100")
        page = [m for m in history if int(m.id) > int(after)][:limit] if after else history[-limit:]
        return [message.payload() for message in reversed(page)] if self.history_readable else []

    async def _post_or_fail(self, request, post, arguments):
        kind = self._faults.popleft() if self._faults else self.fault and self.fault()
        self.faults += [kind] if kind else []
        match kind:
            case None:
                return reply(post(**arguments))
            case "429":
                body = {"retry_after": self.retry_after, "global": self.limit_is_global}
                return reply(body | {"message": "You are being rate limited."}, 429)
            case "500":
                return reply({"code": 0, "message": "500: Internal Server Error"}, 500)
            case "payload":
                return reply({"code": 50035, "message": "Invalid Form Body"}, 400)
            case (int() as status, int() as code):
                return reply({"code": code, "message": "Refused"}, status)
            case "lost":
                post(**arguments)
            case "hang":
                while request.transport:  # until the client gives up
                    await asyncio.sleep(0.05)
            case _:
                raise ValueError(f"no such fault: {kind}")
        if request.transport:
            request.transport.abort()
        return web.Response(status=503)

    def _post(self, channel_id, body, files):
        channel = self._visible(channel_id)
        needed = (SEND_IN_THREADS if channel.kind == THREAD else SEND) | EMBED
        if self.granted(channel) & needed != needed:
            if channel.kind == DM:
                raise Refused(403, 50007, "Cannot send messages to this user")
            raise Refused(403, 50013, "Missing Permissions")
        if channel.kind == FORUM:
            raise Refused(400, 50008, "Cannot send messages in a non-text channel")
        rules.check_message(body, files)
        nonce = body.get("nonce")
        sent, message = self._nonces.get(nonce, (None, None))
        if not (
            sent and body.get("enforce_nonce") and time.monotonic() - sent < self.nonce_seconds
        ):
            message = self._say(channel_id, body, files, private=False)
            if nonce:
                self._nonces[nonce] = time.monotonic(), message
        elif message not in self.channels[message.channel].history:
            raise Refused(404, 10008, "Unknown Message")
        return message.payload() | {"nonce": nonce}

    def _message(self, channel_id, message_id):
        rules.require(message_id.isdecimal(), "message_id is not a snowflake")
        for message in self._visible(channel_id).history:
            if message.id == message_id:
                return message
        raise Refused(404, 10008, "Unknown Message")

    def _edit(self, channel_id, message_id, body, files):
        message = self._message(channel_id, message_id)
        if message.author is not self.bot:
            raise Refused(403, 50005, "Cannot edit a message authored by another user")
        rules.check_message(message.body | body, files)
        message.body = message.body | body
        return message.payload()

    def _start_thread(self, channel_id, message_id, body, files):
        message, channel = self._message(channel_id, message_id), self.channels[channel_id]
        if channel.kind in (DM, THREAD):
            raise Refused(400, 50024, "Cannot execute action on this channel type")
        if not self.granted(channel) & START_THREADS:
            raise Refused(403, 50013, "Missing Permissions")
        if message_id in self.channels:
            raise Refused(400, 160004, "A thread has already been created for this message")
        rules.within(body.get("name"), 100, "name", least=1)
        self._require_room_for_thread()
        self.channels[message_id] = Channel(message_id, body["name"], THREAD, channel_id, message)
        self.channels[message_id].owner = self.bot["id"]
        self.dispatch("THREAD_CREATE", self._describe(message_id))
        return self._describe(message_id)

    def _say(self, channel_id, body, files, private):
        message = Message(self.new_id(), channel_id, self.bot, body, files, private)
        if not private:
            self.channels[channel_id].history.append(message)
            self.pings += [who for who in pinged(body) if self._notifies(who, channel_id)]
        return message

    def _notifies(self, who, channel_id):
        if not who.startswith("&"):
            return True
        role, granted = self.named_roles.get(who[1:]), self.granted(self.channels[channel_id])
        return role and (role["mentionable"] or granted & MENTION_EVERYONE)

    def _callback(self, interaction_id, interaction_token, body, files, with_response="0"):
        answer, now = self._answers.get(interaction_token), time.monotonic()
        if answer and answer.ack_seconds is not None:
            raise Refused(400, 40060, "Interaction has already been acknowledged.")
        if (
            not answer
            or answer.payload["id"] != interaction_id
            or now - answer.started > ACK_SECONDS
        ):
            raise Refused(404, 10062, "Unknown interaction")
        kind, data = body["type"], body.get("data") or {}
        # Types 6 and 7, which edit the message that a button is on, are left out on purpose.
        allowed = {4: (8,), 5: (4, 5)}.get(answer.payload["type"], (4, 5, 9))
        rules.require(kind in allowed, f"type {kind}")
        if kind == 9:
            rules.check_modal(data)
            answer.dialog = data
        elif kind == 8:
            rules.check_choices(data["choices"])
            answer.choices = [choice["value"] for choice in data["choices"]]
        else:
            if kind == 4:
                rules.check_message(data, files)
            private = bool(data.get("flags", 0) & EPHEMERAL)
            answer.original = self._say(answer.payload["channel_id"], data, files, private)
            answer.thinking = kind == 5
        answer.ack_seconds = now - answer.started
        if answer.original:
            answer.original.ack_seconds = answer.ack_seconds
        return {"interaction": {"id": interaction_id, "type": answer.payload["type"]}}

    def _acknowledged(self, webhook_id, token, *, original=False):
        answer = self._answers.get(token)
        if webhook_id != self.bot["id"] or not answer or answer.ack_seconds is None:
            raise Refused(404, 10015, "Unknown Webhook")
        if time.monotonic() - answer.started > 15 * 60:
            raise Refused(401, 50027, "Invalid Webhook Token")
        if original and answer.original is None:
            raise Refused(404, 10008, "Unknown Message")
        return answer

    def _follow_up(self, webhook_id, webhook_token, body, files, **query):
        answer = self._acknowledged(webhook_id, webhook_token)
        if answer.thinking:  # it takes the place of the spinner, and is as private as that was
            return self._edit_original(webhook_id, webhook_token, body, files)
        rules.check_message(body, files)
        private = bool(body.get("flags", 0) & EPHEMERAL)
        answer.followups.append(self._say(answer.payload["channel_id"], body, files, private))
        answer.followups[-1].ack_seconds = answer.ack_seconds
        return answer.followups[-1].payload()

    def _edit_original(self, webhook_id, webhook_token, body, files):
        answer = self._acknowledged(webhook_id, webhook_token, original=True)
        body = answer.original.body | body
        rules.check_message(body, files)
        answer.original.body, answer.original.files, answer.thinking = body, files, False
        return answer.original.payload()

    def _delete_original(self, webhook_id, webhook_token):
        answer = self._acknowledged(webhook_id, webhook_token, original=True)
        if not answer.original.private:
            self.delete(answer.original)
        answer.original, answer.thinking = None, False

    def delete(self, message):
        self.channels[message.channel].history.remove(message)

    async def _socket(self, request):
        self.requests.append(("GET", "/gateway"))
        if "/gateway" in self.absent:
            raise web.HTTPNotFound
        return await self.serve_gateway(request)

    async def _download(self, request):
        self.requests.append(("GET", "/attachments/{id}"))
        if "/attachments/{id}" in self.absent:
            raise web.HTTPNotFound
        return web.Response(body=self._uploads[request.match_info["id"]])


async def _read(request):
    if request.content_type != "multipart/form-data":
        return await request.json(), []
    form = await request.post()
    parts = [part for name, part in form.items() if name.startswith("files[")]
    return json.loads(form["payload_json"]), [File(p.filename, p.file.read()) for p in parts]
