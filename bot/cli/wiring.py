"""Builds Byline from its settings."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

from bot.base import logs
from bot.errors import BadInput
from bot.messages import Platform, Request, Sender
from bot.registry import platforms
from bot.settings import Settings, load_settings
from bot.sources.resources import connect
from storage.database import Database
from storage.errors import BadDatabaseUrl

if TYPE_CHECKING:
    from bot.base.abilities import Host
    from bot.commands.desk import CommandDesk
    from bot.delivery.outbox import Outbox


class App:
    """Parts are imported and made when first used: a poll needs no commands, a list no SDK."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        try:
            self.database = Database(settings.database_url.get_secret_value())
        except BadDatabaseUrl as error:
            raise BadInput(f"BYLINE_DATABASE_URL: {error}.") from None
        self.database.migrate()
        self.resources = connect(settings, self.database)
        self.hosts = [name for name, spec in platforms().items() if spec.hosts(settings)]
        self.tokens = [  # the platforms that have any
            name
            for name, spec in platforms().items()
            if name in self.hosts or (spec.token and settings.secret(spec.token))
        ]
        self._platforms: dict[str, Platform] = {}

    def platform(self, name: str) -> Platform:
        if name not in self._platforms:
            spec = platforms()[name]
            if spec.host and name in self.hosts:
                made: Sender = spec.host(self.settings, self.database, self.resources.clock)
            else:
                made = spec.connect(self.settings)
            self._platforms[name] = cast(Platform, made)
        return self._platforms[name]

    def host(self, name: str) -> "Host":
        return cast("Host", self.platform(name))

    def platforms(self) -> dict[str, Platform]:
        if lacking := self.settings.lacking_token():
            raise BadInput(lacking)
        return {name: self.platform(name) for name in self.tokens}

    @cached_property
    def outbox(self) -> "Outbox":
        from bot.delivery.outbox import Outbox
        from bot.delivery.senders import Account, Senders

        settings = self.settings
        always_on = [p for p in platforms().values() if not p.token]
        senders: dict[Account, Callable[[], Sender]] = {
            (p.prefix, ""): partial(p.connect, settings) for p in always_on
        }
        senders |= {(name, ""): partial(self.platform, name) for name in self.tokens}
        every = Senders(senders, {name: partial(self.host, name) for name in self.hosts})
        operator, served = settings.operator, settings.workspaces or ""
        return Outbox(self.resources, every, operator, needs_listener=True, workspaces=served)

    @cached_property
    def desk(self) -> "CommandDesk":
        from bot.commands.desk import CommandDesk

        return CommandDesk(self.resources, self.outbox, self.settings.timezone)

    async def say(self, request: Request) -> int:
        """Answer a request from the terminal. Returns the exit status."""
        from bot.chat.terminal.render import print_reply, print_waiting
        from bot.delivery.workspaces import locate

        if request.destination.startswith("slack:"):
            hosts_only = "slack" in self.hosts and not self.settings.slack_bot_token
            address = await self.database.read(locate, request.destination, hosts_only)
            request = replace(request, destination=address)
        reply = await self.desk.answer(replace(request, waiting=print_waiting))
        assert reply is not None  # only chat platforms repeat a request
        print_reply(reply, request.destination)
        return reply.exit_status

    async def close(self) -> None:
        for opened in self._platforms.values():
            await opened.close()
        await self.resources.close()
        self.database.close()


def run(
    work: Callable[[App], Awaitable[int]],
    settings: Settings | None = None,
    *,
    service: bool = False,
) -> int:
    """Do one piece of work with a whole App. Returns its exit status."""
    settings = settings or load_settings()
    # A command reports in its own words, so it logs only on request.
    level = settings.log_level or ("info" if service else "error")
    logs.configure(level, settings.log_format == "json", settings.tokens())

    if service:
        from bot.base.memory import prepare_for_service

        prepare_for_service()
        # Acknowledging a command takes the interpreter's lock many times, each after this wait
        # if a harvest is busy in another thread.
        sys.setswitchinterval(0.001)

    async def main() -> int:
        app = App(settings)
        try:
            return await work(app)
        finally:
            await app.close()

    return asyncio.run(main())
