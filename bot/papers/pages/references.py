"""A page's references, each with the sentence that cites it, and finding papers among them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bot.authors.lines import parse_authors
from bot.papers.pages.markup import Element, classes, tex_of
from bot.papers.pages.outline import CitedWork
from bot.text.dois import find_ids
from bot.text.folding import clip, one_line, words
from bot.text.tex import readable
from storage.paper_ids import is_arxiv

MOST_REFERENCES = 1000
LONGEST_REFERENCE = 1200  # characters
LONGEST_CONTEXT = 300
LONGEST_PARAGRAPH = 10_000
MOST_LINKS = 20  # in a reference
MOST_PHRASES = 12  # in a title
SHORT_TITLE = 5  # words; with fewer, one of the first two authors has to lead the reference
LEADING_WORDS = 5
NAMED_AUTHORS = 10  # of whom a longer title needs one

_UNREAD = frozenset({"ltx_note", "ltx_tag_bibitem", "ltx_ERROR", "ltx_bib_cited"})
_CITED = re.compile("⟦([^⟦⟧]*)⟧")
_PHRASE_END = re.compile(r"[.,;?!\"“”‘()\[\]\n]|’(?!\w)|\b(?=arXiv)")
_SENTENCE_END = re.compile(
    r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\bal\.)(?<!\b(?:e\.g|i\.e|Fig|Ref|Sec|Tab|Eqs)\.)"
    r"(?<!\b(?:cf|vs|Eq)\.)(?<!Refs\.)\s+(?=[A-Z⟦“])"
)


def read_references(article: Element) -> tuple[CitedWork, ...]:
    items = [li for li in article.iter("li") if "ltx_bibitem" in classes(li)]
    contexts = _contexts(article) if items else {}
    found = []
    for item in items[:MOST_REFERENCES]:
        text = _text(item, between="\n")
        if len(text) > LONGEST_REFERENCE:  # the title and the id come after hundreds of authors
            text = f"{text[: LONGEST_REFERENCE // 3]}\n{text[-LONGEST_REFERENCE * 2 // 3 :]}"
        links = (a.get("href", "")[:LONGEST_REFERENCE] for a in islice(item.iter("a"), MOST_LINKS))
        ids = find_ids(" ".join((text, *links)))
        phrases = filter(None, (" ".join(words(one)) for one in _PHRASE_END.split(text)))
        its = tuple(dict.fromkeys(ref.id for ref in ids))
        found.append(CitedWork(",".join(phrases), its, contexts.get(item.get("id", ""), "")))
    return tuple(found)


def _text(element: Element, between: str = "", marked: bool = False) -> str:
    """Return the text as it reads, with each formula once and without footnotes.

    `between` surrounds each inner element. With `marked`, a link has its target before it: ⟦bib3⟧.
    """
    if element.tag == "math":
        return readable(f"${tex_of(element)}$")
    if not isinstance(element.tag, str) or not _UNREAD.isdisjoint(classes(element)):
        return ""
    pieces = [(element.text or "").replace("\n", " ")]
    if marked and element.tag == "a":
        pieces.insert(0, f"⟦{element.get('href', '').partition('#')[2]}⟧")
    apart = ("p", "figcaption") if marked else ("li",)  # each is read by itself
    for child in element:
        inner = "" if child.tag in apart else _text(child, between, marked)
        pieces += inner, (child.tail or "").replace("\n", " ")
    return between.join(pieces)


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text[:LONGEST_PARAGRAPH])


def _contexts(article: Element) -> dict[str, str]:
    """Return a sentence for each cited target: the first of those that cite the fewest others."""
    best: dict[str, tuple[int, str]] = {}
    paragraphs = (
        next(cite.iterancestors("p", "figcaption"), None) for cite in article.iter("cite")
    )
    for paragraph in dict.fromkeys(one for one in paragraphs if one is not None):
        for sentence in sentences(_text(paragraph, marked=True)):
            targets = set(_CITED.findall(sentence))
            is_fragment = sentence.count(" ") < 5
            rank = len(targets) + MOST_REFERENCES * is_fragment
            for target in targets:
                if target not in best or rank < best[target][0]:
                    best[target] = rank, sentence
    return {target: _around(target, sentence) for target, (_, sentence) in best.items() if target}


def _around(target: str, sentence: str) -> str:
    """Shorten a sentence so that the citation stays in it."""
    before, _, after = sentence.partition(f"⟦{target}⟧")
    before, after = _CITED.sub("", before), _CITED.sub("", after)
    room = max(LONGEST_CONTEXT - len(after), LONGEST_CONTEXT * 2 // 3)
    if len(before) > room:
        before = "…" + before[1 - room :].partition(" ")[2]
    return clip(one_line(before + after), LONGEST_CONTEXT)


class _Cited(NamedTuple):
    id: str
    keys: frozenset[str]
    author_line: str
    is_short: bool


class CitedIndex:
    """Papers to look for among references. A search costs the same however many there are."""

    def __init__(self) -> None:
        self._by_key: dict[str, set[str]] = defaultdict(set)
        self._by_title: dict[str, set[_Cited]] = defaultdict(set)

    def add(self, id: str, keys: Iterable[str], title: str, author_line: str) -> None:
        keys, found = frozenset(keys), words(readable(title))
        for key in keys:
            self._by_key[key].add(id)
        if found:
            cited = _Cited(id, keys, author_line, len(found) < SHORT_TITLE)
            self._by_title["".join(found)].add(cited)

    def find(self, references: Sequence[CitedWork]) -> dict[str, CitedWork]:
        """Return the reference to each paper that is cited, by the paper's id."""
        found: dict[str, CitedWork] = {}
        for reference in references:
            by_key = (id for key in reference.ids for id in self._by_key.get(key, ()))
            for id in (*by_key, *self._titled(reference)):
                if id not in found or not found[id].context:
                    found[id] = reference
        return found

    def _titled(self, reference: CitedWork) -> Iterator[str]:
        """Yield the papers whose title stands whole in the reference, with an author's surname."""
        phrases = reference.text.split(",")
        closed_up = reference.text.replace(" ", "").split(",")
        for start in range(len(phrases)):
            title = ""
            for end in range(start, min(start + MOST_PHRASES, len(phrases))):
                title += closed_up[end]
                for cited in self._by_title.get(title, ()):
                    others = " ".join(phrases[:start] + phrases[end + 1 :]).split()
                    if _has_author(cited, others) and not _names_another(cited, reference):
                        yield cited.id


def _has_author(cited: _Cited, found: Sequence[str]) -> bool:
    authors = parse_authors(cited.author_line)[: 2 if cited.is_short else NAMED_AUTHORS]
    among = found[:LEADING_WORDS] if cited.is_short else found
    return any(author.name.parts[-1] in among for author in authors)


def _names_another(cited: _Cited, reference: CitedWork) -> bool:
    """Whether both have an id at arXiv and they differ, as with a long and a short version."""
    ours, theirs = (set(filter(is_arxiv, ids)) for ids in (cited.keys, reference.ids))
    return bool(ours and theirs) and ours.isdisjoint(theirs)
