"""From a like to better picks, with a real `byline run`."""

from tests.features.taste.shelf import Shelf


async def test_a_members_buttons_teach_the_next_digest(site):
    shelf, numbers = Shelf(), iter(range(100))

    def about(*subjects):
        return [site.paper(f"Kim Lan{s}", **shelf.text(s, next(numbers))) for s in subjects]

    async def digest_of(papers):
        await site.announce(*papers)
        await site.pass_slot()

    await site.start()
    await site.both(lambda room: room.ask("topic --in cs.LG"))
    chess, bees = about("chess", "bees")
    await digest_of([chess, bees])

    async def teach(room):
        digest = await room.posted(bees.id)
        more = await room.press(digest, "More like this", nth=1, user=room.member)
        assert more.private
        assert f"More like “{bees.title}”" in more.text
        less = await room.press(digest, "Less", nth=0, user=room.member)
        assert f"Fewer like “{chess.title}”" in less.text
        assert "1 liked paper; 1 disliked paper" in (await room.ask("taste", user=room.member)).text
        return more

    replies = dict(zip(("slack", "discord"), await site.both(teach), strict=True))
    second = about("chess", "glass", "maps", "tides", "bees")
    await digest_of(second)

    async def read(room):
        digest = await room.posted(second[-1].id)
        shown = digest.text
        why = await room.press(digest, f"Why: close to “{bees.title}”", user=room.member)
        assert f"close to “{bees.title}”" in why.text
        assert not any(other.id in shown for other in second[:-1])
        await room.posted(second[0].id)  # in the thread, not lost
        similar = await room.press(replies[room.platform], "Similar papers", user=room.member)
        assert second[-1].id in similar.text
        await room.press(replies[room.platform], "Undo", user=room.member)

    await site.both(read)
    third = about("chess", "glass", "bees")
    await digest_of(third)
    for room in site.rooms:
        shown = (await room.posted(third[1].id)).text
        assert shown.index(third[1].id) < shown.index(third[2].id)
        assert "close to" not in shown
        assert third[0].id not in shown
        queued = await room.press(await room.posted(third[0].id), "Queue", user=room.member)
        assert third[0].title in queued.text
