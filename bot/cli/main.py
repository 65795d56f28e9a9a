"""The byline command. Each command imports what it needs when it runs, so --help is quick."""

import gc
import logging
import sys
from contextlib import suppress
from pathlib import Path

import click

from bot.chat.terminal.commands import build
from bot.commands.catalog import ACKNOWLEDGEMENT, COMMANDS
from bot.errors import BylineError
from bot.messages import Request
from bot.registry import platforms
from bot.text.folding import printable
from storage.errors import StorageError

_WITH_SET_UP = [platform.prefix for platform in platforms().values() if platform.set_up]


@click.group(epilog=ACKNOWLEDGEMENT, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="byline")
def byline() -> None:
    """Follow researchers on arXiv, from Slack, Discord or this terminal. Try: byline demo"""


@byline.command(short_help="See a digest made from sample listings")
def demo() -> int:
    """See a digest made from sample listings. Nothing is fetched, and nothing is kept."""
    from bot.cli.demo import demonstrate

    return demonstrate()


@byline.command(short_help="Run the service")
@click.option("--once", is_flag=True, help="Poll, send everything that is waiting, and exit")
def run(once: bool) -> int:
    """Poll arXiv, post digests on schedule and answer /papers."""
    from bot.cli import operations, wiring

    return wiring.run(operations.run_once if once else operations.serve, service=True)


@byline.command(short_help="Harvest arXiv now, or read saved listings")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--skip", is_flag=True, help="Then hold all that waits, as a restore does")
def poll(files: tuple[Path, ...], skip: bool = False) -> int:
    """Read every source now, or else saved feeds, OAI-PMH or query API replies in order."""
    from bot.cli import polling, wiring

    return wiring.run(lambda app: polling.poll(app, files, skip))


@byline.command(short_help="Check the set-up, and say how to fix what fails")
def doctor() -> int:
    """Try everything that Byline depends on, and say how to fix what fails."""
    from bot.cli import doctor, wiring

    return wiring.run(doctor.examine)


@byline.command(short_help="Copy the database to a file")
@click.argument("file", type=click.Path(path_type=Path))
def backup(file: Path) -> int:
    """Copy the database to a new SQLite file. Safe while the service runs."""
    from bot.cli import operations, wiring

    return wiring.run(lambda app: operations.back_up(app, file))


@byline.command(short_help="Load a backup into an empty database")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> int:
    """Load a backup into an empty database, SQLite or PostgreSQL."""
    from bot.cli import operations, wiring

    return wiring.run(lambda app: operations.restore(app, file))


@byline.command(short_help="Connect Byline to Slack or Discord")
@click.argument("platform", type=click.Choice(_WITH_SET_UP, case_sensitive=False))
def setup(platform: str) -> int:
    """Create the app, check its tokens and save them. Without a terminal, print the steps."""
    from bot.cli.setup import set_up

    return set_up(platform)


def _answer(request: Request) -> int:
    from bot.cli import wiring

    return wiring.run(lambda app: app.say(request))


for _command in COMMANDS.values():
    if _command.name not in byline.commands:  # `setup` in chat is a dialog
        byline.add_command(build(_command, _answer))


def main() -> None:
    if sys.stdout is None:
        sys.exit("Standard output is closed.")
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Imports and listings make many objects and few cycles: at Python's own threshold of 700,
    # looking for cycles takes a seventh of a poll.
    gc.set_threshold(500_000)
    status = _exit_status()
    try:
        sys.stdout.flush()
    except (OSError, ValueError):  # or the interpreter would try again, complain and exit with 120
        with suppress(OSError):
            sys.stdout.close()
        status = status or 1
    gc.freeze()  # or the interpreter would search everything once more on its way out
    sys.exit(status)


def _exit_status() -> int:
    try:
        return int(byline.main(prog_name="byline", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        return 130
    except BylineError as error:
        return _report(str(error), error.exit_status)
    except (StorageError, OSError) as error:
        return _report(str(error), 1)
    except Exception as error:
        logging.getLogger(__name__).debug("Unexpected error", exc_info=True)
        # Only the log is cleared of secrets, so the error's own words go there.
        hint = "BYLINE_LOG_LEVEL=debug shows why."
        return _report(f"Byline failed unexpectedly ({type(error).__name__}). {hint}", 1)


def _report(message: str, exit_status: int) -> int:
    click.echo(printable(message), err=True)
    return exit_status
