"""What the Slack stand-in holds, and the Web API methods that read and change it."""

import itertools
import json
import math
import time
from dataclasses import dataclass, field

from bot.messages import File
from tests.standins import slack_blocks
from tests.standins.slack_blocks import Refused, require

TEAM = "T0LAB"
BOT, BOT_USER = "B0BYLINE", "U0BYLINE"
TRIGGER_SECONDS = 3
LIMITED_PAGE = 15
METHODS = {}


@dataclass
class Channel:
    kind: str  # as in scopes: "channels" (public), "groups" (private) or "im"
    name: str
    member: bool
    archived: bool = False
    people: set = field(default_factory=set)


@dataclass(eq=False)
class Message:
    channel: str
    id: str
    body: dict
    only_for: str = ""  # the user who sees an ephemeral message
    files: list = field(default_factory=list)
    ack_seconds: float | None = None

    @property
    def text(self):
        return slack_blocks.visible(self.body)

    @property
    def buttons(self):
        return [button["text"]["text"] for button in slack_blocks.buttons(self.body)]

    @property
    def options(self):
        """The labels in its menus."""
        return [option["text"]["text"] for _, option in slack_blocks.options(self.body)]

    @property
    def private(self):
        return bool(self.only_for)

    @property
    def thread(self):
        return self.body.get("thread_ts", "")


class Throttled(Exception):
    """Its argument is the seconds to wait."""


def method(name, scope=None):
    def register(function):
        METHODS[name] = (function, scope)
        return function

    return register


class Workspace:
    def __init__(self, scopes, team=TEAM):
        self.team = team
        self.scopes = set(scopes)
        self.now = time.time  # Slack's clock
        self.channels = {}
        self.users = {}
        self.groups = {}
        self.free_plan = False
        self.home_enabled = True
        self.homes = {}  # each user's Home tab, as a Message
        self.posted = []  # every message, ephemeral ones too
        self.pings = []
        self.unfurls = []  # a Message for each preview, with the link as its id
        self.history_readable = True
        self.history_page = 100
        self.history_seconds = 0  # between two calls of a method, as for a distributed app
        self.history_calls = []  # when each was asked, and its arguments
        self.url = ""
        self._last_read = {}
        self._numbers = itertools.count(1)
        self._last_ts = 0
        self._triggers = {}  # by id: when it was issued, and the Answer that it belongs to
        self._uploads = {}

    def new_id(self, prefix):
        return f"{prefix}{next(self._numbers):08d}"

    def add_channel(self, name, private=False, member=True):
        id = self.new_id("C")
        self.channels[id] = Channel("groups" if private else "channels", name, member)
        return id

    def add_user(self, name, admin=False, timezone="UTC"):
        id = self.new_id("U")
        self.users[id] = {"id": id, "name": name, "is_admin": admin, "tz": timezone}
        self.channels[self.direct_channel(id)] = Channel("im", "directmessage", member=True)
        return id

    def add_group(self, handle, *users):
        id = self.new_id("S")
        self.groups[id] = {"id": id, "handle": handle, "name": handle.title(), "users": [*users]}
        return id

    def direct_channel(self, user):
        return f"D{user[1:]}"

    def forbid(self, channel):
        """The channel becomes private, without the bot."""
        found = self.channels[channel]
        found.kind, found.member = "im" if found.kind == "im" else "groups", False

    def allow(self, channel):
        self.channels[channel].member = True

    def messages(self, channel):
        """What every member sees, thread replies included."""
        return [one for one in self.posted if one.channel == channel and not one.private]

    def thread(self, message):
        return [one for one in self.messages(message.channel) if one.thread == message.id]

    def delete(self, message):
        self.posted.remove(message)

    def direct_messages(self, user):
        return self.messages(self.direct_channel(user))

    def record(self, channel, body, only_for="", files=()):
        self._last_ts = max(self._last_ts + 1, int(self.now() * 10**6))
        ts = f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06d}"
        self.posted.append(Message(channel, ts, body, only_for, list(files)))
        self.pings += slack_blocks.pinged(body)
        return self.posted[-1]

    def need(self, scope):
        if scope and scope not in self.scopes:
            raise Refused("missing_scope", scope, needed=scope)

    def _visible(self, id):
        channel = self.channels.get(id)
        require(channel and (channel.member or channel.kind == "channels"), id, "channel_not_found")
        return channel

    def _joined(self, id):
        require(self._visible(id).member, id, "not_in_channel")
        return self.channels[id]

    def _writable(self, id):
        require(not self._visible(id).archived, id, "is_archived")
        self._joined(id)
        return id

    @method("auth.test")
    def _auth_test(self, args):
        return {"team_id": self.team, "user_id": BOT_USER, "bot_id": BOT}

    @method("apps.connections.open")
    def _connections_open(self, args):
        return {"url": f"{self.url.replace('http', 'ws')}/socket"}

    @method("users.info", "users:read")
    def _users_info(self, args):
        require(args["user"] in self.users, args["user"], "user_not_found")
        return {"user": self.users[args["user"]]}

    @method("usergroups.list", "usergroups:read")
    def _usergroups_list(self, args):
        require(not self.free_plan, "", "plan_upgrade_required")
        hidden = () if args.get("include_users") in ("1", "true") else ("users",)
        groups = self.groups.values()
        return {"usergroups": [{k: v for k, v in g.items() if k not in hidden} for g in groups]}

    @method("users.conversations", "channels:read")
    def _users_conversations(self, args):
        kinds = {"channels"}
        if "private_channel" in args.get("types", ""):
            self.need("groups:read")
            kinds.add("groups")
        theirs = [
            {"id": id}
            for id, one in self.channels.items()
            if args["user"] in one.people and one.kind in kinds
            if one.member or one.kind == "channels"
        ]
        start = int(args.get("cursor", 0))
        end = start + min(int(args.get("limit", 100)), self.history_page)
        cursor = str(end) if end < len(theirs) else ""
        return {"channels": theirs[start:end], "response_metadata": {"next_cursor": cursor}}

    @method("views.publish")
    def _views_publish(self, args):
        require(self.home_enabled, "", "not_enabled")
        user, view = args["user_id"], args["view"]
        require(user in self.users and view["type"] == "home", "", "invalid_arguments")
        slack_blocks.check_blocks(view["blocks"], "home")
        self.homes[user] = Message("", self.new_id("V"), view, only_for=user)
        return {"view": view}

    @method("conversations.open", "im:write")
    def _conversations_open(self, args):
        require(args["users"] in self.users, args["users"], "user_not_found")
        return {"channel": {"id": self.direct_channel(args["users"])}}

    @method("conversations.info")
    def _conversations_info(self, args):
        channel = self._visible(args["channel"])
        self.need(f"{channel.kind}:read")
        about = {"is_member": channel.member, "is_archived": channel.archived}
        return {"channel": {"id": args["channel"], "is_private": channel.kind == "groups", **about}}

    @method("conversations.join", "channels:join")
    def _conversations_join(self, args):
        channel = self._visible(args["channel"])
        require(channel.kind == "channels", "", "method_not_supported_for_channel_type")
        require(not channel.archived, "", "is_archived")
        channel.member = True
        return {"channel": {"id": args["channel"]}}

    @method("conversations.history")
    def _conversations_history(self, args):
        self._limit("history", args)
        found = [one for one in self._readable(args["channel"]) if not one.thread]
        return self._page(found[::-1], args)

    @method("conversations.replies")
    def _conversations_replies(self, args):
        self._limit("replies", args)
        readable = self._readable(args["channel"])
        require(any(one.id == args["ts"] for one in readable), args["ts"], "thread_not_found")
        return self._page([one for one in readable if args["ts"] in (one.id, one.thread)], args)

    def _limit(self, name, args):
        now = self.now()
        self.history_calls.append((now, args))
        if (wait := self._last_read.get(name, -math.inf) + self.history_seconds - now) > 0:
            raise Throttled(math.ceil(wait))
        self._last_read[name] = now

    def _readable(self, channel):
        scope = f"{self._joined(channel).kind}:history"
        self.need(scope)
        require(self.history_readable, scope, "missing_scope")
        return self.messages(channel)

    def _page(self, messages, args):
        oldest, latest = float(args.get("oldest", 0)), float(args.get("latest", math.inf))
        messages = [one for one in messages if oldest < float(one.id) < latest]
        ids = [f"next:{one.id}" for one in messages]
        require(args.get("cursor", "") in ("", *ids), "", "invalid_cursor")
        start = ids.index(args["cursor"]) if args.get("cursor") else 0
        most = LIMITED_PAGE if self.history_seconds else self.history_page
        end = start + min(int(args.get("limit", 100)), most)
        listed = []
        for one in messages[start:end]:
            shown = {name: one.body[name] for name in ("text", "blocks") if name in one.body}
            if metadata := one.body.get("metadata"):
                whole = args.get("include_all_metadata") in ("1", "true")
                shown["metadata"] = metadata if whole else {"event_type": metadata["event_type"]}
            listed.append({"type": "message", "ts": one.id, "bot_id": BOT, **shown})
        cursor = ids[end] if end < len(messages) else ""
        more = {"has_more": bool(cursor), "response_metadata": {"next_cursor": cursor}}
        return {"messages": listed, **more}

    @method("chat.postMessage", "chat:write")
    def _post_message(self, args):
        channel = self._writable(args["channel"])
        slack_blocks.check_message(args)
        if thread := args.get("thread_ts"):
            known = any(one.id == thread for one in self.messages(channel))
            require(known, thread, "cannot_reply_to_message")
        return {"channel": channel, "ts": self.record(channel, args).id}

    @method("chat.update", "chat:write")
    def _update(self, args):
        channel = self._writable(args["channel"])
        slack_blocks.check_message(args)
        found = [one for one in self.messages(channel) if one.id == args["ts"]]
        require(found, args["ts"], "message_not_found")
        was, now = ({b["type"] for b in body.get("blocks") or ()} for body in (found[0].body, args))
        require("rich_text" in now or "rich_text" not in was or not now, "blocks", "block_mismatch")
        changed = ("text", "blocks", "metadata")
        found[0].body = found[0].body | {part: args[part] for part in changed if part in args}
        return {"channel": channel, "ts": args["ts"]}

    @method("chat.postEphemeral", "chat:write")
    def _post_ephemeral(self, args):
        slack_blocks.check_message(args)
        return {"message_ts": self.record(self._writable(args["channel"]), args, args["user"]).id}

    @method("chat.unfurl", "links:write")
    def _unfurl(self, args):
        placed = {"unfurl_id", "source"} <= set(args) or {"channel", "ts"} <= set(args)
        require(placed, "no message", "invalid_arguments")
        for url, body in args["unfurls"].items():
            slack_blocks.check_blocks(body["blocks"], "unfurl")
            self.pings += slack_blocks.pinged(body)
            self.unfurls.append(
                Message(args.get("channel") or args["unfurl_id"].removeprefix("unfurl-"), url, body)
            )
        return {}

    @method("views.open")
    def _views_open(self, args):
        require(args["trigger_id"] in self._triggers, "", "exchanged_trigger_id")
        issued, answer = self._triggers.pop(args["trigger_id"])
        require(time.monotonic() - issued <= TRIGGER_SECONDS, "", "expired_trigger_id")
        view = args["view"]
        slack_blocks.check_blocks(view["blocks"], "modal")
        for part in ("title", "submit", "close"):
            slack_blocks.check_text(view[part], 24, plain=True)
        require(len(view.get("private_metadata", "")) <= 3000, "metadata", "invalid_arguments")
        if any(node.get("type") == "file_input" for node in slack_blocks.nodes(view)):
            self.need("files:read")
        answer.dialog = view | {"id": self.new_id("V")}
        return {"view": answer.dialog}

    @method("files.getUploadURLExternal", "files:write")
    def _upload_url(self, args):
        require(int(args["length"]) > 0, "an empty file", "invalid_arguments")
        id = self.new_id("F")
        self._uploads[id] = File(args["filename"], b"")
        return {"file_id": id, "upload_url": f"{self.url}/upload/{id}"}

    @method("files.completeUploadExternal", "files:write")
    def _complete_upload(self, args):
        listed = json.loads(args["files"])
        files = [self._uploads.pop(one["id"]) for one in listed]
        self.record(self._writable(args["channel_id"]), {}, files=files)
        return {"files": listed}
