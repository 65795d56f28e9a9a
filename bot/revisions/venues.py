"""Where a paper was accepted, as its comments or journal reference say. In doubt, nowhere."""

import re
from collections.abc import Iterator

from bot.text.folding import clip
from bot.text.tex import readable

MAX_VENUE = 100
_MAX_READ = 1500  # several times what arXiv allows in a comment; bounds the patterns' work

# Needed only to know a name in the wrong case, and a conference from a workshop's own acronym.
_KNOWN = {
    name.lower(): name
    for name in re.findall(
        r"\S+",
        """AAAI AAMAS ACL AISTATS CHI CIKM COLING COLM COLT CoRL CVPR CogSci EACL ECAI ECCV EMNLP
        Eurocrypt Eurographics FOCS ICASSP ICCV ICDAR ICLR ICML ICPR ICRA ICSE IJCAI Interspeech
        IROS KDD MICCAI NAACL NeurIPS RSS SIGGRAPH SIGIR SODA STOC UAI VLDB WACV""",
    )
}
_PUBLISHER = r"(?:IEEE|ACM|RSJ|CVF|IFIP|IFAC|AIAA|SIAM|SPRINGER|Springer|Elsevier)\b"
_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_NOT_A_VENUE = re.compile(
    r"(?i)(?:arxiv|zenodo|github|ssrn|techrxiv|biorxiv|openreview|hugging|ieee xplore|arr\b"
    r"|.*\b(?:publishers?|publishing|press|verlag)$"
    rf"|(?:{_MONTH}|kaggle|youtube|chapter|table|figure|theorem|supplementary"
    r"|vol|volume|no|pp|section|appendix|part|version|preprint|technical|tech|phd|master|doi"
    r"|isbn|english|french|german|russian|chinese|spanish|this|our|print|press"
    r"|open access)(?![\w-])"
    r"|(?:ieee|acm|ifac|springer|elsevier|conference|journal|proceedings|workshop|main|oral"
    r"|poster|spotlight|publication|paper|ai|ml|nlp|usa|uk|latex|revtex|pdf|[\W\d])+$)"
)
_ACRONYM = (
    rf"(?<![\w&+-])(?!{_PUBLISHER})(?:(?i:{'|'.join(_KNOWN)})(?![A-Za-z]|-[A-Z])"
    r"|(?=[a-z\d]*[A-Z][\w&+-]*?[A-Z]|3DV)[A-Za-z\d][\w&+-]*?(?<![&+-]))"
)
_YEAR = r"(?:19|20)\d\d"
_EDITION = re.compile(
    rf"(?P<series>\b(?:[A-Z]{{3,}}[ /])*)(?P<name>{_ACRONYM})"
    r"(?:\)?,? ?(?:(?i:conference|findings|main|workshops?) )?[(-]?"
    rf"(?P<year>{_YEAR})|(?: ?['’](?:20)?|-| (?!\d\d(?: ?[(:]\d|, \d)))?(?P<short>[23]\d))(?!\w)"
)
_BRACKETED = re.compile(rf"\((?:IEEE )?({_ACRONYM})\)")
_WORD = r"(?:[A-Z][\w&/'’+.-]*|\d+(?:st|nd|rd|th|D)|npj|[a-z]+[A-Z]\w+)"
_JOIN = r"(?: (?:(?:of|on|in|for|from|and|the|de|für|&) )*)"
_NAME = re.compile(
    rf"{_WORD}(?:(?:{_JOIN}|: |, (?=and |(?:[A-Z]\w+,? ){{1,3}}(?:and|&) [A-Z])(?:and )?){_WORD})*"
)
_LEAD = re.compile(
    rf"(?i)(?:[\s\"“'(:,]|the |{_YEAR} |\d+(?:st|nd|rd|th) |in[: ]"
    r"|(?:conference )?proc(?:eedings|\.) (?:of|for) |proceedings (?=(?-i:[A-Z]{2})))*"
)
_EVENT = re.compile(r"(?i)\b(?:conf(?:erence|\.)|symposium|congress|meeting|workshop|convention)")
_OUTLET = re.compile(rf"{_EVENT.pattern}|\b(?:proceedings|transactions|journal|letters)\b")
_WORKSHOP = re.compile(r"(?i)workshop|\w ?@ ?\w|co-?located|satellite")
_SIDE_TRACK = re.compile(
    r"(?i)\b(?:findings|companion(?= proc)|demo(?=s?\b|nstration)|tiny papers|late.breaking"
    r"|extended abstract|(?-i:EA\b)|doctoral (?:consortium|symposium)"
    r"|(?:spring|summer|fall) symposium"
    r"|student (?:abstract|research)|tutorial|blog ?post)"
)
_CUE = re.compile(
    r"(?i)\b(?:accept(?:ed)?|to appear|appear(?:s|ed|ing)|will appear|published|presented"
    r"|forthcoming|in press|camera[ -]ready)\b"
    r"(?:[ ,]+(?:and|to be|be|for|as|an?|with|presented|pub\w+|presentation"
    r"|presentation/publication|inclusion|oral|poster|spotlight|highlight|full|long|short|regular"
    r"|conference(?= paper| publication| article)|research(?= paper| article)"
    r"|paper|article|talk|version|manuscript"
    r"|to appear|\(\w+\))(?![\w-]))*"
    r"(?:[ :,]+(?:at|to|in|by|on|into|of)\b)?"
)
_TRAILING = re.compile(
    rf"(?:^|, )(?=[A-Z]\w*[A-Z&.]|\w+ [A-Z])({_NAME.pattern})"
    r",? (?:accepted|in press|camera.ready(?: version)?)$"
)
_OTHER_WORK = re.compile(
    r"(?i)\b(?:(?:extended|expanded|extension|long(?:er)?|full|journal|short(?:er|ened)?|conference)"
    r"\b.{0,40} version|(?:prior|preliminary|earl(?:y|ier)|previous|abridged|condensed"
    r"|companion)\b.{0,40}\b(?:version|work|paper|article|abstract|results?)"
    r"|extension of|extend(?:s|ing)|supersedes"
    r"|subsumes|builds? (?:up)?on|based on|follow-up|sequel|parts? of|portions? of|overlap"
    r"|(?:comment|reply) (?:on|to)|errat|previously"
    r"|(?:supplement\w*|appendi\w+|report|artifact)(?: \w+)? (?:to|for|of)\b)"
)
_DENIED = re.compile(
    r"(?i)(?:\b(?:not|never|if|once|when|until|unless|conditionally|provisionally|may|might"
    r"|hope|hopefully)|n't|\b(?:code|data(?:set)?|software))(?: \w+){0,2} $"
)
_HEDGED = re.compile(r"(?i)[ (,]*(?:provisionally|conditionally|tentatively|pending|subject to)\b")
_PENDING = re.compile(
    r"(?i)\b(?:submi(?:t|ssion)|(?:under ?(?:[\w-]+ )?|(?:in|for) (?:peer.)?)"
    r"(?:review\b(?! of)|revision|consideration)|reject|withdr[ae]w|in preparation|targeting"
    r"|(?:prepared|intended) for)"
)
_ASIDE = re.compile(
    r"(?i)\b(?:\d+ ?(?:pages?|pp|fig|tables?)|(?:source )?codes?\b|project (?:page|web|home)"
    r"|homepage|website|doi\b|copyright|keywords|v\d\b)|©"
)
_DECORATION = re.compile(
    r"(?i)\b(?:main|conference|oral|spotlight|poster|highlight|paper|long|short|track|position"
    r"|accept(?:ed)?|camera|ready|version|findings|of|demo|industry|presentation|ieee|acm|best|award"
    r"|datasets?|benchmarks?|and|the|in|at|as|an?|proceedings|proc)\b|\W"
)
_ABBREVIATED = re.compile(
    r"(?:\b(?:[A-Z]|Proc|Int|Conf|Symp|Trans|Phys|Rev|Lett|Math|Astron|Astrophys|Nucl|Chem|Mod"
    r"|Appl|Comput|Sci|Commun|Nat|Ann|Adv|Stat|Mech|Res|Eur|Am|Amer|Soc|Mon|Not|Opt|Mater|Theor"
    r"|Class|Quant|Grav|Anal|Syst|Eng|Biol|Natl|Acad|Inst|Instrum|Geom|Probab|Inf|Intell|Mach"
    r"|Learn|Rep|Technol|Numer|Comb|Funct|Differ|Equ|Lond|Bull|Geophys|Condens|Meth|Autom"
    r"|Prog|Worksh|Internat|Statist|Combin|Alg|Topol|Mol|Med|Sov|Jpn|Philos|Publ))$"
)


def accepted_at(comments: str, journal_ref: str = "") -> str | None:
    """A short name, such as "ICML 2026", "ACL 2026 Findings" or "Phys. Rev. D"."""
    return _from_comments(_plain(comments)) or _from_reference(_plain(journal_ref))


def _plain(text: str) -> str:
    unlinked = re.sub(r"(?:https?://|www\.)\S+", ";", text[:_MAX_READ])
    return " ".join(readable(unlinked).replace("~", " ").split())


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for stop in re.finditer(r"[;!|]|\. ", text):
        if stop[0] != ". " or not _ABBREVIATED.search(text, start, stop.start()):
            yield text[start : stop.start()].strip()
            start = stop.end()
    yield text[start:].strip()


def _from_comments(text: str) -> str | None:
    sentences = list(_sentences(text))
    for sentence in sentences:
        for cue in _CUE.finditer(sentence):
            before = sentence[: cue.start()]
            if _OTHER_WORK.search(before) or _DENIED.search(before):
                break
            after = _PENDING.split(sentence[cue.end() :])[0]
            if _HEDGED.search(cue[0]) or _HEDGED.match(after):
                break
            if "presented" in cue[0].lower() and not (
                _EDITION.search(after) or _OUTLET.search(after)
            ):
                continue  # "the method presented in Quill et al."
            trailing = _TRAILING.search(before + cue[0]) if after[:1] in ("", ",", ".") else None
            if venue := _name(trailing[1] if trailing else after, before.rpartition(",")[2]):
                return venue
    # A venue named with no verb counts, unless anything in the comment casts doubt on it.
    if _PENDING.search(text):
        return None
    return next(filter(None, map(_bare, sentences)), None)


def _bare(sentence: str) -> str | None:
    if _OTHER_WORK.search(sentence) or re.search(
        r"(?i)\b(?:challenge|competition|shared task|report|style|format|template|not\b|condition)",
        sentence,
    ):
        return None
    # An acronym just before a conference may be one of its workshops, so they stay one clause.
    for clause in re.finditer(r"(?: ?[A-Z]{4,},(?= [A-Z]))?[^,]+", sentence):
        words = _ASIDE.split(clause[0])[0].strip()
        edition = _EDITION.search(words)
        if edition and (edition["year"] or _is_known(edition) or re.search("['’]", edition[0])):
            rest = re.sub(r"\S+ [Tt]rack", "", words.split(": Proc")[0].replace(edition[0], " "))
            alone = not _DECORATION.sub("", rest)
            if alone or (_WORKSHOP.search(words) and re.match(r"[A-Z\d]", words)):
                return _name(sentence[clause.start() :], sentence)
        if words in _KNOWN.values():
            return _name(sentence[clause.start() :], sentence)
        name = _NAME.match(_unled(words))
        if name and " " in name[0] and _OUTLET.search(name[0]):
            return _name(sentence[clause.start() :], sentence)
    return None


def _from_reference(text: str) -> str | None:
    if _PENDING.search(text):
        return None
    if _CUE.match(text):
        return _from_comments(text)
    # A whole citation opens with authors or a title, so only a name before numbers is trusted.
    name = _NAME.match(rest := _unled(text))
    numbers = rf"(?i)[ ,.]*(?:$|\(?\d|vol|pages|pp|\([\w-]+\)|{_MONTH}|{_PUBLISHER})"
    numbered = name and re.match(numbers, rest[name.end() :])
    return _name(text) if numbered or _EDITION.search(text) else None


def _unled(text: str) -> str:
    lead = _LEAD.match(text)
    return text[lead.end() if lead else 0 :]


def _is_known(edition: re.Match[str]) -> bool:
    return edition["name"].lower() in _KNOWN


def _name(text: str, context: str = "") -> str | None:
    """The venue with which the text begins, marked if it is a workshop or a side track."""
    text = _OTHER_WORK.split(_ASIDE.split(text)[0])[0]
    opening = _NAME.match(rest := _unled(text))
    if opening and not _EVENT.search(text) and re.match(r", (?:[a-z]|Vol)", rest[opening.end() :]):
        text = text[: len(text) - len(rest) + opening.end()]  # a journal, then remarks on it
    name = _edition(text) or _title(text)
    if not name or len(name.rstrip(".")) < 2 or _NOT_A_VENUE.match(name):
        return None
    side = _SIDE_TRACK.search(text)
    track = side[0].title().replace("Ea", "Extended Abstract") if side else ""
    if _WORKSHOP.search(f"{context} {text}") or (
        not side and _is_hosted(_unled(text), name.split()[0])
    ):
        track = "Workshop"
    name = clip(name, MAX_VENUE - 20)
    return name if track.lower() in name.lower() else f"{name} {track}"


def _is_hosted(text: str, host: str) -> bool:
    """Such as "Quiet Graphs at ICML" and "QG4 (ICML 2026)", but not "the main track at ICML"."""
    if guest := re.match(rf"([A-Z].+) at (?:the )?{re.escape(host)}", text):
        return bool(_DECORATION.sub("", guest[1]))
    if host.lower() not in _KNOWN:
        return False
    if guest := re.match(rf"{re.escape(host)} ?{_YEAR} [-–] (\S+ [^,]+)", text):
        return not re.search(r"(?i)conference|meeting|track|paper|oral|poster|\d\d", guest[1])
    if guest := re.search(rf"\(({_ACRONYM})\), {re.escape(host)}", text):
        return guest[1].lower() not in _KNOWN and not _DECORATION.fullmatch(guest[1])
    return bool(re.match(rf"{_ACRONYM}(?: \(|, ){re.escape(host)}", text))


def _edition(text: str) -> str | None:
    editions = [found for found in _EDITION.finditer(text) if not _NOT_A_VENUE.match(found["name"])]
    if not _EVENT.search(text):  # "ApJ 25" is a volume and "JHEP 2024" is still a journal
        editions = [
            e for e in editions if e["year"] or not re.match(r"[,:] ?\w*\d", text[e.end() :])
        ]
    if editions:
        found = next(filter(_is_known, editions), editions[0]) if _WORKSHOP.search(text) else None
        found = found or editions[0]
        name = _KNOWN.get(found["name"].lower(), found["series"] + found["name"])
        return f"{name} {found['year'] or '20' + found['short']}"
    acronyms = _BRACKETED.findall(text)
    if acronyms and _EVENT.search(text) and (year := re.search(rf"\b{_YEAR}\b", text)):
        return f"{acronyms[-1]} {year[0]}"
    return None


def _title(text: str) -> str | None:
    rest = _unled(text)
    if (start := text.find("Proc", 0, len(text) - len(rest))) >= 0 and not _EVENT.search(rest):
        rest = text[start:]  # a journal, such as the Proceedings of the Royal Society
    if not (found := _NAME.match(rest)):
        return None
    name = re.sub(
        rf"(?: on| in)?[ ,.:]+(?:Vol(?:ume)?|No|Special Issue|(?:{_MONTH})(?! [A-Z]))\b.*",
        "",
        found[0],
    )
    if not _ABBREVIATED.search(name.removesuffix(".")) or re.search(r" [A-Z]\.$", name):
        name = name.removesuffix(".")
    name = _KNOWN.get(name.lower(), name)
    year = re.search(rf"\b{_YEAR}\b", text)
    dated = _EVENT.search(name) or re.match(rf" {_YEAR}\b(?!,? ?[(\d])", rest[found.end() :])
    return f"{name} {year[0]}" if year and dated and not _NOT_A_VENUE.match(name) else name


def same_venue(one: str, other: str) -> bool:
    """Whether two of our names can mean one venue: "TMLR" and its full title, "Phys. Rev. D"."""
    years = set(re.findall(_YEAR, one)), set(re.findall(_YEAR, other))
    if all(years) and years[0] != years[1]:
        return False
    if any((track in one) != (track in other) for track in ("Workshop", "Findings")):
        return False
    short, long = sorted((_significant(one), _significant(other)), key=lambda w: len("".join(w)))
    if len(short) == len(long) and all(map(str.startswith, long, short)):
        return True
    initials = "".join(word[0] for word in long)
    return "".join(short) in (initials, "".join(long), "".join(long).removeprefix("sig"))


def _significant(venue: str) -> list[str]:
    minor = rf"{_PUBLISHER}|\b(?:of|on|in|for|and|[Tt]he)\b"
    return re.findall(r"[^\W\d]+", re.sub(minor, "", venue).lower())
