"""The stand-in must refuse what Discord refuses, or the other tests prove little."""

import aiohttp
import pytest

from tests.standins import discord_api
from tests.standins.discord_messages import shown
from tests.support import needs_data

BUTTON = {"type": 2, "style": 2, "label": "Go", "custom_id": "go"}


async def post(discord, channel, body):
    url, headers = f"{discord.api_url}/channels/{channel}/messages", {}
    headers["Authorization"] = f"Bot {discord.token}"
    async with aiohttp.request("POST", url, json=body, headers=headers) as response:
        return (await response.json()).get("code")


@pytest.mark.parametrize(
    "body",
    [
        {"content": "𝔸" * 1001},
        {"content": "x", "nonce": "n" * 26},
        {"embeds": [{"description": "x"}] * 11},
        {"embeds": [{"description": "x" * 3001}] * 2},
        {"embeds": [{"title": "x" * 257}]},
        {"embeds": [{"color": 1}]},
        {"components": [{"type": 1, "components": [BUTTON, BUTTON]}]},
        {"components": [{"type": 1, "components": [BUTTON | {"custom_id": "x" * 101}]}]},
    ],
)
async def test_limits_hold_without_the_openapi_file(discord, lab, body):
    discord.validate = False
    assert await post(discord, lab, body) == 50035


@needs_data
async def test_the_openapi_file_is_applied(discord, lab):
    assert await post(discord, lab, {"embeds": [{"title": "x", "color": "red"}]}) == 50035


async def test_nonces_lapse_and_mentions_ping_by_default(discord, lab):
    discord.nonce_seconds = 0
    for _ in range(2):
        await post(discord, lab, {"content": "@here <@1>", "nonce": "n", "enforce_nonce": True})
    assert discord.pings == ["1", "here"] * 2


async def test_a_late_acknowledgement_is_refused_and_not_acted_on(
    discord, desk, lab, ann, monkeypatch, caplog
):
    monkeypatch.setattr(discord_api, "ACK_SECONDS", 0)
    await discord.slash("pause", channel=lab, user=ann, wait=False)
    await discord.wait_for(lambda: "expired" in caplog.text)
    assert "10062" in discord.refusals[0]
    assert desk.requests == []


def test_unescaped_marks_do_not_read_as_text():
    assert shown("**a** \\*b\\* [c\\_d](https://a.org)") == "a *b* c\\_d (https://a.org)"
