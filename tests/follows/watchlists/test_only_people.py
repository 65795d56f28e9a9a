"""No import follows a string that the file does not present as a person."""

import csv
import io
import json
from contextlib import suppress

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.errors import BadInput
from bot.follows.watchlists.reading import read_watchlist
from bot.messages import File
from bot.text.folding import words

PEOPLE = [("Odile", "Varnick"), ("Joris", "van Tessel"), ("Zoë", "McFenn"), ("Inés", "Díaz Soler")]
# Titles, journals, publishers and places that no word list tells from names.
OTHERS = ["Tidal Caches", "Gannet Rock", "Coastal Letters", "Pier Town", "Moss, Ebbs", "Tern K"]
STYLES = ["{g} {s}", "{s}, {g}", "{s} {g[0]}", "{s} {g[0]}.", "{s}, {g[0]}.", "{g[0]}. {s}"]
HEADINGS = [
    ("Title", "Authors", "Source title"),
    ("Article Title", "Author Names", "Publisher"),
    ("TI", "AU", "SO"),
    ("Name", "Authors", "Journal"),
    ("Titre Original", "Auteurs", "Revue"),
    ("文献标题", "作者", "来源"),
]


def table(draw, works):
    order = draw(st.permutations(range(4)))
    between = draw(st.sampled_from(["; ", ";", " and ", ", "]))
    rows = [(*draw(st.sampled_from(HEADINGS)), "Jahr")]
    rows += [(title, between.join(authors), place, 2024) for title, authors, place in works]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=draw(st.sampled_from(",;\t|")))
    writer.writerows([row[at] for at in order] for row in rows)
    return text.getvalue()


def records(template, between):
    return lambda _, works: "".join(template.format(t, between.join(a), p) for t, a, p in works)


def csl(_, works):
    items = (
        {"title": t, "author": [{"literal": n} for n in a], "editor": [{"literal": p}]}
        for t, a, p in works
    )
    return json.dumps(list(items))


def cff(_, works):
    title, authors, place = works[0]
    cited = [{"title": title, "publisher": {"name": place}, "conference": {"name": title}}]
    people = [{"given-names": "", "family-names": name, "affiliation": place} for name in authors]
    document = {"cff-version": "1.2.0", "authors": [*people, {"name": place}], "references": cited}
    return yaml.dump(document)


WRITERS = [
    *[table] * 5,
    csl,
    cff,
    records("@book{{{2},\ntitle={{{0}}},\nauthor={{{1} and {{{2}}}}}\n}}\n", " and "),
    records("TY  - JOUR\nTI  - On\n{0}\nAU  - {1}\nPB  - {2}\nER  - \n", "\nAU  - "),
    records("PMID- 1\nTI  - {0}\nAU  - {1}\nAD  - At\n      {2}\n\n", "\nAU  - "),
    records("PT J\nAU {1}\nTI {0}\n   {2}\nER\n", "\n   "),
    records("%0 Book\n%T {0}\n%A {1}\n{2}\n", "\n%A "),
    records("- [{0}](https://doi.org/10.5555/a), {1}, {2}\n", ", "),
]


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.data())
def test_whoever_is_followed_or_offered_is_one_of_the_files_authors(data):
    style, other = data.draw(st.sampled_from(STYLES)), st.sampled_from(OTHERS)
    names = st.sampled_from([style.format(g=first, s=last) for first, last in PEOPLE])
    work = st.tuples(other, st.lists(names, min_size=1, unique=True), other)
    works = data.draw(st.lists(work, min_size=1, max_size=3))
    text = data.draw(st.sampled_from(WRITERS))(data.draw, works)
    authors = [sorted(words(name)) for _, listed, _ in works for name in listed]
    with suppress(BadInput):
        found = read_watchlist(File("", text.encode()))
        for wish in (*found.offered, *(wish for _, wish in found.wishes)):
            assert sorted(words(wish.name)) in authors, text
