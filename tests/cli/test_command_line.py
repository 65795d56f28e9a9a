import json

import pytest

from bot.chat.slack.setup import manifest
from tests.lab import paper


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("paper banana --json", 2, "not an arXiv id"),
        ("list --to slack:#papers", 2, "not a destination"),
        ("schedule whenever", 2, "whenever"),
        ("import absent.csv", 2, "No such file"),
        ("import a.csv b.csv", 2, "one file at a time"),
        ("follow Zo\udceb Marén", 2, "UTF-8"),
        ("paper 2611.00001 --json", 1, "BYLINE_OFFLINE"),
        ("poll", 1, "BYLINE_OFFLINE"),
        ("digest --json --to slack:C1", 1, "SLACK_BOT_TOKEN"),
    ],
)
async def test_a_failure_is_one_line_on_standard_error(byline, words, status, cause):
    assert cause in (await byline(*words.split())).refusal(status)


@pytest.mark.parametrize("words", ["fly", "follow", "list --all", "topic caches --inn cs.CL"])
async def test_a_usage_error_exits_with_2(byline, words):
    result = await byline(*words.split())
    assert (result.status, result.out, "Usage: byline" in result.err) == (2, "", True)


@pytest.mark.parametrize(
    ("name", "value", "status", "cause"),
    [
        ("BYLINE_TIMEZONE", "Europe/Berln", 2, "BYLINE_TIMEZONE"),
        ("BYLINE_DATABASE_URL", "byline.db", 2, "BYLINE_DATABASE_URL"),
        ("BYLINE_DATABASE_URL", "mysql://ann:hunter2@127.0.0.1/x", 2, "SQLite and PostgreSQL"),
        ("BYLINE_DATABASE_URL", "sqlite:////dev/null/byline.db", 1, "/dev/null/byline.db"),
    ],
)
async def test_an_unusable_setting_is_named(byline, name, value, status, cause):
    byline.set(**{name: value})
    refusal = (await byline("doctor")).refusal(status)
    assert cause in refusal and "hunter2" not in refusal


async def test_json_is_exactly_one_object(byline):
    await byline.ok("follow", "Zoe", "Maren", "--anyone")
    await byline.ok("poll", byline.feed(paper(authors=r"Zo\"e Mar\'en, Bo Fenn")))

    async def printed(*words):
        result = await byline(*words, "--json")
        assert (result.status, result.err, result.out.count("\n")) == (0, "", 1)
        return json.loads(result.out)

    (follow,) = (await printed("list"))["follows"]
    assert (follow["kind"], follow["name"]) == ("author", "Zoe Maren")
    assert (await printed("paper", "2611.00001"))["authors"] == ["Zoë Marén", "Bo Fenn"]
    preview = await printed("digest", "--preview")
    assert [entry["id"] for entry in preview["entries"]] == ["2611.00001"]
    assert await printed("digest") == preview
    assert await printed("digest") == {"entries": []}
    assert await printed("status")


async def test_to_picks_a_list_of_its_own_and_posts_there(byline, slack, discord):
    for name, chat in (("slack", slack), ("discord", discord)):
        channel = chat.add_channel("papers")
        to = ("--to", f"{name}:{channel}")
        await byline.ok("follow", f"Ada {name.title()}", "--anyone", *to)
        await byline.ok("poll", byline.feed(paper(len(name), authors=f"Ada {name.title()}")))
        assert await byline.ok("digest", *to) == "Posted 1 paper.\n"
        assert [f"2611.0000{len(name)}" in m.text for m in chat.messages(channel)] == [True]
    assert json.loads(await byline.ok("list", "--json"))["follows"] == []


async def test_an_export_can_be_piped_into_import(byline):
    await byline.ok("follow", "Zoë Marén", "--in", "cs.CL")
    await byline.ok("topic", "tidal", "caches", "-hallucination")
    exported = await byline.ok("export")
    assert "Zoë Marén" in exported and "tidal caches -hallucination" in exported
    await byline.ok("import", "-", "--to", "slack:C1", stdin=exported.encode())
    assert await byline.ok("export", "--to", "slack:C1") == exported


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.write_bytes(path.read_bytes()[:-60]), "truncated"),
        (lambda path: path.write_text("<!DOCTYPE html><html><body>Busy</body></html>"), "HTML"),
    ],
    ids=["missing", "empty", "truncated", "html"],
)
async def test_a_bad_listing_harms_nothing(byline, spoil, cause):
    await byline.ok("follow", "Ada Quill", "--anyone")
    path = byline.feed(paper(1), paper(2))
    spoil(path)
    refusal = (await byline("poll", path)).refusal(2)
    assert "feed.xml" in refusal and cause in refusal.partition("feed.xml")[2]
    assert "2 new; 2 for your follows" in await byline.ok("poll", byline.feed(paper(1), paper(2)))


async def test_a_papers_escapes_and_markup_stay_text_in_every_command(byline):
    title = "[bold red]Tides[/] :smile: \x9b2J \u202eebb"
    await byline.ok("follow", "Ada Quill", "--anyone")
    await byline.ok("poll", byline.feed(paper(title=title, abstract=title)))
    for words in ("paper 2611.00001", "paper 2611.00001 --json", "search tides", "digest"):
        out = await byline.ok(*words.split())
        assert "[bold red]Tides[/] :smile:" in out
        assert out.replace("\n", "").isprintable()
    assert (await byline.ok("bibtex", "2611.00001")).replace("\n", "").isprintable()


async def test_setup_slack_prints_the_link_and_then_the_manifest(byline):
    result = await byline("setup", "Slack")
    steps, _, pasted = result.out.partition("paste this:\n")
    assert "https://api.slack.com/apps?new_app=1&manifest_json=" in steps
    assert (result.status, result.err, json.loads(pasted)) == (0, "", manifest())


async def test_setup_discord_makes_the_invite_link_from_the_token(byline, discord):
    out = await byline.ok("setup", "discord")
    assert f"client_id={discord.bot['id']}&" in out and discord.token not in out
    byline.set(DISCORD_TOKEN="")
    assert "client_id=YOUR_APPLICATION_ID&" in await byline.ok("setup", "discord")


async def test_the_demo_ignores_the_users_settings(byline, arxiv, slack, tmp_path):
    byline.set(BYLINE_TIMEZONE="Nowhere", DISCORD_TOKEN_FILE="absent")
    (tmp_path / ".env").write_text("BYLINE_HEALTH_PORT=none\n")
    first, _, repeat = (await byline.ok("demo")).partition("5. Poll the same listing again")
    assert "2 new, 3 revised" in first and "Nothing is waiting" in repeat
    assert (arxiv.requests, slack.calls) == ([], [])
    assert [path.name for path in tmp_path.iterdir()] == [".env"]
