"""Journals under their many names."""

import re

from bot.text.sentences import JOURNAL_WORD

PUBLISHER = r"(?:IEEE|ACM|RSJ|CVF|IFIP|IFAC|AIAA|SIAM|SPRINGER|Springer|Elsevier)\b"

# Each line is one journal. Abbreviations word by word, such as "Phys. Rev. D", need no entry.
_JOURNALS = """
    Astrophysical Journal | ApJ
    Astrophysical Journal Letters | ApJL | ApJ Letters | ApJ Letter | ApJLett
    Astrophysical Journal Supplement Series | ApJS | ApJSS | ApJ Supplement | ApJ Supplements
        | ApJ Supplement Series | Astrophysical Journal Supplement
    Astronomical Journal | AJ
    Astronomy and Astrophysics | A&A | AA | AAP | A&A Letters | Astronomy and Astrophysics Letters
    Monthly Notices of the Royal Astronomical Society | MNRAS | Monthly Notices | MNRAS Letters
        | MNRASL | Monthly Notices of the Royal Astronomical Society Letters
    Annual Review of Astronomy and Astrophysics | ARA&A | ARAA
    Astrophysics and Space Science | Ap&SS | ApSS
    Astronomische Nachrichten | AN
    Open Journal of Astrophysics | OJAp | OJA
    Planetary Science Journal | PSJ
    Publications of the Astronomical Society of Australia | PASA
    Publications of the Astronomical Society of Japan | PASJ
    Publications of the Astronomical Society of the Pacific | PASP
    Research in Astronomy and Astrophysics | RAA
    Research Notes of the AAS | RNAAS
    Journal of Cosmology and Astroparticle Physics | JCAP
    Journal of High Energy Physics | JHEP
    Journal of Instrumentation | JINST
    Journal of Statistical Mechanics | JSTAT
    Journal of Chemical Physics | JCP
    Journal of Fluid Mechanics | JFM
    Journal of Physics Condensed Matter | JPCM
    Physical Review Letters | PRL
    Physical Review A | PRA
    Physical Review B | PRB
    Physical Review C | PRC
    Physical Review D | PRD
    Physical Review E | PRE
    Physical Review X | PRX
    Physical Review Research | PRR | PRResearch
    Reviews of Modern Physics | RMP
    Physics Letters A | PLA
    Physics Letters B | PLB
    Nuclear Physics A | NPA
    Nuclear Physics B | NPB
    European Physical Journal A | EPJA | EPJ A
    European Physical Journal B | EPJB | EPJ B
    European Physical Journal C | EPJC | EPJ C
    Europhysics Letters | EPL
    Classical and Quantum Gravity | CQG
    International Journal of Modern Physics A | IJMPA
    International Journal of Modern Physics D | IJMPD
    Modern Physics Letters A | MPLA
    Progress of Theoretical and Experimental Physics | PTEP
    Applied Physics Letters | APL
    New Journal of Physics | NJP
    Communications in Mathematical Physics | CMP
    Proceedings of the National Academy of Sciences | PNAS
    International Mathematics Research Notices | IMRN
    Geometric and Functional Analysis | GAFA
    Transactions of the American Mathematical Society | Transactions of the AMS | TAMS
    Proceedings of the American Mathematical Society | Proceedings of the AMS | PAMS
"""


def _significant(venue: str) -> list[str]:
    minor = rf"{PUBLISHER}|\b(?:of|on|in|for|and|[Tt]he)\b"
    return re.findall(r"[^\W\d]+", re.sub(minor, "", venue).lower())


_NAMES = [
    (_significant(name), number)
    for number, line in enumerate(re.split(r"\n(?! *\|)", _JOURNALS.strip()))
    for name in line.split("|")
]


def _journal(name: str) -> int | None:
    """Return the journal's line in the table, or None if the name fits none or several."""
    given = _significant(name)
    found = {number for full, number in _NAMES if "".join(full) == "".join(given)} or {
        number for full, number in _NAMES if len(given) > 1 and _shortens(given, full)
    }
    return found.pop() if len(found) == 1 else None


def _shortens(short: list[str], long: list[str]) -> bool:
    return len(short) == len(long) and all(map(str.startswith, long, short))


def is_listed(name: str) -> bool:
    return _journal(name) is not None


def is_journal(name: str) -> bool:
    """Whether it is a listed journal, or is abbreviated as only journals are."""
    shortened = re.search(rf"\b(?:J|{JOURNAL_WORD})\. [A-Z]|\bJournal\b", name)
    return is_listed(name) or bool(shortened and not re.search(r"\b(?:Conf|Symp|Worksh)", name))


def spaced(text: str) -> str:
    """Put spaces into citations as INSPIRE writes them: "Phys.Rev.D79:034012,2009"."""
    text = re.sub(rf"\b(J|{JOURNAL_WORD})\.(?=[A-Z\d])", r"\1. ", text)
    text = re.sub(r"(?<=[A-Za-z.])(?=\d+:[A-Z]?\d[\d-]*, ?\d{4})", " ", text)
    return re.sub(r"((?:\.|Review|Rev|Letters|Physics) [A-G])(?=\d)", r"\1 ", text)


def same_venue(one: str, other: str) -> bool:
    """Whether two of our names can mean one venue: "TMLR" and its full title, "Phys. Rev. D"."""
    if None not in (listed := (_journal(one), _journal(other))):
        return listed[0] == listed[1]
    years = [set(re.findall(r"(?:19|20)\d\d", name)) for name in (one, other)]
    if all(years) and years[0] != years[1]:
        return False
    if any((track in one) != (track in other) for track in ("Workshop", "Findings")):
        return False
    short, long = sorted((_significant(one), _significant(other)), key=lambda w: len("".join(w)))
    initials = "".join(word[0] for word in long)
    whole = "".join(long)
    return _shortens(short, long) or "".join(short) in (initials, whole, whole.removeprefix("sig"))
