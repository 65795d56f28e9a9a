"""`byline doctor`: checks the settings, database, platforms, destinations and sources."""

import os
from collections.abc import AsyncIterator
from contextlib import suppress

from bot.base.abilities import SetupAdviser
from bot.base.ratelimit.waiting import willing_to_wait
from bot.chat.terminal.render import console, print_cards, print_waiting
from bot.cli.wiring import App
from bot.delivery.workspaces import not_served
from bot.digests import delivery_status
from bot.errors import BylineError
from bot.features.ask import model_status
from bot.features.channel import arxiv_status, page_status
from bot.features.citations import semantic_scholar_status
from bot.features.journals import openalex_status
from bot.messages import TERMINAL, Fault, SendError, Tone, note
from bot.registry import platforms
from bot.settings import ENV_FILE, misspelt
from bot.sources import arxiv, openalex, semantic_scholar
from bot.text.folding import one_line
from storage.addresses import channel_of
from storage.database import StorageError
from storage.follows import destinations
from storage.records import Destination
from storage.upkeep import faults

Finding = tuple[bool, str]  # whether all is well, and what was found


async def examine(app: App) -> int:
    healthy = True
    async for well, text in _findings(app):
        healthy &= well
        tone = Tone.PLAIN if well else Tone.WARNING
        print_cards(console(), [note(f"{'ok  ' if well else 'FAIL'}  {text}", tone=tone)])
    return 0 if healthy else 1


async def _findings(app: App) -> AsyncIterator[Finding]:
    for finding in _settings(app):
        yield finding
    try:
        await app.database.write(faults.try_writing)
    except StorageError as error:
        yield False, f"{error}. Byline needs free space, and the right to write there."
        return
    yield True, f"Database: {app.database.name} is up to date and takes writes."

    # For each platform that is not signed in, why its destinations cannot be checked.
    closed = {
        platform.prefix: f"its messages wait for a working {platform.token}."
        for platform in platforms().values()
        if platform.token
    }
    if not app.tokens and not app.settings.platform_variables:
        how = "See byline setup slack, or byline setup discord."
        yield True, f"No chat token is set, so digests go to the terminal only. {how}"
    for name in app.tokens:
        try:
            problems = await app.platform(name).verify()
        except BylineError as error:
            yield False, f"{name.title()}: {error}"
            if isinstance(error, SendError) and error.fault is not Fault.INSTALLATION:
                closed[name] = f"not checked, as {name.title()} does not answer."
            elif name in app.hosts:
                closed[name] = f"not checked until {name.title()}'s settings are mended."
            continue
        del closed[name]
        for problem in problems:
            yield False, f"{name.title()}: {problem}"
        if not problems:
            yield True, f"{name.title()}: signed in, with all that Byline needs."
        if isinstance(platform := app.platform(name), SetupAdviser):
            for advice in await platform.advice(app.resources.contacts("model")):
                yield True, f"{name.title()}: {advice}"

    said = set()
    for destination, fault in await app.database.read(
        lambda tx: [(d, delivery_status.fault_of(tx, d)) for d in destinations.everyone(tx)]
    ):
        said.add((destination.address, fault))
        if destination.removed_at is None:
            if app.outbox.workspaces.allows(destination.workspace):
                obstacle = await _obstacle(app, destination.address, closed, destination.workspace)
            else:
                obstacle = not_served(destination.workspace)
            well, found = _destination(destination, obstacle, fault)
            yield well, f"{found} {await _advice(app, destination) if well else ''}".rstrip()
    if operator := app.settings.operator:
        obstacle = await _obstacle(app, operator, closed)
        yield not obstacle, f"BYLINE_OPERATOR ({operator}): {obstacle or 'can be told of faults.'}"
    for failing in await app.database.read(faults.current):
        if (failing.destination, failing.reason) not in said:
            since = f"{failing.since:%Y-%m-%d %H:%M} UTC"
            yield False, f"{failing.title} has failed since {since}. {one_line(failing.reason)}"
    for source, check in (
        (arxiv.SOURCE, arxiv_status.check),
        (openalex.SOURCE, openalex_status.check),
        (semantic_scholar.SOURCE, semantic_scholar_status.check),
    ):
        if reason := app.settings.why_off(source):
            yield True, f"{source.title}: not contacted, as {reason}."
            continue
        async with willing_to_wait("", print_waiting):
            finding = await check(app.resources, app.settings)
        yield finding
        if source is arxiv.SOURCE and finding[0]:
            yield await page_status.check(app.resources)
    for finding in await model_status.check(app.resources, app.settings):
        yield finding


def _settings(app: App) -> list[Finding]:
    problems = [
        f"{name} is not a setting. Did you mean {meant}?" for name, meant in misspelt().items()
    ]
    if os.name == "posix" and ENV_FILE.is_file() and ENV_FILE.stat().st_mode & 0o077:
        problems.append(f"Other users can open {ENV_FILE}, where tokens go. Run: chmod 600 .env")
    if lacking := app.settings.lacking_token():
        problems.append(lacking)
    return [(False, problem) for problem in problems] or [(True, "Settings are valid.")]


async def _obstacle(
    app: App, address: str, closed: dict[str, str], workspace: str = ""
) -> str | None:
    if reason := closed.get(address.partition(":")[0]):
        return reason
    try:
        return await app.outbox.senders.at(address, workspace).obstacle(channel_of(address))
    except BylineError as error:
        return f"could not be checked. {error}"


async def _advice(app: App, destination: Destination) -> str:
    with suppress(BylineError):
        return (await app.outbox.senders.survey(destination)).advice
    return ""


def _destination(destination: Destination, obstacle: str | None, fault: str) -> Finding:
    address = destination.address
    if obstacle:
        return False, f"{address}: {obstacle}"
    if fault:
        retry = "byline digest" if address == TERMINAL else f"byline digest --to {address}"
        return False, f"{address}: its last digest failed. {fault} To retry: {retry}"
    if destination.paused:
        return True, f"{address}: paused."
    return True, f"{address}: nothing stands in the way of its digests."
