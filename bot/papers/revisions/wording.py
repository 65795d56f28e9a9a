"""Whether two texts say the same, and where they differ, word by word."""

import re
import unicodedata
from difflib import SequenceMatcher
from typing import NamedTuple

from bot.messages import Line, Span
from bot.text.folding import fold
from bot.text.tex import readable

# Case, accents and punctuation are spelling in a word, but meaning on or beside a symbol: a letter
# that stands alone.
_LETTER = r"[^\W\d_]"
_ACCENT = "[\u0302-\u0304\u0307\u0308\u030c\u20d7]"  # hat, tilde, bar, dots, check and arrow
_SYMBOL = rf"(?<!{_LETTER})(?<!{_LETTER}['’\u0300-\u036f]){_LETTER}(?![\u0300-\u036f]*{_LETTER})"
_OPERAND = rf"(?:{_SYMBOL}|\d)"
_SUM = rf"\((?=[^()]{{0,40}}\w\s?[+/-]\s?\w)(?![^()]{{0,40}}{_LETTER}{{4}})[^()]{{1,40}}\)"
_NOTATION = re.compile(
    rf"""(?P<grouped>{_SUM})  # (a+b)c
    | (?P<accented>(?<![\w\u0300-\u036f])(?:{_LETTER}{_ACCENT}?)?{_LETTER}{_ACCENT}
        (?!{_LETTER}{{2}}))  # on a word of one or two letters
    | (?P<capital>[Α-Ω] | (?<!\w)[A-Z](?=\(|\ ?[=<>≤≥+]) | (?<=[=<>≤≥+(])[A-Z](?=\)))  # Ω, O(N)
    | (?P<milli>(?<!{_LETTER})m(?=(?:[WVJK]|Hz|eV|Pa)\b))
    """,
    re.VERBOSE,
)
_MEANINGFUL = re.compile(
    rf"""{_OPERAND}\ ?-\ ?(?={_OPERAND}|[α-ω]|[(√]\S{{1,2}}\b)  # n-k, but not k-means
    | {_SYMBOL}'+(?!\w)  # f'
    | {_OPERAND}\ ?/ | /\ ?(?={_OPERAND})  # n/log n, but not and/or
    | {_LETTER}{{2,}} | [^\W_]
    | [+<=>±÷^%°←-⋿⟀-⟿⨀-⫿]  # signs, arrows and Unicode's mathematical operators
    | (?<=\d)(?:[.:]|,(?!\d{{3}}\b))(?=\d)  # 1.5 and 1,2 are not 15 and 12
    | (?:^|(?<=[ (^]))-(?=\d) | (?:(?<=[(^=<>])|(?<=[=<>]\ ))-(?=\w)  # a minus, and no hyphen
    | (?<=\b\w)[!#*]  # n!, C#, A*
    """,
    re.VERBOSE,
)
_VARIANTS = str.maketrans(
    {"×": "x", "⩽": "≤", "⩾": "≥", "∗": "*", "⋅": "·", "∼": "~", "∣": "|", "′": "'", "⁄": "/"}
)
_RAISED = re.compile("[²³¹⁰-ⁿʰ-ʸˠ-ˤᴬ-ᵡᶛ-ᶿⱽ]+")
_LOWERED = re.compile("[₀-ₜᵢ-ᵪⱼ]+[₊₋][₀-ₜᵢ-ᵪⱼ]+")
_NEGATION = "\u0338"  # the stroke of ≠ and ∉, which folding would drop as an accent
_MAX_ISLAND = 3  # unchanged words between two changes, above which they always stay apart


def essence(text: str) -> str:
    """Reduce text for comparison: drop case, accents and punctuation, but keep mathematics."""
    scripted = _LOWERED.sub(r"(\g<0>)", _RAISED.sub(_power, text))
    spelt = unicodedata.normalize("NFKD", scripted.replace("!=", "≠")).replace("−", "-")
    spelt = spelt.replace(_NEGATION, " not ").translate(_VARIANTS)
    notation = [_named(found) for found in _NOTATION.finditer(spelt)]
    return "".join([*_MEANINGFUL.findall(fold(spelt)), *notation]).replace(" ", "")


def _power(raised: re.Match[str]) -> str:
    return f"^({raised[0]})" if len(raised[0]) > 2 else f"^{raised[0]}"


def _named(found: re.Match[str]) -> str:
    """Return what folding would lose of a piece of notation."""
    if found.lastgroup != "grouped":
        return found[0]
    return f"({essence(found[0][1:-1])})"


def same_wording(old: str, new: str) -> bool:
    return old == new or essence(readable(old)) == essence(readable(new))


def share_kept(old: str, new: str) -> float:
    """Return the share of words that both texts have in the same order, from 0 to 1."""
    return _matcher(readable(old).split(), readable(new).split()).ratio()


def _matcher(old: list[str], new: list[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, list(map(essence, old)), list(map(essence, new)), autojunk=False)


class _Run(NamedTuple):
    old: list[str]
    new: list[str]
    changed: bool

    @property
    def size(self) -> int:
        return max(len(self.old), len(self.new))


def word_diff(old: str, new: str) -> Line:
    """Return the new text, with added words bold and removed words struck where they stood."""
    spans: list[Span] = []
    for run in _runs(readable(old).split(), readable(new).split()):
        if run.changed and run.old:
            spans.append(Span(" ".join(run.old), strike=True))
        if run.new:
            spans.append(Span(" ".join(run.new), bold=run.changed))
    return _spaced(spans)


def _runs(old: list[str], new: list[str]) -> list[_Run]:
    runs: list[_Run] = []
    for _, start, end, new_start, new_end in _matcher(old, new).get_opcodes():
        before, after = old[start:end], new[new_start:new_end]
        runs.append(_Run(before, after, essence(" ".join(before)) != essence(" ".join(after))))
        while count := _mergeable(runs):
            tail = runs[-count:]
            runs[-count:] = [
                _Run(
                    [word for run in tail for word in run.old],
                    [word for run in tail for word in run.new],
                    tail[0].changed,
                )
            ]
    return runs


def _mergeable(runs: list[_Run]) -> int:
    """Count the last runs that read better as one. A stray "of the" is chance, not kept text."""
    if len(runs) > 1 and runs[-1].changed == runs[-2].changed:
        return 2
    if len(runs) > 2 and runs[-1].changed:
        left, island, right = (run.size for run in runs[-3:])
        if island <= _MAX_ISLAND and 2 * island < left + right:
            return 3
    return 0


def _spaced(spans: list[Span]) -> Line:
    """Put spaces between the spans, but never inside a styled one, which breaks chat markup."""
    spaced = spans[:1]
    for span in spans[1:]:
        if not (span.bold or span.strike):
            spaced.append(Span(" " + span.text))
        elif spaced[-1].bold or spaced[-1].strike:
            spaced += [Span(" "), span]
        else:
            spaced[-1:] = [Span(spaced[-1].text + " "), span]
    return tuple(spaced)
