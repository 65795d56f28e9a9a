"""What stands around a DOI is no part of it."""

import pytest

from bot.text.dois import find_dois, parse_doi


@pytest.mark.parametrize(
    "around", ["（doi：{}）", "«{}»", "「{}」", "【{}】", "„{}“", "{}，", "{}、"]
)
def test_foreign_punctuation_is_left_out(around):
    assert parse_doi(around.format("10.5555/tide(1)a")) == "10.5555/tide(1)a"


def test_dois_are_found_in_text_without_spaces():
    found = find_dois("见10.5555/a1；10.5555/b2（潮汐）和10.5555/c3的")
    assert found == ["10.5555/a1", "10.5555/b2", "10.5555/c3"]


@pytest.mark.parametrize("underscore", [r"{\_}", r"\_", r"\textunderscore{}"])
def test_an_escaped_underscore_is_part_of_it(underscore):
    assert find_dois(f"doi = {{10.5555/978-0{underscore}12}}") == ["10.5555/978-0_12"]


@pytest.mark.parametrize(
    "doi", ["10.1088/0000-0000/ab12cd", "10.3847/1538-4357/abcdef", "10.1093/tide/ab1"]
)
@pytest.mark.parametrize("tail", ["", "/ampdf", "/peer-review/2", "/suppl_file/a1.pdf", ".short"])
def test_a_sites_page_is_left_out(doi, tail):
    assert parse_doi(f"https://press.example/article/{doi}{tail}") == doi
