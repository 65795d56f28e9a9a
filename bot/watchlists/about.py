"""What a profile says of a person in its own words."""

import re
from collections.abc import Iterable, Sequence

from bot.text.sentences import sentences

_ROLE = re.compile(
    r"\b(?:professor|lecturer|reader|researcher|scientist|post-?doc(?:toral)?|student|candidate"
    r"|fellow|director|engineer|chair|head|dean|leader|investigator|associate)\b",
    re.IGNORECASE,
)
_HOLDS = re.compile(
    r"(?:\b(?:is|am|serves as|works as)|\bI['’]m) (?:currently |now )?(?:an?|the) "
    r"(.+?)(?:,? (?:where|who|whose|which|working|focusing|advised|and (?:I|s?he|they))\b|;|\.?$)"
)
_LABEL_WORDS = 15


def position_in(labels: Iterable[str], biography: str) -> str:
    """A line of its own under the name, or else what the first sentence says that they are."""
    opening = next(iter(sentences(biography[:1000])), "")
    found = [text for text in labels if len(text.split()) <= _LABEL_WORDS]
    found += [held[1] for held in _HOLDS.finditer(opening)]
    return next((text[0].upper() + text[1:] for text in found if _ROLE.search(text)), "")


def starts_of_items(texts: Sequence[str]) -> list[bool]:
    """Which lines begin a grant, a degree or an award, where copying lost the bullets."""
    years = [bool(re.fullmatch(r"\d{4}(?: ?[-–] ?\d{4})?", text)) for text in texts]
    if any(years):
        return [True, *years][:-1]
    details = [" · " in text for text in texts]
    return [not this or before for before, this in zip([True, *details], details, strict=False)]
