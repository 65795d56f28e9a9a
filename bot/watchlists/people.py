"""Telling a typed name from a heading, a sentence or an institution."""

import re
import unicodedata

from bot.authors.names import parse_name
from bot.errors import BadInput
from bot.messages import MAX_NAME
from bot.text.folding import words
from bot.text.tex import readable

_MAX_TYPED = 20_000  # room for an author line, before it is split

EMAIL = re.compile(r"<?(?:mailto:)?(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+>?")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_ORNAMENTS = re.compile(  # invisible marks and emoji
    r"[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\u2600-\u27bf\u2b50\ufe0f\U0001f000-\U0001faff]"
)
_TITLES = re.compile(r"^(?:(?:Prof|Dr|Mrs?|Ms|prof|dr|PROF|DR)(?:\.\s*|\s+)|Professor\s+)+")
_DEGREES = re.compile(r"(?:,\s*(?:Ph\.?\s?D|DPhil|[MB]\.?Sc|M\.D)\b\.?|\s+Ph\.?D\.?)+$")
_SUFFIX = re.compile(r"(?:Jr|Sr|JR|SR|jr|sr)\.?|II|III|IV")
_NOT_IN_NAMES = re.compile(r"[:;/=!?@#$%<>_|+&©§¶¼½¤¡±³]|\d")


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


PARTICLES = _vocabulary("""
    al bin da das de del della den der di do dos du e el la las le los op ten ter van von y zu""")
_INSTITUTIONS = _vocabulary("""
    university universities univ universite universitat universitaet universidad universidade
    universita universiteit institute institut instituto istituto college school department dept
    laboratory laboratories lab labs center centre academy foundation corporation inc ltd llc gmbh
    hospital observatory polytechnic ecole google deepmind microsoft nvidia openai anthropic
    caltech epfl inria cnrs cern""")
_HEADINGS = _vocabulary("""
    name names author authors coauthors people person persons researcher researchers member members
    faculty staff student students postdoc postdocs postdoctoral doctoral phd graduate undergraduate
    undergraduates alumni professor professors collaborators colleagues friends visitors visiting
    interns advisors scientist scientists investigator investigators watchlist roster following
    followed former our research reading group groups seminar project arxiv total others
    favorite favourite favorites favourites unknown tbd tba vacant untitled updated science sciences
    learning vision physics mathematics engineering robotics theory language computer nlp""")
_PROSE = _vocabulary("""
    the and of for from with are is was were this these those that please follow add here
    who which should would thanks thank hello regards about into not""")
# By case and place, since You, To and The are also names.
_SMALL_WORDS = re.compile(r"^(?:[Tt]he|We) | (?:the|and|for|to|in|on|at|by) ")
_GROUP_WORDS = _vocabulary("collaboration collaborations consortium team")


def read_name(typed: str, *, single: bool = False) -> str:
    """One person as "Given Surname", or a collaboration. `single` allows a one-word name."""
    name = _in_reading_order(bare(typed))
    if reason := _objection(name, single):
        raise BadInput(reason)
    parse_name(name)
    return name


def is_name(typed: str) -> bool:
    try:
        read_name(typed)
    except BadInput:
        return False
    return True


def is_proper_name(typed: str) -> bool:
    """Capitalised too, for places where a name is only one of the things to expect."""
    return is_name(typed) and not _lower_case_words(bare(typed))


def _lower_case_words(text: str) -> int:
    return sum(word.islower() and word not in PARTICLES for word in text.split())


def bare(typed: str) -> str:
    """Without titles, degrees, e-mail addresses, asides in brackets, emoji and footnote marks."""
    if len(typed) > _MAX_TYPED:
        raise BadInput(f"a name has at most {MAX_NAME} characters")
    text = _ORNAMENTS.sub("", typed)
    text = unicodedata.normalize("NFC", readable(EMAIL.sub(" ", text)))
    text = _ASIDE.sub(" ", re.sub("[{}]", "", text))
    text = _ASIDE.sub(" ", _ASIDE.sub(" ", text))  # an affiliation may hold brackets of its own
    text = " ".join(text.split()).strip('*†‡_`"“”,; ')
    return _DEGREES.sub("", _TITLES.sub("", text))


def comma_parts(text: str) -> list[str]:
    """Split at commas, except the one in "Tom Reed, Jr."."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if parts and _SUFFIX.fullmatch(part):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    return parts


def is_affiliation(text: str) -> bool:
    """An institution or a role, such as may follow a name."""
    found = set(words(text))
    return bool(found & _INSTITUTIONS or found & _HEADINGS) and not found & _GROUP_WORDS


def is_heading(text: str) -> bool:
    """Certainly a heading, so that leaving it out loses no name."""
    found = set(words(text))
    fillers = {"lab", "list", "team", "my", "to", "of", "follow", "full", "co", "current"}
    return bool(found & _HEADINGS) and found <= _HEADINGS | fillers


def _in_reading_order(text: str) -> str:
    parts = comma_parts(text)
    while len(parts) > 1 and is_affiliation(parts[-1]):
        parts.pop()
    if len(parts) > 2:
        raise BadInput("several commas: give one name, or put semicolons between names")
    if len(parts) < 2:
        return "".join(parts)
    (surname, *before), (given, *after) = (part.split(", ") for part in parts)
    return " ".join([_TITLES.sub("", given), surname, *before, *after])


def _objection(name: str, single: bool) -> str:
    found = set(words(name))
    if len(name) > MAX_NAME:
        return f"a name has at most {MAX_NAME} characters"
    if not any(map(str.isalpha, name)) or name.casefold() in ("n/a", "na", "none", "null"):
        return "no name here"
    if is_heading(name) or name.endswith(":"):
        return "looks like a heading"
    if found & _PROSE - {"the", "and", "for"} or len(name.split()) > 8:
        return "looks like a sentence or a heading"
    if name.split()[-1].casefold() in _GROUP_WORDS and len(found) > 1:
        return "looks like a heading" if found & {"our", "my", "research", "lab"} else ""
    if found & _INSTITUTIONS:
        return "looks like an institution"
    sentence_case = name[0].isupper() and _lower_case_words(name) > 1
    if found & _HEADINGS or sentence_case or _SMALL_WORDS.search(name):
        return "looks like a sentence or a heading"
    if odd := _NOT_IN_NAMES.search(name):
        return f'a name has no "{odd[0]}"'
    # Chinese, Japanese and Korean names are written without a space.
    if (
        not single
        and not re.search(r"[ .]\w", name)
        and unicodedata.east_asian_width(name[0]) != "W"
    ):
        return "only one word: give the full name, or use follow for a one-word name"
    return ""
