"""Titles before a name and degrees after it."""

import re

from bot.authors.vocabulary import is_full_name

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
    while (title := _TITLE.match(text)) and title.end() < len(text):
        text = text[title.end() :]
    return text


def without_degrees(text: str) -> str:
    """Most degrees look like initials, so they need a full name before them: not "Varnick MD"."""
    while degree := _LAST_DOCTORATE.search(text) or _LAST_DEGREE.search(text):
        name = text[: degree.start()]
        enough = is_full_name(name) or "," in name
        if not (enough or degree.re is _LAST_DOCTORATE):
            break
        text = name
    return text
