import pytest

from bot.authors.index import NameIndex
from bot.authors.names import Likeness, likeness, lookup_keys, parse_name
from bot.errors import BadInput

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
        Th. Fenn = Thomas Fenn""",
    Likeness.LOOSE: """Hilde Fenn = Hildegard Fenn; Kushagra B. Fenn = Kush Fenn;
        Chris Fenn = Christopher Fenn; Li Fei-Fei = Feifei Li; Wei Lan = Lan Wei;
        Bo Muller = Bo Mueller; Ana Moreau = Ana Moreau-Kent; Wei Li = Wei Ming Li""",
    Likeness.NONE: """Paul Fenn = Paula Fenn; Jiaqi Lan = Jiaqiang Lan; Xiao Lan = Xiaoming Lan;
        Ann Th. Fenn = Ann Tara Fenn;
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
        index = NameIndex()
        index.add(followed)
        assert list(index.find(parse_name(author))) == ([(followed, expected)] if expected else [])


def test_a_single_word_finds_a_single_name_or_a_group():
    index = NameIndex()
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
