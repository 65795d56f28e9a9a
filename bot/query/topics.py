"""Followed topics: reading one, and finding all those that a paper matches."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from operator import or_

from bot.errors import BadInput
from bot.query.document import Document
from bot.query.parser import MAX_LENGTH, parse_query
from bot.query.terms import LONGEST_IN_PHRASE, Clause, Field, Query, Term
from bot.query.tokens import WILDCARD
from bot.text.categories import within
from bot.text.folding import ascii_punctuation, clip, one_line, words
from storage.records import Paper

_PART = re.compile(r'(?:"[^"]*"|[^;])+')
_QUOTED = re.compile(r'"[^"]*"')
_WRAPPED = re.compile(r"""["']([^"]* -\S[^"]*)["']""")
_EXCLUSION = re.compile(r"""(?<!\S)[-–−](?:["“]([^"”]*)["”]|([^\s-]\S*))""")
# What would be taken for part of a phrase, and so would never match.
_MISTAKES = {
    re.compile(
        r"\S, \S|[^\W\d]{3},[^\W\d]{3}| or "
    ): 'Put OR or a semicolon between topics, or quote the "exact phrase".',
    re.compile(r"[^\W\d]{3}(?: (?:[&+!/]|NEAR(?:/\d+)?) | ~)[^\W\d]{3}|\w\w & \w\w"): (
        'Write AND for both, OR for either and -word to exclude, or quote the "exact phrase".'
    ),
    WILDCARD: (
        "There are no wildcards. Give the words, with OR between. If the star is part of a name, "
        "write it as in RRT^*."
    ),
    # An unknown field. A material has a capital and no number: Nd:YAG, PEDOT:PSS.
    re.compile(r"(?<!\S)(?:[a-z][a-z_-]+:\S|[A-Za-z]{3,}: ?\d)"): (
        'The fields are au:, ti:, abs:, aff: and cat:. Quote the "exact phrase" if it is one.'
    ),
}
_NOT = re.compile(r"(?<!AND )\bNOT\b")
_LONG_CAPITALS = re.compile(rf"\b(?!ANDNOT\b)[A-Z]{{{LONGEST_IN_PHRASE + 1},}}\b")


def split_topics(typed: str) -> list[str]:
    """Split at the semicolons that are outside quotes."""
    parts = _PART.findall(ascii_punctuation(typed))
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def parse_topic(typed: str) -> Query:
    """Parse a new topic. Raises BadInput if it would not match as the user means it."""
    query = _parse(typed)
    for mistake, advice in _MISTAKES.items():
        if any(mistake.search(term.typed) for term in _unquoted(query, typed)):
            raise BadInput(f"“{clip(typed, 60)}” would be taken as one phrase. {advice}")
    for clause in query.clauses:
        if clause.excludes_itself:
            raise BadInput(
                f"“{clip(typed, 60)}” excludes what it asks for. Exclude something else."
            )
        if clause.categories and any(term.typed.endswith(" in") for term in clause.terms):
            raise BadInput(f"Leave out “in” before a category: caches {clause.categories[0]}")
        if clause.categories and any(term.typed in ("and", "or") for term in clause.terms):
            raise BadInput("Between categories, write OR for either and AND for both.")
    return query


def in_any_case(typed: str) -> str:
    """Put a topic's longer words in capitals, such as AXION, into lower case."""
    return _LONG_CAPITALS.sub(lambda word: word[0].lower(), typed)


def _unquoted(query: Query, typed: str) -> Iterator[Term]:
    quoted = {phrase[1:-1] for phrase in _QUOTED.findall(ascii_punctuation(typed))}
    terms = (term for clause in query.clauses for term in clause.terms)
    return (term for term in terms if term.typed not in quoted and term.field is not Field.AUTHOR)


def _parse(typed: str) -> Query:
    typed = ascii_punctuation(typed)
    if wrapped := _WRAPPED.fullmatch(typed):  # quoted whole, as for a shell
        typed = wrapped[1]
    if _NOT.search(_QUOTED.sub("", typed)):  # a controlled NOT gate
        raise BadInput('Write -word to exclude a word, or quote a "phrase with NOT in it".')
    query = parse_query(typed, phrases=True)
    if any(clause.paper_id for clause in query.clauses):
        raise BadInput("A topic is words or a category, not one paper. Follow one of its authors.")
    return query


@lru_cache(maxsize=16_384)
def stored_topic(typed: str) -> Query:
    """Parse a topic from a list or an export. An invalid query is taken as a plain phrase.

    The first release had no operators, so its lists may hold "OR gate" or "cs.LX".
    """
    try:
        return _parse(typed)
    except BadInput:
        text = one_line(typed)
        phrase = Term(_EXCLUSION.sub(" ", text), Field.TEXT)
        if not phrase.tokens:  # only markup, such as \hat
            phrase = Term(" ".join(words(phrase.typed)), Field.TEXT)
        if len(text) > MAX_LENGTH or not phrase.tokens:
            raise
        excluded = (Term(quoted or word, Field.TEXT) for quoted, word in _EXCLUSION.findall(text))
        return Query((Clause((phrase,), tuple(term for term in excluded if term.tokens)),))


def _without_affiliations(clause: Clause) -> Clause:
    terms, excluded = (
        tuple(term for term in its if not term.is_affiliation)
        for its in (clause.terms, clause.excluded)
    )
    return replace(clause, terms=terms, excluded=excluded)


class TopicIndex:
    """Finds the topics of many papers at once.

    A set of papers is the bits of one integer. Each distinct term is tested once, and only on the
    papers that have its letters, so a further topic costs a few operations on integers.
    """

    def __init__(self, on_error: Callable[[str, Exception], None]) -> None:
        """A topic whose test raises is reported to `on_error` and skipped."""
        self._on_error = on_error
        self._topics: dict[str, Query] = {}
        self._beginnings: set[str] = set()  # of all phrases, closed up
        self._terms: set[Term] = set()

    def add(self, typed: str) -> None:
        """Add a topic. Its affiliations are left out, so it finds the papers that may match."""
        query = Query(tuple(map(_without_affiliations, stored_topic(typed).clauses)))
        terms = {term for clause in query.clauses for term in (*clause.terms, *clause.excluded)}
        for term in terms - self._terms:
            for letters in term.spellings if term.field is not Field.AUTHOR else ():
                self._beginnings.update(letters[:end] for end in range(1, len(letters) + 1))
        self._terms |= terms
        self._topics[typed] = query

    def find_all(self, papers: Sequence[Paper]) -> dict[str, list[int]]:
        """Return the positions of the matching papers, for each topic that has any."""
        batch = _Batch(papers, self._beginnings, {term.field for term in self._terms})
        found = {}
        for typed, query in self._topics.items():
            try:
                if matching := _union(map(batch.matching_papers, query.clauses)):
                    found[typed] = _positions(matching)
            except Exception as error:
                self._on_error(typed, error)
        return found


class _Batch:
    """Some papers, and which of them have each term and category."""

    def __init__(self, papers: Sequence[Paper], beginnings: set[str], fields: set[Field]) -> None:
        self._documents = [Document(paper) for paper in papers]
        self._by_run: dict[str, int] = defaultdict(int)
        self._by_name: dict[str, int] = defaultdict(int)
        self._in_byline: dict[str, int] = defaultdict(int)
        self._by_term: dict[Term, int] = {}
        self._by_category: dict[str, int] = {}
        for place, paper in enumerate(papers):
            bit, document = 1 << place, Document(paper)  # not kept, as its tokens are large
            for passage in (document.title, document.abstract) if beginnings else ():
                for run in _runs_in(passage.singulars, beginnings):
                    self._by_run[run] |= bit
            if Field.ALL in fields:
                for run in _runs_in(document.byline.singulars, beginnings):
                    self._in_byline[run] |= bit
            if Field.AUTHOR in fields:
                for word in {word for name in document.authors for word in name}:
                    self._by_name[word] |= bit

    def matching_papers(self, clause: Clause) -> int:
        found = (1 << len(self._documents)) - 1
        for term in clause.terms:
            if not (found := found & self._having(term)):
                return 0
        for categories in filter(None, (clause.categories, *clause.also_in)):
            found &= _union(map(self._within, categories))
        found &= ~_union(map(self._within, clause.excluded_categories))
        return found and found & ~_union(map(self._having, clause.excluded))

    def _having(self, term: Term) -> int:
        if (found := self._by_term.get(term)) is not None:
            return found
        if term.field is Field.AUTHOR:
            found = self._by_name.get(max(term.name, key=len), 0)
        else:
            found = _union(self._by_run.get(letters, 0) for letters in term.spellings)
        if term.field is Field.ALL:
            found |= _union(self._in_byline.get(letters, 0) for letters in term.spellings)
        if not term.is_only_letters:
            alone = Clause((term,))
            found = sum(1 << n for n in _positions(found) if alone.matches(self._documents[n]))
        self._by_term[term] = found
        return found

    def _within(self, category: str) -> int:
        if category not in self._by_category:
            self._by_category[category] = sum(
                1 << place
                for place, document in enumerate(self._documents)
                if within(document.paper.categories, [category])
            )
        return self._by_category[category]


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def _positions(bits: int) -> list[int]:
    return [one.start() for one in re.finditer("1", f"{bits:b}"[::-1])]


def _runs_in(terms: Sequence[str], beginnings: Container[str]) -> set[str]:
    """Return the runs of adjacent words, without spaces, with which some phrase begins."""
    runs = set()
    for start, run in enumerate(terms):
        end = start + 1
        while run in beginnings:
            runs.add(run)
            if end == len(terms):
                break
            run += terms[end]
            end += 1
    return runs
