"""Webhook destinations, as the operator uses them."""

import json
import sqlite3

import pytest

from bot.chat.webhook import sender
from bot.chat.webhook.sender import WebhookSender
from bot.delivery import posting
from storage.records import Paper
from tests.standins.postgres import free_port
from tests.standins.webhook import SECRET, WebhookStandIn

TO = ("--to", "webhook:lab")


@pytest.fixture
async def hook(byline, monkeypatch):
    monkeypatch.setattr(WebhookSender, "pace", 0)
    monkeypatch.setattr(posting, "SETTLE", 0)
    monkeypatch.setattr(posting, "QUICK_RETRIES", (0,))
    async with WebhookStandIn() as hook:
        hook.retry_after = 0
        byline.set(BYLINE_WEBHOOK_LAB=hook.url)
        yield hook
    assert hook.refusals == hook.strays == hook.pings == []


async def announce(byline, count=1, to=TO):
    """Papers by someone whom the webhook follows. Returns their ids."""
    title = "Tidal caches for @channel, see evil.example, part {}"
    papers = [
        Paper(f"2611.{n:05}", 1, title.format(n), "Ada Quill", "Caches ebb.", ("cs.LG",))
        for n in range(1, count + 1)
    ]
    await byline.ok("follow", "Ada Quill", "--anyone", *to)
    await byline.ok("poll", byline.feed(*papers))
    return [paper.id for paper in papers]


async def test_a_long_digest_arrives_as_markdown_with_each_paper_once(byline, hook):
    ids = await announce(byline, 60)
    await byline.ok("digest", *TO)
    await byline.ok("digest", *TO)
    messages = hook.messages()
    assert len(messages) == len(set(hook.attempts)) > 1
    assert all(list(message.body) == ["text", "parseUrls"] for message in messages)
    assert [sum(id in message.text for message in messages) for id in ids] == [1] * 60
    assert all(link.startswith("https://arxiv.org/") for m in messages for link in m.links)


async def test_json_is_one_request_with_the_entries_of_digest_json(byline, hook):
    byline.set(BYLINE_WEBHOOK_LAB_FORMAT="JSON")
    ids = await announce(byline, 60)
    printed = json.loads(await byline.ok("digest", "--json", *TO))
    await byline.ok("digest", *TO)
    assert [message.body for message in hook.messages()] == [{"entries": printed["entries"]}]
    assert sorted(entry["id"] for entry in printed["entries"]) == ids


@pytest.mark.parametrize("format", ["markdown", "json"])
async def test_the_key_is_the_same_in_every_attempt_and_process(byline, hook, format):
    byline.set(BYLINE_WEBHOOK_LAB_FORMAT=format)
    await announce(byline)
    for kind in (429, "lost", 400):
        hook.fail_next(kind)
    assert [(await byline("digest", *TO)).status for _ in range(3)] == [1, 1, 0]
    assert len(hook.attempts) == 4 and len(set(hook.attempts)) == 1
    first, again = hook.messages()
    assert first.body == again.body


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (302, "follows no redirect"),
        (307, "follows no redirect"),
        (404, "still exists"),
        (413, "whole digest"),
        (500, "HTTP 500"),
        ("hang", "in time"),
        ("garbled", "broke off"),
        ("closed", "cannot be reached"),
        ("https", "TLS"),
    ],
)
async def test_a_fault_names_the_variable_keeps_the_papers_and_never_shows_the_address(
    byline, hook, tmp_path, monkeypatch, fault, words
):
    byline.set(BYLINE_WEBHOOK_LAB_FORMAT="json", BYLINE_LOG_LEVEL="debug")
    ids = await announce(byline)
    with monkeypatch.context() as patch:
        if fault == "closed":
            patch.setenv("BYLINE_WEBHOOK_LAB", f"http://127.0.0.1:{free_port()}/{SECRET}")
        elif fault == "https":
            patch.setenv("BYLINE_WEBHOOK_LAB", hook.url.replace("http", "https"))
        else:
            hook.fail_next(fault, times=1 if fault in (302, 307, 404, 413) else 2)
            patch.setattr(sender, "TIMEOUT", 0.3 if fault == "hang" else 30)
        results = [await byline(*words) for words in (("digest", *TO), ("status", *TO), ["doctor"])]
    for result in results:
        said = " ".join((result.out + result.err).split())
        assert words in said and "BYLINE_WEBHOOK_LAB" in said
        assert SECRET not in said and hook.host not in said
    with sqlite3.connect(tmp_path / "byline.db") as stored:
        assert SECRET not in "".join(stored.iterdump())
    await byline.ok("digest", *TO)
    assert [entry["id"] for m in hook.messages() for entry in m.body["entries"]] == ids


async def test_the_address_can_come_from_the_env_file_or_a_secret_file(byline, hook, tmp_path):
    (tmp_path / "secret").write_text(f"{hook.url}\r\n")
    settings = f"BYLINE_WEBHOOK_A={hook.url}\nBYLINE_WEBHOOK_ML_GROUP_FILE=secret\n"
    (tmp_path / ".env").write_text(settings + "BYLINE_WEBHOOK_ML_GROUP_FORMAT=json\n")
    (tmp_path / ".env").chmod(0o600)
    await byline.ok("follow", "Ada Quill", "--anyone", "--to", "webhook:ml-group")
    await announce(byline, to=("--to", "webhook:a"))
    await byline.ok("run", "--once")
    assert sorted(key for message in hook.messages() for key in message.body) == [
        "entries",
        "parseUrls",
        "text",
    ]
    assert "terminal only" not in await byline.ok("doctor")


async def test_without_its_variable_a_webhook_keeps_its_papers(byline, hook):
    to = ("--to", "webhook:other")
    [id] = await announce(byline, to=to)
    assert "BYLINE_WEBHOOK_OTHER is not set" in (await byline("digest", *to)).refusal(1)
    assert "BYLINE_WEBHOOK_OTHER is not set" in (await byline("doctor")).out
    byline.set(BYLINE_WEBHOOK_OTHER=hook.url)
    await byline.ok("digest", *to)
    assert id in hook.messages()[0].text


async def test_the_operator_can_be_told_of_faults_by_webhook(byline, hook):
    byline.set(BYLINE_OPERATOR="webhook:lab", BYLINE_WEBHOOK_LAB_FORMAT="json")
    await announce(byline, to=("--to", "webhook:other"))
    await byline("run", "--once")
    [message] = hook.messages()
    assert message.body["entries"] == [] and "webhook:other" in message.text


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BYLINE_WEBHOOK_LAB", f"chat.example/{SECRET}"),
        ("BYLINE_WEBHOOK_LAB", f'"https://chat.example/{SECRET}"'),
        ("BYLINE_WEBHOOK_LAB", f"https://chat.example:{SECRET}/"),
        ("BYLINE_WEBHOOK_LAB", f"https://chat.example/{SECRET} # ours"),
        ("BYLINE_WEBHOOK_LAB_FORMAT", f"https://chat.example/{SECRET}"),
        ("BYLINE_WEBHOOK_LAB_FILE", f"https://chat.example/{SECRET}"),
        ("BYLINE_WEBHOOK_", f"https://chat.example/{SECRET}"),
        ("BYLINE_OPERATOR", f"webhook:https://chat.example/{SECRET}"),
    ],
)
async def test_a_bad_variable_is_named_and_not_quoted(byline, name, value):
    byline.set(**{name: value})
    refusal = (await byline("list")).refusal(2)
    assert name in refusal and SECRET not in refusal


@pytest.mark.parametrize("to", ["webhook", "webhook:LAB", "webhook:a_file", f"webhook:a/{SECRET}"])
async def test_a_destination_is_a_name_and_never_an_address(byline, to):
    refusal = (await byline("list", "--to", to)).refusal(2)
    assert "webhook:name" in refusal and SECRET not in refusal
