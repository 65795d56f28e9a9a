"""Titles before a name and degrees after it."""

import re

from bot.authors.vocabulary import is_full_name

MOST_AFTER_A_NAME = 8  # degrees, or parts of an affiliation

_TITLE = re.compile(
    r"(?:(?:assoc(?:iate)?|ass(?:is)?t(?:ant)?|univ|jun|adj(?:unct)?)(?:\.[ -]?| ))?"
    r"prof(?:essor)?(?:\. ?| )"
    r"|(?:dr|dipl)\.?-\w{3,6}\.? |(?:rer\. ?nat|habil|med|phil|ing|ir)\. "
    r"|(?:dra?|mrs?|mx|(?-i:[Mm]s))(?:\. ?| )(?-i:(?<![DM]R ))"
    r"|(?:sir|dame|miss|doctor|[dm]r) (?=\S+ \S)",  # also a given name or initials: Dame Diop
    re.IGNORECASE,
)
_DOCTORATE = r"(?i:ph\.? ?d|d\.? ?phil)"
_DEGREE = (
    r"(?i:[bmd]\.?(?:sc|tech|phil)|m\.?p\.?h|mbbs|pharm\.?d|dds|dvm|esq|frs|frcp|finstp)"
    # Only in this case, since Meng, Deng, Mba and Md are names.
    r"|[BMD]\.?Eng|MBA|M\.?D|md|[BM]\.?S|B\.?A|J\.?D|Sc\.?D|Ed\.?D|RN|[CMO]BE|M\.A"
)
_LAST_DOCTORATE = re.compile(rf"[ ,/]+{_DOCTORATE}\.?$")
_LAST_DEGREE = re.compile(rf"(?:[ ,/]+(?:{_DEGREE})|, ?MA)\.?$")


def without_titles(text: str) -> str:
    start = 0
    while (title := _TITLE.match(text, start)) and title.end() < len(text):
        start = title.end()
    return text[start:]


def without_degrees(text: str) -> str:
    """Remove trailing degrees. Most need a full name first: "Varnick MD" has initials."""
    for _ in range(MOST_AFTER_A_NAME):
        near_end = max(0, len(text) - 16)
        doctorate = _LAST_DOCTORATE.search(text, near_end)
        if not (degree := doctorate or _LAST_DEGREE.search(text, near_end)):
            break
        name = text[: degree.start()]
        if not (doctorate or is_full_name(name) or "," in name):
            break
        text = name
    return text
