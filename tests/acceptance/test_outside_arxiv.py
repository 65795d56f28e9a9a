from tests.standins.openalex import OpenAlexStandIn, work


async def test_a_follow_is_offered_journal_papers_and_gets_each_once(site):
    old, today = site.earlier("Ada Quill, Bo Fenn", title="Quiet graphs"), site.arxiv.today
    async with OpenAlexStandIn() as openalex:
        openalex.add(work(1, old.title, venue="arXiv", arxiv=old.id, date=today))
        openalex.add(work(2, "Known before", date=today))
        await site.start()
        await site.both(lambda room: room.ask("follow Ada Quill"))
        await site.command("poll", **openalex.env)

        async def accept(room):
            await room.press(await room.posted("outside arXiv"), "Add papers outside arXiv")

        await site.both(accept)
        await site.command("poll", **openalex.env)
        openalex.add(work(3, "<i>Lévy</i> walks & @everyone", date=today, doi="10.1234/a_(b)<c>"))
        for _ in range(2):
            await site.command("poll", **openalex.env)
            await site.pass_slot()
    for room in site.rooms:
        [digest] = room.showing("Lévy walks &")
        assert "https://doi.org/10.1234/a_%28b%29%3Cc%3E" in digest.text
        assert "Journal of Tides" in digest.text
        assert "Known before" not in room.text()
        assert room.chat.pings == []
    assert openalex.refusals == []
