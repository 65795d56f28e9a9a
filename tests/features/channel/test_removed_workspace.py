"""The operator's `status` of a channel whose workspace has removed Byline."""

from storage.follows import destinations
from tests.lab import CHANNEL, text_of
from tests.support import both_engines


@both_engines
async def test_status_promises_no_digest_until_byline_is_added_again(offline_lab):
    lab, platform = offline_lab, CHANNEL.partition(":")[0]
    await lab.ask("follow Ada Quill --anyone", user="U1", admin=True, workspace="T1")
    for removed in (lab.clock.now(), None):
        await lab.database.write(destinations.set_removed, platform, "T1", removed)
        status = await lab.ask("status")
        assert ("Next digest" in text_of(status.cards)) == (not removed)
        assert ("added there again" in text_of(status.cards)) == bool(removed)
        assert (status.data["next_digest"] is None) == bool(removed)
