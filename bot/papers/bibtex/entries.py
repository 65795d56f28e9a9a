"""BibTeX entries that compile, and in which a paper's text can only ever be typeset."""

import re
from collections.abc import Mapping, Sequence

from bot.authors.lines import parse_authors
from bot.authors.names import Name
from bot.papers.bibtex.characters import literal
from bot.papers.bibtex.keys import stem
from bot.papers.bibtex.titles import typeset
from bot.papers.citation_counts import ENTRY_TYPES, Imprint, venue_of
from bot.text.folding import one_line, words
from storage.paper_ids import is_arxiv
from storage.records import Paper

_DOI = re.compile(r"10\.[\w./:;()<>\[\]+-]+", re.ASCII)

_SUFFIX = re.compile(r"(.+ .+?),? (Jr\.?|Sr\.?|II|III|IV)")


def bibtex(
    papers: Sequence[Paper],
    numbers: Mapping[str, int],
    imprints: Mapping[str, Imprint],
    more: Mapping[str, Mapping[str, str]] | None = None,
) -> str:
    """Write one entry a paper, under keys such as `muennighoff2025s1` and `muennighoff2025s1-2`.

    `numbers` comes from `keys.numbers`. A paper with an imprint is cited as published there.
    `more` gives a paper further fields, which are written as they are.
    """
    entries = []
    for paper in {paper.id: paper for paper in papers}.values():
        key, number = stem(paper), numbers[paper.id]
        imprint = imprints.get(paper.id) or _own_imprint(paper)
        fields = _fields(paper) | (_published(imprint) if imprint else {})
        if paper.retracted or (imprint and imprint.retracted):
            fields["note"] = f"Retracted. {fields['note']}".strip(". ")
        elif paper.withdrawn:
            fields["note"] = f"Withdrawn. {fields['note']}".strip(". ")
        fields |= (more or {}).get(paper.id, {})
        body = "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items() if text)
        kind = imprint.kind if imprint else "misc"
        entries.append(f"@{kind}{{{key}{f'-{number}' if number > 1 else ''},\n{body}}}")
    return "\n\n".join(entries)


def _own_imprint(paper: Paper) -> Imprint | None:
    """Make an imprint from the stored record. Only a paper outside a journal has comments."""
    venue = venue_of(paper)
    return Imprint(ENTRY_TYPES.get(paper.comments, "misc"), venue) if venue else None


def _published(imprint: Imprint) -> dict[str, str]:
    where = {"article": "journal", "misc": "howpublished"}.get(imprint.kind, "booktitle")
    told = {
        where: typeset(imprint.venue),
        "year": str(imprint.year or ""),
        "volume": literal(imprint.volume),
        # In proceedings, the standard styles take a volume or a number but not both.
        "number": literal(imprint.number) if where == "journal" else "",
        "pages": "--".join(map(literal, imprint.pages.split("--"))),
        "doi": imprint.doi if _DOI.fullmatch(imprint.doi) else "",
    }
    return {"howpublished": "", "note": ""} | {name: text for name, text in told.items() if text}


def _fields(paper: Paper) -> dict[str, str]:
    eprint = paper.id if is_arxiv(paper.id) else ""
    label = f"arXiv:{eprint}" if eprint else literal(paper.id)
    journal = typeset(paper.journal_ref).rstrip(" ,;")
    return {
        "title": f"{{{typeset(paper.title)}}}",  # the inner braces keep its capitals
        "author": " and ".join(author(each.name) for each in parse_authors(paper.author_line)),
        "year": str(paper.year or ""),
        **dict.fromkeys(("journal", "booktitle", "volume", "number", "pages"), ""),  # an imprint's
        # The standard styles print these two, and neither `eprint` nor `url`.
        "howpublished": journal or label,
        "note": journal and label,
        "eprint": eprint,
        "archivePrefix": eprint and "arXiv",
        "primaryClass": eprint and literal(one_line("".join(paper.categories[:1]))),
        "doi": next(filter(_DOI.fullmatch, paper.doi.split()), ""),
        "url": paper.url,
    }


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
    """Return the index of the surname's first word, or of a particle: "del Río Fenn"."""
    letters = "".join(words(surname))
    starts = (n for n in range(1, len(parts)) if "".join(words(" ".join(parts[n:]))) == letters)
    start = next(starts, len(parts) - 1)
    for n in range(1, start):
        if parts[n].islower() and parts[n][0].isalpha() and parts[0][0].isupper():
            return max(n - 1, 1) if parts[n] in ("y", "e", "i") else n  # "Quill y Fenn"
    return start


def _whole(display: str) -> str:
    """Write a name as one word that BibTeX neither splits nor shortens."""
    text = literal(display, in_name=True)
    if "\\" not in text:
        return f"{{{text}}}"
    # Inside braces a label could end in half a command, so only the gaps get braces.
    return re.sub(r"(?<!\\)[ ,-]", lambda gap: f"{{{gap[0]}}}", text)
