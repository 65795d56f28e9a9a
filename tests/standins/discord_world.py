"""The Discord stand-in's one server, and the gateway that tells the bot about it."""

import asyncio
import base64
import time
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

VIEW, SEND, EMBED, ATTACH, HISTORY = 1 << 10, 1 << 11, 1 << 14, 1 << 15, 1 << 16
MANAGE_CHANNELS, START_THREADS, SEND_IN_THREADS = 1 << 4, 1 << 35, 1 << 38
EVERYONE = VIEW | SEND | EMBED | ATTACH | HISTORY | START_THREADS | SEND_IN_THREADS
PRIVILEGED_INTENTS = 1 << 1 | 1 << 8 | 1 << 15
MENTION_EVERYONE = 1 << 17
TEXT, DM, CATEGORY, NEWS, THREAD, FORUM = 0, 1, 4, 5, 11, 15
REQUIRES_TAG = 1 << 4
DISCORD_EPOCH_MS = 1_420_070_400_000
LONG_AGO = "2025-01-01T00:00:00+00:00"


@dataclass
class Channel:
    id: str
    name: str
    kind: int = TEXT
    parent: str = ""  # of a thread
    starter: object = None  # the message that a thread was started from
    recipient: str = ""  # of direct messages
    denied: int = 0  # to the bot
    history: list = field(default_factory=list)
    hidden_from: set = field(default_factory=set)  # users
    allowed: int = 0  # to the bot, beyond what everyone may do
    owner: str = ""  # who started a thread
    archived_at: str = ""
    flags: int = 0
    tags: dict = field(default_factory=dict)  # a forum's, or those on its post: names by id


class World:
    def __init__(self):
        self._last_id = 0
        self.bot = self.new_user("Byline") | {"bot": True}
        self.token = base64.b64encode(self.bot["id"].encode()).decode().rstrip("=") + ".stand.in"
        self.guild = self.new_id()
        self.owner, self._admin_role = "1", self.new_id()
        self.gateway_url = ""
        self.installed = True
        self.channels, self.users, self.admins = {}, {}, set()
        self.readers = set()  # users who may not write
        self.named_roles, self.roles_held = {}, {}  # by id; the ids that each user has
        self.shards = self.max_concurrency = 1
        self.shard_of = {}  # by outbox
        self.intents = 0
        self.refusals = []
        self.identifies = 0
        self.identifies_left = 1000
        self.sessions = []  # an outbox for each identified socket
        self._sockets = set()
        self._shard_of_session = {}
        self._sequence = 0

    def new_id(self):
        now = (int(time.time() * 1000) - DISCORD_EPOCH_MS) << 22
        self._last_id = max(self._last_id + 1, now)
        return str(self._last_id)

    def new_user(self, name):
        return {"id": self.new_id(), "username": name, "discriminator": "0", "avatar": None}

    joined_at = LONG_AGO  # when the bot was invited
    locale = "en-US"  # every user's language

    def granted(self, channel):
        channel = self.channels[channel.parent or channel.id]
        return EVERYONE & ~channel.denied | channel.allowed

    def member(self, user):
        roles = self.roles_held.get(user["id"], []) + [self._admin_role] * (
            user["id"] in self.admins
        )
        joined_at = self.joined_at if user is self.bot else LONG_AGO
        return {"user": user, "roles": roles, "joined_at": joined_at, "flags": 0}

    def roles(self):
        everyone = {"id": self.guild, "name": "@everyone", "permissions": str(EVERYONE)}
        look = {"position": 0, "colors": {"primary_color": 0}}
        admin = {"id": self._admin_role, "name": "Managers", "permissions": str(MANAGE_CHANNELS)}
        return [
            role | look
            for role in (everyone, *[admin] * bool(self.admins), *self.named_roles.values())
        ]

    def channel_payload(self, channel):
        common = {"id": channel.id, "type": channel.kind}
        if channel.kind == DM:
            return common | {"recipients": [self.users[channel.recipient]]}
        common |= {"guild_id": self.guild, "name": channel.name}
        if channel.kind == THREAD:
            about = {"archived": bool(channel.archived_at), "auto_archive_duration": 60}
            about["archive_timestamp"] = channel.archived_at or LONG_AGO
            common |= {"message_count": 0, "member_count": 1, "thread_metadata": about}
            return common | {"parent_id": channel.parent, "owner_id": channel.owner or "1"}
        if channel.kind == FORUM:
            plain = {"moderated": False, "emoji_id": None, "emoji_name": None}
            tags = [{"id": id, "name": name, **plain} for id, name in channel.tags.items()]
            common |= {"available_tags": tags, "flags": channel.flags}
        overwrite = {"id": self.bot["id"], "type": 1}
        overwrite |= {"allow": str(channel.allowed), "deny": str(channel.denied)}
        hidden = [
            {"id": u, "type": 1, "allow": "0", "deny": str(VIEW)} for u in channel.hidden_from
        ]
        return common | {"position": 0, "permission_overwrites": [overwrite, *hidden]}

    def guild_payload(self):
        channels = [self.channel_payload(c) for c in self.channels.values() if c.kind != DM]
        return {
            "id": self.guild,
            "name": "A lab",
            "owner_id": self.owner,
            "roles": self.roles(),
            "members": [self.member(self.bot)],
            "channels": [channel for channel in channels if channel["type"] != THREAD],
            "threads": [channel for channel in channels if channel["type"] == THREAD],
        }

    def dispatch(self, event, data, sessions=None):
        self._sequence += 1
        direct = event == "INTERACTION_CREATE" and "guild_id" not in data
        for outbox in self.sessions if sessions is None else sessions:
            if sessions or self._hears(outbox, "0" if direct else self.guild):
                outbox.put_nowait({"op": 0, "t": event, "s": self._sequence, "d": data})

    def _hears(self, outbox, guild):
        """A server belongs to one shard, and direct messages go to the first."""
        number, count = self.shard_of[outbox]
        return (int(guild) >> 22) % count == number

    def interrupt(self, *, resumable):
        """Ask the bot to reconnect, or tell it that its session is over."""
        for outbox in self.sessions:
            outbox.put_nowait({"op": 7, "d": None} if resumable else {"op": 9, "d": False})
        self.sessions.clear()

    async def hang_up(self, code=1001):
        await asyncio.gather(*(socket.close(code=code) for socket in self._sockets))

    async def serve_gateway(self, request):
        socket, outbox = web.WebSocketResponse(timeout=0.5), asyncio.Queue()
        await socket.prepare(request)
        self._sockets.add(socket)
        writer = asyncio.create_task(_write(socket, outbox))
        outbox.put_nowait({"op": 10, "d": {"heartbeat_interval": 41250}})
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT and (code := self._receive(frame.json(), outbox)):
                    self.refusals.append(f"gateway closed with {code}")
                    await socket.close(code=code)
        finally:
            writer.cancel()
            self._sockets.discard(socket)
            if outbox in self.sessions:
                self.sessions.remove(outbox)
        return socket

    def _receive(self, frame, outbox):
        """Returns the code to close with, if the frame is refused."""
        op, data = frame["op"], frame["d"]
        if op == 1:
            outbox.put_nowait({"op": 11})
        elif op not in (2, 6):
            return 4001
        elif data["token"] != self.token:
            return 4004
        elif op == 6:
            self.shard_of[outbox] = self._shard_of_session[data["session_id"]]
            self.dispatch("RESUMED", {}, [outbox])
            self.sessions.append(outbox)
        elif data["intents"] & PRIVILEGED_INTENTS:
            return 4014
        elif "shard" not in data and self.shards > 1:
            return 4011
        elif (shard := tuple(data.get("shard", (0, 1))))[1] != self.shards or shard[0] >= shard[1]:
            return 4010
        else:
            self.shard_of[outbox], self.intents = shard, data["intents"]
            self._identify(outbox)
        return None

    def _identify(self, outbox):
        self.identifies += 1
        self.identifies_left -= 1
        installed = self.installed and self._hears(outbox, self.guild)
        ready = {
            "user": self.bot,
            "guilds": [{"id": self.guild, "unavailable": True}] * installed,
            "session_id": self.new_id(),
            "resume_gateway_url": self.gateway_url,
            "application": {"id": self.bot["id"], "flags": 0},
        }
        self._shard_of_session[ready["session_id"]] = self.shard_of[outbox]
        self.dispatch("READY", ready, [outbox])
        if installed:
            self.dispatch("GUILD_CREATE", self.guild_payload() | {"unavailable": False}, [outbox])
        self.sessions.append(outbox)


async def _write(socket, outbox):
    try:
        while True:
            await socket.send_json(await outbox.get())
    except ConnectionError:
        pass  # the bot has gone, and the reader is about to notice
