"""Followed topics: reading one, and finding all those that a paper matches."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache

from bot.errors import BadInput
from bot.query.document import Document
from bot.query.parser import MAX_LENGTH, parse_query
from bot.query.terms import LONGEST_IN_PHRASE, Clause, Field, Query, Term
from bot.text.folding import clip, one_line, words
from storage.records import Paper

_PART = re.compile(r"""(?:["“][^"”]*["”]|[^;])+""")
_QUOTED = re.compile(r"""["“][^"”]*["”]""")
_WRAPPED = re.compile(r"""["'“‘]([^"”]* -\S[^"”]*)["'”’]""")
_EXCLUSION = re.compile(r"""(?<!\S)[-–−](?:["“]([^"”]*)["”]|([^\s-]\S*))""")
# What would be taken for part of a phrase, and so would never match.
_MISTAKES = {
    re.compile(
        r"\S, \S| or "
    ): 'Put OR or a semicolon between topics, or quote the "exact phrase".',
    re.compile(r"[^\W\d]{4}\*(?!\S)"): "There are no wildcards. Give the words, with OR between.",
    # An unknown field. A material has a capital and no number: Nd:YAG, PEDOT:PSS.
    re.compile(r"(?<!\S)(?:[a-z][a-z_-]+:\S|[A-Za-z]{3,}: ?\d)"): (
        'The fields are au:, ti:, abs: and cat:. Quote the "exact phrase" if it is one.'
    ),
}
_NOT = re.compile(r"(?<!AND )\bNOT\b")
_LONG_CAPITALS = re.compile(rf"\b(?!ANDNOT\b)[A-Z]{{{LONGEST_IN_PHRASE + 1},}}\b")


def split_topics(typed: str) -> list[str]:
    """At the semicolons that are outside quotes."""
    return list(dict.fromkeys(filter(None, map(str.strip, _PART.findall(typed)))))


def parse_topic(typed: str) -> Query:
    """A topic that someone is adding. Raises BadInput unless it can match as they mean it."""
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
    """The topic with its longer words in capitals, such as AXION, no longer acronyms."""
    return _LONG_CAPITALS.sub(lambda word: word[0].lower(), typed)


def _unquoted(query: Query, typed: str) -> Iterator[Term]:
    quoted = {phrase[1:-1] for phrase in _QUOTED.findall(typed)}
    terms = (term for clause in query.clauses for term in clause.terms)
    return (term for term in terms if term.typed not in quoted and term.field is not Field.AUTHOR)


def _parse(typed: str) -> Query:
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
    """A topic from a list or an export. One that is no valid query is a plain phrase.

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


class TopicIndex:
    """One pass over a paper finds every topic, however many there are."""

    def __init__(self, tripped: Callable[[str, Exception], None] | None = None) -> None:
        """With `tripped`, a topic that cannot be tested is reported to it and passed over."""
        self._tripped = tripped
        # Each alternative is filed under one of its phrases, and tested where that turns up.
        self._by_phrase: dict[str, list[tuple[str, Clause]]] = defaultdict(list)
        self._plain: dict[str, list[str]] = defaultdict(list)  # nothing but a phrase: no test
        self._beginnings: set[str] = set()
        self._by_author: dict[str, list[tuple[str, Clause]]] = defaultdict(list)
        self._by_category: list[tuple[str, Clause]] = []

    def add(self, typed: str) -> None:
        for clause in stored_topic(typed).clauses:
            phrases = [term for term in clause.terms if term.field is not Field.AUTHOR]
            if phrases:
                for letters in max(phrases, key=lambda term: len(term.spellings[0])).spellings:
                    if clause == Clause(clause.terms[:1]) and phrases[0].is_only_letters:
                        self._plain[letters].append(typed)
                    else:
                        self._by_phrase[letters].append((typed, clause))
                    self._beginnings.update(letters[:end] for end in range(1, len(letters) + 1))
            elif clause.terms:
                self._by_author[max(clause.terms[0].name, key=len)].append((typed, clause))
            else:
                self._by_category.append((typed, clause))

    def find(self, paper: Paper) -> set[str]:
        """The topics that it matches, as they were typed."""
        document = Document(paper)
        likely = list(self._by_category)
        found: set[str] = set()
        if self._beginnings:
            passages = (document.title, document.abstract)
            for run in {run for p in passages for run in runs_in(p.singulars, self._beginnings)}:
                found.update(self._plain.get(run, ()))
                likely += self._by_phrase.get(run, ())
        if self._by_author:
            for word in {word for name in document.authors for word in name}:
                likely += self._by_author.get(word, ())
        for typed, clause in likely:
            try:
                if clause.matches(document):
                    found.add(typed)
            except Exception as error:
                if self._tripped is None:
                    raise
                self._tripped(typed, error)
        return found


def runs_in(terms: Sequence[str], beginnings: Container[str]) -> set[str]:
    """The runs of adjacent words, closed up, with which some phrase begins."""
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
