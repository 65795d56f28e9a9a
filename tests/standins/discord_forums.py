"""The Discord stand-in's routes for forums and announcement channels."""

from tests.standins import discord_rules as rules
from tests.standins.discord_rules import Refused
from tests.standins.discord_world import (
    EMBED,
    FORUM,
    NEWS,
    REQUIRES_TAG,
    SEND,
    THREAD,
    Channel,
    World,
)


class Forums(World):
    def __init__(self):
        super().__init__()
        self.published = []  # the messages that were crossposted
        self.most_active_threads = 1000

    def _require_room_for_thread(self):
        active = [c for c in self.channels.values() if c.kind == THREAD and not c.archived_at]
        if len(active) >= self.most_active_threads:
            raise Refused(400, 160006, "Maximum number of active threads reached")

    def _open_post(self, channel_id, body, files):
        """It knows no nonce, so a repeat makes a second post."""
        forum = self._visible(channel_id)
        if forum.kind != FORUM:
            raise Refused(400, 50024, "Cannot execute action on this channel type")
        if self.granted(forum) & (SEND | EMBED) != SEND | EMBED:
            raise Refused(403, 50013, "Missing Permissions")
        rules.within(body.get("name"), 100, "name", least=1)
        rules.check_message(body["message"], files)
        tags = body.get("applied_tags") or []
        rules.require(len(tags) <= 5 and set(tags) <= set(forum.tags), "applied_tags")
        if forum.flags & REQUIRES_TAG and not tags:
            raise Refused(400, 40067, "A tag is required to create a forum post in this channel")
        self._require_room_for_thread()
        post = Channel(self.new_id(), body["name"], THREAD, channel_id, owner=self.bot["id"])
        self.channels[post.id], post.tags = post, {tag: forum.tags[tag] for tag in tags}
        post.starter = self._say(post.id, body["message"], files, private=False)
        post.starter.id = post.id
        self.dispatch("THREAD_CREATE", self.channel_payload(post))
        return self.channel_payload(post) | {"message": post.starter.payload()}

    def _active_threads(self, guild_id):
        if guild_id != self.guild or not self.installed:
            raise Refused(403, 50001, "Missing Access")
        active = [c for c in self.channels.values() if c.kind == THREAD and not c.archived_at]
        return {"threads": list(map(self.channel_payload, active)), "members": []}

    def _archived_threads(self, channel_id, limit="50", before="9"):
        self._visible(channel_id)
        rules.require(2 <= int(limit) <= 100, "limit is from 2 to 100")
        if not self.history_readable:
            raise Refused(403, 50001, "Missing Access")
        its = [c for c in self.channels.values() if c.parent == channel_id]
        found = [thread for thread in its if "" < thread.archived_at < before]
        found.sort(key=lambda thread: thread.archived_at, reverse=True)
        page = list(map(self.channel_payload, found[: int(limit)]))
        return {"threads": page, "members": [], "has_more": len(found) > len(page)}

    def _crosspost(self, channel_id, message_id):
        message = self._message(channel_id, message_id)
        if self.channels[channel_id].kind != NEWS:
            raise Refused(400, 50024, "Cannot execute action on this channel type")
        if message.author is not self.bot or not self.granted(self.channels[channel_id]) & SEND:
            raise Refused(403, 50013, "Missing Permissions")
        if message in self.published:
            raise Refused(400, 40033, "This message has already been crossposted")
        self.published.append(message)
        return message.payload()
