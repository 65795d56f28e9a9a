"""The query API's search language, as far as the stand-in needs it."""

import re
import unicodedata

from tests.standins.arxiv_documents import authors_of

TERM = re.compile(r'(ti|au|abs|cat|all):(?:"([^"\\]+)"|([^\s"():\\]+))')
STOP_WORDS = {"a", "an", "and", "for", "in", "is", "of", "the", "to"}  # some that titles lose


def compile_query(query):
    """A test on Papers. Raises ValueError on bad syntax."""
    tokens = re.findall(r'(?:[^\s"()]|"[^"]*")+|\S', query)
    test = _expression(tokens)
    if tokens:
        raise ValueError(f"unexpected {tokens[0]}")
    return test


def _expression(tokens):
    first, rest = _operand(tokens), []
    while tokens and tokens[0] in ("AND", "OR", "ANDNOT"):
        rest.append((tokens.pop(0), _operand(tokens)))

    def test(paper):
        found = first(paper)
        for operator, other in rest:
            if operator == "OR":
                found = found or other(paper)
            else:
                found = found and other(paper) == (operator == "AND")
        return found

    return test


def _operand(tokens):
    token = tokens.pop(0) if tokens else ""
    if token == "(":
        test = _expression(tokens)
        if not tokens or tokens.pop(0) != ")":
            raise ValueError("unbalanced parentheses")
        return test
    if not (term := TERM.fullmatch(token)):
        raise ValueError(f"invalid query string at '{token}'")
    return lambda paper: _matches(paper, term[1], term[2] or term[3])


def _matches(paper, field, text):
    if field == "cat":
        return text in paper.categories
    if field == "au":
        wanted = _name_words(text)
        return any(wanted <= _name_words(name) for name, _ in authors_of(paper.author_line))
    if field == "all":
        parts = ("abs", "au", "cat") if text in STOP_WORDS else ("ti", "abs", "au", "cat")
        return any(_matches(paper, part, text) for part in parts)
    return _phrase(text) in _phrase(paper.title if field == "ti" else paper.abstract)


def _fold(text):
    if text.isascii():
        return text.lower()
    return "".join(
        c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c)
    )


def _name_words(name):
    return set(re.findall(r"[\w'-]+", _fold(name)))


def _phrase(text):
    return " " + " ".join(re.findall(r"\w+(?:'\w+)*", _fold(text))) + " "
