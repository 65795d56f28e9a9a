import gzip
import json
from datetime import date

import pytest

from bot.authors.lines import parse_authors
from bot.sources.openalex.reading import plain, read_group, read_profile, read_work
from tests.standins.openalex import work
from tests.support import DATA, needs_data

CAPTURES = DATA / "scholarly/openalex"


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("Text Mining in<i>R</i>", "Text Mining in R"),
        ("CO<sub>2</sub> and <i>E. coli</i>growth", "CO₂ and E. coli growth"),
        ("Repair of <scp>DNA</scp>in <scp>A</scp>lpine moss", "Repair of DNA in Alpine moss"),
        ("Two mi<scp>RNA</scp>s of p<scp>H</scp>", "Two miRNAs of pH"),
        ("&lt;i&gt;In vivo&lt;/i&gt; R&amp;amp;D &copy", "In vivo R&D &copy"),
        ('<mml:math xmlns:mml="http://x"><mml:mi>Z</mml:mi></mml:math> decay', "Z decay"),
        ("When a<b and b>c, $x<y$", "When a<b and b>c, $x<y$"),
        (None, ""),
    ],
)
def test_titles_lose_their_html_and_nothing_else(marked, text):
    assert plain(marked) == text


def test_a_work_is_a_paper_under_its_doi_or_else_its_own_id():
    authors = ["Quill, Ada", "Fenn, Jr., Bo", ("Zoe Maren", "A9999999999")]
    merged = read_work(work(1, authors=authors, doi="10.1234/ABC", arxiv="2611.00001"))
    assert (merged.paper_id, merged.paper.id) == ("2611.00001", "doi:10.1234/abc")
    assert merged.paper.author_line == "Ada Quill, Bo Fenn Jr., Zoe Maren"
    assert merged.paper.journal_ref == "Journal of Tides (2026)"
    assert not any(authorship.author_id for authorship in merged.authorships)
    assert read_work(work(2, doi=None, venue=None)).paper_id == "openalex:W2"
    servers = [read_work(work(3, venue=venue)) for venue in ("bioRxiv", "SSRN")]
    assert (servers[0].venue, [one.is_published for one in servers]) == ("bioRxiv", [False] * 2)
    assert not read_work(dict.fromkeys(work(4))).is_paper


@needs_data
def test_every_captured_reply_is_read():
    works, profiles, groups = {}, {}, []
    for path in CAPTURES.glob("[!e]*"):
        body = json.loads((gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()))
        if path.name.startswith("group"):
            groups += map(read_group, body["group_by"])
        for record in body if isinstance(body, list) else body.get("results", [body]):
            if "authors" in path.name:
                profiles[read_profile(record).id] = read_profile(record)
            else:
                works[read_work(record).id] = one = read_work(record)
                assert "</" not in one.title
                assert len(parse_authors(one.paper.author_line)) >= len(one.authorships) * 0.9, one
    assert (len(works) > 350, len(profiles), groups[0].works) == (True, 31, 130804)
    assert all(one.name and one.works and one.h_index and one.years for one in profiles.values())
    merged, preprint = works["W2566526179"], works["W2581393460"]
    assert (merged.paper_id, merged.doi) == ("2106.14987", "10.1017/prm.2022.42")
    assert (preprint.venue, preprint.published) == ("bioRxiv", date(2016, 12, 28))
    assert preprint.authorships[0][:3] == ("Martin Fenner", "", "0000-0003-1419-2405")
