"""A venue's short name, read from the words that begin with it."""

import re

from bot.papers.revisions.journals import PUBLISHER, is_listed
from bot.text.folding import clip
from bot.text.sentences import JOURNAL_WORD

MAX_VENUE = 100

# Needed only to know a name in the wrong case, and a conference from a workshop's own acronym.
KNOWN = {
    name.lower(): name
    for name in re.findall(
        r"\S+",
        """AAAI AAMAS ACL AISTATS CHI CIKM COLING COLM COLT CoRL CVPR CogSci EACL ECAI ECCV EMNLP
        Eurocrypt Eurographics FOCS ICASSP ICCV ICDAR ICLR ICML ICPR ICRA ICSE IJCAI Interspeech
        IROS KDD MICCAI NAACL NeurIPS RSS SIGGRAPH SIGIR SODA STOC UAI VLDB WACV""",
    )
}
MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_NOT_A_VENUE = re.compile(
    r"(?i)(?:arxiv|zenodo|github|ssrn|techrxiv|biorxiv|openreview|hugging|ieee xplore|arr\b"
    r"|.*\b(?:publishers?|publishing|press|verlag)$"
    rf"|(?:{MONTH}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?![\w-])"
    r"|(?:kaggle|youtube|chapter|table|figure|theorem|supplementary"
    r"|vol|volume|no|pp|section|appendix|part|version|preprint|technical|tech|phd|master|doi"
    r"|isbn|this|our|print|press|open access)(?![\w-])"
    r"|(?:english|french|german|russian|chinese|spanish)(?![\w-]| (?-i:[A-Z]))"
    r"|(?:ieee|acm|ifac|springer|elsevier|conference|journal|proceedings|workshop|main|oral"
    r"|int|conf|international|poster|spotlight|publication|paper|ai|ml|nlp|usa|uk|latex|revtex|pdf|[\W\d])+$)"
)
_ACRONYM = (
    rf"(?<![\w&+-])(?!{PUBLISHER})(?:(?i:{'|'.join(KNOWN)})(?![A-Za-z]|-[A-Z])"
    r"|(?=[a-z\d]*[A-Z][\w&+-]*?[A-Z]|3DV)[A-Za-z\d][\w&+-]*?(?<![&+-]))"
)
_YEAR = r"(?:19|20)\d\d"
EDITION = re.compile(
    rf"(?P<series>\b(?:[A-Z]{{3,}}[ /])*)(?P<name>{_ACRONYM})"
    r"(?:\)?,? ?(?:(?i:conference|findings|main|workshops?) )?[(-]?"
    rf"(?P<year>{_YEAR})|(?: ?['’](?:20)?|-| (?!\d\d(?: ?[(:]\d|, \d)))?(?P<short>[23]\d))(?!\w)"
)
_BRACKETED = re.compile(rf"\((?:IEEE )?({_ACRONYM})\)")
_WORD = r"(?:[A-Z][\w&/'’+.-]*|\d+(?:st|nd|rd|th|D)|npj|[a-z]+[A-Z]\w+)"
_JOIN = (
    r"(?: (?:(?:of|on|in|for|from|and|its|the|de|la|della|des|der|et|für|und|&) )*(?:[dl]['’])?)"
)
NAME = re.compile(
    rf"{_WORD}(?:(?:{_JOIN}|: |, (?=and |(?:[A-Z]\w+,? ){{1,3}}(?:and|&) [A-Z])(?:and )?){_WORD})*"
)
_LEAD = re.compile(
    rf"(?i)(?:[\s\"“'`‘(:,]|the |{_YEAR} |\d+(?:st|nd|rd|th) |in[: ]"
    r"|(?:conference )?proc(?:eedings?|\.) (?:of|for) |proceedings (?=(?-i:[A-Z]{2}))"
    r"|(?:an? )?(?-i:special issue|letter|research note)(?: on [a-z ]+?)? "
    r"(?:of|in|to|by) |(?-i:journal) "
    r"|(?-i:(?:international )?(?:conference|workshop)) (?=[\"“]))*"
)
_EVENT = re.compile(r"(?i)\b(?:conf(?:erence|\.)|symposium|congress|meeting|workshop|convention)")
OUTLET = re.compile(rf"{_EVENT.pattern}|\b(?:proceedings|transactions|journal|letters)\b")
WORKSHOP = re.compile(r"(?i)workshop|\w ?@ ?\w|co-?located|satellite")
_SIDE_TRACK = re.compile(
    r"(?i)\b(?:findings|companion(?= proc)|demo(?=s?\b|nstration)|tiny papers|late.breaking"
    r"|extended abstract|(?-i:EA\b)|doctoral (?:consortium|symposium)"
    r"|(?:spring|summer|fall) symposium"
    r"|student (?:abstract|research)|tutorial|blog ?post)"
)
OTHER_WORK = re.compile(
    r"(?i)\b(?:(?:extended|expanded|extension|long(?:er)?|full|journal|short(?:er|ened)?|conference)"
    r"\b.{0,40} version|(?:prior|preliminary|earl(?:y|ier)|previous|abridged|condensed"
    r"|companion)\b.{0,40}\b(?:version|work|paper|article|abstract|results?)"
    r"|extension of|extend(?:s|ing)|supersedes"
    r"|subsumes|builds? (?:up)?on|based on|follow-up|sequel|parts? of|portions? of|overlap"
    r"|(?:comment|reply) (?:on|to)|errat|previously"
    r"|(?:supplement\w*|appendi\w+|report|artifact)(?: \w+)? (?:to|for|of)\b)"
)
ASIDE = re.compile(
    r"(?i)\b(?:\d+ ?(?:pages?|pp|fig|tables?)|(?:source )?codes?\b|project (?:page|web|home)"
    r"|homepage|website|doi\b|copyright|keywords|v\d\b)|©"
)
DECORATION = re.compile(
    r"(?i)\b(?:main|conference|oral|spotlight|poster|highlight|paper|long|short|track|position"
    r"|accept(?:ed)?|camera|ready|version|findings|of|demo|industry|presentation|ieee|acm|best|award"
    r"|datasets?|benchmarks?|and|the|in|at|as|an?|proceedings|proc|for)\b|\W"
)
ABBREVIATED = re.compile(rf"(?<!&)\b(?:[A-Z]|{JOURNAL_WORD})$")


def without_lead(text: str) -> str:
    lead = _LEAD.match(text)
    return text[lead.end() if lead else 0 :]


def is_known(edition: re.Match[str]) -> bool:
    return edition["name"].lower() in KNOWN


def venue_name(text: str, context: str = "") -> str | None:
    """Return the venue with which the text begins, marked if it is a workshop or a side track."""
    text = OTHER_WORK.split(ASIDE.split(text)[0])[0]
    opening = NAME.match(rest := without_lead(text))
    if opening and not re.search(rf"{_EVENT.pattern}|Proc", text) and _is_plain_journal(opening[0]):
        return clip(_unstopped(opening[0]), MAX_VENUE)  # numbers after it are no edition
    if opening and not _EVENT.search(text) and re.match(r", (?:[a-z]|Vol)", rest[opening.end() :]):
        text = text[: len(text) - len(rest) + opening.end()]  # a journal, then remarks on it
    name = _edition(text) or _title(text)
    if not name or len(name.rstrip(".")) < 2 or _NOT_A_VENUE.match(name):
        return None
    side = _SIDE_TRACK.search(text)
    track = side[0].title().replace("Ea", "Extended Abstract") if side else ""
    if WORKSHOP.search(f"{context} {text}") or (
        not side and _is_hosted(without_lead(text), name.split()[0])
    ):
        track = "Workshop"
    name = clip(name, MAX_VENUE - 20)
    return name if track.lower() in name.lower() else f"{name} {track}"


def _is_plain_journal(name: str) -> bool:
    return is_listed(name) and not re.search(r"\d", name)


def _unstopped(name: str) -> str:
    """Drop a last full stop, unless that belongs to an abbreviation."""
    bare = name.removesuffix(".")
    return name if ABBREVIATED.search(bare) and not re.search(r" [A-IK-Z]$", bare) else bare


def _is_hosted(text: str, host: str) -> bool:
    """Whether it is a workshop at the host, as "Quiet Graphs at ICML" or "QG4 (ICML 2026)" is."""
    if guest := re.match(rf"([A-Z].+) at (?:the )?{re.escape(host)}", text):
        return bool(DECORATION.sub("", guest[1]))
    if host.lower() not in KNOWN:
        return False
    if guest := re.match(rf"{re.escape(host)} ?{_YEAR} [-–] (\S+ [^,]+)", text):
        return not re.search(r"(?i)conference|meeting|track|paper|oral|poster|\d\d", guest[1])
    if guest := re.search(rf"\(({_ACRONYM})\), {re.escape(host)}", text):
        return guest[1].lower() not in KNOWN and not DECORATION.fullmatch(guest[1])
    return bool(re.match(rf"{_ACRONYM}(?: \(|, ){re.escape(host)}", text))


def _edition(text: str) -> str | None:
    editions = [found for found in EDITION.finditer(text) if not _NOT_A_VENUE.match(found["name"])]
    if not _EVENT.search(text):  # "ApJ 25" is a volume and "JHEP 2024" is still a journal
        editions = [
            e for e in editions if e["year"] or not re.match(r"[,:] ?\w*\d", text[e.end() :])
        ]
    if editions:
        found = next(filter(is_known, editions), editions[0]) if WORKSHOP.search(text) else None
        found = found or editions[0]
        name = KNOWN.get(found["name"].lower(), found["series"] + found["name"])
        return f"{name} {found['year'] or '20' + found['short']}"
    acronyms = _BRACKETED.findall(text)
    if acronyms and _EVENT.search(text) and (year := re.search(rf"\b{_YEAR}\b", text)):
        return f"{acronyms[-1]} {year[0]}"
    return None


def _title(text: str) -> str | None:
    rest = without_lead(text)
    if (start := text.find("Proc", 0, len(text) - len(rest))) >= 0 and not _EVENT.search(rest):
        rest = text[start:]  # a journal, such as the Proceedings of the Royal Society
    if not (found := NAME.match(rest)):
        return None
    name = re.sub(
        rf"(?: on| in)?[ ,.:]+(?:Vol(?:ume)?|No|Special Issue|(?:{MONTH})(?! [A-Z]))\b.*",
        "",
        found[0],
    )
    name = _unstopped(re.sub(r"(?<=\.) V\.$", "", name))  # V. for volume
    if " " not in name and re.match(
        r" (?:in|of) (?!press|print|the|its|an?\b)[a-z]", rest[found.end() :]
    ):
        return None  # only the first word of a title in lower case
    name = KNOWN.get(name.lower(), name)
    year = re.search(rf"\b{_YEAR}\b", text)
    dated = _EVENT.search(name) or re.match(
        rf" {_YEAR}\b(?!,? ?(?:[(\d]|Vol))", rest[found.end() :]
    )
    return f"{name} {year[0]}" if year and dated and not _NOT_A_VENUE.match(name) else name
