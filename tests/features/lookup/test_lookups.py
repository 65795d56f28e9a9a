import json
from datetime import date

import pytest
from pybtex.database import parse_string

from bot.messages import Call
from tests.lab import paper, text_of
from tests.support import both_engines

ANN = {"user": "U1"}


def labels(reply):
    return [button.label for card in reply.cards for button in card.buttons]


async def test_a_card_has_all_that_arxiv_tells(lab):
    lab.arxiv.publish(paper(), day=date(2026, 11, 2))
    details = {"comments": "9 pages", "journal_ref": "J. Tides 4 (2026)", "doi": "10.1/tides"}
    title, categories = r"Bounds for L\'evy walks", ("cs.LG", "stat.ML")
    lab.arxiv.publish(paper(1, 2, title=title, categories=categories, **details))
    reply = await lab.ask("paper https://arxiv.org/pdf/2611.00001", **ANN)
    for part in (
        "Bounds for Lévy walks",
        "Ada Quill, Bo Fenn",
        "cs.LG, stat.ML",
        "they also ebb",
        "v1 2026-11-01 · v2 2026-11-03",
        *details.values(),
    ):
        assert part in text_of(reply.cards)
    assert labels(reply)[:4] == ["PDF", "BibTeX", "What changed", "Share to channel"]
    assert not reply.public
    assert (await lab.press(reply.cards, "Share to channel", **ANN)).public


async def test_paper_as_json(lab):
    lab.arxiv.publish(paper(authors=r"Zo\"e Mar\'en (Univ. A, B), Bo Fenn"))
    found = json.loads(await lab.say("paper 2611.00001 --json"))
    assert (found["id"], found["version"], found["withdrawn"]) == ("2611.00001", 1, False)
    assert found["authors"] == ["Zoë Marén", "Bo Fenn"]


async def test_a_withdrawn_paper_shows_the_reason_and_no_pdf(lab):
    lab.arxiv.publish(paper(1, 2, withdrawn=True, comments="Withdrawn owing to a data error"))
    reply = await lab.ask("paper 2611.00001", **ANN)
    assert "Withdrawn" in text_of(reply.cards)
    assert "data error" in text_of(reply.cards)
    assert "PDF" not in labels(reply)


async def test_one_real_and_one_absent_id_give_one_card_and_one_line(lab):
    lab.arxiv.publish(paper())
    reply = await lab.ask("paper 2611.00001 2611.99999")
    assert [card.title for card in reply.cards] == [paper().title, ""]
    assert text_of(reply.cards[1:]) == "2611.99999 was not found on arXiv."
    assert reply.exit_status == 2


@pytest.mark.parametrize("asked", ["paper 2611.00001", "author Ada Quill", "search tidal"])
async def test_what_arxiv_answered_is_kept(lab, asked):
    lab.arxiv.publish(paper())
    first = await lab.say(asked)
    assert "2611.00001" in first
    assert await lab.say(asked) == first
    assert len(lab.arxiv.requests) == 1


@pytest.mark.parametrize("fault", [{"status": 429}, {"status": 403}, {"body": b"<html>"}])
async def test_when_arxiv_refuses_what_is_known_is_given_and_that_is_said(lab, fault):
    await lab.feed((paper(), "new"))
    lab.arxiv.fail(times=None, **fault)
    assert paper().title in await lab.say("paper 2611.00001")
    for asked in ("author Ada Quill", "search tidal"):
        said = await lab.say(asked)
        assert "2611.00001" in said
        assert "my own index only" in said
    reply = await lab.ask("paper 2611.00002")
    assert reply.exit_status == 1
    assert "could not be asked" in text_of(reply.cards)


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("paper 2611.1", "not an arXiv id"),
        ("paper", "For example: paper 2501.19393"),
        ("search ???", "at least one word"),
        ("search tidal --page 0", "whole number from 1"),
        ("bibtex", "--digest"),
        ("bibtex --digest", "No digest"),
        ("bibtex " + " ".join(f"2611.{n:05}" for n in range(1, 52)), "at most 50"),
        ("diff 2611.00001 2611.00002", "one arXiv id"),
    ],
    ids=lambda text: text[:24],
)
async def test_bad_input_is_explained_without_asking_arxiv(lab, asked, told):
    reply = await lab.ask(asked)
    assert reply.exit_status == 2
    assert told in text_of(reply.cards)
    assert lab.arxiv.requests == []


@both_engines
async def test_an_author_card(lab):
    lab.arxiv.publish(paper("2403.00001", authors="Cy Marsh, Bo Fenn, Ada Quill"))
    lab.arxiv.publish(paper(1), paper(2, authors="Ada Quill", categories=("math.PR",)))
    lab.arxiv.publish(paper(3, authors="Ada Fenn, Bo Quill"))
    reply = await lab.ask("author quill, ada", **ANN)
    said = text_of(reply.cards)
    for part in (
        "From 3 papers",
        "cs.LG (2), math.PR (1)",
        "Bo Fenn (2), Cy Marsh (1)",
        "2024 █ 1",
        "2026 ██ 2",
        "2611.00001 · first author",
        "2403.00001 · senior author",
    ):
        assert part in said
    await lab.press(reply.cards, "Follow Bo Fenn", **ANN)
    assert "Bo Fenn" in await lab.say("list")


@both_engines
async def test_a_slip_gets_close_spellings_and_typing_is_completed(offline_lab):
    lab = offline_lab
    await lab.feed((paper(authors=r"In\'es D\'iaz, Ada Quill, Ada Quinn"), "new"))
    assert "Did you mean Inés Díaz?" in await lab.say("author Ines Daiz")
    assert "Did you mean Inés Díaz?" in await lab.say("follow Inez Diaz")
    for typed, names in [
        ("ada qui", ["Ada Quill", "Ada Quinn"]),
        ("DIA", ["Inés Díaz"]),
        ("Bo Fenn; ines", ["Bo Fenn; Inés Díaz"]),
        ("%", []),
        ("a_a", []),
    ]:
        assert await lab.desk.suggest("follow", typed, "slack:C1") == names


@both_engines
async def test_search_is_ranked_and_paged(offline_lab):
    lab = offline_lab
    passing = [paper(n, title=f"Walks {n}", abstract="We mention a probe.") for n in range(2, 13)]
    best = paper(1, title="Sparse probes", abstract="We train probes.")
    await lab.feed(*((one, "new") for one in (best, *passing, paper(13))))
    reply, pages = await lab.ask("search probes", **ANN), []
    assert "12 matches" in text_of(reply.cards)
    while True:
        pages.append([card.tag.split()[0] for card in reply.cards if card.tag])
        if "Next" not in labels(reply):
            break
        reply = await lab.press(reply.cards, "Next", **ANN)
    assert pages[0][0] == best.id
    assert list(map(len, pages)) == [5, 5, 2]
    assert len({found for page in pages for found in page}) == 12
    assert "1 match for" in await lab.say("search probes -walks")
    assert "Page 3 of 3" in await lab.say("search probes --page 99")


@both_engines
@pytest.mark.parametrize(
    "words", ['"probes" OR (NEAR *', "probes'; drop table papers; --", "a:* & !b"]
)
async def test_a_query_is_only_words(offline_lab, words):
    await offline_lab.feed((paper(), "new"))
    reply = await offline_lab.ask(Call.of("search", words=words))
    assert "Nothing found" in text_of(reply.cards)
    assert "2611.00001" in await offline_lab.say("search tidal quill")


async def test_bibtex_of_ids_and_of_the_last_digest(lab):
    def cited(reply):
        entries = parse_string(reply.verbatim, "bibtex").entries.values()
        return sorted(entry.fields["eprint"] for entry in entries)

    await lab.ask("follow Ada Quill --anyone")
    await lab.feed((paper(1), "new"), (paper(2), "new"), (paper(3, authors="Cy Marsh"), "new"))
    await lab.digest()
    assert cited(await lab.ask("bibtex --digest")) == ["2611.00001", "2611.00002"]
    reply = await lab.ask("bibtex 2611.00003, arXiv:2611.00003v1 2611.99999")
    assert cited(reply) == ["2611.00003"]
    assert "2611.99999 was not found" in text_of(reply.cards)


async def test_diff_compares_the_last_two_versions_or_any_two(lab):
    lab.arxiv.publish(paper(1, 1, abstract="We guess that caches ebb."), paper(2))
    lab.arxiv.publish(paper(1, 2, "Ada Quill, Cy Marsh", abstract="We prove that caches ebb."))
    lab.arxiv.publish(paper(1, 3, "Ada Quill, Cy Marsh", abstract="We prove that caches ebb."))
    assert "v2 → v3\nsame title, authors and abstract" in await lab.say("diff 2611.00001")
    [card] = (await lab.ask("diff 2611.00001 --old v3 --new 1")).cards
    spans = [span for row in card.lines for span in row]
    assert card.tag.endswith("v1 → v3")
    assert [span.text for span in spans if span.strike] == ["Bo Fenn", "guess"]
    assert [span.text for span in spans if span.inserted] == ["Cy Marsh", "prove"]
    assert "only one version" in await lab.say("diff 2611.00002")
    assert "2611.00001v7 was not found" in await lab.say("diff 2611.00001 --old 7")
    assert "two different versions" in await lab.say("diff 2611.00001 --old 3")


async def test_a_preview_never_asks_arxiv_itself(lab):
    lab.arxiv.publish(paper())
    link = "https://arxiv.org/abs/2611.00001"
    assert await lab.desk.preview(link) is None
    assert lab.arxiv.requests == []
    await lab.ask("paper 2611.00001", **ANN)
    assert (await lab.desk.preview(link)).title == paper().title
