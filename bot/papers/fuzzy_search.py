"""The papers nearest to a search that finds nothing: misspelt, or with words too many."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from string import ascii_lowercase

from bot.papers.searching import search
from bot.query import Query, sieves
from bot.query.document import Document
from bot.query.terms import Clause, Term
from bot.text.fillers import FILLERS
from storage.database import Tx
from storage.papers import candidates, papers
from storage.papers.candidates import Sieve
from storage.records import Paper

MOST_WORDS = 8  # the rarest; a pasted sentence has many more
MOST_CORRECTED = 3
MOST_TRIES = 30  # sets of words searched for, for each alternative
COUNTED = 2000  # of a word's papers, to tell rare words from common ones
TYPO_RATIO = 20  # a word is taken for a typo if one a letter away is this many times as common


def nearest(tx: Tx, query: Query, limit: int) -> list[Paper]:
    """Return the papers with the most of the unquoted words, and with at least half of them.

    Phrases, acronyms, categories and exclusions were typed with care, and still hold.
    """
    found = (paper for clause in query.clauses[:3] for paper in _nearest(tx, clause, limit))
    return list({paper.id: paper for paper in found}.values())[:limit]


def _nearest(tx: Tx, clause: Clause, limit: int) -> list[Paper]:
    fixed = tuple(term for term in clause.terms if not term.is_plain)
    loose = [term for term in clause.terms if term.is_plain]
    words = [term for term in loose if term.typed.lower() not in FILLERS]
    if not loose or not (words or fixed):
        return []
    having = cache(partial(_having, tx))
    counts = {term: len(having(term)) for term in words}
    for term in sorted(counts, key=counts.__getitem__)[:MOST_CORRECTED]:
        if counts[term] * TYPO_RATIO < COUNTED and (meant := _corrected(tx, term)):
            count = len(having(meant))
            if count > counts[term] * TYPO_RATIO:
                del counts[term]
                counts[meant] = count
                words[words.index(term)] = meant
    known = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)[:MOST_WORDS]
    fewest = (min(len(counts), MOST_WORDS) + 1) // 2
    as_typed = Query((replace(clause, terms=tuple(sorted(known, key=words.index))),))
    tries = MOST_TRIES
    for size in range(len(known), fewest - 1, -1):
        # The rarest words come first, and so do the papers that have them.
        found: dict[str, Paper] = {}
        for chosen in list(combinations(known, size))[: max(tries, 1)]:
            tries -= 1
            rare = [having(term) for term in chosen if counts[term] < COUNTED]
            if rare and not set.intersection(*rare):
                continue  # all their papers are known, and none has them together
            fewer = Query((replace(clause, terms=(*fixed, *sorted(chosen, key=words.index))),))
            found |= {paper.id: paper for paper in search(tx, fewer, limit)}
        if found:
            return sorted(found.values(), key=as_typed.rank)[:limit]
    return []


def _having(tx: Tx, term: Term) -> set[int]:
    return set(candidates.numbers(tx, sieves.broad(Clause((term,))), COUNTED))


def _corrected(tx: Tx, term: Term) -> Term | None:
    """Return the commonest stored word that is one typo away from the term."""
    word = term.tokens[0]
    if len(term.tokens) > 1 or not (word.isalpha() and 4 < len(word) <= sieves.LONGEST_SPLIT):
        return None
    slips = set(_one_edit_from(word)) - {word}
    numbers = candidates.numbers(tx, Sieve([[(slip,) for slip in sorted(slips)]]), 40)
    seen: Counter[str] = Counter()
    for _, paper in papers.numbered(tx, numbers):
        text = Document(paper)
        seen.update(
            sorted(slips & {*text.title.tokens, *text.abstract.tokens, *text.byline.tokens})
        )
    return replace(term, typed=seen.most_common(1)[0][0]) if seen else None


def _one_edit_from(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
