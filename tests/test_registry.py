"""Declarations name their code in strings, which only a test can check."""

import subprocess
import sys
from dataclasses import fields, is_dataclass

import pytest

from bot.base.addresses import parse_destination
from bot.base.declarations import Lazy, Setting
from bot.commands.catalog import CALLABLE, SETTINGS
from bot.errors import BadInput
from bot.registry import features, platforms
from storage.follows import destinations
from storage.records import Paper
from tests.support import both_engines


def named_in(value):
    if isinstance(value, Lazy):
        yield value
    elif is_dataclass(value):
        yield from named_in([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from named_in(item)


def test_every_named_function_exists():
    named = list(named_in([CALLABLE, SETTINGS, features(), platforms()]))
    assert len(named) > len(CALLABLE)
    assert all(callable(lazy.load()) for lazy in named)
    assert all(command.handler for command in CALLABLE.values())


def test_no_feature_takes_a_name_that_is_in_use():
    for known, kind in ((CALLABLE, "commands"), (SETTINGS, "settings")):
        theirs = [item for feature in features() for item in getattr(feature, kind)]
        assert list(known.values())[len(known) - len(theirs) :] == theirs


def test_declaring_everything_loads_no_library():
    code = "import sys, bot.cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"sqlalchemy", "pydantic", "aiohttp", "discord", "slack_sdk", "rich"}


@pytest.mark.parametrize("text", ["", "slack", "slack:", "terminal:", "terminal:1", "irc:1"])
def test_an_address_needs_a_known_prefix_and_its_kind_of_channel(text):
    with pytest.raises(BadInput, match="not a destination"):
        parse_destination(text)


@both_engines
async def test_a_setting_needs_no_column_and_stays_with_its_destination(offline_lab):
    colour, database = Setting("colour", "", default="grey"), offline_lab.database

    async def colours():
        return {d.address: colour.of(d) for d in await database.read(destinations.everyone)}

    for address in ("slack:C1", "slack:C2"):
        await offline_lab.ask("pause", address)
    for value in ("red", "blue"):
        await database.write(destinations.choose, "slack:C1", "colour", value)
    await offline_lab.desk.move("slack:C1", "slack:C3")
    assert await colours() == {"slack:C3": "blue", "slack:C2": "grey"}
    await offline_lab.ask("forget --yes", "slack:C3")
    await offline_lab.ask("pause", "slack:C3")
    assert await colours() == {"slack:C3": "grey", "slack:C2": "grey"}


@pytest.mark.parametrize(
    ("id", "url", "pdf", "year"),
    [
        ("2611.00001", "arxiv.org/abs/2611.00001", "https://arxiv.org/pdf/2611.00001v2", 2026),
        (
            "math/9901001",
            "arxiv.org/abs/math/9901001",
            "https://arxiv.org/pdf/math/9901001v2",
            1999,
        ),
        ("doi:10.1000/a<1>#b", "doi.org/10.1000/a%3C1%3E%23b", "", 0),
        ("openalex:W12", "openalex.org/W12", "", 0),
    ],
)
def test_a_paper_knows_its_links_and_year(id, url, pdf, year):
    paper = Paper(id, 2, "Tides", "Ada Quill")
    assert (paper.url, paper.pdf_url, paper.year) == (f"https://{url}", pdf, year)
