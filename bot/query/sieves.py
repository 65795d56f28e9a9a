"""What to ask the full-text index for, to get the papers that may meet a clause.

The index splits and stems words in its own way, so each word is asked for in every form that a
term accepts: plurals, Greek letters, closed up with its neighbours, or split in two.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from bot.query.terms import Clause, Field, Term
from bot.query.tokens import GREEK, IRREGULAR, STOPS, SYMBOLS, SYNONYMS, singular, stem
from bot.text.taxonomy import ALIASES
from storage.papers.candidates import Phrase, Sieve

MOST_WORDINGS = 24  # of one phrase
LONGEST_SPLIT = 24  # letters of a word that is also asked for in pieces


def broad(clause: Clause, *, title_only: bool = False) -> Sieve:
    """Return a filter that passes the papers with the clause's words in any order."""
    terms = _terms(clause, title_only)
    phrases = [
        choice
        for term in terms
        for choice in (_in_order(term) if _is_compound(term) else _each_word(term))
    ]
    return Sieve(phrases, title_only, _categories(clause), _signs(terms))


def narrow(clause: Clause, *, title_only: bool = False) -> Sieve:
    """Return a strict filter for the index, which lets few papers through that do not match.

    It can miss a match that has markup or odd capitals.
    """
    terms = _terms(clause, title_only)
    phrases = [choice for term in terms for choice in _in_order(term)]
    literals = [literal for term in terms for literal in term.acronyms if literal.isalpha()]
    literals += [sign for term in terms for _, sign in term.signed]
    return Sieve(phrases, title_only, _categories(clause), literals + _signs(terms))


def _terms(clause: Clause, title_only: bool) -> list[Term]:
    return [term for term in clause.terms if not (title_only and term.field is Field.AUTHOR)]


def _is_compound(term: Term) -> bool:
    """Whether it is a word such as zero-shot, between whose parts markup hardly ever stands."""
    return bool(re.fullmatch(r"[A-Za-z]{2,}(?:-[A-Za-z]{2,}){1,3}", term.typed))


def _signs(terms: Sequence[Term]) -> list[str]:
    """Return the signs that tell C++ and C# from C, since the index ignores them."""
    return [word[-1] for term in terms for word in term.tokens if word[-1] in "+#"]


def _each_word(term: Term) -> list[list[Phrase]]:
    if term.field is Field.AUTHOR:
        return [[(word,)] for word in term.name if len(word) > 1] or [[(term.name[0],)]]
    wordings = [_indexed(wording) for wording in term.wordings]
    choices = []
    for place, word in enumerate(wordings[0]):
        if word in SYMBOLS and not set(wordings[0]) <= SYMBOLS.keys():
            continue  # the index has no word for an arrow
        choice: list[Phrase] = []
        for words in wordings:
            if len(words) == len(wordings[0]):
                choice += _word_at(words, place)
            else:
                choice += _as_phrases(words)
        choices.append(list(dict.fromkeys(choice)))
    return choices


def _word_at(words: Sequence[str], place: int) -> Iterator[Phrase]:
    yield from ((form,) for form in _forms(words[place]))
    yield from _splits(words[place])
    spans = {(place - 1, place + 1), (place, place + 2), (0, len(words))}
    for start, end in sorted(spans):
        if start >= 0 and end <= len(words) and end - start > 1:
            yield from ((form,) for form in _forms("".join(words[start:end])))


def _in_order(term: Term) -> list[list[Phrase]]:
    if term.field is Field.AUTHOR or len(term.tokens) == 1:
        return _each_word(term)
    return [[phrase for words in term.wordings for phrase in _as_phrases(_indexed(words))]]


def _as_phrases(words: Sequence[str]) -> Iterator[Phrase]:
    choices = [[*_forms(word), *([""] if word in SYMBOLS else [])] for word in words]
    for chosen in islice(product(*choices), MOST_WORDINGS):
        if phrase := tuple(filter(None, chosen)):
            yield phrase
    yield from ((form,) for form in _forms("".join(words)))


def _indexed(tokens: Sequence[str]) -> list[str]:
    return [token.rstrip("+#") for token in tokens if token not in STOPS]


def _forms(word: str) -> list[str]:
    """Return the word and its equivalent forms, one for each stem."""
    numbers = [word + "s", word + "es", word[:-1], word[:-2], word[:-1] + "ies", word[:-3] + "y"]
    numbers += [form for pair in IRREGULAR.items() if word in pair for form in pair]
    forms = [word, *(form for form in numbers if form and singular(form) == singular(word))]
    forms += [macro for macro, name in SYNONYMS.items() if name == word]
    for name, letter in GREEK.items():
        if word == name or (len(name) > 3 and name in word):
            forms.append(word.replace(name, letter))
    by_stem = {stem(form) if form.isalpha() else form: form for form in reversed(forms)}
    return sorted(by_stem.values(), key=forms.index)


def _splits(word: str) -> Iterator[Phrase]:
    """Yield the word split wherever a hyphen or markup could stand: pre-training, H_0."""
    if len(pieces := re.findall(r"\d+|\D+", word)) > 2:  # a formula: H$_2$O
        yield tuple(pieces)
    for at in range(1, len(word) if len(word) <= LONGEST_SPLIT else 0):
        head, tail = word[:at], word[at:]
        yield head, tail
        if len(head) > 1 and len(tail) > 3:  # around a short word: text-to-speech
            yield head, tail[:2], tail[2:]
        if len(head) < 3 and not tail.strip("ivx"):  # an ion: H\,{\sc ii}
            yield from ((head, style, tail) for style in ("sc", "textsc"))


def _categories(clause: Clause) -> list[str]:
    """Return the clause's categories with their aliases."""
    names = list(clause.categories)
    for pair in ALIASES.items():
        if any(
            name in clause.categories or name.split(".")[0] in clause.categories for name in pair
        ):
            names += pair
    return names
