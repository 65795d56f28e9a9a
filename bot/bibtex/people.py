"""Authors as BibTeX reads them, each surname whole."""

import re

from bot.authors.names import Name
from bot.bibtex.characters import literal
from bot.text.folding import words

_SUFFIX = re.compile(r"(.+ .+?),? (Jr\.?|Sr\.?|II|III|IV)")


def author(name: Name) -> str:
    found = _SUFFIX.fullmatch(name.display)
    display, suffix = found.groups() if found else (name.display, "")
    # BibTeX splits at "and" and at commas, and reads "others" as et al.
    if name.collective or re.search(r"(?i)\b(?:and|others)\b|,", literal(display, in_name=True)):
        return _whole(name.display)
    parts = display.split()
    start = _surname_start(parts, name.surname)
    given, surname = (literal(" ".join(p), in_name=True) for p in (parts[:start], parts[start:]))
    if not (given.strip(" -") and surname.strip(" -")):
        return _whole(name.display) if len(parts) > 1 or not surname.strip(" -") else surname
    # Without a comma, the surname is the last word and any lower-case ones before it.
    usual = start == len(parts) - 1 and all(part[0].isupper() for part in parts)
    if suffix or not usual or "-" in surname:
        return ", ".join(filter(None, (surname, suffix, given)))
    return f"{given} {surname}"


def _surname_start(parts: list[str], surname: str) -> int:
    """The first printed word of the surname, or an earlier particle: "del Río Fenn"."""
    letters = "".join(words(surname))
    starts = (n for n in range(1, len(parts)) if "".join(words(" ".join(parts[n:]))) == letters)
    start = next(starts, len(parts) - 1)
    for n in range(1, start):
        if parts[n].islower() and parts[n][0].isalpha() and parts[0][0].isupper():
            return max(n - 1, 1) if parts[n] in ("y", "e", "i") else n  # "Quill y Fenn"
    return start


def _whole(display: str) -> str:
    """As one word that BibTeX neither splits nor shortens."""
    text = literal(display, in_name=True)
    if "\\" not in text:
        return f"{{{text}}}"
    # Inside braces a label could end in half a command, so only the gaps get braces.
    return re.sub(r"(?<!\\)[ ,-]", lambda gap: f"{{{gap[0]}}}", text)
