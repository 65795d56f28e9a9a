import json

from tests.lab import paper, text_of
from tests.pages import page, prose, section, table
from tests.support import both_engines

KEPT = section(1, "Results", prose(1, 900), table(1, "Hit rates", "91.5"))


def publish(lab, *bodies):
    lab.read_pages()
    for version, body in enumerate(bodies, 1):
        lab.arxiv.publish(one := paper(1, version))
        if body:
            lab.arxiv.add_page(one, page(body, title=one.title))


@both_engines
async def test_diff_links_each_change_into_its_page(lab):
    added = section(3, "Failure Cases", prose(3, 100))
    publish(lab, KEPT + section(2, "Outlook", prose(2, 100)), KEPT.replace("91.5", "92") + added)
    [card] = (await lab.ask("diff 2611.00001")).cards
    assert "new section “Failure Cases” · numbers changed in Table 1" in text_of([card])
    assert {span.text: span.url for row in card.lines for span in row if span.url} == {
        "3 Failure Cases": "https://arxiv.org/html/2611.00001v2#S3",
        "Table 1": "https://arxiv.org/html/2611.00001v2#T1",
        "2 Outlook": "https://arxiv.org/html/2611.00001v1#S2",
    }
    data = json.loads((await lab.ask("diff 2611.00001 --json")).verbatim)
    assert (data["id"], data["changes"]["from_version"]) == ("2611.00001", 1)
    assert data["changes"]["body"]["sections_removed"] == ["Outlook"]
    assert len(lab.arxiv.pages_asked()) == 2


async def test_diff_does_without_a_page_that_is_missing(lab):
    publish(lab, None, KEPT)
    assert "authors and abstract\nText: not compared" in await lab.say("diff 2611.00001")
    assert json.loads((await lab.ask("diff 2611.00001 --json")).verbatim)["changes"]["body"] is None


async def test_a_first_version_has_no_changes_and_costs_no_page(lab):
    publish(lab, KEPT)
    said = (await lab.ask("diff 2611.00001 --json")).verbatim
    assert json.loads(said) == {"id": "2611.00001", "changes": None}
    assert not lab.arxiv.pages_asked()
