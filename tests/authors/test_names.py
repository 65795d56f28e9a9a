import pytest

from bot.authors.index import NameIndex
from bot.authors.lines import parse_authors
from bot.authors.names import Likeness, compatible, group_keys, likeness, lookup_keys, parse_name
from bot.errors import BadInput
from tests.support import raise_it

PAIRS = {
    Likeness.SAME: r"""Ann Th. Fenn = Ann Theresa Fenn;
        Paul Liang = Paul Pu Liang; Paul P. Liang = Paul Pu Liang;
        Jean-Luc Fenn = Jean Luc Fenn; Fei-Fei Li = Feifei Li; Fei Fei Li = Feifei Li;
        Ines Diaz = In\'es D\'iaz; Tom Reed = Tom Reed III; Reed, Tom, Jr. = Tom Reed;
        Ana Moreau-Kent = Ana Moreau Kent; Jan DeVries = Jan de Vries; R.B. Thorn = RB Thorn;
        van der Berg, Jan = Jan Van Der Berg; Bo Müller = Bo Muller; Bo Müller = Bo Mueller;
        percy liang = PERCY LIANG; Prof. Dr. Ada Quill = Ada Quill; Linxi "Jim" Fan = Linxi Fan;
        Nimbus Collaboration = for the Nimbus Collaboration; Team Gemma = The Gemma Team""",
    Likeness.INITIAL: """R. Thorn = R. B. Thorn; J.-L. Fenn = Jean-Luc Fenn; P. Liang = Percy Liang;
        W.-M. Li = Weiming Li; A. Feder Cooper = Feder Cooper; A. Cooper = A. Feder Cooper;
        Th. Fenn = Thomas Fenn; Varnick OB = Odile B. Varnick; Varnick O.B. = O. Varnick;
        Smith JA = Jo Smith; van Tessel J = Joris van Tessel; Oakes MD = Mia D. Oakes;
        Diaz Soler IM = Ines Diaz Soler; Diaz Soler I = Ines Diaz Soler; Li XY = Xiaoyu Li;
        Wu J = Jing Wu; Ng KW = K. W. Ng; Oakes TB Jr = Tam Oakes;
        Ivan Vasiliev = Ivan Vasilyev; Sergey Soloviev = Sergei Solovyov; Bo Ahmad = Bo Ahmed;
        Wenqiao Lyu = Wenqiao Lv; Wenqiao Lü = Wenqiao Lv; W. Lyu = Wenqiao Lv;
        Sergey Fenn = Sergei Fenn; Dmitrii A. Fenn = Dmitry Fenn; Yevgeny Fenn = Evgenii Fenn;
        Ada Belsky = Ada Belskii; Mohammad Fenn = Muhammed Fenn; Aoi Satoh = Aoi Sato""",
    Likeness.LOOSE: """Hilde Fenn = Hildegard Fenn; Kushagra B. Fenn = Kush Fenn;
        Chris Fenn = Christopher Fenn; Li Fei-Fei = Feifei Li; Wei Lan = Lan Wei;
        Bo Muller = Bo Mueller; Ana Moreau = Ana Moreau-Kent; Wei Li = Wei Ming Li;
        Ines Diaz = Inés Díaz Soler; Ines Diaz = Ines Maria Diaz y Soler;
        Ana de Sousa = Ana de Sousa Lima""",
    Likeness.NONE: """Paul Fenn = Paula Fenn; Jiaqi Lan = Jiaqiang Lan; Xiao Lan = Xiaoming Lan;
        Ann Th. Fenn = Ann Tara Fenn; Varnick OB = Odile C. Varnick; Wei LI = Lan Wei;
        Mohamad Mohamad = Mohamed Ahmed Mohamed; Yi LI = Lan Yi;
        Bruce LEE = Lou Bruce; Wenqiao Lu = Wenqiao Lv; Wei Li = Wei Lee; Wei Lan = Wei Lan Zhang;
        I. Diaz = Ines Diaz Soler; Ines Diaz Soler = Ines Diaz Moreno;
        Paul Liang = Percy Liang; Paul A. Liang = Paul B. Liang; Wei Li = Wei-Ming Li;
        Yang Liu = Yangyang Liu; Liang = Percy Liang; Bo Xu = Bo Xue; J.-L. Fenn = Jean-Paul Fenn;
        N. Collaboration = Nimbus Collaboration; Nimbus Team = Nimbus Collaboration""",
}


@pytest.mark.parametrize(
    ("pair", "expected"),
    [(pair.strip(), level) for level, pairs in PAIRS.items() for pair in pairs.split(";")],
)
def test_likeness_holds_both_ways_and_the_index_finds_it(pair, expected):
    a, b = pair.split(" = ")
    for followed, author in ((a, b), (b, a)):
        assert likeness(parse_name(followed), parse_name(author)) == expected
        index = NameIndex(raise_it)
        index.add(followed)
        assert list(index.find(parse_name(author))) == ([(followed, expected)] if expected else [])


def test_a_single_word_finds_a_single_name_or_a_group():
    index = NameIndex(raise_it)
    index.add("nimbus")
    authors = ("Nimbus", "The Nimbus Collaboration", "Ada Nimbus")
    assert [bool(index.find(parse_name(author))) for author in authors] == [True, True, False]


def test_keys():
    name = parse_name("Liang, Paul Pu")
    assert (name.key, name.full_key, name.block) == ("liang paul", "liang paul pu", "liang p")
    assert lookup_keys(name) == ("liang paul", "liang p")
    assert {parse_name(n).key for n in ("Fei-Fei Li", "Fei Fei Li", "FEIFEI LI")} == {"li feifei"}


@pytest.mark.parametrize("typed", ["", " , ", "123", "(MIT)", "\x1b"])
def test_text_without_a_name_is_refused(typed):
    with pytest.raises(BadInput):
        parse_name(typed)


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("Belle II", "The Belle II Collaboration: A. Quill, B. Fenn"),
        ("Belle-II", "Belle and Belle II Collaborations"),
        ("LIGO", "The LIGO Scientific Collaboration, the Virgo Collaboration"),
        ("LIGO Collaboration", "LIGO Scientific and Virgo Collaborations"),
        ("the Event Horizon Telescope", "Event Horizon Telescope Collaboration"),
        ("Pierre Auger Observatory", "The Pierre Auger Collaboration"),
        ("ARA", "A. Quill For The ARA Collaboration"),
        ("Ada Quill", "A. Quill for ARA Collaboration"),
    ],
)
def test_a_collaboration_is_found_by_what_people_call_it(typed, line):
    index = NameIndex(raise_it)
    index.add(typed)
    [author] = [author.name for author in parse_authors(line) if index.find(author.name)]
    assert author.key in (*lookup_keys(parse_name(typed)), *group_keys(parse_name(typed)))


def test_belle_is_not_belle_ii():
    assert not likeness(parse_name("Belle"), parse_name("Belle II Collaboration"))
    assert not likeness(parse_name("Belle II"), parse_name("Belle Collaboration"))


def test_titles_and_degrees_that_a_paper_prints_are_no_part_of_the_name():
    authors = parse_authors("Dr. Ada Quill, Ada Quill MD, Ing. Ada Quill")
    assert [likeness(parse_name("Ada Quill"), a.name) for a in authors] == [Likeness.SAME] * 3


def test_compatible_is_a_likeness_of_initial_or_better():
    typed = """Ada Quill; A. Quill; Quill A; Ada B. Quill; Adam Quill; Quill Ada; Ada Quill-Moss;
        Jens Müller; Jens Mueller; Evgeny Fenn; Yevgeny Fenn; Quill; Quill Collaboration"""
    names = [parse_name(each.strip()) for each in typed.split(";")]
    found = {(compatible(a, b), likeness(a, b)) for a in names for b in names}
    assert found == {(each >= Likeness.INITIAL, each) for each in Likeness}
