"""A researcher's profile page, copied as text."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import dropwhile, pairwise, takewhile

from bot.errors import BadInput
from bot.follows.watchlists import cells, people
from bot.follows.watchlists.columns import heading_key
from bot.follows.watchlists.watchlist import FileFormat, Line, Refusal, Watchlist
from bot.text.folding import unwrapped
from bot.text.ids import find_refs
from bot.text.sentences import sentences
from storage.records import About, Wish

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


class ProfileSection(Enum):
    """A part of a profile, with the headings that open it."""

    TOP = ""
    ABOUT = "about aboutme bio biography overview"
    TOPICS = "researchtopics topics researchinterests interests researchareas"
    PUBLICATIONS = """selectedpublications publications recentpublications selectedpapers
        recentpapers selectedworks"""
    COAUTHORS = "frequentcoauthors coauthors topcoauthors frequentcollaborators"
    GRANTS = "recentgrants grants funding"
    EDUCATION = "education"
    AWARDS = """awardshonors awardsandhonors awards honors honorsawards awardshonours
        honorsandawards awardsandhonours honours"""
    OTHER = """teaching courses labs students contact links experience employment affiliations
        service news talks patents similarresearchers"""


_SECTIONS = {key: section for section in ProfileSection for key in section.value.split()}
_BULLET = re.compile(r"^\s*(?:[•◦▪●‣]\s*|(?:[-–*·]|\d{1,3}[.)])\s+)")
_SHARED = re.compile(r"\(?\b(\d[\d,]{0,6}) shared\b(?: papers?| publications?)?\)?", re.IGNORECASE)
_YEARS = re.compile(r"^\d{4}(?: ?[-–] ?\d{4})?$")
_SOURCE = re.compile(r" · |\b\d{4}-\d\d-\d\d\b|^arXiv:", re.IGNORECASE)
_SUBJECT = re.compile(
    r"(?:(?:I am|I['’]m|My name is) (?P<own>(?:\b\w\.|[^\s,.]| (?=[^\sa-z]))+)"
    r"|(?P<other>.{3,90}?)(?:['’]s?|,)? (?:is|was|has|holds|leads|directs|heads|works|studies"
    r"|serves|teaches|received|earned|joined|obtained|completed|develops|focuses|currently"
    r"|research|work|group|lab)\b)"
)
_DETAIL_LENGTH = 150  # longer lines are abstracts, and ids in those are other papers'


def is_profile(lines: Sequence[Line]) -> bool:
    found = {section_of(text) for _, text in lines if not _BULLET.match(text)}
    return bool(
        found & {ProfileSection.ABOUT, ProfileSection.TOPICS, ProfileSection.PUBLICATIONS}
    ) or (ProfileSection.COAUTHORS in found and any(_SHARED.search(text) for _, text in lines))


def is_only_names(lines: Sequence[Line]) -> bool:
    """Whether it is a list of people, with nothing of a profile but a heading."""
    sections = _sections(lines)
    texts = [text for section in sections.values() for _, text in section]
    # A topic can look like a name, as Quantum Optics does.
    if sections[ProfileSection.TOPICS] or sections[ProfileSection.COAUTHORS]:
        return False
    if _biography_subject(sections) or any(_SHARED.search(t) or _SOURCE.search(t) for t in texts):
        return False
    names = set(filter(_is_listed_name, texts))
    return len(names) > 1 and 2 * len(names) >= len(set(texts))


def _is_listed_name(text: str) -> bool:
    return len(text) < _DETAIL_LENGTH and people.is_proper_name(_BULLET.sub("", text))


def read_profile(lines: Sequence[Line], person: str) -> Watchlist:
    sections = _sections(lines)
    opening = sections[ProfileSection.TOP] + sections[ProfileSection.ABOUT]
    number, typed = (1, person) if person else _owner(sections)
    name, why = people.name_or_reason(typed, single=True)
    if why:
        raise BadInput(why)
    refused: list[Refusal] = []
    listed = [(at, text) for at, text in opening if name not in text and _is_listed_name(text)]
    if len(listed) > 1:  # one may be the site's own name
        why = f"not followed: this reads as {name}'s profile"
        refused += [(at, text, why) for at, text in listed]
    orcid = ""
    for at, text in opening:
        if "orcid" in text.lower() and (found := cells.ORCID.search(text)):
            try:
                orcid = orcid or cells.read_orcid(found[0])
            except BadInput as error:
                refused.append((at, found[0], str(error)))

    coauthors: dict[str, int] = {}
    for item in _items_ending_in(_SHARED, sections[ProfileSection.COAUTHORS]):
        at, text = item[0]
        count = _SHARED.search(" ".join(detail for _, detail in item))
        typed = _SHARED.sub("", text).partition("·")[0].strip(" -–—:")
        coauthor, why = people.name_or_reason(typed, single=True)
        if why:
            refused.append((at, text, why))
        else:
            coauthors.setdefault(coauthor, int(count[1].replace(",", "")) if count else 1)

    publications = _publication_items(sections[ProfileSection.PUBLICATIONS])
    details = [text for item in publications for _, text in item if len(text) < _DETAIL_LENGTH]
    refs = [ref for text in details if "arxiv" in text.lower() for ref in find_refs(text)]
    topics = (re.split("[·•;]", item[0][1]) for item in _items(sections[ProfileSection.TOPICS]))
    wish = Wish(
        name,
        orcid=orcid,
        known=tuple(dict.fromkeys(ref.id for ref in refs)),
        publications=tuple(dict.fromkeys(map(_title, publications))),
        coauthors=tuple(coauthors.items()),
        interests=tuple(dict.fromkeys(it.strip() for line in topics for it in line if it.strip())),
        about=_about(sections),
    )
    offered = tuple(Wish(other, coauthors=((name, shared),)) for other, shared in coauthors.items())
    return Watchlist(((number, wish),), offered, tuple(refused), FileFormat.PROFILE)


def _about(sections: dict[ProfileSection, list[Line]]) -> About:
    top = [text for _, text in _top(sections)]
    labels = list(takewhile(lambda text: not _SUBJECT.match(text), top))
    told = [text for _, text in sections[ProfileSection.ABOUT]] or top[len(labels) :]
    biography = " ".join(dropwhile(people.is_proper_name, told))
    listed = (ProfileSection.GRANTS, ProfileSection.EDUCATION, ProfileSection.AWARDS)
    return About(_position(labels, biography), biography, *(_career(sections[it]) for it in listed))


def section_of(text: str) -> ProfileSection | None:
    return _SECTIONS.get(heading_key(text)) if len(text.strip()) < 40 else None


def _sections(lines: Sequence[Line]) -> dict[ProfileSection, list[Line]]:
    filled = [(number, text) for number, text in lines if text.strip(" \t\xa0-=_")]
    margin = min(_indent(text) for _, text in filled)
    indented = any(_indent(text) > margin for _, text in filled)
    sections: dict[ProfileSection, list[Line]] = {section: [] for section in ProfileSection}
    current, listing = ProfileSection.TOP, False
    for at, (number, text) in enumerate(filled):
        bullet = bool(_BULLET.match(text))
        # Any page has sections that we do not know, and their items are not this one's.
        foreign = (
            listing
            and not bullet
            and _indent(text) == margin
            and not (_SHARED.search(text) or _SOURCE.search(text))
            and len(text.split()) < 6
            and (indented or current is ProfileSection.TOPICS or _SHARED.search(filled[at - 1][1]))
        )
        section = None if bullet else section_of(text)
        if section or foreign:
            current, listing = section or ProfileSection.OTHER, False
        else:
            sections[current].append((number, unwrapped(text)))
            listing |= bullet and current not in (ProfileSection.TOP, ProfileSection.ABOUT)
    return sections


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _top(sections: dict[ProfileSection, list[Line]]) -> list[Line]:
    top = sections[ProfileSection.TOP]
    return [(at, re.sub(r"(?i)^(?:#+|name:)\s*", "", text)) for at, text in top]


def _biography_subject(sections: dict[ProfileSection, list[Line]]) -> Line | None:
    """Return the person whom the opening sentences are about, with the line's number."""
    for at, text in sections[ProfileSection.ABOUT][:2] + _top(sections):
        found = _SUBJECT.match(text)
        subject = (found["own"] or found["other"]) if found else ""
        subject = re.sub(r"^(\S+ [^,]+), (?![JS]r\b).*", r"\1", subject)
        if people.is_proper_name(subject):
            return at, subject
    return None


def _owner(sections: dict[ProfileSection, list[Line]]) -> Line:
    """Return the biography's subject, or else the only name above the first heading."""
    if subject := _biography_subject(sections):
        return subject
    opening = _top(sections) + sections[ProfileSection.ABOUT][:1]
    names = [(at, text) for at, text in opening if people.is_proper_name(text)]
    names = [(at, text) for at, text in names if not _position([text], "")] or names
    if len({text for _, text in names}) == 1:
        return names[0]
    raise BadInput('Cannot tell whose profile this is. Add --name "Given Surname".')


def _items(lines: Sequence[Line], starts: Sequence[bool] = ()) -> list[list[Line]]:
    """Group lines into items, which begin at bullets, or else at `starts`, or else on each line."""
    bullets = [bool(_BULLET.match(text)) for _, text in lines]
    starts = next(filter(any, (bullets, starts)), [True] * len(lines))
    items: list[list[Line]] = []
    for (number, text), start in zip(lines, starts, strict=True):
        if start:
            items.append([])
        if items and (rest := _BULLET.sub("", text)):
            items[-1].append((number, rest))
    return [item for item in items if item]


def _items_ending_in(last: re.Pattern[str], lines: Sequence[Line]) -> list[list[Line]]:
    ends = [bool(last.search(text)) for _, text in lines]
    return _items(lines, [True, *ends[:-1]] if any(ends) else ())


def _publication_items(lines: Sequence[Line]) -> list[list[Line]]:
    sources = [bool(_SOURCE.search(text)) for _, text in lines]
    return _items(lines, [after and not this for this, after in pairwise([*sources, False])])


def _career(lines: Sequence[Line]) -> tuple[str, ...]:
    """Return grants, degrees or awards. Without bullets, each ends in its years or its details."""
    if any(_YEARS.search(text) for _, text in lines):
        items = _items_ending_in(_YEARS, lines)
    else:
        details = [" · " in text for _, text in lines]
        items = _items(lines, [before or not this for before, this in pairwise([True, *details])])
    return tuple(" · ".join(text for _, text in item) for item in items)


def _title(item: Sequence[Line]) -> str:
    """The first line, and the next ones too if the title was wrapped."""
    start = item[0][0]
    lines = [item[0], *takewhile(lambda line: not _SOURCE.search(line[1]), item[1:])]
    wrapped = len(lines) < min(4, len(item)) and lines[-1][0] == start + len(lines) - 1
    return " ".join(text for _, text in lines) if wrapped else item[0][1]


def _position(labels: Iterable[str], biography: str) -> str:
    """Return the person's job: from a line under their name, or else the first sentence."""
    opening = next(iter(sentences(biography[:1000])), "")
    found = [text for text in labels if len(text.split()) <= _LABEL_WORDS]
    found += [held[1] for held in _HOLDS.finditer(opening)]
    return next((text[0].upper() + text[1:] for text in found if _ROLE.search(text)), "")
