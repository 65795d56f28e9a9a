"""The manual's links lead somewhere, and its reference has every command."""

import re
from pathlib import Path

import pytest

from bot.cli.main import byline
from bot.commands.catalog import COMMANDS, SETTINGS

PROJECT = Path(__file__).parents[1]
PAGES = sorted(
    page for folder in (".", "docs", "benchmarks") for page in (PROJECT / folder).glob("*.md")
)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """Return the headings' anchors, as GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_every_relative_link_resolves(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_reference_has_every_command_option_and_setting():
    reference = prose(PROJECT / "docs/commands.md")
    named = set(re.findall(r"`([a-z-]+)[ `]", reference))
    options = {option.name for command in COMMANDS.values() for option in command.options}
    assert {*COMMANDS, *byline.commands, *SETTINGS} <= named
    assert options <= {*re.findall(r"--([a-z-]+)", reference), *SETTINGS}
