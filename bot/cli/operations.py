"""The operator's commands: `run`, `backup` and `restore`."""

import asyncio
from datetime import datetime, timedelta
from pathlib import Path

from bot.cli.wiring import App
from bot.errors import BadInput, Failure
from bot.text.folding import plural
from storage.database import Tx
from storage.errors import StorageError
from storage.upkeep import backups


async def serve(app: App) -> int:
    from bot.service.health import serving, serving_health
    from bot.service.runner import Service

    settings = app.settings
    service = Service(
        app.resources,
        app.outbox,
        app.desk,
        app.platforms(),
        retention=timedelta(days=settings.retention_days),
        arxiv_interval=timedelta(seconds=settings.arxiv_interval),
    )
    admit = app.outbox.workspaces.admit
    pages = [page for name in app.hosts for page in app.host(name).pages(app.desk, admit)]
    async with (
        serving_health(service, settings.health_host, settings.health_port),
        serving(pages, settings.health_host, settings.install_port, "BYLINE_INSTALL_PORT"),
    ):
        await service.run()
    return 0


async def run_once(app: App) -> int:
    from bot.service.once import run_once

    retention = timedelta(days=app.settings.retention_days)
    return 0 if await run_once(app.resources, app.outbox, app.platforms(), retention) else 1


async def back_up(app: App, path: Path) -> int:
    try:
        await _check_target(app, path)
        contents = await asyncio.to_thread(backups.back_up, app.database, path)
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None
    except StorageError as error:
        raise Failure(f"{path} was not written. {error}") from None
    print(f"Backed up {app.database.name} to {path}: {_described(contents)}.")
    return 0


async def _check_target(app: App, path: Path) -> None:
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    if not path.exists():
        return
    if not backups.is_backup(path):
        raise BadInput(f"{path} exists and is not a backup, so I will not replace it.")
    # A mistyped address makes a new database, which must not cost last night's backup.
    if await app.database.read(backups.is_empty):
        raise BadInput(
            f"The database ({app.database.name}) is empty, so I will not replace {path}. "
            "Check BYLINE_DATABASE_URL."
        )


async def restore(app: App, path: Path) -> int:
    from bot.features.channel.skipping import hold_since

    holding = 0

    def hold(tx: Tx, taken: datetime, served: set[str] | None) -> None:
        nonlocal holding
        holding = hold_since(tx, taken, served, app.resources.clock.now())

    try:
        contents = await asyncio.to_thread(backups.restore, path, app.database, hold)
    except backups.RestoreRefused as error:
        raise BadInput(f"Cannot restore {path}: {error}. Nothing was changed.") from None
    print(f"Restored {path} into {app.database.name}: {_described(contents)}.")
    if holding:
        print(
            f"In {plural(holding, 'destination')}, papers that arrived or fell due since the "
            "backup will be held. Each is told how many, and how to see them. A paper that waited "
            "in the backup and was then sent ahead of its schedule may be posted again."
        )
    return 0


def _described(contents: backups.BackupContents) -> str:
    return ", ".join(map(plural, contents, ("destination", "follow", "listed paper")))
