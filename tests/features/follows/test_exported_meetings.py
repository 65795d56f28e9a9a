"""`export --settings` holds the reading group's meeting, and `import` brings it back."""

import pytest

from bot.messages import File
from tests.support import both_engines

OTHER = "slack:C2"


def file_with(meeting):
    return File("a.csv", f"kind,name,label,anyone\nsetting,meeting,{meeting},\n".encode())


@both_engines
@pytest.mark.parametrize("when", ["thu 15:00 Europe/Berlin", "every other mon 00:00 Asia/Tokyo"])
async def test_an_export_carries_the_meeting_and_its_skipped_week(offline_lab, when):
    lab = offline_lab
    await lab.ask(f"meeting {when}")
    await lab.ask("meeting skip")
    file = (await lab.ask("export --settings")).file
    assert "meeting every" in await lab.say("import --preview", OTHER, file=file)
    assert "No meetings are set" in await lab.say("meeting", OTHER)
    assert "meeting every" in await lab.say("import", OTHER, file=file)
    assert await lab.say("meeting", OTHER) == (await lab.say("meeting")).replace("C1", "C2")
    assert "No setting differs" in await lab.say("import", OTHER, file=file)


@pytest.mark.parametrize(
    ("since", "day"), [("2026-10-01", "12 Nov"), ("2026-10-08", "5 Nov"), ("2026-10-22", "5 Nov")]
)
async def test_an_old_export_keeps_a_fortnights_week(offline_lab, since, day):
    await offline_lab.ask("import", file=file_with(f"every other thu 15:00 UTC from {since}"))
    assert f"Next meeting: Thu {day}" in await offline_lab.say("meeting")


@pytest.mark.parametrize(
    "meeting", ["whenever", "thu 15:00 from soon", "thu 15:00 from 9999-12-31"]
)
async def test_a_bad_meeting_is_refused(offline_lab, meeting):
    assert "Refused 1" in await offline_lab.say("import", file=file_with(meeting))
    assert "No meetings are set" in await offline_lab.say("meeting")
