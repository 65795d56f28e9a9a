"""Curators, what any member may do, care over a shared list, and carrying it elsewhere."""

import csv
import io

import pytest

from bot.base.abilities import Role
from bot.messages import File
from tests.delivery.test_notices import EditingChat
from tests.lab import paper, text_of

SLACK, DISCORD = "slack:C1", "discord:1"
ANN, BOB = {"user": "U1", "user_name": "Ann Lee"}, {"user": "U2", "user_name": "Bob"}
ADMIN = {"user": "U9", "admin": True}
TUTORS = Role("100000000000000001", "Tutors (2026)")


async def is_tutor(role):
    return role == TUTORS.id


TUTOR = {"user": "U3", "has_role": is_tutor}


@pytest.fixture
async def lab(offline_lab):
    async def roles(channel):
        return [TUTORS, Role("100000000000000002", "Quiet", no_ping="Nobody will hear it.")]

    offline_lab.chat.roles = roles
    for channel in (SLACK, DISCORD):
        await offline_lab.ask("follow Ada Quill --anyone", channel, **ADMIN)
    await offline_lab.feed((paper(), "new"))
    offline_lab.chat.posts.clear()
    return offline_lab


@pytest.mark.parametrize("typed", ["tutors (2026)", "@Tutors (2026)", f"<@&{TUTORS.id}>"])
async def test_curators_edit_any_follow_but_are_no_admins(lab, typed):
    assert (await lab.ask("follow Bo Fenn", DISCORD, **TUTOR)).exit_status == 2
    assert TUTORS.stored in await lab.say(f"settings --curators {typed}", DISCORD, **ADMIN)
    for asked in ("follow Bo Fenn", "unfollow Ada Quill", "schedule instant"):
        assert (await lab.ask(asked, DISCORD, **TUTOR)).exit_status == 0, asked
    kept = ("settings curators none", "settings editors everyone", "follow Bo Fenn --ping Quiet")
    for asked in (*kept, "forget --yes"):
        assert (await lab.ask(asked, DISCORD, **TUTOR)).exit_status == 2, asked
    assert "and @Tutors (2026) can" in await lab.say("pause", DISCORD, **ANN)
    assert (await lab.ask("pause", "discord:2", **TUTOR)).exit_status == 2
    await lab.ask("settings --curators none", DISCORD, **ADMIN)
    assert (await lab.ask("pause", DISCORD, **TUTOR)).exit_status == 2


@pytest.mark.parametrize(
    ("typed", "where", "said"),
    [
        ("Quite", DISCORD, "Did you mean @Quiet?"),
        ("@everyone", DISCORD, "members can join and leave"),
        ("Quiet", "terminal", "Only a channel's list"),
    ],
)
async def test_what_is_no_role_is_refused(lab, typed, where, said):
    assert said in await lab.say(f"settings --curators {typed}", where)
    assert said in await lab.say(f"follow Bo Fenn --ping {typed}", where)
    assert "Bo Fenn" not in await lab.say("list", where)


async def test_a_member_who_is_no_editor_is_someone_once_an_editor_approves(lab):
    for asked in ("follow Bo Fenn --this-is-me", "follow Ada Quill --this-is-me --in math"):
        assert (await lab.ask(asked, DISCORD, **ANN)).exit_status == 2
    for member in (BOB, ANN):  # the first claim locks nobody out
        assert "ask the editors" in await lab.say(
            "follow Ada Quill --this-is-me", DISCORD, **member
        )
        lab.clock.advance(minutes=1)
    assert "already" in await lab.say("follow Ada Quill --this-is-me", DISCORD, **ANN)
    await lab.deliver_notices(DISCORD)
    _, claim = lab.chat.cards("1")
    assert "@Ann Lee says that they are Ada Quill" in text_of([claim])
    assert (await lab.press([claim], "Approve", DISCORD, **ANN)).exit_status == 2
    assert (await lab.press([claim], "Approve", "discord:2", **ADMIN)).exit_status == 2
    assert "user:" not in (await lab.ask("export", DISCORD)).file.content.decode()
    assert (await lab.press([claim], "Approve", DISCORD, **ADMIN)).exit_status == 0
    for asked in ("follow Ada Quill --this-is-me", "follow Ada Quill --not-me"):
        assert "Someone else" in await lab.say(asked, DISCORD, **BOB)
    assert "user:U1" in (await lab.ask("export", DISCORD)).file.content.decode()
    await lab.ask("follow Ada Quill --not-me", DISCORD, **ANN)
    assert "user:" not in (await lab.ask("export", DISCORD)).file.content.decode()


async def test_a_withdrawn_claim_cannot_be_approved_and_an_approval_names_the_member(lab):
    lab.chat = EditingChat()
    await lab.ask("follow Ada Quill --anyone", "discord:5", **ADMIN)
    for member in (BOB, ANN):
        await lab.ask("follow Ada Quill --this-is-me", "discord:5", **member)
    await lab.deliver_notices("discord:5")
    bobs, anns = lab.chat.cards("5")[-2:]
    assert "withdrawn" in await lab.say("follow Ada Quill --not-me", "discord:5", **BOB)
    assert "withdrawn" in text_of((await lab.press([bobs], "Approve", "discord:5", **ADMIN)).cards)
    assert "user:" not in (await lab.ask("export", "discord:5")).file.content.decode()
    await lab.press([anns], "Approve", "discord:5", **ADMIN)
    await lab.deliver_notices("discord:5")
    withdrawn, approved = lab.chat.cards("5")[-2:]
    assert not withdrawn.buttons and approved.lines[0][0].mention == "U1"


@pytest.mark.parametrize(
    ("to", "member", "kept"),
    [("discord:5", "U1", False), ("slack:C5", "1234", False), ("discord:5", "1234", True)],
)
async def test_a_member_of_another_platform_is_not_imported(lab, to, member, kept):
    exported = (await lab.ask("export", to)).file.content
    file = File("follows.csv", exported + f"author,Cy Moss,,,yes,,,user:{member}\n".encode())
    said = await lab.say("import", to, file=file, **ADMIN)
    assert "Added 1" in said and ("another platform" in said) != kept
    assert (b"user:" in (await lab.ask("export", to)).file.content) == kept


async def test_the_channel_is_told_plainly_who_is_who_and_who_curates(lab):
    await lab.ask("follow ada quill --this-is-me", **ANN)
    await lab.ask("settings --curators Quiet", **ADMIN)
    assert text_of(lab.chat.cards()).splitlines() == [
        "Ada Quill is one of us, and will be congratulated. Changed by Ann Lee.",
        "Settings changed: curators @Quiet.",
    ]


async def test_an_announcement_names_its_member_without_a_ping(lab):
    await lab.ask("follow Bo Fenn", **ANN)
    [card] = lab.chat.cards()
    assert text_of([card]) == "Following Bo Fenn. Changed by Ann Lee."
    assert not any(span.mention for span in card.lines[0])


@pytest.mark.parametrize(
    ("asked", "label", "announced"),
    [
        ("pause", "Pause for a week", "paused until"),
        ("pause", "Pause until resumed", "Digests are paused."),
        ("resume --skip", "Skip for everyone", "Skipped 151 waiting papers."),
        ("topic cs.LG", "Follow it here", "Following cs.LG."),
    ],
)
async def test_a_member_is_asked_first_about_what_costs_the_others(lab, asked, label, announced):
    await lab.feed(*((paper(number), "new") for number in range(2, 152)))
    before = await lab.say("status --json")
    question = await lab.ask(asked, **ANN)
    assert "Others share this list" in text_of(question.cards)
    assert (await lab.say("status --json"), lab.chat.posts) == (before, [])
    await lab.press(question.cards, label, **ANN)
    assert announced in text_of(lab.chat.cards())


async def test_nobody_is_asked_about_their_own_list_or_a_narrow_topic(lab):
    await lab.ask("follow Bo Fenn", "slack:C2", **ANN)
    assert "are paused" in await lab.say("pause", "slack:C2", **ANN)
    assert "are paused" in await lab.say("pause", **ADMIN)
    assert "Following" in await lab.say("topic tidal", **ANN)


async def test_help_opens_with_look_ups_and_fits_a_screen(lab):
    cards = (await lab.ask("help", **ANN)).cards
    first = [row[0].text for row in cards[1].lines[:3]]
    assert first == ["/papers percy liang", "/papers 2501.19393", "/papers test-time scaling"]
    assert sum(len(card.lines) for card in cards) <= 20
    assert "/papers diff 2412.06966" in await lab.say("help all", **ANN)


async def carried(lab):
    await lab.ask("follow Ada Quill --group Ours --ping Tutors (2026)")
    await lab.ask("schedule weekly mon 08:30 Europe/Berlin")
    await lab.ask("settings --picks 7 --layout compact --lab Ours --curators Quiet")
    return (await lab.ask("export --settings")).file


async def test_an_export_carries_the_schedule_and_settings(lab):
    file = await carried(lab)
    before = await lab.say("settings", "slack:C2")
    assert "picks 7" in await lab.say("import --preview", "slack:C2", file=file)
    assert await lab.say("settings", "slack:C2") == before
    assert "Refused" not in await lab.say("import", "slack:C2", file=file)
    for asked in ("settings", "schedule", "list"):
        assert await lab.say(asked, "slack:C2", **ANN) == await lab.say(asked, **ANN)
    assert "pings @Tutors" in await lab.say("list", "slack:C2")
    plain = (await lab.ask("export")).file.content.decode("utf-8-sig")
    assert [row["kind"] for row in csv.DictReader(io.StringIO(plain))] == ["author"]


async def test_a_file_gives_nobody_more_rights(lab):
    file = await carried(lab)
    assert "Refused 2" in await lab.say("import", "slack:C2", file=file, **ANN)
    said = await lab.say("settings", "slack:C2") + await lab.say("list", "slack:C2")
    assert ("picks: 7" in said, "Quiet" in said, "Tutors" in said) == (True, False, False)
    await lab.ask("import", "discord:2", file=file, **ADMIN)
    assert "editors: admins" in await lab.say("settings", "discord:2")


async def test_a_bad_setting_in_a_file_holds_up_no_other(lab):
    rows = "picks,0", "layout,", "colour,red", "schedule,whenever", "revisions,major"
    text = "kind,name,label,anyone\n" + "".join(f"setting,{row},\n" for row in rows)
    said = await lab.say("import", file=File("a.csv", text.encode()))
    assert "Refused 4" in said
    assert "Set: revisions major." in said
