"""What only a real process shows: imports, pipes, locales, terminals and signals."""

import asyncio
import json
import os
import pty
import re
import sys
from contextlib import suppress
from pathlib import Path

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.lab import paper
from tests.standins.postgres import free_port

SDKS = {"discord", "slack_bolt", "slack_sdk"}


@pytest.mark.parametrize(
    ("word", "unwanted"), [("--help", {"sqlalchemy", "pydantic", *SDKS}), ("list", SDKS)]
)
async def test_a_command_imports_only_what_it_needs(byline, slack, discord, word, unwanted):
    result = await byline.process(word, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", result.err))
    assert result.status == 0 and "click" in imported
    assert imported & unwanted == set()


async def test_a_closed_pipe_loses_no_paper_and_shows_no_traceback(byline):
    await byline.ok("follow", "Ada Quill", "--anyone")
    await byline.ok("poll", byline.feed(paper()))
    reader, writer = os.pipe()
    os.close(reader)
    digest, listed = await asyncio.gather(
        byline.process("digest", stdout=writer), byline.process("list", stdout=writer)
    )
    os.close(writer)
    assert "papers are kept" in digest.refusal(1)
    assert (listed.status, listed.err) == (1, "")
    assert "2611.00001" in await byline.ok("digest")


async def test_a_name_survives_an_ascii_locale(byline):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""}
    result = await byline.process("follow", "Zoë Marén".encode(), env=locale)
    assert (result.status, result.err, "Following Zoe Maren" in result.out) == (0, "", True)
    assert "Zoë Marén" in await byline.ok("list")


async def test_a_harvest_shows_progress_on_a_terminal(byline, arxiv):
    arxiv.publish(paper(1), paper(2))
    screen, terminal = pty.openpty()
    process = await byline.start("poll", stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)

    def watch():
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        return shown.decode()

    assert "Harvesting arXiv… 2 records" in await asyncio.to_thread(watch)
    assert (await process.communicate())[0].startswith(b"Read 2 records")


async def test_a_day_in_the_life_of_the_service(byline, arxiv, slack, discord, tmp_path):
    channel, port = slack.add_channel("papers"), free_port()
    to = ("--to", f"slack:{channel}")
    await byline.ok("import", "-", "--anyone", *to, stdin=b"Ada Quill\n")
    await byline.ok("schedule", "instant", *to)
    arxiv.publish(paper(f"{arxiv.today:%y%m}.00001"))
    (tmp_path / "token").write_text(f"{discord.token}\n")
    byline.set(DISCORD_TOKEN="", DISCORD_TOKEN_FILE="token", BYLINE_HEALTH_PORT=port)
    service = await byline.start(
        "run", env={"BYLINE_LOG_FORMAT": "json", "BYLINE_LOG_LEVEL": "debug"}
    )
    await slack.wait_for(lambda: slack.messages(channel))
    await asyncio.gather(slack.connected(), discord.connected())

    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as http, asyncio.timeout(30):
        assert (await http.get("/healthz")).status == 200
        while (await http.get("/readyz")).status != 200:
            pass
        posted = "byline_posts_total posted slack"
        while posted not in (values := samples(await (await http.get("/metrics")).text())):
            pass
    assert values[posted] == values["byline_database_up"] == values["byline_destinations"] == 1
    assert values["byline_platform_ready discord"] == 1
    assert await image_health_check() == 0
    assert "1 destination, 1 follow, 1 listed paper" in await byline.ok("backup", "live.db")

    service.terminate()
    out, log = await service.communicate()
    messages = [json.loads(line)["message"] for line in log.splitlines()]
    assert (service.returncode, out, messages[-1]) == (0, b"", "Byline has stopped.")
    assert not any(t.encode() in log for t in (slack.bot_token, slack.app_token, discord.token))
    assert await image_health_check() == 1


def samples(text):
    """By name and label values."""
    return {
        " ".join([sample.name, *sorted(sample.labels.values())]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


async def image_health_check():
    dockerfile = (Path(__file__).parents[2] / "Dockerfile").read_text()
    _, *arguments = json.loads(re.search(r"^ +CMD (.*)", dockerfile, re.M)[1])
    check = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, stderr=asyncio.subprocess.DEVNULL
    )
    return await check.wait()
