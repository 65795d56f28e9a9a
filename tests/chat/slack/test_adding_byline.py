"""The install pages, and what becomes of a workspace's token."""

import asyncio
import json
import re
from datetime import timedelta

import aiohttp
import pytest

from bot.chat.slack.setup import check_hosting, instructions
from bot.errors import BadInput
from bot.service.health import Health
from bot.settings import Settings
from storage.follows import destinations
from storage.outbox import installations
from storage.upkeep import backups
from tests.chat.slack.hosted import links, say
from tests.lab import paper, text_of
from tests.standins.slack_workspaces import PUBLIC_URL, visit
from tests.support import both_engines

BACK = "/slack/oauth_redirect"
FOLLOW = "follow Ada Quill --anyone"


async def installed(hosted):
    return sorted(one.workspace for one in await hosted.app.database.read(installations.everyone))


@both_engines
async def test_an_install_that_one_replica_began_is_finished_by_another_and_only_once(hosted):
    lab = hosted.slack.add_workspace("T1")
    first = await visit(hosted.port, "/slack/install")
    query = hosted.slack.approve(lab, first.link, team={"id": "T1", "name": "<b>Tide</b>"})
    await hosted.start()
    last = await visit(hosted.port, BACK, first.cookie, **query)
    assert "Byline is in &lt;b&gt;Tide&lt;/b&gt;" in last.html
    assert last.link.endswith(f"channel={lab.direct_channel(lab.installer)}&team=T1")
    [greeting] = lab.direct_messages(lab.installer)
    assert "/papers help" in greeting.text

    again = await visit(hosted.port, BACK, first.cookie, **hosted.slack.approve(lab, first.link))
    assert (again.status, again.link) == (401, f"{PUBLIC_URL}/slack/install")
    assert hosted.slack.calls.count("oauth.v2.access") == 1
    assert hosted.slack.refusals == []


async def test_the_bare_address_leads_to_the_install_page(hosted):
    async with aiohttp.request(
        "GET", f"http://127.0.0.1:{hosted.port}/", allow_redirects=False
    ) as reply:
        assert (reply.status, reply.headers["Location"]) == (302, f"{PUBLIC_URL}/slack/install")


async def test_a_forged_or_expired_state_or_another_browser_is_refused(hosted):
    first = await visit(hosted.port, "/slack/install")
    query = hosted.slack.approve(hosted.slack.add_workspace("T1"), first.link)
    assert (await visit(hosted.port, BACK, **query)).status == 400
    for state in ("forged", query["state"][:-9] + "A" * 9, "é"):
        cookie = f"slack-app-oauth-state={state}"
        assert (await visit(hosted.port, BACK, cookie, **query | {"state": state})).status == 401
    hosted.clock.advance(minutes=11)
    late = await visit(hosted.port, BACK, first.cookie, **query)
    assert (late.status, "ten minutes" in late.html) == (401, True)
    assert "cancelled" in (await visit(hosted.port, BACK, error="access_denied")).html
    assert "oauth.v2.access" not in hosted.slack.calls


async def test_an_install_that_cannot_be_served_says_why_and_keeps_no_token(hosted, caplog):
    lab, slack = hosted.slack.add_workspace("T1"), hosted.slack
    for changes, reason in (
        ({"is_enterprise_install": True, "team": None}, "whole Enterprise organisation"),
        ({"refresh_token": "xoxe-1", "expires_in": 43200}, "without token rotation"),
    ):
        page = await slack.install(lab, hosted.port, **changes)
        assert (page.status, reason in page.html) == (403, True)
    for fault, reason in (("bad_client_secret", "SLACK_CLIENT_SECRET"), ("lost", "did not answer")):
        slack.broken["oauth.v2.access"] = fault
        assert reason in (await slack.install(lab, hosted.port)).html
    assert await installed(hosted) == []
    assert lab.posted == []
    assert "an installation (bad_client_secret)" in caplog.text
    assert "code0" not in caplog.text


@pytest.mark.parametrize(("setting", "joined"), [("", ["T1"]), ("T2,T3", ["T2"])])
async def test_the_setting_says_who_may_join(hosted, setting, joined):
    await hosted.start(BYLINE_WORKSPACES=setting)
    for team in ("T1", "T2"):
        lab = hosted.slack.add_workspace(team)
        lab.lab = lab.add_channel("lab")
        page, answer = await hosted.slack.install(lab, hosted.port), await say(lab, "list")
        refused = ("BYLINE_WORKSPACES" in page.html, "/slack/install" in answer.text)
        assert refused == (team not in joined,) * 2
    assert await installed(hosted) == joined


@both_engines
async def test_a_backup_holds_no_readable_token(hosted, tmp_path):
    lab = await hosted.join("T1")
    backups.back_up(hosted.app.database, tmp_path / "backup")
    content = (tmp_path / "backup").read_bytes()
    assert (await hosted.app.database.read(installations.get, "T1")).token.encode() in content
    assert lab.bot_token.encode() not in content


async def test_a_wrong_key_is_named_and_loses_nothing(hosted):
    one, two = await hosted.join("T1"), await hosted.join("T2")
    for lab in (one, two):
        await say(lab, FOLLOW)
    await hosted.start(BYLINE_SECRET_KEY="another phrase, which is just as long")
    [problem] = await hosted.app.platform("slack").verify()
    assert "BYLINE_SECRET_KEY does not open the tokens of 2 workspaces" in problem
    assert "BYLINE_SECRET_KEY" in (await say(one, "list")).text
    await hosted.announce(paper(1))
    await hosted.tick(days=1)
    await hosted.slack.install(one, hosted.port)
    await hosted.tick(hours=1)
    assert (links(one), links(two)) == ([1], [])
    await hosted.start()
    await hosted.tick(hours=1)
    assert (links(one), links(two)) == ([1], [1])


@both_engines
@pytest.mark.parametrize(("cause", "times"), [("BYLINE_SECRET_KEY", 1), ("Slack refuses", 2)])
async def test_the_operator_hears_once_of_a_wrong_key_or_of_each_revoked_token(
    hosted, cause, times
):
    own, labs = hosted.slack, [await hosted.join(team) for team in ("T1", "T2")]
    for lab in labs:
        await say(lab, FOLLOW)
        await say(lab, f"{FOLLOW} --me")
    operator = own.add_channel("operator")
    env = {"SLACK_BOT_TOKEN": own.bot_token, "BYLINE_OPERATOR": f"slack:{operator}"}
    if cause == "BYLINE_SECRET_KEY":
        env[cause] = "another phrase, which is just as long"
    else:
        labs[0].bot_token = labs[1].bot_token = None
    await hosted.start(**env)
    await hosted.announce(paper(1))
    for _ in range(2):
        await hosted.tick(days=1)
    assert all(each.suspended for each in await hosted.app.database.read(destinations.everyone))
    assert [cause in notice.text for notice in own.messages(operator)] == [True] * times


@both_engines
async def test_a_state_that_arrives_several_times_at_once_is_taken_once(hosted):
    lab, first = hosted.slack.add_workspace("T1"), await visit(hosted.port, "/slack/install")
    queries = [hosted.slack.approve(lab, first.link) for _ in range(4)]
    pages = await asyncio.gather(*(visit(hosted.port, BACK, first.cookie, **q) for q in queries))
    assert sorted(page.status for page in pages) == [200, 401, 401, 401]


async def test_a_revoked_token_suspends_its_workspace_alone_even_the_apps_own(hosted):
    await hosted.start(SLACK_BOT_TOKEN="xoxb-revoked")
    one, two = await hosted.join("T1"), await hosted.join("T2")
    for lab in (one, two):
        await say(lab, FOLLOW)
    one.bot_token = None
    await hosted.announce(paper(1))
    await hosted.tick(days=1)
    everyone = await hosted.app.database.read(destinations.everyone)
    assert {each.workspace: each.suspended for each in everyone} == {"T1": True, "T2": False}
    assert (links(one), links(two)) == ([], [1])
    ready = await Health(hosted.service).ready(None)
    assert (ready.status, ready.text) == (200, "ok\n1 destination suspended\n")
    assert "SLACK_BOT_TOKEN" in (await hosted.app.platform("slack").verify())[0]
    assert "/slack/install again" in (await say(one, "status")).text
    await hosted.slack.install(one, hosted.port)
    await hosted.tick(hours=1)
    assert links(one) == [1]


@both_engines
async def test_uninstalling_drops_the_token_at_once_and_the_lists_after_thirty_days(hosted):
    one, two = await hosted.join("T1"), await hosted.join("T2")
    database = hosted.app.database
    for lab in (one, two):
        await say(lab, FOLLOW)
        await hosted.slack.uninstall(lab)
    async with asyncio.timeout(30):
        while not all(each.removed_at for each in await database.read(destinations.everyone)):
            await asyncio.sleep(0.01)
    assert await installed(hosted) == []
    await hosted.slack.install(one, hosted.port)
    await hosted.tick(days=29)
    await hosted.tick(days=1)
    assert len(await database.read(destinations.everyone)) == 2
    await hosted.tick(days=1)
    assert "Ada Quill" in (await say(one, "list")).text
    assert [each.workspace for each in await database.read(destinations.everyone)] == ["T1"]


@pytest.mark.parametrize("outage", [False, True])
async def test_a_late_word_of_an_earlier_removal_leaves_the_new_token(hosted, outage):
    lab = await hosted.join("T1")
    lab.broken |= {"auth.test": "500"} if outage else {}
    earlier = (hosted.clock.now() - timedelta(minutes=5)).timestamp()
    assert not await hosted.app.platform("slack").uninstall("T1", earlier)
    assert await installed(hosted) == ["T1"]


async def test_the_doctor_is_told_of_installs_and_of_a_token_that_one_has_replaced(hosted):
    own = hosted.slack
    own.add_user("installer")
    await hosted.start(SLACK_BOT_TOKEN=own.bot_token)
    await own.install(own, hosted.port)
    await hosted.start(SLACK_BOT_TOKEN="xoxb-revoked", BYLINE_WORKSPACES="")
    [problem] = await hosted.app.platform("slack").verify()
    assert problem.startswith("Slack refuses SLACK_BOT_TOKEN. Remove it")
    assert await hosted.app.platform("slack").advice() == [
        f"1 workspace added Byline at {PUBLIC_URL}/slack/install. "
        "More can once BYLINE_WORKSPACES lists them."
    ]


def test_the_manifest_for_many_workspaces_has_the_way_back():
    reply = instructions(PUBLIC_URL)
    assert json.loads(reply.verbatim)["oauth_config"]["redirect_urls"] == [PUBLIC_URL + BACK]
    assert f"{PUBLIC_URL}/slack/install" in text_of(reply.cards)
    assert "redirect_urls" not in instructions().verbatim


def test_settings_that_are_missing_or_unfit_are_named():
    given = {"slack_client_id": "1.2", "slack_client_secret": "s", "slack_app_token": "xapp-1"}
    with pytest.raises(BadInput, match="needs BYLINE_SECRET_KEY and BYLINE_PUBLIC_URL too"):
        check_hosting(Settings(**given))
    with pytest.raises(BadInput, match="https://"):
        check_hosting(Settings(**given, secret_key="k" * 32, public_url="http://example.org"))
    with pytest.raises(ValueError, match="such as https://") as refusal:
        Settings(**given, public_url="example.org")
    hinted = re.search(r"such as (\S+)", str(refusal.value))[1]
    check_hosting(Settings(**given, secret_key="k" * 32, public_url=hinted))
