"""Whether two texts say the same, and where they differ, word by word."""

import re
import unicodedata
from difflib import SequenceMatcher
from typing import NamedTuple

from bot.messages import Line, Span
from bot.text.folding import fold
from bot.text.tex import readable

_MEANINGFUL = re.compile(
    r"""[^\W_]+
    | [+<=>±÷^%°′″←-⋿⟀-⟿⨀-⫿]  # signs, arrows and Unicode's mathematical operators
    | (?<=\d)(?:[.:-]|,(?!\d{3}\b))(?=\d)  # 1.5, 3-5 and 1,2 are not 15, 35 and 12
    | (?:^|(?<=[ (^]))-(?=\d) | (?:(?<=[(^=<>])|(?<=[=<>]\ ))-(?=\w)  # a minus, and no hyphen
    | (?<=\d)/(?=\w) | (?<=\w)/(?=\d)
    | (?<=\b\w)[!#*]  # n!, C#, A*
    """,
    re.VERBOSE,
)
_VARIANTS = str.maketrans({"×": "x", "⩽": "≤", "⩾": "≥", "∗": "*", "⋅": "·", "∼": "~", "∣": "|"})
_RAISED = re.compile("[²³¹⁰-ⁿʰ-ʸˠ-ˤᴬ-ᵡᶛ-ᶿⱽ]+")
_NEGATION = "\u0338"  # the stroke of ≠ and ∉, which folding would drop as an accent
_MAX_ISLAND = 3  # unchanged words between two changes, above which they always stay apart


def essence(text: str) -> str:
    """Readable text without case, accents, spacing and punctuation, but with its mathematics."""
    spelt = unicodedata.normalize("NFKD", _RAISED.sub(r"^\g<0>", text)).replace(_NEGATION, " not ")
    return "".join(_MEANINGFUL.findall(fold(spelt).translate(_VARIANTS)))


def same_wording(old: str, new: str) -> bool:
    return old == new or essence(readable(old)) == essence(readable(new))


def share_kept(old: str, new: str) -> float:
    """The share of both texts' words that they have in common and in order, from 0 to 1."""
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
    """The new text, with added words bold and removed words struck where they stood."""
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
    """How many of the last runs read better as one. A stray "of the" is chance, not kept text."""
    if len(runs) > 1 and runs[-1].changed == runs[-2].changed:
        return 2
    if len(runs) > 2 and runs[-1].changed:
        left, island, right = (run.size for run in runs[-3:])
        if island <= _MAX_ISLAND and 2 * island < left + right:
            return 3
    return 0


def _spaced(spans: list[Span]) -> Line:
    """Chat markup breaks on a styled span that begins or ends with a space."""
    spaced = spans[:1]
    for span in spans[1:]:
        if not (span.bold or span.strike):
            spaced.append(Span(" " + span.text))
        elif spaced[-1].bold or spaced[-1].strike:
            spaced += [Span(" "), span]
        else:
            spaced[-1:] = [Span(spaced[-1].text + " "), span]
    return tuple(spaced)
