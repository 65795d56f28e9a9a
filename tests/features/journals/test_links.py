from bot.features.journals.polling import poll
from bot.messages import File
from storage.features import profiles
from tests.features.journals.conftest import KNOWN
from tests.lab import paper, text_of
from tests.standins.openalex import profile

ORCID = "0000-0002-1825-0097"


async def linked(lab, follow=1):
    await poll(lab.resources)
    return (await lab.database.read(profiles.linked, [follow]))[follow]


async def test_a_name_alone_links_nothing_and_asks_nothing(lab, openalex):
    openalex.add(profile("A1", "Ada Quill"))
    await lab.say("follow Ada Quill")
    assert await linked(lab) == []
    assert "linked to no profile" in await lab.say("link Ada Quill")
    assert openalex.requests == []


async def test_each_known_paper_adds_its_profile_and_a_rejected_one_takes_it_away(lab, days):
    lab.arxiv.publish(paper(2, authors="Ada Quill, Cy Marsh"))
    days.add(2, "Another", ("Quill, Ada", "A7"), "Cy Marsh", arxiv="2611.00002")
    await lab.say(f"follow Ada Quill --paper {KNOWN.id} --paper 2611.00002")
    assert await linked(lab) == ["A1", "A7"]
    await lab.say("settings --sources all")
    await lab.say("reject Ada Quill 2611.00002")
    assert await linked(lab) == ["A1"]
    days.add(1, KNOWN.title, ("Ada Quill", "A8"), venue="arXiv", arxiv=KNOWN.id)
    days.add(3, "Under the new id", ("Ada Quill", "A8"), "Bo Fenn")
    assert await days.next(days=20) == []
    assert await days.next(days=11) == [("doi:10.1234/w3", "new")]
    assert await linked(lab) == ["A8"]


async def test_an_orcid_finds_profiles_and_works_without_an_id(lab, days, openalex):
    openalex.add(profile("A5", "Wei Wang", ORCID), profile("A6", "W. Wang", ORCID))
    assert "Following Wei Wang" in await lab.say(f"follow {ORCID}")
    await lab.say("settings --sources all")
    assert await linked(lab) == ["A5", "A6"]
    days.add(2, "With no id", ("W. Wang", None, ORCID))
    days.add(3, "With no ORCID", ("Wei Wang", "A5"), "Cy Marsh")
    await poll(lab.resources, again=True)
    sure = {entry["title"]: entry["sure"] for entry in await lab.entries()}
    assert sure == {"With no id": True, "With no ORCID": False}


async def test_a_wrong_link_is_undone_for_good_and_survives_an_export(lab, days, openalex):
    openalex.add(profile("A7", "Ada Quill", institution="Tide Institute"))
    await days.begin()
    assert "Tide Institute" in await lab.say("link Ada Quill --profile openalex.org/authors/a7")
    assert await days.next() == []
    days.add(2, "The stranger's")
    days.add(3, "Her own", ("Ada Quill", "A7"))
    await poll(lab.resources, again=True)
    shown = (await lab.ask("link Ada Quill")).cards
    assert (await lab.press(shown, "Not them", user="U2")).exit_status == 2
    await lab.press(shown, "Not them")
    assert await days.next(days=31) == [("doi:10.1234/w3", "new")]
    assert await linked(lab) == ["A7"]

    await lab.ask("import", "slack:C2", file=File("", (await lab.ask("export")).file.content))
    assert await linked(lab, 2) == ["A7"]
    for typed in ("A404", "example.org/me"):
        assert (await lab.ask(f"link Ada Quill --profile {typed}")).exit_status == 2


async def test_following_an_openalex_address(lab, days):
    assert "Following Bo Fenn" in await lab.say("follow https://openalex.org/A2")
    assert await linked(lab) == ["A2"]
    assert "no profile" in await lab.say("follow https://openalex.org/A5404")
    assert "Ada Quill" not in await lab.say("follow A1")


async def test_a_profile_is_evidence_and_never_proof(lab, days, openalex):
    wei, team = ("Wei Wang", "A5"), ("Ilse Vantongeren", "Oskar Brindlewood")
    lab.arxiv.publish(paper("2501.00002", authors="Wei Wang, Bo Fenn"))
    days.add(2, "Known", wei, "Bo Fenn", venue="arXiv", arxiv="2501.00002", date="2025-01-05")
    days.add(3, "In a journal", wei, *team, date="2026-03-03")
    await lab.say("follow Wei Wang --paper 2501.00002")
    await lab.say("settings --questions off")
    await lab.feed(paper(1, authors="Wei Wang, Cy Marsh", title="Moths", abstract="They fly."))
    assert await days.next() == []

    def new(number, *others):
        return paper(number, authors=", ".join(("Wei Wang", *others)), title="Ice", abstract="Ice.")

    await lab.feed(new(2, *team), new(3, "Tam Oakes"))
    assert [(e["id"], e["sure"]) for e in await lab.entries()] == [("2611.00002", False)]
    days.add(4, "Moths", wei, "Cy Marsh", venue="arXiv", arxiv="2611.00001")
    lab.clock.advance(days=7)
    await poll(lab.resources)
    assert [(e["id"], e["sure"]) for e in await lab.entries()] == [("2611.00001", False)]
    assert "on their OpenAlex profile" in await lab.say("why 2611.00001")


async def test_a_profile_may_follow_the_name_and_a_mistyped_undo_is_not_called_done(lab, days):
    await days.begin()
    days.openalex.add(profile("A7001", "A. Quill"))
    assert "Linked Ada Quill" in await lab.say("link Ada Quill https://openalex.org/A7001")
    assert "no author's profile" in await lab.say("link Ada Quill https://example.org/ada")
    assert "was not linked to A7002" in await lab.say("link Ada Quill --profile A7002 --undo")
    assert "Did you mean link" in await lab.say("unlink Ada Quill")
    assert await linked(lab) == ["A1", "A7001"]


async def test_an_orcid_that_could_not_be_looked_up_is_not_called_unknown(lab, openalex):
    openalex.down = 503
    reply = await lab.ask(f"follow {ORCID}")
    assert (reply.exit_status, "OpenAlex is failing" in text_of(reply.cards)) == (1, True)
    assert "Following Ada Quill" in await lab.say(f"follow Ada Quill {ORCID} --anyone")


async def test_unlinking_drops_the_journal_version_of_a_strangers_preprint(lab, days):
    days.add(2, "Moth wings in the dark", venue="bioRxiv", date="2026-01-05")
    await days.begin()
    days.add(3, "Moth wings in the dark", venue="eLife")
    await poll(lab.resources, again=True)
    assert await lab.digest("--preview") == [("doi:10.1234/w3", 1, "published")]
    assert (await lab.say("digest --preview")).count("doi:10.1234/w3") == 1
    await lab.say("link Ada Quill --undo")
    assert await lab.digest() == []


async def test_a_link_is_seen_and_undone_while_openalex_is_down(lab, days, openalex):
    await days.begin()
    openalex.down = 503
    shown = (await lab.ask("link Ada Quill")).cards
    assert "HTTP 503" in text_of(shown)
    assert "Unlinked Ada Quill from A1" in text_of((await lab.press(shown, "Not them")).cards)
    assert await lab.database.read(profiles.linked, [1]) == {1: []}
