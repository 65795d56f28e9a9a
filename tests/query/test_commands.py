"""`search`, `topic` and `paper` over stored papers, on both engines."""

from datetime import UTC, datetime

import pytest

from bot.messages import Call, File
from bot.papers import searching
from bot.papers.index import remember
from bot.query import parse_query
from storage.records import FollowKind, Wish
from tests.lab import CHANNEL, paper, text_of
from tests.query.test_language import FOUND, SHELF, WORDS
from tests.support import both_engines

NOW = datetime(2026, 11, 4, tzinfo=UTC)


def shown(reply):
    return [int(card.tag.split()[0][5:10]) for card in reply.cards if card.tag]


def found(tx, typed, limit=50):
    return [int(one.id[5:]) for one in searching.search(tx, parse_query(typed), limit)]


@pytest.fixture
async def shelved(offline_lab):
    await offline_lab.feed(*((one, "new") for one in SHELF))
    return offline_lab


@both_engines
def test_a_formula_is_found_without_its_subscripts(database):
    with database.transaction(write=True) as tx:
        remember(tx, [paper(1, title="H$_2$O ice"), paper(2, title="Thin Bi$_2$Se$_3$")], NOW)
        assert [found(tx, typed) for typed in ("H2O", "H2O ice", "Bi2Se3")] == [[1], [1], [2]]


@both_engines
def test_the_index_finds_whatever_the_query_matches(database):
    texts = [text for _, *its in WORDS for text in its] + ["He burning", "What if it is?"]
    shelf = [paper(n, title=text, abstract="") for n, text in enumerate(texts, 10)]
    shelf += [paper(n, title="On", abstract=text) for n, text in enumerate(texts, 500)]
    shelf += SHELF
    with database.transaction(write=True) as tx:
        remember(tx, shelf, NOW)
        for typed in [*FOUND, *(case[0] for case in WORDS), "He", "what if", '"it is"']:
            query = parse_query(typed)
            right = sorted(filter(query.matches, shelf[::-1]), key=query.rank)
            assert found(tx, typed, 500) == [int(one.id[5:]) for one in right], typed


@both_engines
@pytest.mark.parametrize(("typed", "text", "noise"), [
    ("DES", "DES data", "de Sitter"), ('"tidal caches"', "tidal caches", "caches are tidal"),
    ("B→K", r"$B\to K$", "K and B"), ("f(R)", "$f(R)$", "R and f"),
])  # fmt: skip
def test_an_old_match_is_found_behind_many_near_misses(database, typed, text, noise, monkeypatch):
    monkeypatch.setattr(searching, "MOST_TESTED", 10)
    with database.transaction(write=True) as tx:
        remember(tx, [paper(1, title=text), paper(2, title="On", abstract=text)], NOW)
        remember(tx, [paper(n, title=noise, abstract=noise) for n in range(3, 40)], NOW)
        assert found(tx, typed, 5) == [1, 2]


@both_engines
async def test_search_takes_ids_and_gives_the_nearest_when_nothing_has_every_word(shelved):
    for typed, right in {
        "https://arxiv.org/abs/2611.00002": [2],
        "2611.00002; harbours": [2, 1],
        'tidal -"tidal forces"': [1],
        '"caches tidal"': [],
        "zebra": [],
        "zebra crossing lantern": [],
    }.items():
        assert shown(await shelved.ask(f"search {typed}")) == right, typed
    for typed, right in {
        "that paper about lantern graphs": [2],
        "lantren": [2],
        "tidal harbors": [1],
        "tidal caches zebra -harbours": [3],
        "Varnik caches": [1],
    }.items():
        reply = await shelved.ask(f"search {typed}")
        assert shown(reply) == right and "The nearest" in text_of(reply.cards), typed


async def test_what_arxiv_adds_is_held_to_the_query(lab):
    for one in SHELF:
        lab.arxiv.publish(one)
    assert shown(await lab.ask('search "tidal caches"')) == [1]
    assert shown(await lab.ask("search tidal -harbours")) == [3]
    assert sorted(shown(await lab.ask("search lantern OR forces"))) == [2, 3]


async def test_paper_takes_a_title(shelved):
    for title in ("lantern graphs", "“Lantern Graphs”", "Lantern", "lantern grahps"):
        reply = await shelved.ask(Call.of("paper", id=title))
        assert reply.data["id"] == "2611.00002", title
    assert (await shelved.ask("paper Oakes, arXiv:2611.00002 (2026)")).data["id"] == "2611.00002"
    assert shown(await shelved.ask("paper tidal caches")) == [1, 3]
    unclear = await shelved.ask("paper tidal caches --json")
    assert unclear.exit_status == 2 and "2611.00003" in text_of(unclear.cards)


async def test_paper_asks_arxiv_for_a_title_and_says_when_there_is_none(lab):
    lab.arxiv.publish(SHELF[1])
    assert (await lab.ask("paper Lantern graphs")).data["id"] == "2611.00002"
    reply = await lab.ask("paper zebra crossings")
    assert reply.exit_status == 2 and "use byline search" in text_of(reply.cards)


async def test_two_spellings_of_one_version_give_one_card(shelved):
    assert shown(await shelved.ask("paper 2611.00001 2611.00001v1 2611.00002")) == [1, 2]


@both_engines
@pytest.mark.parametrize(("typed", "listed", "right"), [
    ("cs.lg", ["cs.LG"], [1, 3]), ("harbours; hep-th", ["harbours", "hep-th"], [1, 2]),
    ('"tidal caches" OR "lantern graphs"', ['"tidal caches" OR "lantern graphs"'], [1, 2]),
    ("au:Oakes --in cs.LG", ["au:Oakes"], [3]),
])  # fmt: skip
async def test_a_topic_is_followed_exported_and_unfollowed(offline_lab, typed, listed, right):
    lab = offline_lab
    await lab.ask(f"topic {typed}")
    assert "Already following" in await lab.say(f"topic {typed}")
    await lab.ask("import", "slack:C2", file=(await lab.ask("export")).file)
    await lab.feed(*((one, "new") for one in SHELF))
    for to in (CHANNEL, "slack:C2"):
        assert sorted(f["name"] for f in (await lab.ask("list", to)).data["follows"]) == listed
        assert sorted(int(entry["id"][5:]) for entry in await lab.entries(to=to)) == right
    await lab.ask(f"unfollow {typed.partition(' --')[0]}")
    assert (await lab.ask("list")).data["follows"] == []


async def test_topics_of_the_first_release_work_and_import(offline_lab):
    lab = offline_lab
    await lab.ask("import", file=File("old.csv", b"kind,name,anyone\ntopic,OR gate,\ntopic,cs.LX,"))
    stored = Wish("DES", FollowKind.TOPIC)
    await lab.store_follow("de @", stored)
    assert "Already following" in await lab.say("topic DES")
    assert (await lab.say("topic des")).startswith("Following")
    await lab.ask("unfollow des")
    titles = ["An OR gate", "DES data", "In de Sitter space"]
    await lab.feed(*((paper(n, title=title), "new") for n, title in enumerate(titles, 1)))
    assert sorted(entry["id"] for entry in await lab.entries()) == ["2611.00001", "2611.00002"]


async def test_a_released_topic_in_capitals_still_finds_the_word(offline_lab):
    lab = offline_lab
    await lab.ask("topic AXION", to="slack:C2")
    await lab.ask("import", file=File("", b'kind,name,anyone\ntopic,"a, b",\ntopic,c or d,'))
    stored = Wish("AXION", FollowKind.TOPIC)
    await lab.store_follow("axion @", stored)
    titles = ["The AXION run", "Light axions", "On a, b and more", "Is it c or d?", "On a and c"]
    await lab.feed(*((paper(n, title=title), "new") for n, title in enumerate(titles, 1)))
    assert sorted(int(entry["id"][5:]) for entry in await lab.entries()) == [1, 2, 3, 4]
    assert [entry["id"] for entry in await lab.entries(to="slack:C2")] == ["2611.00001"]


async def test_a_category_may_have_a_star_but_no_in(shelved):
    assert "Leave out “in”" in await shelved.say("topic caches in cs.LG")
    starred = shown(await shelved.ask("search cat:cs.*"))
    assert starred and starred == shown(await shelved.ask("search cat:cs"))
