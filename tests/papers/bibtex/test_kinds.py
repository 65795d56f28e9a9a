"""Only a journal's paper is an article, whether or not OpenAlex answers."""

import pytest
from pybtex.database import parse_string

from tests.standins.openalex import work
from tests.support import both_engines


@both_engines
@pytest.mark.parametrize(
    ("venue", "form"),
    [
        *(("Zenodo", form) for form in ("dataset", "software", "article", "conference-paper")),
        ("bioRxiv", "preprint"),
    ],
)
async def test_a_repository_is_no_journal(lab, openalex, venue, form):
    async def cited():
        text = (await lab.ask("bibtex 10.5281/zenodo.1")).verbatim
        [entry] = parse_string(text, "bibtex").entries.values()
        places = ("journal", "booktitle", "howpublished")
        return entry.type, {name: text for name, text in entry.fields.items() if name in places}

    openalex.add(work(1, venue=venue, type=form, doi="10.5281/zenodo.1"))
    assert await cited() == ("misc", {"howpublished": venue})
    lab.clock.advance(days=2)
    openalex.down = 500
    assert await cited() == ("misc", {"howpublished": venue})
