import re
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest

from bot.chat.slack.platform import SlackPlatform
from bot.errors import Failure
from bot.service import health
from bot.service.connections import PlatformConnection
from tests.lab import paper
from tests.standins.postgres import free_port


@asynccontextmanager
async def probing(lab):
    port = free_port()
    async with (
        health.serving_health(lab.service, "127.0.0.1", port),
        aiohttp.ClientSession(f"http://127.0.0.1:{port}") as http,
    ):

        async def get(path):
            async with http.get(path) as reply:
                return reply.status, await reply.text()

        yield get


async def test_liveness_fails_when_the_scheduler_stops(offline_lab):
    async with probing(offline_lab) as get:
        assert await get("/healthz") == (200, "ok\n")
        offline_lab.clock.advance(seconds=61)
        assert await get("/healthz") == (503, "the scheduler has stopped\n")


async def test_a_platform_that_is_not_connected_fails_readiness_only(offline_lab, slack):
    lab, platform = offline_lab, SlackPlatform(slack.bot_token, slack.app_token, slack.api_url)
    async with probing(lab) as get:
        assert await get("/readyz") == (200, "ok\n")
        lab.service.connections.append(
            PlatformConnection(lab.resources, "slack", platform, lab.desk)
        )
        assert await get("/readyz") == (503, "slack is not connected\n")
        assert (await get("/healthz"))[0] == 200


@pytest.mark.parametrize("fault", ["fails", "hangs"])
async def test_a_database_fault_fails_readiness_only(offline_lab, monkeypatch, fault):
    released = threading.Event()
    if fault == "hangs":
        monkeypatch.setattr(health, "DATABASE_SECONDS", 0.01)
        monkeypatch.setattr(health.faults, "current", lambda tx: released.wait(30))
    else:
        await offline_lab.database.write(lambda tx: tx.exec_driver_sql("DROP TABLE faults"))
    async with probing(offline_lab) as get:
        answers = [await get(path) for path in ("/healthz", "/readyz", "/metrics")]
    released.set()
    assert answers[:2] == [(200, "ok\n"), (503, "the database is failing\n")]
    assert "\nbyline_database_up 0.0\n" in answers[2][1]


async def test_metrics_follow_the_work_and_are_all_documented(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    await lab.feed(paper(1), paper(2), paper(3, authors="Cy Moss"))
    async with probing(lab) as get:
        _, before = await get("/metrics")
        lab.chat.forbidden.add("C1")
        await lab.ask("digest")
        _, after = await get("/metrics")
    for line in ("papers_indexed 3", "papers_waiting 2", "destinations_suspended 0"):
        assert f"\nbyline_{line}.0\n" in before
    for line in ("messages_unsent 1", "destinations_suspended 1"):
        assert f"\nbyline_{line}.0\n" in after
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    served = set(re.findall(r"# TYPE (byline_\w+)", after))
    assert served == set(re.findall(r"^\| `(byline_\w+)", manual, re.M))


async def test_a_port_in_use_is_named(offline_lab):
    address = ("127.0.0.1", free_port())
    async with health.serving_health(offline_lab.service, *address):
        with pytest.raises(Failure, match=r"in use\. Check .*BYLINE_HEALTH_PORT"):
            async with health.serving_health(offline_lab.service, *address):
                pass
