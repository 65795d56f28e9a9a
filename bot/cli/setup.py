"""`byline setup`: in a terminal it asks for the tokens, and elsewhere it prints the steps."""

import asyncio
import os
import sys
from typing import cast

import click
from dotenv import set_key
from pydantic import SecretStr, TypeAdapter, ValidationError

from bot.base.declarations import Guide, PlatformSpec
from bot.chat.terminal.render import console, print_cards
from bot.cli import operations, wiring
from bot.errors import BadInput, Failure
from bot.messages import Fault, Platform, SendError
from bot.registry import platforms
from bot.settings import ENV_FILE, Settings, Token, load_settings, read_env_file


def set_up(platform: str) -> int:
    spec, settings = platforms()[platform], load_settings()
    assert spec.set_up
    guide = spec.set_up(settings)
    if not (guide.tokens and sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        print_cards(console(), guide.steps.cards)
        if guide.steps.verbatim:
            print(guide.steps.verbatim, flush=True)
        return 0
    problems = _take_tokens(spec, guide, settings)
    print_cards(console(), [spec.set_up(load_settings()).closing])
    for problem in problems:
        click.echo(problem)
    if click.confirm("Start Byline now?", default=True):
        return wiring.run(operations.serve, service=True)
    click.echo("Start it with: byline run")
    return 0


def _take_tokens(spec: PlatformSpec, guide: Guide, settings: Settings) -> list[str]:
    """Ask for each token until it works, and save it at once. Returns any lesser problems."""
    # Each is checked before the next is added, so that a refusal is about the one just given.
    tried = settings.model_copy(update={name.lower(): None for name in guide.tokens})
    problems: list[str] = []
    for name, where in guide.tokens.items():
        print_cards(console(), [where])
        held, in_environment = settings.secret(name), os.environ.get(name, "").strip()
        by_file = os.environ.get(f"{name}_FILE") or read_env_file()[1].get(f"{name}_FILE")
        elsewhere = f"{name}_FILE" if by_file else "the environment" if in_environment else ""
        if ENV_FILE.is_dir() and not elsewhere:  # as a virtual environment often is
            raise Failure(
                f"{ENV_FILE} is a folder here, so no token can be saved in it. Run this in another "
                f"folder, or set {name} in the environment."
            )
        while True:
            token = held if elsewhere else _ask(name, held)
            tried = tried.model_copy(update={name.lower(): SecretStr(token)})
            try:
                problems = asyncio.run(_verify(spec, tried))
                click.echo(f"{name}{f', from {elsewhere},' * bool(elsewhere)} works.")
                break
            except SendError as error:
                refused = error.fault is Fault.INSTALLATION
                if refused and elsewhere:
                    raise BadInput(
                        f"{error} It is set in {elsewhere}, so change it there."
                    ) from None
                click.echo(str(error))
                if not refused and click.confirm("Keep it without a check?"):
                    break
        if not elsewhere:
            _save(name, token)
    return problems


def _ask(name: str, held: str) -> str:
    while True:
        prompt = f"{name} (hidden{'; Enter keeps the saved one' * bool(held)})"
        typed = click.prompt(prompt, held or None, hide_input=True, show_default=False)
        try:
            token: SecretStr = TypeAdapter(Token).validate_python(typed.strip().strip("\"'"))
        except ValidationError:
            click.echo("That is no token. Paste the token alone, without spaces.")
        else:
            return token.get_secret_value()


async def _verify(spec: PlatformSpec, settings: Settings) -> list[str]:
    platform = cast(Platform, spec.connect(settings))
    try:
        return await platform.verify()
    finally:
        await platform.close()


def _save(name: str, token: str) -> None:
    """Set one variable in .env and keep the rest. The file is private before it holds a token."""
    path, (encoding, _) = ENV_FILE.resolve(), read_env_file()
    try:
        path.touch(0o600)
        path.chmod(0o600)
        set_key(path, name, token, quote_mode="never", encoding=encoding)
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Saved in {path}, which only you can read.")
