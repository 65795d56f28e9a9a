"""What queries find, and how they are refused."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bot.errors import BadInput
from bot.query import parse_query
from bot.query.topics import TopicIndex, parse_topic, split_topics, stored_topic
from bot.text.folding import words
from tests.lab import paper
from tests.support import raise_it

SHELF = [
    paper(1, title="Tidal caches for harbours", authors="Odile Varnick, Bo Fenn", abstract="Ebb."),
    paper(2, title="Lantern graphs", authors="Tam Oakes", categories=("hep-th", "math.IT")),
    paper(
        3,
        title="Caches under tidal forces",
        authors=r"Ria P\'ell, Odile Oakes",
        abstract="A graph.",
    ),
]

# As a topic and as a search alike.
FOUND = {
    '"tidal caches"': [1], "“tidal caches”": [1], "'tidal caches'": [1],
    "harbours OR lantern": [1, 2], "harbours | lantern": [1, 2], "harbours; lantern;": [1, 2],
    '"tidal caches" OR "lantern graphs"': [1, 2], "tidal AND forces": [3],
    'tidal -"tidal forces"': [1], "tidal -harbour": [3], "tidal ANDNOT harbours": [3],
    "tidal AND NOT harbours": [3], "tidal -(harbours OR forces)": [], "-harbour tidal": [3],
    "harbours OR forces -ebb": [3], "harbours -ebb OR forces": [3], "harbours; forces -ebb": [1, 3],
    "(harbours OR lantern) AND tidal": [1], "graph AND (lantern OR forces)": [2, 3],
    '("tidal caches" OR lantern) -harbours': [2], "ti:(harbours OR graphs)": [1, 2],
    "ti:graph": [2], "abs:graph": [3], 'ti:"tidal forces"': [3], "title: lantern": [2],
    "au:Oakes": [2, 3], 'au:"Odile Oakes"': [3], 'au:"Oakes, T."': [2], "au:oakes_o": [3],
    "au:Pell": [3], "au:Oak": [], "au:Oakes tidal": [3], "tidal -au:Fenn": [3],
    "cs.LG": [1, 3], "cs.lg": [1, 3], "hep-th": [2], "cat:math": [2], "cat:cs.IT": [2],
    "graphs cat:cs.LG": [3], "graphs hep-th": [2], "graphs -cat:hep-th": [3],
    "cat:hep-th OR cat:cs.LG": [1, 2, 3], "harbours OR graphs cat:cs.LG": [1, 3],
    "(harbours cs.LG) OR lantern": [1, 2], "lantern OR (harbours cat:cs.LG)": [1, 2],
    "TIDAL CACHES -forces": [1], "TIDAL FORCES": [3],
}  # fmt: skip

# A query, a text that has it, and texts that do not.
WORDS = [
    ("DES", "from DES data", "de Sitter", "des", "stiff DEs"),
    ("ET", "with ET's arms", "Fenn et al.", "missing $E_T$"),
    ("LLM", "LLMs", "an llm"), ("LLMs", "an LLM's"), ("llm", "LLMs"), ("LORA", "LoRA", "Lora"),
    ("GPT-4", "GPT4"), ("GPT", "GPT-4"), ("CO2", "CO$_2$"), ("CO2", "CO₂"), ("AI", "A.I."),
    ("HII", r"H\,{\sc ii} regions"), ("HI", r"\ion{H}{i}", "Hi there"), ("COVID-19", "Covid-19"),
    ("BAYESIAN", "Bayesian"), ("X-RAY", "X-rays"), ('"Graph RAG"', "GraphRAG", "graph rag"),
    ("B→K", r"$B \to K$", "BK"), ("B->K", r"$B\rightarrow K\mu\mu$"), (r'"$B \to K$"', "B→K"),
    ("Lyman-α", r"Ly$\alpha$"), ("Lyα", "Lyman alpha"), (r"Ly$\alpha$", "Lyman-α", "Lyman break"),
    ("ΛCDM", r"$\Lambda$CDM"), ("ε-greedy", r"$\varepsilon$-greedy"), ("ℓ1", r"$\ell_1$"),
    ("f(R)", "$f(R)$ gravity", "FR II galaxies", "a radial f(r)", "f(R,T)"),
    ("f(R)", r"$f\left(\mathcal{R}\right)$"), ("FR", "FR II", "f(R)"), ("su(2)", "SU(2)"),
    ("optimisers", "an optimizer"), ("pre-training", "Pretraining"),
    ("pretraining", "pre-training"),
    ("policy", "policies"), ("matrix", "matrices"), ("bias", "biases"), ("rag", "rags", "storage"),
    ('"levy walk"', r"L\'evy walks", "Levy. Walks"), (r'Schr\"odinger', "Schrödinger"),
    ("MoS2", "MoS$_2$", "Mo 2"), ("WS$_2$", "WS2"), ("LIDAR", "a lidar"),
    ("ATLAS", "ATLAS", "atlas"),
    ("retrieval-augmented", r"\textbf{R}etrieval-\textbf{A}ugmented"),
    ('"tool use"', r"\underline{T}ool \underline{U}se"), ("zero-shot", r"zero-\emph{shot}"),
    ("SU(2)", "$SU_2$"), ("O(1)", "$O(1)$", "the o1 model"),
    ("|V_cb|", "$|V_{cb}|$"),
    ("C++", "in C++", "in C"), ("Ti:sapphire", "a Ti:sapphire laser", "sapphire"),
    ('"OR gate"', "an OR gate", "a gate"), ("math", "math word problems"),
]  # fmt: skip


def numbers(test):
    return [n for n, one in enumerate(SHELF, 1) if test(one)]


def as_topic(typed):
    index = TopicIndex(raise_it)
    index.add(typed)
    index.add("something else")
    return lambda one: typed in index.find_all([one])


@pytest.mark.parametrize(("typed", "found"), FOUND.items())
def test_a_query_finds_the_same_as_a_search_and_as_a_topic(typed, found):
    assert numbers(parse_query(typed).matches) == found
    assert numbers(parse_topic(typed).matches) == numbers(as_topic(typed)) == found


@pytest.mark.parametrize("case", WORDS, ids=lambda case: case[0])
def test_words_symbols_and_acronyms(case):
    typed, text, *others = case
    for test in (parse_query(typed).matches, as_topic(typed)):
        assert test(paper(title=text)) and test(paper(abstract=text))
        assert not any(test(paper(title=other)) for other in others)


@pytest.mark.parametrize(("typed", "searched", "followed"), [
    ("tidal caches", [1, 3], [1]), ("forcing", [3], []), ("Varnick", [1], []),
    ("au:Odile Oakes", [3], [3]), ("tidal caches OR lantern graphs", [1, 2, 3], [1, 2]),
])  # fmt: skip
def test_bare_words_are_loose_in_a_search_and_a_phrase_in_a_topic(typed, searched, followed):
    assert numbers(parse_query(typed).matches) == searched
    assert numbers(as_topic(typed)) == followed


def test_a_search_takes_neither_initials_for_an_acronym_nor_two_letters_for_a_word():
    assert parse_query("ATLAS").matches(paper(authors="ATLAS Collaboration"))
    assert not parse_query("ET").matches(paper(authors="E.T. Quill"))
    assert not parse_query("He").matches(paper(title="H&E stains"))


@pytest.mark.parametrize(
    "typed", ["2611.00002", "arXiv: 2611.00002v3", "https://arxiv.org/pdf/2611.00002 OR zebra"]
)
def test_an_id_or_link_is_that_paper(typed):
    assert numbers(parse_query(typed).matches) == [2]


def test_titles_rank_first_and_the_shortest_leads():
    shelf = [
        paper(1, title="Quiet graphs"),
        paper(2, title="On the colouring of large quiet graphs"),
        paper(3, title="Trees", abstract="A quiet tree is a quiet graph, as graphs go."),
        paper(4, title="Trees", abstract="A tree is a quiet graph."),
        paper(5, title="Graphs", abstract="They are quiet."),
    ]
    assert (
        sorted([shelf[n] for n in (4, 2, 3, 1, 0)], key=parse_query("quiet graphs").rank) == shelf
    )


@pytest.mark.parametrize(("typed", "advice"), [
    ("", "no word"), ('""', "no word"), ("?!", "no word"), ("-word", "no word"),
    ("a OR", "each side"), ("OR a", "each side"), ("a OR -b", "each side"), ("a AND", "each side"),
    ("a OR b)", "no opening"), ("cs.LX", "Did you mean cs.L"),
    ("cat:nlp", "cs.CL"), ("long " * 100, "at most 300"), ("(a OR b) " * 6, "32 alternatives"),
])  # fmt: skip
def test_what_cannot_be_read_is_refused_with_advice(typed, advice):
    for parse in (parse_query, parse_topic):
        with pytest.raises(BadInput, match=advice):
            parse(typed)


@pytest.mark.parametrize(("typed", "advice"), [
    ("caches, graphs", "OR or a semicolon"), ("caches or graphs", "OR or a semicolon"),
    ("diffus*", "no wildcards"), ("caches NOT graphs", "-word"), ("2611.00002", "not one paper"),
    ("jr:Nature", "fields are"), ("tidal caches -cache", "excludes"), ("ti:DES -des", "excludes"),
    ("ebb OR tidal caches -tidal", "excludes"), ("cs.CV -cat:cs", "excludes"),
])  # fmt: skip
def test_a_topic_that_could_never_match_is_refused(typed, advice):
    with pytest.raises(BadInput, match=advice):
        parse_topic(typed)


@pytest.mark.parametrize("typed", [
    'caches -"tidal caches"', "caches -ti:caches", "des -DES", "Fenn -au:Fenn", "cat:cs -cs.CV",
    "cs.CV cs.CL -cs.CV",
])  # fmt: skip
def test_an_exclusion_may_narrow_what_a_topic_asks_for(typed):
    assert parse_topic(typed) == stored_topic(typed)


@pytest.mark.parametrize(
    "typed", ["OR gate", "controlled NOT gate", "sink or swim", "fast, exact", "Sgr A*", "a (b"]
)
def test_a_stored_topic_still_finds_its_own_words(typed):
    assert as_topic(typed)(paper(title=f"The {typed} again"))
    assert not as_topic(typed)(paper(title="A controlled gate may sink fast"))


def test_a_stored_topic_that_was_quoted_whole_still_excludes():
    assert numbers(as_topic('"tidal -harbours"')) == [3]


def test_keys_tell_apart_what_finds_other_papers():
    def key(typed):
        return stored_topic(typed).key

    assert key("World-Models -a -b") == key('"world model" -b -a')
    assert key("a OR b") == key("b | a") and key("Lyα") == key("Lyman-alpha")
    assert len({*map(key, ["DES", "des", "f(R)", "fr", "ti:des", "des -a", "a b", "a AND b"])}) == 8


def test_topics_split_at_semicolons_outside_quotes():
    assert split_topics('a b; "c; d" -e;; a b') == ["a b", '"c; d" -e']


PIECES = [
    *"\"'()-;|:,\\$_ ",
    " ",
    " ",
    " OR ",
    " AND ",
    "NOT ",
    "au:",
    "ti:",
    "cat:",
    "cs.LG",
    "tidal",
]
PIECES += ["DES", "f(R)", "α", "→", "2611.00001", "\0", "\\to", "Oakes", "ß", "中"]
WORD = st.sampled_from(
    ["tidal", "caches", "graphs", "ebb", '"tidal forces"', "au:Oakes", "ti:graph"]
)


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=30))
def test_any_text_is_read_or_refused(typed):
    for parse in (parse_query, parse_topic, stored_topic):
        try:
            query = parse(typed)
        except BadInput:
            continue
        assert query.key
        sorted(SHELF, key=query.rank)
        found = numbers(query.matches)
        if parse is not parse_query:
            assert numbers(as_topic(typed)) == found


@example("\\hat")
@example("\\sim -a")
@example('"')
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=12))
def test_whatever_the_first_release_stored_can_be_matched(typed):
    if not any(words(word) for word in typed.split() if not word.startswith(("-", "–", "−"))):
        return  # that release refused a topic with no word to look for
    as_topic(typed)(SHELF[0])
    assert stored_topic(typed).clauses


@given(WORD, WORD, WORD, st.booleans())
def test_operators_are_those_of_sets(a, b, c, phrases):
    def found(typed):
        return set(numbers(parse_query(typed, phrases=phrases).matches))

    assert found(f"{a} OR {b}") == found(f"{b}; {a}") == found(a) | found(b)
    assert found(f"{a} AND {b}") == found(a) & found(b)
    assert found(f"{a} OR {b} -{c}") == (found(a) | found(b)) - found(c)
    assert found(f"{a} AND ({b} OR {c})") == found(a) & (found(b) | found(c))
    assert found(f"{a} AND {b} OR {c}") == (found(a) & found(b)) | found(c)


@given(st.lists(st.text("abDEßα-'.1", min_size=1, max_size=5), min_size=1, max_size=4))
def test_a_quoted_piece_of_a_title_finds_it(pieces):
    phrase = " ".join(pieces)
    if any(map(str.isalnum, phrase)):
        assert parse_query(f'"{phrase}"').matches(paper(title=f"On {phrase} again"))
