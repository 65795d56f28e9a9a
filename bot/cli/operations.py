"""The operator's commands: `run`, `backup`, `restore` and `setup`."""

import asyncio
from datetime import timedelta
from pathlib import Path

from bot.chat.terminal.render import print_reply
from bot.cli.wiring import App
from bot.errors import BadInput, Failure
from bot.messages import TERMINAL
from bot.settings import load_settings
from storage import backups


async def serve(app: App) -> int:
    from bot.service.health import serving_health
    from bot.service.runner import Service

    settings = app.settings
    service = Service(
        app.resources,
        app.courier,
        app.desk,
        app.platforms(),
        retention=timedelta(days=settings.retention_days),
        arxiv_interval=timedelta(seconds=settings.arxiv_interval),
    )
    async with serving_health(service, settings.health_host, settings.health_port):
        await service.run()
    return 0


async def run_once(app: App) -> int:
    from bot.service.once import run_once

    retention = timedelta(days=app.settings.retention_days)
    return 0 if await run_once(app.resources, app.courier, app.platforms(), retention) else 1


async def back_up(app: App, path: Path) -> int:
    if path.exists() and (path.is_dir() or not backups.is_backup(path)):
        raise BadInput(f"{path} exists and is not a backup, so I will not replace it.")
    if path.exists() and app.database.is_sqlite and path.samefile(app.database.name):
        raise BadInput(f"{path} is the database itself. Choose another file.")
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    try:
        await asyncio.to_thread(backups.back_up, app.database, path)
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None
    print(f"Backed up {app.database.name} to {path}.")
    return 0


async def restore(app: App, path: Path) -> int:
    if not backups.is_backup(path):
        raise BadInput(f"{path} is not a backup of Byline's.")
    await asyncio.to_thread(backups.restore, path, app.database)
    print(f"Restored {path} into {app.database.name}.")
    return 0


def set_up(platform: str) -> int:
    if platform == "slack":
        from bot.chat.slack import setup as slack

        reply = slack.instructions()
    else:
        from bot.chat.discord import setup as discord

        token = load_settings().discord_token
        reply = discord.instructions(token.get_secret_value() if token else None)
    print_reply(reply, TERMINAL)
    return 0
