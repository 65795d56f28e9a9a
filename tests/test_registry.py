"""What the declarations promise that mypy cannot check."""

import inspect
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from pkgutil import iter_modules

import pytest

import bot.features
from bot.base.addresses import parse_destination
from bot.base.declarations import Setting
from bot.commands.catalog import CALLABLE, FLAGS, SETTINGS
from bot.commands.context import Context
from bot.commands.desk import load_handler
from bot.errors import BadInput
from bot.messages import Reply
from bot.registry import features
from storage.follows import destinations
from storage.records import Paper
from tests.support import both_engines

PROJECT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", [each.handler for each in (*CALLABLE.values(), *FLAGS)])
def test_every_handler_exists_and_turns_a_context_into_a_reply(name):
    handler = load_handler(name)
    signature = inspect.signature(handler)
    assert inspect.iscoroutinefunction(handler)
    assert [parameter.annotation for parameter in signature.parameters.values()] == [Context]
    assert signature.return_annotation is Reply


def test_no_feature_takes_a_name_that_is_in_use():
    for known, kind in ((CALLABLE, "commands"), (SETTINGS, "settings")):
        theirs = [item.name for feature in features() for item in getattr(feature, kind)]
        assert list(known) == theirs


def test_every_feature_is_registered():
    folders = {f"bot.features.{found.name}" for found in iter_modules(bot.features.__path__)}
    assert {feature.package for feature in features()} == folders


def test_no_two_classes_share_a_name():
    files = (path for top in ("bot", "storage") for path in (PROJECT / top).rglob("*.py"))
    names = Counter(
        name
        for path in files
        for name in re.findall(r"^class (\w+)", path.read_text("utf-8"), re.M)
    )
    assert [name for name, count in names.items() if count > 1] == []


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
