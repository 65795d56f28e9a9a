from tests.standins.openalex import OpenAlexStandIn, work
from tests.standins.semantic_scholar import SemanticScholarStandIn, record


async def test_a_follow_gets_each_citation_once_across_sources_and_a_restart(site):
    old, today = site.earlier("Ada Quill, Bo Fenn", title="Quiet graphs"), site.arxiv.today
    new, title = site.paper("Cy Marsh").id, "Lévy walks & @everyone"
    async with OpenAlexStandIn() as openalex, SemanticScholarStandIn() as scholar:
        sources = openalex.env | scholar.env
        openalex.add(work(1, old.title, venue="arXiv", arxiv=old.id, date=today))
        openalex.add(work(2, "Known before", ["Cy Marsh"], date=today, cites=[1]))
        scholar.add(record(1, old.title, arxiv=old.id))
        await site.start()
        await site.both(lambda room: room.ask("follow Ada Quill"))
        await site.both(lambda room: room.ask("citations Ada Quill"))
        assert "citations of 1 paper: nothing new" in await site.command("poll", **sources)

        scholar.add(record(3, title, arxiv=new, date=today, cites=[1]))
        openalex.add(work(4, "Moths", ["Bo Fenn"], date=today, cites=[1]))
        await site.command("poll", **sources)
        await site.pass_slot()
        await site.restart()
        openalex.add(work(3, title.upper(), ["C. Marsh"], date=today, cites=[1]))
        await site.command("poll", **sources)
        await site.pass_slot()
    for room in site.rooms:
        [digest] = room.showing("NEW CITATIONS")
        assert digest.text.index(new) < digest.text.index("Moths")
        assert "Semantic Scholar" in digest.text
        assert digest.text.count("self-citation") == 1
        assert "Known before" not in room.text()
        assert room.chat.pings == []
    assert openalex.refusals + scholar.refusals == []
