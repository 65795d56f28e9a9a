"""What one destination follows shows in no other, and a personal list's goes to no source."""

import pytest

from bot.features.journals.polling import poll
from tests.features.journals.conftest import KNOWN
from tests.support import both_engines

OTHER, PERSONAL = "slack:C2", "slack:DU1"


@both_engines
@pytest.mark.parametrize(
    "asked", ["settings --sources all", "citations Ada Quill", "citations Tides", "link Ada Quill"]
)
async def test_a_personal_list_stays_here_until_its_owner_asks(lab, days, openalex, asked):
    await lab.say(f"follow Ada Quill --paper {KNOWN.id} --group Tides", PERSONAL)
    await days.next(to=PERSONAL)
    await lab.tick()
    assert openalex.requests == []
    await lab.say(asked, PERSONAL)
    await poll(lab.resources)
    assert KNOWN.id in str(openalex.requests)


async def test_one_persons_citations_send_nobody_else(lab, days, openalex):
    await lab.say(f"follow Ada Quill --paper {KNOWN.id}", PERSONAL)
    await lab.say(f"follow Bo Fenn --paper {KNOWN.id}", PERSONAL)
    await lab.say("citations Ada Quill", PERSONAL)
    await poll(lab.resources)
    assert "A1" in str(openalex.requests)
    assert "A2" not in str(openalex.requests)
