import pytest

from storage.follows import destinations, follows
from storage.upkeep import faults
from storage.upkeep.faults import Failing, Work
from tests.lab import paper
from tests.standins.postgres import free_port
from tests.support import FakeClock


async def failures(byline):
    result = await byline("doctor")
    failed = [line for line in result.out.splitlines() if not line.startswith("ok  ")]
    assert result.status == 1 and "Traceback" not in result.err
    return failed


async def test_a_sound_set_up_passes_and_nothing_is_posted(byline, arxiv, slack, discord):
    to = f"slack:{slack.add_channel('papers')}", f"discord:{discord.add_channel('papers')}"
    for address in to:
        await byline.ok("schedule", "instant", "--to", address)
    byline.set(BYLINE_OPERATOR=to[0])
    out = await byline.ok("doctor")
    for checked in ("Settings", "Database", "Slack", "Discord", *to, "BYLINE_OPERATOR", "arXiv"):
        assert f"ok    {checked}" in out
    assert arxiv.requests and not slack.posted


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("BYLINE_TIME_ZONE", "UTC", "Did you mean BYLINE_TIMEZONE?"),
        ("BYLINE_DISCORD_TOKEN", "abc", "Did you mean DISCORD_TOKEN?"),
        ("BYLINE_OPERATOR", "discord:1", "DISCORD_TOKEN"),
        ("BYLINE_OPERATOR", "slack:CGONE", "BYLINE_OPERATOR (slack:CGONE)"),
        ("SLACK_BOT_TOKEN", "", "needs SLACK_BOT_TOKEN too"),
        ("SLACK_BOT_TOKEN", "xoxb-revoked", "SLACK_BOT_TOKEN"),
        ("SLACK_APP_TOKEN", "", "SLACK_APP_TOKEN"),
        ("SLACK_APP_TOKEN", "xapp-revoked", "SLACK_APP_TOKEN"),
    ],
)
async def test_a_wrong_setting_is_found(byline, slack, name, value, advice):
    byline.set(**{name: value})
    (failure,) = await failures(byline)
    assert advice in failure and "-revoked" not in failure


async def test_a_refused_discord_token_is_found_with_the_channels_that_wait(byline, discord):
    await byline.ok("schedule", "instant", "--to", "discord:1")
    byline.set(DISCORD_TOKEN="not.the.token")
    token, channel = await failures(byline)
    assert "DISCORD_TOKEN" in token and "discord:1: its messages wait" in channel


async def test_an_outage_is_not_blamed_on_the_token(byline, slack):
    await byline.ok("schedule", "instant", "--to", "slack:C1")
    slack.broken["auth.test"] = "500"
    found = await failures(byline)
    assert len(found) == 2 and "TOKEN" not in "".join(found)


async def test_a_missing_scope_and_a_misconfigured_application_are_found(byline, slack, discord):
    slack.scopes.remove("files:read")
    discord.application["interactions_endpoint_url"] = "https://example.org/"
    discord.uninstall()
    scope, endpoint, server = await failures(byline)
    assert "files:read" in scope and "Endpoint URL" in endpoint and "Invite it" in server


async def test_forbidden_channels_are_found(byline, slack, discord):
    for name, chat in (("slack", slack), ("discord", discord)):
        channel = chat.add_channel("papers")
        await byline.ok("schedule", "instant", "--to", f"{name}:{channel}")
        chat.forbid(channel)
    in_discord, in_slack = sorted(await failures(byline))
    assert "Send Messages" in in_discord and "/invite" in in_slack


async def test_a_failed_digest_is_found_and_the_advice_clears_it(byline, database):
    await byline.ok("schedule", "instant")
    failing = Failing(Work.DIGEST, "terminal", "The pipe was closed.", FakeClock().now())
    await database.write(faults.record, failing)
    (failure,) = await failures(byline)
    await byline.ok(*failure.partition("To retry: byline ")[2].split())
    await byline.ok("doctor")


@pytest.mark.parametrize("status", [403, 503])
async def test_a_refusal_by_arxiv_is_found(byline, arxiv, status):
    arxiv.fail(status=status, times=None)
    (failure,) = await failures(byline)
    assert "arXiv" in failure and str(status) in failure


async def test_a_failed_harvest_is_found_and_the_advice_clears_it(byline, arxiv, database):
    outage = Failing(Work.ARXIV, None, "A page was cut off.", FakeClock().now())
    await database.write(faults.record, outage)
    (failure,) = await failures(byline)
    assert failure.endswith("A page was cut off. Try: byline poll")
    await byline.ok("poll")
    await byline.ok("doctor")


@pytest.mark.parametrize("engine", ["postgres"])
async def test_a_read_only_database_is_found(byline, database, database_url):
    byline.set(BYLINE_DATABASE_URL=f"{database_url}?options=-c default_transaction_read_only=on")
    (failure,) = await failures(byline)
    assert "read-only" in failure


@pytest.mark.parametrize("form", ["ann:hunter2@{}/x", "ann@{}/x?password=hunter2"])
async def test_an_unreachable_database_is_named_without_its_password(byline, form):
    host = f"127.0.0.1:{free_port()}"
    byline.set(BYLINE_DATABASE_URL=f"postgresql://{form.format(host)}", BYLINE_LOG_LEVEL="debug")
    refusal = (await byline("doctor")).refusal(1)
    assert host in refusal and "hunter2" not in refusal


async def test_a_follow_that_is_set_aside_is_found(byline, database):
    await byline.ok("follow", "Ada Quill", "--anyone")
    (follow,) = await database.read(follows.of, "terminal")
    await database.write(follows.change, follow.id, name="???")
    await byline.ok("poll", byline.feed(paper(1)))
    assert "unfollow: “???”" in " ".join(await failures(byline))


async def test_an_env_file_that_others_can_read_is_found(byline, tmp_path):
    (env := tmp_path / ".env").write_text("BYLINE_TIMEZONE=UTC\n")
    env.chmod(0o644)
    (failure,) = await failures(byline)
    assert "chmod 600 .env" in failure
    env.chmod(0o600)
    await byline.ok("doctor")


async def test_a_channel_that_could_not_be_checked_is_not_called_sound(byline, slack):
    channel = slack.add_channel("papers")
    await byline.ok("schedule", "instant", "--to", f"slack:{channel}")
    slack.broken["conversations.info"] = "500"
    (failure,) = await failures(byline)
    assert f"slack:{channel}: could not be checked" in failure


async def test_a_list_in_a_workspace_that_is_not_served_is_found(byline, slack, database):
    address = f"slack:{slack.add_channel('papers')}"
    await byline.ok("schedule", "instant", "--to", address)
    await database.write(destinations.change, address, workspace="T1")
    byline.set(BYLINE_WORKSPACES="T2")
    (failure,) = await failures(byline)
    assert address in failure and "BYLINE_WORKSPACES" in failure
