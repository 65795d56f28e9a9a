"""What a spreadsheet's headings mean."""

import re
from collections.abc import Sequence
from enum import Enum

from bot.text.folding import words


class Column(Enum):
    """A column, with its headings: without spaces or punctuation, and the surest first."""

    NAME = """authorfullnames authornames authors fullname authorname researchername name names
        displayname personname membername facultyname studentname lastfirst surnamegiven
        lastnamefirstname firstnamelastname nameofauthor nameofresearcher employeename staffname
        scientistname professorname firstandlastname nom nombre nome naam author researcher
        researchers nomcomplet nombrecompleto nomecompleto"""
    GIVEN = """firstname firstnames givenname givennames forename forenames first given fname
        vorname prenom voornaam authorfirstname"""
    MIDDLE = "middlename middlenames middle middleinitial nameparticle"
    SURNAME = """lastname surname familyname familynames last family lname nachname familienname
        apellido apellidos cognome achternaam nomdefamille authorlastname"""
    ORCID = "orcid orcidid orcids orcidurl orcidlink arxivauthorid arxivauthoridentifier"
    KNOWN = "knownpapers knownpaper knownids arxivids arxivid arxivpapers paperids paperid"
    CATEGORIES = "categories arxivcategories arxivcategory"


# The headings of a table of papers, with full names before initials.
AUTHORS = ("authorfullnames", "authornames", "authors", "author")
TITLES = ("title", "articletitle", "itemtitle", "documenttitle", "papertitle", "worktitle")
_TAGS = {  # Web of Science's
    "af": AUTHORS[0], "au": "authors", "ti": "title", "ab": "abstract", "py": "year", "di": "doi",
}  # fmt: skip
# Headings that may as well hold a count, a role or a supervisor.
_VAGUE = {
    Column.NAME: """person people member members labmember teammember scientist scholar faculty
        facultymember professor student collaborator coauthor coauthors investigator pi who""",
    Column.KNOWN: "papers paper known publications arxiv",
    Column.CATEGORIES: "category subjects subject fields field",
}
_MEANINGS = {
    heading: (column, vague, rank)
    for column in Column
    for vague, headings in ((False, column.value), (True, _VAGUE.get(column, "")))
    for rank, heading in enumerate(headings.split())
}


def heading_key(cell: str) -> str:
    """Normalise a heading, so that "Full_Name" and "full name (required):" are equal."""
    return "".join(words(re.sub(r"\([^()]*\)", "", cell[:100])))


def heading_keys(header: Sequence[str]) -> list[str]:
    keys = list(map(heading_key, header))
    # Beside authors, a name is that of the paper.
    meant = _TAGS if {"au", "ti"} <= set(keys) else {"name": "title"} if "authors" in keys else {}
    return [meant.get(key, key) for key in keys]


def is_of_papers(header: Sequence[str]) -> bool:
    """Whether a row is a work with its authors. A person may have a title too, but one ORCID."""
    keys, names = heading_keys(header), find_columns(header).get(Column.NAME)
    if not names or keys[names[0]] not in AUTHORS or {"orcid", "orcidid"} & {*keys}:
        return False
    return bool({*TITLES, "doi"} & {*keys}) or keys[names[0]] != "author"


def is_vague(cell: str) -> bool:
    return _MEANINGS.get(heading_key(cell), (None, False))[1]


def is_detail_heading(cell: str) -> bool:
    """Whether the cell is surely a heading, and of a column other than full names."""
    key = heading_key(cell)
    if key in _MEANINGS:
        column, vague, _ = _MEANINGS[key]
        return not (column is Column.NAME or vague or key in ("given", "last"))  # also surnames
    return key in ("email", "emailaddress", "affiliation", "institution", "university")


def find_columns(header: Sequence[str]) -> dict[Column, list[int]]:
    """The positions of each column's surest heading; empty unless some column holds names."""
    meanings = list(map(_MEANINGS.get, heading_keys(header)))
    columns: dict[Column, list[int]] = {}
    for column in Column:
        if found := [meaning for meaning in meanings if meaning and meaning[0] is column]:
            surest = min(found, key=lambda meaning: meaning[1:])
            columns[column] = [at for at, meaning in enumerate(meanings) if meaning == surest]
    if Column.GIVEN in columns and Column.SURNAME in columns:
        if Column.NAME in columns and is_vague(header[columns[Column.NAME][0]]):
            del columns[Column.NAME]
        return columns
    return columns if Column.NAME in columns else {}
