"""Reading a query: from typed text to alternatives of terms."""

import re
from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from bot.errors import BadInput
from bot.query.terms import Clause, Field, Query, Term
from bot.text.categories import parse_category
from bot.text.folding import ascii_punctuation, clip, one_line
from bot.text.ids import parse_ref
from bot.text.taxonomy import ARCHIVES

MAX_LENGTH = 300
MAX_CLAUSES = 32

_FIELDS = {
    "au": "au", "author": "au", "ti": "ti", "title": "ti", "abs": "abs", "abstract": "abs",
    "cat": "cat", "category": "cat", "all": "", "id": "id", "aff": "aff",
}  # fmt: skip
# Not "Ti:" or "Au:", which begin Ti:sapphire and Au:Si.
_FIELD = "|".join(spelling for name in _FIELDS for spelling in (name, name.upper()))
_LEXEME = re.compile(
    rf"""(?:(?<![^\s(;])(?:(?P<minus>[-–−](?=[^\s-])|!(?=[\w"(]))|(?P<plus>\+(?=[^\W\d]|["(]))))?
    (?:(?P<field>(?:{_FIELD})|Author|Title|Cat|Aff):\s?(?=[^\s;]))?
    (?: (?<!\\)"(?P<quoted>(?:[^"\\]|\\.)*)"
      | '(?P<single>[^\s'][^';]*\s[^';]*[^\s'])'(?![^\s;)])
      | (?P<word>(?:\\.|[^\s;"])+)
      | (?P<mark>;))""",
    re.VERBOSE,
)
_OPERATORS = {
    "OR": "OR", "|": "OR", "||": "OR", ";": ";", "AND": "AND", "&&": "AND", "NOT": "NOT",
    "ANDNOT": "NOT",
}  # fmt: skip
# An operator without its spaces. The bars of KL(p||q) and P||Cmax are none.
_GLUED = re.compile(
    r'&&|(?:(?<=\w{3})|(?<=\w"))\|\|?(?=\w{3}|"\w)|(?<=\))(?:AND|OR)\b|\b(?:AND|OR)(?=\()'
)
_GROUPED = re.compile(r"\b(?:OR|AND|NOT|ANDNOT)\b| \|\|? |&&|(?<!\S)[-!+]\(")
_NO_WORD = "There is no word to look for. Give at least one word that is not excluded."
_ALSO_WORDS = ("math", "physics")  # archives


class _Lexeme(NamedTuple):
    kind: str  # an operator, a bracket, "word" or "quoted"
    text: str = ""
    field: str = ""


def parse_query(text: str, *, phrases: bool = False) -> Query:
    """Parse a query, or raise BadInput with the right way to write it.

    With `phrases`, as in a topic, adjacent words are one phrase, and only `au:` finds authors.
    """
    typed = ascii_punctuation(text)
    if len(typed) > MAX_LENGTH:
        raise BadInput(f"A query can have at most {MAX_LENGTH} characters.")
    if ref := parse_ref(typed):
        return Query((Clause(paper_id=ref.id),))
    clauses = _Parser(typed, phrases).query()
    if not clauses or not all(c.terms or c.categories or c.paper_id for c in clauses):
        raise BadInput(_NO_WORD)
    if not phrases and any(clause.needs_page for clause in clauses):
        raise BadInput("Only a topic can have aff:, since most papers' pages are never read.")
    return Query(tuple(dict.fromkeys(clauses)))


def plain_words(text: str) -> Query:
    """Return a query for every word of a title, with no operators or acronyms."""
    terms = (Term(word, Field.ALL, loose=True, any_case=True) for word in one_line(text).split())
    if not (found := tuple(term for term in terms if term.tokens)):
        raise BadInput(_NO_WORD)
    return Query((Clause(found),))


def _lexemes(typed: str) -> list[_Lexeme]:
    typed = _GLUED.sub(r" \g<0> ", typed)
    # Without an operator, brackets group nothing and are part of the text.
    grouped = bool(_GROUPED.search(typed))
    found: list[_Lexeme] = []
    at = 0
    while match := _LEXEME.search(typed, at):
        at = match.end()
        field = _FIELDS[match["field"].lower()] if match["field"] else ""
        word = match["word"] or match["mark"] or ""
        if match["minus"]:
            found.append(_Lexeme("NOT"))
        elif match["plus"] and found and found[-1].kind in ("word", "quoted", ")"):
            found.append(_Lexeme("AND"))
        if not word:
            found.append(_Lexeme("quoted", match["quoted"] or match["single"] or "", field))
        elif grouped and word[0] == "(" and word.count("(") > word.count(")"):
            found.append(_Lexeme("(", field=field))
            at = match.start("word") + 1
        elif word in _OPERATORS and not (field or match["minus"]):
            found.append(_Lexeme(_OPERATORS[word]))
        else:
            closing = min(word.count(")") - word.count("("), len(word) - len(word.rstrip(")")))
            closing = max(closing, 0) if grouped else 0
            if closing < len(word):
                found.append(_Lexeme("word", word[: len(word) - closing], field))
            found += [_Lexeme(")")] * closing
    return found


class _Parser:
    """A recursive descent parser. Each rule returns alternatives, so brackets multiply out."""

    def __init__(self, typed: str, phrases: bool) -> None:
        self._rest = deque(_lexemes(typed))
        self._phrases = phrases
        self._single = len(self._rest) == 1
        said = typed.partition(" -")[0].split()
        self._caps_lock = (
            len(said) > 1
            and all(word.isupper() and word not in _OPERATORS for word in said)
            and max(map(len, said)) > 4  # CMB SPT is two acronyms
        )

    def query(self) -> list[Clause]:
        clauses = []
        while self._rest:
            if not self._take(";"):
                clauses += self._alternatives("")
                if self._next() == ")":
                    raise BadInput("A closing bracket has no opening one.")
        return _limited([clause for clause in clauses if clause != Clause()])

    def _next(self) -> str:
        return self._rest[0].kind if self._rest else ""

    def _take(self, kind: str) -> bool:
        return self._next() == kind and bool(self._rest.popleft())

    def _alternatives(self, field: str) -> list[Clause]:
        """Parse the sides of an OR.

        An exclusion on one side holds for all sides, and so does a category that narrows only one.
        Brackets keep either to its own side.
        """
        sides: list[tuple[list[Clause], Clause]] = []
        bracketed = []
        while not sides or self._take("OR"):
            bracketed.append(self._next() == "(")
            sides.append(self._conjunction(field))
        if len(sides) > 1 and not all(wanted for wanted, _ in sides):
            raise BadInput('OR needs a word on each side: a OR b. To look for it, write "OR".')
        narrowed = [
            (clause, in_brackets)
            for (wanted, _), in_brackets in zip(sides, bracketed, strict=True)
            for clause in wanted
            if clause.categories
        ]
        shared = [unwanted for _, unwanted in sides]
        match narrowed:
            case [(only, False)] if only.terms:
                shared.append(Clause(categories=only.categories, also_in=only.also_in))
        clauses = [clause for wanted, _ in sides for clause in wanted] or [Clause()]
        return _limited([_all_of(clause, *shared) for clause in clauses])

    def _conjunction(self, field: str) -> tuple[list[Clause], Clause]:
        """Parse one side of an OR. Returns its alternatives, and what it excludes."""
        items: list[_Lexeme | list[Clause]] = []
        unwanted = Clause()
        joins = both = False
        while self._next() not in ("", "OR", ";", ")"):
            if self._take("AND"):
                if not items or self._next() in ("", "OR", ";", ")"):
                    raise BadInput('AND needs a word on each side. To look for it, write "AND".')
                joins, both = False, True
            elif self._take("NOT"):
                unwanted = _all_of(unwanted, self._exclusion(field))
            else:
                item = self._operand(field)
                if both and isinstance(item, list) and any(map(_has_category, items)):
                    item = [_in_addition(clause) for clause in item]
                if joins and (phrase := _continued(items[-1], item)):
                    items[-1] = phrase
                else:
                    items.append(item)
                joins, both = self._phrases, False
        parts = [item if isinstance(item, list) else [self._clause(item)] for item in items]
        parts = [part for part in parts if part != [Clause()]]
        clauses = parts[0] if parts else []
        for part in parts[1:]:
            clauses = _limited([_all_of(*pair) for pair in product(clauses, part)])
        return clauses, unwanted

    def _operand(self, field: str) -> _Lexeme | list[Clause]:
        if self._next() not in ("(", "word", "quoted"):
            raise BadInput('NOT needs a word after it: a -b. To look for it, write "NOT".')
        lexeme = self._rest.popleft()
        lexeme = lexeme._replace(field=lexeme.field or field)
        if lexeme.kind == "(":
            clauses = self._alternatives(lexeme.field)
            self._take(")")  # or else the end closes it
            return clauses
        if lexeme.field == "cat":
            return [
                Clause(categories=tuple(map(parse_category, lexeme.text.strip(",").split(","))))
            ]
        if lexeme.field in ("", "id") and (ref := parse_ref(lexeme.text)):
            return [Clause(paper_id=ref.id)]
        if lexeme.field == "id":
            raise BadInput(f"“{clip(lexeme.text, 40)}” is not an arXiv id, such as 2501.19393.")
        alone = self._single and lexeme.text.islower()
        if lexeme[::2] == ("word", "") and (category := _category(lexeme.text, alone)):
            return [Clause(categories=(category,))]
        return lexeme

    def _exclusion(self, field: str) -> Clause:
        item = self._operand(field)
        clauses = item if isinstance(item, list) else [self._clause(item)]
        if any(
            c.excluded or c.paper_id or len(c.terms) + bool(c.categories) + len(c.also_in) > 1
            for c in clauses
        ):
            raise BadInput('Exclude words, phrases or categories one by one: a -b -"c d"')
        excluded = (term for clause in clauses for term in clause.terms)
        return Clause(
            excluded=tuple(
                Term(term.typed, Field.TEXT if term.field is Field.ALL else term.field)
                for term in excluded
            ),
            excluded_categories=tuple(name for clause in clauses for name in clause.categories),
        )

    def _clause(self, lexeme: _Lexeme) -> Clause:
        field = Field(lexeme.field or (Field.TEXT if self._phrases else Field.ALL))
        loose = lexeme.kind == "word" and not self._phrases
        term = Term(lexeme.text, field, loose, self._caps_lock)
        return Clause(terms=(term,) if term.tokens else ())


def _has_category(item: _Lexeme | list[Clause]) -> bool:
    return isinstance(item, list) and all(clause.categories for clause in item)


def _in_addition(clause: Clause) -> Clause:
    """Make the categories a further requirement: math.AG AND math.NT asks for both."""
    also_in = filter(None, (clause.categories, *clause.also_in))
    return replace(clause, categories=(), also_in=tuple(also_in))


def _continued(before: _Lexeme | list[Clause], word: _Lexeme | list[Clause]) -> _Lexeme | None:
    """Return the phrase extended by the word, or None if the word is not part of it."""
    if not (isinstance(before, _Lexeme) and isinstance(word, _Lexeme)):
        return None
    if (before.kind, word.kind) != ("word", "word") or word.field not in ("", before.field):
        return None
    if before.field == "au" and (word.field or not word.text[0].isupper()):
        return None  # au:Percy Liang is one name, but au:Liang agents is not
    return before._replace(text=f"{before.text} {word.text}")


def _category(word: str, alone: bool) -> str:
    """The category that a word names, if any. Raises BadInput for a near miss such as cs.LX."""
    word = word.rstrip(",")
    archive, dot, subject = word.lower().partition(".")
    if archive not in ARCHIVES or (dot and not re.fullmatch(r"[a-z-]+", subject)):
        return ""
    if dot and len(subject) > 2 and "-" not in subject:  # math.js could be either; math.floor not
        with suppress(BadInput):
            return parse_category(word)
        return ""
    return parse_category(word) if dot or "-" in word or (alone and word not in _ALSO_WORDS) else ""


def _all_of(first: Clause, *others: Clause) -> Clause:
    for other in others:
        if first.paper_id and other.paper_id not in ("", first.paper_id):
            raise BadInput("Put OR or a semicolon between the ids of several papers.")
        first = replace(
            first,
            terms=first.terms + other.terms,
            excluded=first.excluded + other.excluded,
            categories=tuple(dict.fromkeys(first.categories + other.categories)),
            excluded_categories=first.excluded_categories + other.excluded_categories,
            paper_id=first.paper_id or other.paper_id,
            also_in=first.also_in + other.also_in,
        )
    return first


def _limited(clauses: list[Clause]) -> list[Clause]:
    if len(clauses) > MAX_CLAUSES:
        raise BadInput(f"A query can have at most {MAX_CLAUSES} alternatives.")
    return clauses
