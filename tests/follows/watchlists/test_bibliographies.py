import pytest

from bot.errors import BadInput
from bot.follows.watchlists.reading import read_watchlist
from bot.follows.watchlists.watchlist import FileFormat
from bot.messages import File
from storage.records import Wish

BIB = r"""% kept by ada@example.org
@String{Zoe = "Mar{\'e}n, Zo{\"e}"}
@article{a, author = zoe # " and Fenn, Bo and others", title = {Tidal {C}aches},
  journal = {arXiv preprint arXiv:2412.04321}, month = Jan}
@misc{a, AUTHOR = {Zoë Marén and Bo Fenn and Wei Lan}, title = "Quiet Graphs",
  eprint = {2501.10000v2}}
@inproceedings{b, author = {Mar\'en, Z. and {Example University}}, booktitle = undefined,
  title = {L\'evy Walks}, doi = {10.1145/2501.12345}}
"""
ZOE = Wish(
    "Zoë Marén",
    known=("2412.04321", "2501.10000"),
    publications=("Tidal Caches", "Quiet Graphs", "Lévy Walks"),
    coauthors=(("Bo Fenn", 2), ("Wei Lan", 1)),
)


def read(text):
    return read_watchlist(File("", text.encode()))


def test_recurring_authors_are_offered_with_their_entries():
    found = read(BIB)
    assert (found.form, found.wishes, found.refused) == (FileFormat.BIBLIOGRAPHY, (), ())
    assert found.offered[0] == ZOE
    assert [wish.name for wish in found.offered] == ["Zoë Marén", "Bo Fenn"]


def test_a_broken_entry_is_refused_alone():
    found = read("\n@misc{broken, title = {Never closed,\n" + BIB)
    assert found.offered[0] == ZOE
    [(line, text, reason)] = found.refused
    assert (line, text) == (2, "@misc{broken, title = {Never closed,")
    assert "BibTeX" in reason


def test_a_work_listed_twice_counts_once():
    assert read(BIB + BIB).offered == read(BIB).offered


def test_an_initial_that_fits_two_people_joins_neither():
    found = read(BIB + "@misc{c, author = {Zed Marén}, title = {Other}}")
    assert found.offered[0].publications == ("Tidal Caches", "Quiet Graphs")


def test_at_most_twenty_are_offered():
    authors = " and ".join(f"Ada Quill{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    assert len(read(f"@misc{{a, author = {{{authors}}}}}").offered) == 20


def test_a_bibliography_without_authors_says_so():
    with pytest.raises(BadInput, match="has an author"):
        read("@misc{a, title = {Tides}}")
