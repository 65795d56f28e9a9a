"""The set-up for one workspace, which installs must leave as it was."""

import pytest

from tests.chat.slack.hosted import say

NO_HOSTING = {"BYLINE_PUBLIC_URL": "", "BYLINE_SECRET_KEY": "", "BYLINE_WORKSPACES": ""}


@pytest.fixture
def own(hosted):
    own = hosted.slack
    own.installer, own.lab = own.add_user("installer"), own.add_channel("lab")
    return own


@pytest.mark.parametrize("secret", ["", "client-secret"])
async def test_stray_client_credentials_are_ignored(hosted, own, secret, monkeypatch):
    for name, value in {"SLACK_CLIENT_ID": own.client_id, "SLACK_CLIENT_SECRET": secret}.items():
        monkeypatch.setenv(name, value)  # where Bolt looks for them too
    await hosted.start(SLACK_BOT_TOKEN=own.bot_token, SLACK_CLIENT_SECRET=secret, **NO_HOSTING)
    await say(own, "follow Ada Quill --anyone")
    assert "Ada Quill" in (await say(own, "list")).text
    assert (hosted.app.hosts, await hosted.app.platform("slack").verify()) == ([], [])


async def test_an_event_for_an_organisations_token_is_for_its_own_workspace(hosted, own):
    await hosted.start(SLACK_BOT_TOKEN=own.bot_token, SLACK_CLIENT_ID="", **NO_HOSTING)
    direct = own.direct_channel(own.installer)
    event = {"type": "message", "channel_type": "im", "channel": direct, "user": own.installer}
    payload = {"type": "event_callback", "team_id": own.team, "event": event | {"text": "list"}}
    payload["authorizations"] = [{"enterprise_id": "E1", "team_id": None}]
    await own.deliver({"envelope_id": "1", "type": "events_api", "payload": payload})
    await own.wait_for(lambda: own.messages(direct))
    assert "does not serve" not in own.messages(direct)[0].text
