"""The sentence of an abstract that states the contribution: quoted, never generated."""

import re

from bot.text.folding import clip
from bot.text.sentences import sentences
from bot.text.tex import readable

MAX_GIST = 400

_WE = r"\b(?:we|I|th(?:is|e present) (?:\w+ )?(?:paper|work|article|study|letter|note|survey"
_WE += r"|review|thesis|report|chapter|manuscript|research))(?: [\w,]+){0,3}? "
_CLAIMS = (
    (4, _WE + r"(?:propos|introduc|present|develop|prov(?=e)|report|unveil|contribut)(?:e?s?)\b"),
    (
        3,
        _WE + r"(?:show|demonstrate|establish|derive|design|construct|build|find|discover|argue"
        r"|provide|give|describe|obtain|identify|reveal|release|offer|create|devise|extend"
        r"|characteri[sz]e|formulate|solve|measure)s?\b"
        r"|\bour (?:main|key|central) (?:result|contribution|finding)"
        r"|\b(?:is|are) (?:proposed|presented|introduced|reported)\b|\bit is (?:shown|proved)",
    ),
    (
        2,
        _WE + r"(?:stud(?:y|ie)|investigate|explore|examine|analy[sz]e|addresse?|evaluate|consider"
        r"|conduct|survey|review|compare|perform|tackle)s?\b",
    ),
    (1, r"\b(?:we|our|this (?:paper|work|study|article))\b"),
)
_AFTERTHOUGHT = re.compile(
    r"(?i)^(?:finally|further|moreover|additionally|in addition|besides|lastly|second|third"
    r"|specifically)|\bwe (?:also|further|then|additionally)\b|https?://"
)


def gist(abstract: str) -> str:
    """The earliest strong claim, or else the first sentence; cut short beyond MAX_GIST."""
    found = sentences(abstract)
    if not found:
        return ""
    best = max(range(len(found)), key=lambda n: _strength(found[n]) - 0.4 * n)
    return clip(readable(found[best]), MAX_GIST)


def _strength(sentence: str) -> float:
    claim = next((rank for rank, cue in _CLAIMS if re.search(cue, sentence, re.IGNORECASE)), None)
    if claim is None:
        return float("-inf")
    return claim - 2 * bool(_AFTERTHOUGHT.search(sentence))
