"""A strict Discord on loopback, REST and gateway, and the people who use it.

    async with DiscordStandIn() as discord:
        lab, ann = discord.add_channel("lab"), discord.add_user("ann", admin=True)
        ...  # start the bot with discord.env
        await discord.connected()
        answer = await discord.command("follow Percy Liang", channel=lab, user=ann)

To read: `pings`, `refusals` (injected faults aside), `requests`, `commands`, `identifies`,
`published`.
To set: `validate`, `nonce_seconds`, `history_readable`, `retry_after`, `fault`, `absent`,
`broken`, `readers`, `shards`, `max_concurrency`.
"""

import asyncio
import time

from aiohttp import web

from bot.commands.catalog import COMMANDS
from bot.commands.parsing import parse_command
from bot.messages import File
from tests.standins.discord_api import API, Api
from tests.standins.discord_messages import Answer, Message, unnumbered
from tests.standins.discord_world import (
    DM,
    EVERYONE,
    MANAGE_CHANNELS,
    SEND,
    SEND_IN_THREADS,
    TEXT,
    THREAD,
    Channel,
)

COMMAND, COMPONENT, AUTOCOMPLETE, MODAL_SUBMIT = 2, 3, 4, 5
STRING, INTEGER, BOOLEAN, ATTACHMENT = 3, 4, 5, 11


class DiscordStandIn(Api):
    def __init__(self, validate=True):
        """`validate` checks bodies against Discord's OpenAPI file too, where that is at hand."""
        super().__init__(validate)

    async def __aenter__(self):
        self._runner = web.AppRunner(self.app(), access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self._host = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.api_url = f"http://{self._host}{API}"
        self.gateway_url = f"ws://{self._host}/gateway"
        return self

    async def __aexit__(self, *_):
        for site in self._runner.sites:  # first, or the bot would connect again at once
            await site.stop()
        await self.hang_up()
        await self._runner.cleanup()

    @property
    def env(self):
        return {
            "DISCORD_TOKEN": self.token,
            "BYLINE_DISCORD_API_URL": self.api_url,
            "BYLINE_DISCORD_GATEWAY_URL": self.gateway_url,
        }

    # The server

    def add_channel(self, name, kind=TEXT, tags=(), flags=0):
        channel = Channel(self.new_id(), name, kind, flags=flags)
        channel.tags = {self.new_id(): tag for tag in tags}
        return self._add(channel, "CHANNEL_CREATE")

    def add_role(self, name, *members, mentionable=True):
        role = {"id": self.new_id(), "name": name, "permissions": "0", "mentionable": mentionable}
        self.named_roles[role["id"]] = role
        for user in members:
            self.roles_held.setdefault(user, []).append(role["id"])
        return role["id"]

    def add_thread(self, name, parent):
        return self._add(Channel(self.new_id(), name, THREAD, parent), "THREAD_CREATE")

    def _add(self, channel, event):
        self.channels[channel.id] = channel
        self.dispatch(event, self.channel_payload(channel))
        return channel.id

    def add_user(self, name, admin=False):
        user = self.new_user(name)
        self.users[user["id"]] = user
        if admin:
            self.admins.add(user["id"])
        return user["id"]

    def forbid(self, channel, permissions=SEND | SEND_IN_THREADS):
        """In direct messages, the person closes them."""
        self.channels[channel].denied = permissions
        if self.channels[channel].kind != DM:
            self.dispatch("CHANNEL_UPDATE", self.channel_payload(self.channels[channel]))

    def allow(self, channel):
        self.forbid(channel, 0)

    def uninstall(self):
        self.installed = False
        self.dispatch("GUILD_DELETE", {"id": self.guild})

    def install(self):
        self.installed = True
        self.dispatch("GUILD_CREATE", self.guild_payload())

    def fail_next(self, kind, times=1):
        """Spoil posts: "429", "500", "lost", "hang", "payload", or (status, error code).

        Only a lost post is accepted.
        """
        self._faults.extend([kind] * times)

    # What people see

    def messages(self, channel):
        """The bot's, oldest first, with those in its messages' threads but no private replies."""
        places = [self.channels[channel]]
        places += [c for c in self.channels.values() if c.starter and c.parent == channel]
        ours = [m for place in places for m in place.history if m.author is self.bot]
        return sorted(ours, key=lambda message: int(message.id))

    def posts(self, forum):
        """Its threads, oldest first. Each has a `name`, `tags` and a `history`."""
        return [channel for channel in self.channels.values() if channel.parent == forum]

    def thread(self, message):
        return self.messages(message.id) if message.id in self.channels else []

    def direct_messages(self, user):
        return self.messages(self.direct_channel(user))

    async def wait_for(self, predicate, timeout=30):
        deadline = time.monotonic() + timeout
        while not (result := predicate()):
            assert time.monotonic() < deadline, f"waited in vain; refusals: {self.refusals[-5:]}"
            await asyncio.sleep(0.005)
        return result

    async def connected(self, timeout=30):
        await self.wait_for(lambda: len(self.sessions) >= self.shards and self.commands, timeout)

    # What people do

    def say(self, text, *, channel, user, embeds=()):
        body = {"content": text, "embeds": list(embeds)}
        message = Message(self.new_id(), channel, self.users[user], body)
        self.channels[channel].history.append(message)
        return message

    def forward(self, message, *, channel, user):
        forward = self.say("", channel=channel, user=user)
        forward.body["message_snapshots"] = [{"message": message.body}]
        return forward

    async def command(self, text, *, channel, user, file=None, wait=True):
        """`text` is what would follow /papers in Slack; `file` is a File or (name, content)."""
        call = parse_command(text)
        if call.command not in COMMANDS or call.flag("json"):  # which no form offers
            return await self.slash("byline", {"text": text}, channel=channel, user=user, wait=wait)
        values = {name: " ".join(found) for name, found in call.values.items()}
        if file:
            values["file"] = file
        return await self.slash(call.command, values, channel=channel, user=user, wait=wait)

    async def slash(self, subcommand, values=None, *, channel, user, wait=True):
        await self.connected()
        data = self._papers(subcommand, values or {})
        return await self._interact(COMMAND, data, channel, user, wait=wait)

    async def autocomplete(self, subcommand, typed, *, channel, user, **others):
        """The choices offered while the subcommand's first argument is being typed."""
        focused = COMMANDS[subcommand].arguments[0].name
        data = self._papers(subcommand, {focused: typed} | others, focused)
        return (await self._interact(AUTOCOMPLETE, data, channel, user)).choices

    async def press(self, source, label, *, user, nth=0, wait=True):
        """Press a button, or choose from a menu."""
        found = [
            (message, data)
            for message in getattr(source, "messages", [source])
            for name, data in _controls(message)
            if unnumbered(name) == label
        ]
        assert len(found) > nth, f"no {label!r} ({nth}) among {source.buttons + source.options}"
        message, data = found[nth]
        return await self._interact(COMPONENT, data, message.channel, user, message, wait)

    async def submit(self, answer, *, file=None, paste=None, user=None, **typed):
        """Submit an answer's modal. `paste` goes into the long field, and others go by name."""
        data, labels = {"custom_id": answer.dialog["custom_id"]}, []
        for field in (label["component"] for label in answer.dialog["components"]):
            name = field["custom_id"]
            if field["type"] == 19:
                uploads = {one["id"]: one for one in map(self._upload, filter(None, [file]))}
                data["resolved"], given = {"attachments": uploads}, {"values": list(uploads)}
            elif field["type"] == 3:
                chosen = [option["value"] for option in field["options"] if option.get("default")]
                given = {"values": [typed.pop(name)] if name in typed else chosen}
                assert set(given["values"]) <= {option["value"] for option in field["options"]}
            else:
                text = typed.pop(name, paste if field["style"] == 2 else field.get("value"))
                given = {"value": text or ""}
                assert len(given["value"]) <= field.get("max_length", 4000)
            assert any(given.values()) or not field.get("required", True), f"{name} is required"
            component = {"type": field["type"], "custom_id": name, **given}
            labels.append({"type": 18, "component": component})
        assert not typed, f"the modal has no field {list(typed)}"
        opened = answer.payload
        user = user or opened.get("member", opened)["user"]["id"]
        data["components"] = labels
        return await self._interact(MODAL_SUBMIT, data, opened["channel_id"], user)

    async def use_menu(self, message, *, user):
        """Choose the bot's command in a message's Apps menu."""
        menu = next(command for command in self.commands if command["type"] == 3)
        data = {"id": menu["id"], "name": menu["name"], "type": 3, "target_id": message.id}
        data["resolved"] = {"messages": {message.id: message.payload()}}
        return await self._interact(COMMAND, data, message.channel, user)

    def redeliver(self, answer):
        self.dispatch("INTERACTION_CREATE", answer.payload)

    def _papers(self, name, values, focused=None):
        """Only what Discord's own form for the registered command would let through."""
        top, form = next(
            (top, form)
            for top in self.commands
            for form in (top, *top.get("options", ()))
            if (form["name"], form["type"]) == (name, 1)
        )
        declared = {option["name"]: option for option in form.get("options", [])}
        missing = [
            n for n, option in declared.items() if option.get("required") and n not in values
        ]
        assert focused or not missing, f"/papers {name} requires {missing}"
        data, options = {"id": top["id"], "name": top["name"], "type": 1}, []
        for option, value in values.items():
            assert option in declared, f"/papers {name} has no option {option}"
            kind, choices = declared[option]["type"], declared[option].get("choices")
            assert not choices or value in [c["value"] for c in choices], f"no choice {value!r}"
            if kind == ATTACHMENT:
                upload = self._upload(value if isinstance(value, File) else File(*value))
                data["resolved"], value = {"attachments": {upload["id"]: upload}}, upload["id"]
            value = {INTEGER: int, BOOLEAN: bool}.get(kind, str)(value)
            assert kind != STRING or len(value) <= 6000, "an option holds 6,000 characters"
            options.append({"name": option, "type": kind, "value": value})
            if option == focused:
                assert declared[option].get("autocomplete"), f"{option} has no autocomplete"
                options[-1]["focused"] = True
        if form is not top:
            options = [{"name": name, "type": 1, "options": options}]
        return data | {"options": options}

    def _upload(self, file):
        id = self.new_id()
        self._uploads[id] = file.content
        url = f"http://{self._host}/attachments/{id}"
        return {"id": id, "filename": file.name, "size": len(file.content), "url": url}

    async def _interact(self, kind, data, channel_id, user, message=None, wait=True):
        await self.connected()
        channel = self.channels[channel_id]
        payload = {
            "id": self.new_id(),
            "application_id": self.bot["id"],
            "type": kind,
            "token": f"token{self.new_id()}",
            "version": 1,
            "data": data,
            "channel_id": channel_id,
            "channel": self.channel_payload(channel),
            "app_permissions": str(self.granted(channel)),
            "locale": self.locale,
            "attachment_size_limit": 10 * 2**20,
        }
        if channel.kind == DM:
            payload |= {"context": 1, "user": self.users[user]}
        else:
            held = EVERYONE | MANAGE_CHANNELS * (user in self.admins)
            held &= ~((SEND | SEND_IN_THREADS) * (user in self.readers))
            member = self.member(self.users[user]) | {"permissions": str(held)}
            payload |= {"context": 0, "guild_id": self.guild, "member": member}
        if message:
            payload["message"] = message.payload()
        answer = self._answers[payload["token"]] = Answer(payload, time.monotonic())
        self.dispatch("INTERACTION_CREATE", payload)
        if wait:
            await self.wait_for(lambda: answer.complete)
        return answer


def _controls(message):
    """Each button's and option's label, with the data that Discord reports for it."""
    for control in message.components:
        data = {"custom_id": control.get("custom_id"), "component_type": control["type"]}
        for option in control.get("options", ()):
            yield option["label"], data | {"values": [option["value"]]}
        if "label" in control and "custom_id" in control:
            yield control["label"], data
