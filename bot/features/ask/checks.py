"""Holding a model's words against the paper. Nothing here does I/O."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from bot.papers.pages.markup import SectionText
from bot.text.folding import clip, fold, one_line, words
from bot.text.sentences import sentences
from bot.text.tex import readable
from storage.records import Paper

MAX_SUMMARY = 300  # characters, like the next two
MAX_ANSWER = 600
MAX_QUOTE = 300
MOST_QUOTES = 2
SHORTEST_QUOTE = 4  # words; fewer are a term, and show nothing
BESIDE_TITLE = 4  # words, as in "This paper is about …"
MOST_CANDIDATES = 30

_NAMES = "two three four five six seven eight nine ten eleven twelve"
_SPELT = dict(zip(_NAMES.split(), range(2, 13), strict=True))
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+")
_RAISED = re.compile("[⁰¹²³⁴-⁹]+|[₀-₉]+")
_OPENING = re.compile(r"(?i)(?:[-*•>#]+ |\d[.)] )?(?:(?:answer|summary|quot\w+(?: \d)?): ?)?")
_BOLD = re.compile(r"\*\*|`")
_QUOTED = re.compile(r'"([^"]+)"|“([^“”]+)”|«([^«»]+)»')
_UNCLOSED = re.compile(r'^((?:[^"“]|"[^"]*"|“[^”]*”)*+)["“].*')
_ALONE = re.compile(r"""["“«'‘](.+)["”»'’]\.?(?: ?(?:\(.*\)|\[.*\]|[-–—] .*))?""")
_PLAIN_MARKS = str.maketrans("‘’“”‐‑–—−", "''\"\"-----")


class Quote(NamedTuple):
    text: str  # as the paper has it
    section: SectionText


class Answer(NamedTuple):
    text: str
    quotes: list[Quote]
    unknown_numbers: list[str]  # in the text, and not in the paper


def numbers_in(text: str) -> set[Decimal]:
    """Return the numbers by value, so that "1,000", "3.50" and "two" match other spellings."""
    text = _RAISED.sub(lambda run: f" {unicodedata.normalize('NFKC', run[0])} ", text)
    text = re.sub(r"(?<=[^\W\d])\.(?=\d)", ". ", text.replace("{,}", ","))
    spelt = (Decimal(_SPELT[word]) for word in words(text) if word in _SPELT)
    return {*spelt, *(Decimal(found.replace(",", "")) for found in _NUMBER.findall(text))}


def lines_of(reply: str) -> list[str]:
    """Return a reply's lines without bullets, labels, bold, or a "Here it is:" before them."""
    bare = (_OPENING.sub("", one_line(_BOLD.sub("", row)), count=1) for row in reply.splitlines())
    return [row for row in bare if words(row) and not row.endswith(":")]


def without_echo(reply: str, task: str) -> str:
    """Remove what only repeats a sentence of the task, as small models do in place of an answer."""

    def said(sentence: str) -> list[str]:
        return words(sentence.split(": ", 1)[-1])  # after any "Question:"

    asked = [said(each) for row in task.splitlines() for each in sentences(row)]
    rows = (
        (each for each in sentences(row) if said(each) not in asked) for row in reply.split("\n")
    )
    return "\n".join(map(" ".join, rows))


def summary_of(reply: str, paper: Paper) -> str:
    """Return the reply as a summary, or nothing if it cannot stand in the gist's place."""
    text = " ".join(lines_of(reply))
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[0][1:-1]
    if len(text) > 2 * MAX_SUMMARY or len(sentences(text)) != 1:
        return ""
    text, title = readable(text), words(readable(paper.title))
    said, source = words(text), f"{paper.title} {paper.abstract}"
    has_title = len(title) > 1 and f" {' '.join(title)} " in f" {' '.join(said)} "
    only_title = set(said) <= set(title) or (has_title and len(said) <= len(title) + BESIDE_TITLE)
    invented = numbers_in(text) - numbers_in(f"{source} {readable(source)}")
    return "" if only_title or invented or len(text) > MAX_SUMMARY else text


def find_quote(claimed: str, sections: Sequence[SectionText]) -> Quote | None:
    """Find a passage word for word. Only case, spacing and the kind of dash or quote may differ."""
    claimed = claimed.strip(" .,;…").translate(_PLAIN_MARKS)
    if len(words(claimed)) < SHORTEST_QUOTE or len(claimed) > 5 * MAX_QUOTE:
        return None
    pieces = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", claimed)))
    # "by 4" is not in "by 4.5", nor "5 points" in "0.5 points".
    pattern = re.compile(rf"(?<!\w)(?<!\d[.,]){pieces}(?!\w|[.,]\d)\.?", re.IGNORECASE)
    for section in sections:
        if found := pattern.search(section.text.translate(_PLAIN_MARKS)):
            text = section.text[found.start() : found.end()]
            brief = text if len(text) <= MAX_QUOTE else clip(sentences(text)[0], MAX_QUOTE)
            return Quote(brief, section)
    return None


def answer_of(
    reply: str,
    sections: Sequence[SectionText],
    whole: bool,
    most: int = 3,
    earlier: Sequence[SectionText] = (),
) -> Answer:
    """Split a reply into at most `most` sentences, and the quotations that the paper has.

    Any other quotation is taken out, since it would pass for the paper's words. Numbers may
    also come from an `earlier` version.
    """
    rows, claimed, prose = lines_of(reply)[:MOST_CANDIDATES], [], []
    if rows and not whole:
        last = _UNCLOSED.sub(r"\1", rows[-1]).rstrip()
        rows[-1] = last if last.endswith((".", "?", '"', "”")) else " ".join(sentences(last)[:-1])
    for row in rows:
        alone = _ALONE.fullmatch(row)
        if alone and len(_QUOTED.findall(row)) < 2:
            claimed.append(alone[1])
        else:
            prose += sentences(row)
    prose = list(dict.fromkeys(prose))

    def vetted(quoted: re.Match[str]) -> str:
        claimed.append(inside := quoted[0][1:-1])
        is_term = len(words(inside)) < SHORTEST_QUOTE
        return quoted[0] if is_term or find_quote(inside, sections) else "[…]"

    said = sentences(_QUOTED.sub(vetted, " ".join(prose)[: 5 * MAX_ANSWER]))
    text = clip(" ".join(said[:most]), MAX_ANSWER)
    quotes: list[Quote] = []
    for each in [*dict.fromkeys([*claimed, *said])][:MOST_CANDIDATES]:
        quote = find_quote(each, sections) if len(quotes) < MOST_QUOTES else None
        if quote and not any(_overlap(quote.text, other.text) for other in quotes):
            quotes.append(quote)
    return Answer(readable(text), quotes, unknown_numbers(text, [*sections, *earlier]))


def unknown_numbers(text: str, sections: Sequence[SectionText]) -> list[str]:
    source = " ".join(f"{each.label} {each.title} {each.text}" for each in sections)
    return [f"{number:,f}" for number in sorted(numbers_in(text) - numbers_in(source))]


def _overlap(one: str, other: str) -> bool:
    return fold(one) in fold(other) or fold(other) in fold(one)
