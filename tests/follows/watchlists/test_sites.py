"""The files that lab sites and other services keep their people in."""

import pytest

from bot.errors import BadInput
from bot.follows.watchlists.reading import MOST_FROM_PAPERS, read_watchlist
from bot.messages import File
from storage.records import Wish
from tests.people import made_up_names

ORCID = "0000-0002-1825-0097"
FILES = {
    "yaml": "- name: René Varnick\n  photo: a.png\n- photo: b.png\n  name: 'Oakes, Tam'",
    "yaml groups": """---
- name: Winter Retreat
  members:
    - {role: lead, name: Ren&eacute; Varnick}
    - name: Tam Oakes
      advisors: [Bo Fenn]
      students: [Cy Moss]
      links:
        - name: Tidal Caches
          url: https://example.org
""",
    "yaml by key": "v:\n  firstname: René\n  lastname: Varnick\nto:\n  name: Tam Oakes\n  field: x",
    "cff": "title: Tides\nauthors:\n  - family-names: Varnick\n    given-names: René\n"
    "  - given-names: Tam\n    family-names: Oakes",
    "markdown": "## Optics\n\n- [René Varnick](https://example.org/a_(b))\n"
    "- **[Tam Oakes](https://example.org/~t#x)**: lasers, with [Bo Fenn](b) ![me](t.png)",
    "markdown in a row": "[René Varnick](a), [Tam Oakes](b) | [Google Scholar](c)",
    "markdown headings": "### [René Varnick][1]\n### <a href='t'>Tam Oakes</a>\n\n[1]: https://e.org",
    "markdown labels": "1. René Varnick [[homepage](a)]\n2. Tam Oakes [Website](b)",
    "markdown table": "| Name | Site |\n|-|-|\n| [René Varnick](a) | [x](b) |\n| Tam Oakes | |",
    "entities": "name;year\nRen&eacute; Varnick;2019\nTam&nbsp;Oakes;2021",
    "csrankings": "name,affiliation,homepage,scholarid,orcid\n"
    "René Varnick 0002,Example University,https://e.org,NOSCHOLARPAGE,0000-0000-0000-0000\n"
    "Tam Oakes [CS],Example College,https://e.org,Zz9Zz9ZAAAAJ,",
    "scholar": 'Authors,Title\n"Varnick, René; Oakes, Tam; ",Tides\n,Anonymous tides',
    "scholar, cut short": 'Authors,Title\n"Varnick, René; Oakes, Tam; et al.",Tides',
    "commas": 'Title,Authors\nTides,"René Varnick, Tam Oakes, et al."',
}


def read(text):
    return read_watchlist(File("", text.encode()))


@pytest.mark.parametrize("kind", FILES)
def test_each_gives_its_people_and_nothing_else(kind):
    found = read(FILES[kind])
    assert [wish for _, wish in found.wishes] == [Wish("René Varnick"), Wish("Tam Oakes")]
    assert found.refused == ()


def test_an_orcid_comes_along():
    for text in (
        f"- [Tam Oakes](https://orcid.org/{ORCID})",
        f"- name: Tam Oakes\n  orcid: {ORCID}",
    ):
        assert read(text).wishes == ((1, Wish("Tam Oakes", orcid=ORCID)),)


def test_one_odd_author_loses_only_itself():
    found = read('Key,Author,Title\nA1,"Varnick, René; Wiranti; Oakes, Tam",Tides')
    assert [wish.name for _, wish in found.wishes] == ["René Varnick", "Tam Oakes"]
    assert [(line, text) for line, text, _ in found.refused] == [(2, "Wiranti")]


def test_a_whole_library_offers_its_frequent_authors_instead():
    names = made_up_names(MOST_FROM_PAPERS + 1)
    found = read("Author,Title\n" + "\n".join(f"{n}; Tam Oakes,On {n}" for n in names))
    assert (found.wishes, [wish.name for wish in found.offered]) == ((), ["Tam Oakes"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- name: Tam Oakes\n  role: a: b", "broken on line 2"),
        ("- title: Tam Oakes\n  image: t.png", "a key called name"),
        ("- name: " + "[" * 2000, "too deeply"),
        ("- name: Tam Oakes\n" * 30_000, "over 500 kB"),
    ],
    ids=["broken", "nameless", "deep", "long"],
)
def test_bad_yaml_is_refused_in_one_line(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


def test_aliases_are_read_once():
    text = "a: &a\n  - name: Tam Oakes\nb: &b [*a, *a, *b]"
    assert read(text).wishes == ((2, Wish("Tam Oakes")),)


def test_words_that_join_or_end_a_list_are_nobody():
    ads = read("@ARTICLE{a, author = {{Oakes}, Tam and et al.}, title = {Tides}}")
    assert [wish.name for wish in ads.offered] == ["Tam Oakes"]
    listed = read("Students: Bo Fenn, Tam Oakes, and Ria Pell")
    assert [wish.name for _, wish in listed.wishes] == ["Tam Oakes", "Ria Pell"]
