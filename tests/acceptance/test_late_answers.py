async def test_a_look_up_behind_a_slow_page_says_so_and_is_answered(site):
    papers = {room.platform: site.earlier("Ada Quill") for room in site.rooms}
    await site.start()
    site.arxiv.fail("oai", hang=True)
    asked = len(site.arxiv.requests)
    await site.make_poll_due()
    await site.until(lambda _: len(site.arxiv.requests) > asked)

    async def look_up(room):
        answer = await room.ask(f"paper {papers[room.platform].id}", wait=False)
        await room.chat.wait_for(lambda: "Waiting for arXiv" in answer.text)
        return answer

    answers = await site.both(look_up)
    site.arxiv.heal()
    for room, answer in zip(site.rooms, answers, strict=True):
        title = papers[room.platform].title
        await room.chat.wait_for(lambda title=title, answer=answer: title in answer.text)
        assert answer.private
