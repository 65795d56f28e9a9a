"""Holding a model's words against the paper. Nothing here does I/O."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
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
MOST_GAPS = 2  # ellipses in a quotation

_NAMES = "two three four five six seven eight nine ten eleven twelve"
_SPELT = dict(zip(_NAMES.split(), range(2, 13), strict=True))
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+")
_RAISED = re.compile("[⁰¹²³⁴-⁹]+|[₀-₉]+")
_SPACED = re.compile(r"(?<![\d.,])\d{1,3}(?:(?: |\\,)\d{3})+(?!\d)")  # "10 000"
_HEADING = re.compile(r"(?i)#+ [^.?\"“]*|\*\*[\w ]*(?:answer|summary|quot|question)\w*:?\*\*:?")
_OPENING = re.compile(r"(?i)(?:[-*•#]+ |\d[.)] )?(?:(?:answer|summary|finding): ?)?")
_STYLE = re.compile(r"`|(?<![\w*$^}])([*_])(?=[^\s*_])(.{1,600}?)(?<=\S)\1(?![\w*])")
_LABEL = r"Quot(?:e|ation)s?(?: \d)?(?: \([^()]*\))?: ?"
_LABELLED = re.compile(rf"(?i)(?:> ?|{_LABEL})+(.*)")
_QUOTED = re.compile(r""""[^"]+"|“[^“”]+”|«[^«»]+»|(?<![\w$)])['‘]\w.{0,600}?['’](?!\w)""")
_UNCLOSED = re.compile(r'^((?:[^"“]|"[^"]*"|“[^”]*”)*+)["“].*')
_ALONE = re.compile(r"""["“«'‘](.+)["”»'’]\.?(?: ?(?:\(.*\)|\[.*\]|[-–—] .*))?""")
_PLAIN_MARKS = str.maketrans('‘’“”"‐‑–—−', "'" * 5 + "-" * 5)
_ELLIPSIS = re.compile(r"\[?(?:…|\. ?\. ?\.)\]?")
_BETWEEN = r"\s*+(?:\[\d[\d, -]*+\]\s*+)??"  # models leave out the numbers of references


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


def _invented(text: str, source: str) -> set[Decimal]:
    """Return the text's numbers that the source lacks. A table's "12 345" may be one or two."""

    def joined(text: str) -> str:
        return _SPACED.sub(lambda number: re.sub(r"\D", "", number[0]), text)

    return numbers_in(joined(text)) - numbers_in(f"{source} {joined(source)}")


def lines_of(reply: str) -> list[str]:
    """Return a reply's lines without headings, bullets, emphasis or an "Answer:"."""
    rows = [row for row in map(one_line, reply.splitlines()) if words(row)]
    rows = [row for row in rows if not _HEADING.fullmatch(row)] or rows
    plain = (_STYLE.sub(r"\2", row.replace("**", "")) for row in rows)
    return [bare for row in plain if words(bare := _OPENING.sub("", row, count=1))]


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
    text = " ".join(row.lstrip("> ") for row in lines_of(reply) if not row.endswith(":"))
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[0][1:-1]
    if len(text) > 2 * MAX_SUMMARY or len(sentences(text)) != 1:
        return ""
    text, title = readable(text), words(readable(paper.title))
    said, source = words(text), f"{paper.title} {paper.abstract}"
    has_title = len(title) > 1 and f" {' '.join(title)} " in f" {' '.join(said)} "
    only_title = set(said) <= set(title) or (has_title and len(said) <= len(title) + BESIDE_TITLE)
    invented = _invented(text, f"{source} {readable(source)}")
    return "" if only_title or invented or len(text) > MAX_SUMMARY else text


def find_quote(claimed: str, sections: Sequence[SectionText]) -> Quote | None:
    """Find a passage word for word, and return it as the paper has it, with what "…" left out.

    Only case, spacing, the kind of dash or quote, and how a formula is written may differ.
    """
    parts = [bare for part in _ELLIPSIS.split(claimed) if (bare := part.strip(" .,;"))]
    longest = max((len(words(part)) for part in parts), default=0)
    if longest < SHORTEST_QUOTE or len(claimed) > 5 * MAX_QUOTE or len(parts) > MOST_GAPS + 1:
        return None
    for written in (str, _readable):
        pieces = rf".{{0,{MAX_QUOTE}}}?".join(_exactly(written(part)) for part in parts)
        pattern = re.compile(rf"{pieces}\.?", re.IGNORECASE)
        for section in sections:
            whole = written(section.text)
            if found := pattern.search(whole.translate(_PLAIN_MARKS)):
                text = whole[found.start() : found.end()]
                brief = text if len(text) <= MAX_QUOTE else clip(sentences(text)[0], MAX_QUOTE)
                return Quote(brief, section)
    return None


@lru_cache(maxsize=256)  # each claim is looked for in every section
def _readable(text: str) -> str:
    return " ".join(
        readable(each) if "$" in each or "\\" in each else each for each in sentences(text)
    )


def _exactly(passage: str) -> str:
    """Return a pattern by which "by 4" is not in "by 4.5", nor "5 points" in "0.5 points"."""
    pieces = re.findall(r"\w+|\S", passage.translate(_PLAIN_MARKS))
    return rf"(?<!\w)(?<!\d[.,]){_BETWEEN.join(map(re.escape, pieces))}(?!\w|[.,]\d)"


def answer_of(
    reply: str,
    sections: Sequence[SectionText],
    whole: bool,
    most: int = 3,
    others: Sequence[SectionText] = (),
) -> Answer:
    """Split a reply into at most `most` sentences, and the quotations that the paper has.

    Any other quotation is taken out, since it would pass for the paper's words. Numbers may
    also come from `others`, such as an earlier version.
    """
    rows = lines_of(reply)[:MOST_CANDIDATES]
    if rows and not whole:
        last = _UNCLOSED.sub(r"\1", rows[-1]).rstrip()
        rows[-1] = last if last.endswith((".", "?", '"', "”")) else " ".join(sentences(last)[:-1])
    prose, claimed = _apart(rows)

    def vetted(quoted: re.Match[str]) -> str:
        claimed.append(inside := quoted[0][1:-1])
        if len(words(inside)) < SHORTEST_QUOTE:  # a term
            return quoted[0]
        if not (found := find_quote(inside, sections)):
            return "[…]"
        return f"“{found.text}”" if _ELLIPSIS.search(inside) else quoted[0]

    said = sentences(_QUOTED.sub(vetted, " ".join(prose)[: 5 * MAX_ANSWER]))
    most += bool(said) and len(words(said[0])) == 1  # a "Yes." must not cost the closing caveat
    text = clip(" ".join(said[:most]), MAX_ANSWER)
    quotes: list[Quote] = []
    for each in [*dict.fromkeys([*claimed, *said])][:MOST_CANDIDATES]:
        quote = find_quote(each, sections) if len(quotes) < MOST_QUOTES else None
        if quote and not any(_overlap(quote.text, other.text) for other in quotes):
            quotes.append(quote)
    return Answer(readable(text), quotes, unknown_numbers(text, [*sections, *others]))


def _apart(rows: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the model's own sentences, and the lines that it offers as quotations."""
    prose: list[str] = []
    claimed: list[str] = []
    for row in re.split(rf"\n|(?<=[.\"”]) (?={_LABEL})", "\n".join(rows)):
        labelled = _LABELLED.fullmatch(row)
        text = labelled[1] if labelled else row
        alone, inner = _ALONE.fullmatch(text), [each[1:-1] for each in _QUOTED.findall(text)]
        if labelled or (alone and len(inner) < 2):
            claimed += [alone[1] if alone else text, *inner]
            if prose and prose[-1].endswith(":"):  # "The paper says:", unless that is all
                lead_in = prose.pop()
                prose = prose or [f"{lead_in[:-1]}."]
        else:
            prose += sentences(row)
    return list(dict.fromkeys(prose)), claimed


def unknown_numbers(text: str, sections: Sequence[SectionText]) -> list[str]:
    source = " ".join(f"{each.label} {each.title} {each.text}" for each in sections)
    return [f"{number:f}" for number in sorted(_invented(text, source))]


def _overlap(one: str, other: str) -> bool:
    return fold(one) in fold(other) or fold(other) in fold(one)
