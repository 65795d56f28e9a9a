"""What a query means: its terms, and whether a paper has them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import pairwise

from bot.query.document import Document, Passage, beginning_of, required_skeleton
from bot.query.tokens import STOPS, WILDCARD, plain, singular, stem, tokens
from bot.text.accents import accented
from bot.text.categories import within
from bot.text.folding import fold, words
from storage.records import Paper

LONGEST_ACRONYM = 7  # a longer word in capitals is an ordinary word
LONGEST_IN_PHRASE = 4  # in a phrase, a longer one may be in any case: LIDAR odometry, COVID-19

_ACRONYM = re.compile(r"(?<![A-Za-z0-9])((?:[0-9]*[A-Z]){2,}[0-9]*)s?(?![A-Za-z0-9])")
_NOW_WORDS = frozenset({"COVID", "LASER", "LASSO", "LIDAR", "MASER", "RADAR", "SONAR"})
_FUNCTION = re.compile(r"(?<![A-Za-z])([A-Za-z]{1,4}) ?\(([\w, ]{1,24})\)")
# A name with its sign: A*, RRT^*, H+. Not a product, a sum, C++ or *emphasis*.
_SIGNED = re.compile(r"(?<![^\W_]|\*)([^\W_]+(?= ?\^?\*)|[a-z]) ?\^?((?<! )\+|\*)(?![\w*+])")
_LYMAN = re.compile(r"ly(?:man)?(?=alpha|beta|gamma)")
_ISE = re.compile(r"(?<=\w{3})([iy])[sz](?=e[dr]?s?$|ing$|ations?$)")


class Field(StrEnum):
    """Where a term is looked for."""

    ALL = "all"  # title, abstract and authors
    TEXT = "text"  # title and abstract
    TITLE = "ti"
    ABSTRACT = "abs"
    AUTHOR = "au"
    AFFILIATION = "aff"


@dataclass(frozen=True)
class Term:
    """A word or a phrase. Spaces and hyphens are ignored, so pre-training is pretraining."""

    typed: str
    field: Field
    loose: bool = False  # an unquoted word of a search, which finds others of its stem too
    any_case: bool = False  # typed with Caps Lock on

    @cached_property
    def tokens(self) -> list[str]:
        found = tokens(plain(self.typed))
        places = [at for at, token in enumerate(found) if token not in STOPS]
        return found[places[0] : places[-1] + 1] if places else []

    @cached_property
    def name(self) -> list[str]:
        """Its folded words, as an author's name has them."""
        return words(accented(self.typed)) or self.tokens

    @cached_property
    def wordings(self) -> list[list[str]]:
        """Its tokens, and the same in British or American spelling, or with Ly for Lyman."""
        found = [self.tokens]
        found += ([_ISE.sub(rf"\1{letter}", word) for word in self.tokens] for letter in "zs")
        if _LYMAN.search("".join(self.tokens)):
            found += (
                re.sub(r"\bly(?:man)? ?(?=alpha|beta|gamma)", name, " ".join(self.tokens)).split()
                for name in ("ly ", "lyman ")
            )
        return [wording for at, wording in enumerate(found) if wording not in found[:at]]

    @cached_property
    def spellings(self) -> list[str]:
        return sorted({"".join(map(singular, wording)) for wording in self.wordings})

    @cached_property
    def acronyms(self) -> list[str]:
        text = plain(self.typed)
        if self.any_case or (len(re.findall("[A-Z]+", text)) > 1 and text.isupper()):
            return []
        longest = LONGEST_ACRONYM if len(self.tokens) == 1 else LONGEST_IN_PHRASE
        found = _ACRONYM.findall(text)
        return [word for word in found if len(word) <= longest and word not in _NOW_WORDS]

    @cached_property
    def _functions(self) -> list[tuple[str, str]]:
        """Each f(R), as its name and its argument."""
        found = _FUNCTION.findall(plain(self.typed)) if "(" in self.typed.replace(" (", "") else []
        # SU(2) is also written SU_2, and nothing else is spelt so.
        return [(name, inside) for name, inside in found if len(name) < 2 or not inside.isdigit()]

    @cached_property
    def signed(self) -> list[tuple[str, str]]:
        """Each A* or H+, as its word and its sign. Without the sign, a term finds either."""
        text = fold(plain(WILDCARD.sub("_", self.typed).replace(" *", "")))
        return [(found[1], found[2]) for found in _SIGNED.finditer(text) if text[0] != "*"]

    @cached_property
    def _is_marked(self) -> bool:
        """Whether it asks for more than its letters."""
        return bool(self.acronyms or self._functions or self.signed)

    @cached_property
    def _is_short(self) -> bool:
        """Whether it must match one whole word. Otherwise a search for He would find H&E."""
        return (
            self.is_plain and len(self.typed) < 3 and self.typed.isascii() and self.typed.isalpha()
        )

    @cached_property
    def _stems(self) -> set[str]:
        if not self.loose or self.acronyms:
            return set()
        single = (wording[0] for wording in self.wordings if len(wording) == 1)
        return {stem(word) for word in single if len(word) > 2}

    @cached_property
    def skeletons(self) -> set[bytes]:
        """A paper with the term has one of these in its skeleton."""
        if self.field in (Field.AUTHOR, Field.AFFILIATION):
            return {b""}
        return set(map(required_skeleton, [*self.spellings, *map(beginning_of, self._stems)]))

    @cached_property
    def key(self) -> str:
        """A key that is equal for terms that find the same papers."""
        if self.field is Field.AUTHOR:
            return f"au:{' '.join(sorted(self.name))}"
        marks = [*self.acronyms, *(f"({inside})" for _, inside in self._functions)]
        marks += map("".join, self.signed)
        return f"{self.field}:{'~' * self.loose}{'/'.join([self.spellings[0], *marks])}"

    @cached_property
    def is_only_letters(self) -> bool:
        """Whether any title or abstract that has one of its spellings matches."""
        return self.field is Field.TEXT and not self._is_marked

    @property
    def is_plain(self) -> bool:
        """Whether it is just a word of a search: no quotes, field, acronym or formula."""
        return self.loose and self.field is Field.ALL and not self._is_marked

    @property
    def is_affiliation(self) -> bool:
        return self.field is Field.AFFILIATION

    def is_in(self, document: Document) -> bool:
        if self.is_affiliation:
            return any(map(self.is_within, document.affiliations))
        if self.field is Field.AUTHOR:
            return self._is_author_of(document)
        return any(map(self.is_within, self._passages(document)))

    def _passages(self, document: Document) -> Iterator[Passage]:
        if self.field is not Field.ABSTRACT:
            yield document.title
        if self.field is not Field.TITLE:
            yield document.abstract
        # ATLAS may be a collaboration, but the initials E.T. are no acronym.
        if self.field is Field.ALL and all(each in document.byline.text for each in self.acronyms):
            yield document.byline

    def is_within(self, passage: Passage) -> bool:
        if (verdict := passage.verdicts.get(self)) is None:
            verdict = passage.verdicts[self] = self._test(passage)
        return verdict

    def _test(self, passage: Passage) -> bool:
        for acronym in self.acronyms:
            if not _has_acronym(passage.plain, acronym, alone=len(self.tokens) == 1):
                return False
        for name, inside in self._functions:
            if not _has_function(passage.plain, name, inside):
                return False
        for word, sign in self.signed:
            if not _has_sign(passage.folded, word, sign, alone=word == self.tokens[0]):
                return False
        if self._is_short:
            return passage.has_word(self.tokens[0])
        return any(map(passage.has_stem, self._stems)) or any(map(passage.has_run, self.spellings))

    def _is_author_of(self, document: Document) -> bool:
        """Whether one author has every word of the name. A single letter is an initial."""
        if max(self.name, key=len) not in fold(accented(document.paper.author_line)):
            return False  # without parsing what may be thousands of names
        return any(
            all(
                word in name or (len(word) == 1 and any(part[0] == word for part in name[:-1]))
                for word in self.name
            )
            for name in document.authors
        )


def _has_acronym(text: str, acronym: str, alone: bool) -> bool:
    """Whether the text has the acronym.

    LORA finds LoRA and HII finds H II, but DES finds neither "des" nor the plural of DE.
    """
    return any(
        sum(map(str.isupper, found)) > 1 and (len(acronym) > 3 or not found.endswith("s"))
        for found in _acronym_pattern(acronym, alone).findall(text)
    )


@lru_cache(maxsize=4096)
def _acronym_pattern(acronym: str, alone: bool) -> re.Pattern[str]:
    """Match the letters in either case, and with `alone` only as a whole word."""
    pattern = f"[{acronym[0]}{acronym[0].lower()}]" + "(?<![A-Za-z].)" * alone
    for before, letter in pairwise(acronym):
        pattern += "[-_^ ]*" if before.isdigit() != letter.isdigit() else "(?:[-.]| *)"
        pattern += f"[{letter}{letter.lower()}]"
    return re.compile(pattern + "(?=s?(?![A-Za-z]))" * alone)


def _has_function(text: str, name: str, inside: str) -> bool:
    """Whether the text has f(R), with its brackets. Only lower case matches any case."""
    argument = r"[\s_]*".join(re.findall(r"[^\W_]|,", inside))
    flags = "" if inside != inside.lower() else "i"
    return bool(re.search(rf"(?i:{name}) *\( *(?{flags}:{argument}) *\)", text))


def _has_sign(folded: str, word: str, sign: str, alone: bool) -> bool:
    """Whether the sign follows the word. Unless `alone`, it may end a longer one, as in SgrA*."""
    start = r"(?<![^\W_]|\*)" * alone
    gap = " ?" * (len(word) > 1)  # as after a spelt-out Greek letter
    letters = "[_ ]?".join(word)
    return bool(re.search(rf"{start}{letters}{gap}(?:\^\(?)?\{sign}(?!\{sign})", folded))  # D^(*)


@dataclass(frozen=True)
class Clause:
    """One of a query's alternatives. A paper has to meet all of it."""

    terms: tuple[Term, ...] = ()
    excluded: tuple[Term, ...] = ()
    categories: tuple[str, ...] = ()  # any of them
    excluded_categories: tuple[str, ...] = ()
    paper_id: str = ""
    also_in: tuple[tuple[str, ...], ...] = ()  # categories after an AND: any of each

    @property
    def named_categories(self) -> tuple[str, ...]:
        return sum(self.also_in, self.categories)

    @property
    def needs_page(self) -> bool:
        return any(term.is_affiliation for term in (*self.terms, *self.excluded))

    def matches(self, document: Document) -> bool:
        return all(term.is_in(document) for term in self.terms) and self.allows(document)

    def may_match(self, skeleton: bytes) -> bool:
        """A quick test, which every paper that matches passes."""
        return all(any(map(skeleton.__contains__, term.skeletons)) for term in self.terms)

    def allows(self, document: Document) -> bool:
        """Whether the paper meets everything but the terms."""
        paper = document.paper
        return (
            self.paper_id in ("", paper.id)
            and all(within(paper.categories, each) for each in (self.categories, *self.also_in))
            and not (
                self.excluded_categories and within(paper.categories, self.excluded_categories)
            )
            and not any(term.is_in(document) for term in self.excluded)
        )

    @property
    def excludes_itself(self) -> bool:
        """Whether it rules out what it asks for, as `tidal caches -cache` does."""
        shut = self.excluded_categories
        if shut and self.categories and all(within([name], shut) for name in self.categories):
            return True
        return any(
            unwanted.field in (term.field, Field.TEXT) and unwanted.is_within(Passage(term.typed))
            for term in self.terms
            if term.field is not Field.AUTHOR
            for unwanted in self.excluded
            if unwanted.is_affiliation == term.is_affiliation
        )

    @property
    def key(self) -> str:
        parts = {
            *(term.key for term in self.terms),
            *(f"-{term.key}" for term in self.excluded),
            *(f"cat:{category}" for category in self.categories),
            *(f"+cat:{','.join(sorted(categories))}" for categories in self.also_in),
            *(f"-cat:{category}" for category in self.excluded_categories),
            *([f"id:{self.paper_id}"] if self.paper_id else []),
        }
        return " ".join(sorted(parts))


@dataclass(frozen=True)
class Query:
    """Alternatives, of which a paper has to meet one."""

    clauses: tuple[Clause, ...]

    def matches(self, paper: Paper | Document) -> bool:
        document = paper if isinstance(paper, Document) else Document(paper)
        return any(clause.matches(document) for clause in self.clauses)

    def rank(self, paper: Paper | Document) -> tuple[float, ...]:
        """A sort key for papers that match, best first.

        Papers with every term in the title lead, the shortest title first. In both parts, those
        with the terms as one phrase come before the others. The rest go by their terms in the
        title and how often they use them.
        """
        document = paper if isinstance(paper, Document) else Document(paper)
        return min(_rank(clause, document) for clause in self.clauses)

    @property
    def key(self) -> str:
        """A key that is equal for queries that find the same papers."""
        return " | ".join(sorted({clause.key for clause in self.clauses}))


def _rank(clause: Clause, document: Document) -> tuple[float, ...]:
    if clause.paper_id == document.paper.id:
        return (0,)
    terms = [term for term in clause.terms if term.field is not Field.AUTHOR]
    in_title = sum(term.is_within(document.title) for term in terms)
    phrase = "".join(term.spellings[0] for term in terms) if len(terms) > 1 else ""
    if terms and in_title == len(terms):
        return 1, not (phrase and document.title.has_run(phrase)), len(document.paper.title)
    abstract, byline = document.paper.abstract.lower(), document.paper.author_line.lower()
    uses = 0.0
    for word in (word for term in terms for word in term.tokens):
        count = abstract.count(stem(word).removesuffix("i") or word)
        # As in BM25, each further use counts for less. A whole word of the byline is a name.
        uses += count / (count + 1.5) + (word in byline and word in document.byline.tokens)
    return 2, not (phrase and document.abstract.has_run(phrase)), -in_title - uses
