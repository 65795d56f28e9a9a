"""Where a paper's authors work, read from the front matter of its page.

Few pages tag their affiliations, so the front matter is read as it is printed: lines of names,
marks and addresses.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from bot.authors.lines import parse_authors
from bot.authors.names import Name
from bot.papers.pages.markup import Element, classes, find_all, tex_of
from bot.text.folding import clip, fold, one_line, words

MOST_TEXT = 60_000  # characters of front matter
LONGEST_LINE = 2000
MOST_AFFILIATIONS = 100
LONGEST_AFFILIATION = 300
LONGEST_NAME = 14  # words
PROSE = 60  # words in lower case, which show a paragraph to be of the body

# In the flattened text, a form feed ends a block, ⟦1⟧ is a mark, ⟦⟧ begins a tagged affiliation,
# and ⟪2⟫ stands for the third author. ⟪⟫ is any other name.
_MARK = re.compile(r"⟦([^⟦⟧]*)⟧")
_NAME_OR_MARK = re.compile(r"⟪(\d*)⟫|⟦([^⟦⟧]*)⟧")
_OWN_SIGNS = dict.fromkeys(map(ord, "⟦⟧⟪⟫\f\n\r"), " ")
_TAGGED = {"ltx_role_affiliation", "ltx_role_address", "ltx_role_institutetext"}
_UNREAD = {
    "ltx_abstract", "ltx_keywords", "ltx_classification", "ltx_figure", "ltx_TOC", "ltx_dates",
    "ltx_note_type", "ltx_note_mark", "ltx_tag", "ltx_contact_name", "ltx_role_orcid",
    "ltx_note_name", "ltx_role_email",
}  # fmt: skip
_AFFILIATION_MACRO = re.compile(r"\\(?:addr(?:ess)?$|\w*(?:affil|institut))", re.IGNORECASE)
_PLAIN_MARK = re.compile(r"(^|[\n\f])\s*\[?(\d{1,2})(?:\]|\. |\) |(?=[A-Z][a-z]))")
_TEX_LENGTH = re.compile(r"\[-?[\d.]{1,5}(?:ex|em|pt|[cm]m)\]")  # left over from a line break
_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_END = re.compile(
    r"(?:(?<=[a-z]{4})|(?<=[A-Z]{2})|(?<=[\d)⟫]))(?<!Natl)\.(?:[\s,;]*\))?\s*(?=[A-Z⟪⟦(])"
    r"|\.\s*(?=[⟪⟦])|,\s*(?=⟪\d*⟫ is )"
)
_CONTACT = re.compile(
    r"\(?(?:\b(?i:e-?mails?\b(?: address\w*)?):?|https?://\S+|www\.\S+|\b\d{4}-\d{4}-\d{4}-\w{4}"
    r"|(?:\{[^{}]{0,200}\}\s?|[^\s⟧⟫@]{0,64})@[\w-]+(?:\.[a-z\d-]+)*)"
)
_IS_WITH = re.compile(r"\b(?:is|are|was|were) (?:\w+ ){0,2}?(?:with|at|from)\b:?")
_ANOTHER = re.compile(r";|,? (?:and )?(?:also (?:with|at)|and with)\b|, and (?=the )")
# The rest of the sentence is no affiliation.
_ASIDE = re.compile(
    r"\b(?:this (?:work|research|study|paper|project)|the work|(?:fund|sponsor)ed|funding|grants?\b"
    r"|support(?:ed)? (?:by|from|in)|thanks?\b|acknowledg|correspond|equal|contribut|independent"
    r"|(?:co-|joint )?first auth|these authors|manuscript|copyright|preprint|submitted|accepted"
    r"|proceedings|conference|(?:project|code)(?: page)?:|(?:\w+ )?(?:member|fellow), ieee).*",
    re.IGNORECASE,
)
_PARTS = re.compile(r",(?! *(?:Inc|Ltd|LLC)\b)| [-–—|/] |\b[a-z]+=")
_CAMPUS = re.compile(r"(University of California)(?:,| -)\s*(?=(?:San|Santa|Los) |[A-Z][a-z]+\b)")
# These three are matched on folded text. An address names its institution by the first, or else
# by the second. The third is only ever a part of one.
_WHOLE = re.compile(
    r"univ(?:ersi|\b)|universid|pol[yi]te[ck]h?n|hochschule|academy of|\bcollege\b(?! of| park)"
    r"|institute? of (?:science and )?technology|\b(?:eth|epfl)\b|^[kt]u |\w tech$|medical school"
)
_BODY = re.compile(
    r"\b(?:in?stitu|lab(?:s?\b|orato)|[cz]ent(?:er|re|ro|rum)\b|hospital|hopital|clinic\b|academ|ecole"
    r"|observato|research\b|foundation|corporation|(?:inc|ltd|llc|gmbh)\b)"
)
_UNIT = re.compile(
    r"(?:the )?(?:dep(?:t|art)|dipart|facul|division|(?:graduate )?school of|.* department$)"
)
_TOWN = re.compile(r"\w+(?: \w+)?, \w+(?: \w+)?")  # and its state
_STATE = re.compile(r"[A-Z]{2}(?: \d{5}\S*)?")
_COUNTRY_PREFIX = re.compile(r"^(?:the |p ?r |(?:people s )?republic of |south (?=korea))")
_STREET = re.compile(r"\d{3}|^\d+\b|\b(?:road|street|avenue|drive|box)\b")


class Affiliations(NamedTuple):
    institutions: tuple[str, ...]  # short names, in the page's order
    addresses: tuple[str, ...]  # with their departments and towns
    by_author: Mapping[str, tuple[str, ...]]  # short names, by the name that the metadata shows


@dataclass
class _Address:
    lines: list[str]
    marks: Sequence[str] = ()
    authors: Sequence[int] = ()  # those that it follows
    certain: bool = False  # its place shows it to be an affiliation, whatever its words
    institutions: list[str] = field(default_factory=list)


def read_affiliations(article: Element, author_line: str) -> Affiliations:
    names = [author.name for author in parse_authors(author_line)]
    text = re.sub(r"\s{2,}", _strongest_break, "".join(_front_matter(article))[:MOST_TEXT])
    text = _PLAIN_MARK.sub(r"\1⟦\2⟧", text)
    text = re.sub(r"⟫(\d(?:,?\d)*)", r"⟫⟦\1⟧", _with_names(text, names))
    addresses, marks = _addresses(text)
    spellings: dict[str, str] = {}
    for one in addresses:
        one.institutions = [spellings.setdefault("".join(words(n)), n) for n in _institutions(one)]
    addresses = [one for one in addresses if one.institutions][: 10 * MOST_AFFILIATIONS]
    by_author = {}
    for place, name in enumerate(names[: 10 * MOST_AFFILIATIONS]):
        its = [one for one in addresses if not marks[place].isdisjoint(one.marks)]
        digits = set("".join(marks[place]))  # 12 may be 1 and 2
        its = its or [one for one in addresses if not digits.isdisjoint(one.marks)]
        its = its or [one for one in addresses if place in one.authors]
        if found := tuple(dict.fromkeys(each for one in its for each in one.institutions)):
            by_author[name.display] = found[:5]
    printed = (clip(", ".join(one.lines), LONGEST_AFFILIATION) for one in addresses)
    return Affiliations(
        tuple(spellings.values())[:MOST_AFFILIATIONS],
        tuple(dict.fromkeys(printed))[:MOST_AFFILIATIONS],
        by_author,
    )


def _strongest_break(spaces: re.Match[str]) -> str:
    """Shorten a run of white space, over which the patterns here would take quadratic time."""
    return next((sign for sign in "\f\n" if sign in spaces[0]), " ")


def _front_matter(article: Element) -> Iterator[str]:
    """Yield the text before the abstract, and any author block or note up to the first section."""
    in_body = False
    for child in article.iterchildren("*"):
        if child.tag == "section":
            notes = find_all(child, "ltx_role_footnotetext")
            yield from (f"\f{_flat(note)}" for note in notes)
            break
        if "ltx_title" in classes(child):
            notes = find_all(child, "ltx_note") + find_all(child, "ltx_pubnote")
            yield from (f"\f{_flat(note)}" for note in notes)
        elif {"ltx_authors", "ltx_note", "ltx_pubnotes"}.intersection(classes(child)):
            yield f"\f{_flat(child)}"
        elif not in_body:
            text = _flat(child)
            is_prose = sum(word.islower() for word in text.split()) > PROSE
            in_body = text.strip().lower().startswith("abstract") or is_prose
            yield "" if in_body else f"\f{text}"


def _flat(element: Element) -> str:
    names = set(classes(element))
    if not isinstance(element.tag, str) or names & _UNREAD:
        return ""
    if element.tag == "br":
        return "\n"
    if element.tag == "math":
        tex = tex_of(element).translate(_OWN_SIGNS)
        return f"⟦{tex}⟧" if re.match(r"[{}\\, ]*\^|\\d?dag|\\star|\\ast|\*", tex) else ""
    text = (element.text or "").translate(_OWN_SIGNS)
    for child in element:
        text += _flat(child) + (child.tail or "").translate(_OWN_SIGNS)
    if element.tag == "sup":
        return text if "⟦" in text else f"⟦{text}⟧"
    if "ltx_ERROR" in names:  # a macro that the converter did not know
        if _AFFILIATION_MACRO.match(text):
            return "\f⟦⟧"
        return "\f⟪⟫" if text.lower() in ("\\and", "\\name", "\\fnm") else " "
    if "ltx_personname" in names:
        return "\f⟪⟫" + re.sub(r"\s&(?=\w)", "\f⟪⟫", text.lstrip())
    if "ltx_author_notes" in names:
        # Springer's marks are printed twice over: 1122 is 1 and 2.
        if digits := re.match(r"[\d\s,]+(?![^\f])", text):
            marks = re.findall(r"(\d\d?)\1", re.sub(r"\D", "", digits[0]))
            return f"\f⟪⟫⟦{','.join(marks)}⟧\f{text[digits.end() :]}"
        return f"\f{text}\f"
    if "ltx_note" in names:
        mark = "".join(one.text or "" for one in element.findall("sup")[:1]).translate(_OWN_SIGNS)
        if names & _TAGGED:
            return f"\f⟦{mark}⟧{text}\f"
        return "" if "ltx_role_footnotemark" in names else f"\f{text}\f"
    if "ltx_pubnote" in names:  # the others name the journal or the conference
        return f"\f{text}\f" if "ltx_role_thanks" in names else ""
    if names & _TAGGED:
        return f"\f⟦⟧{text}\f"
    if any(name.startswith("ltx_affiliation_") for name in names):
        return f"{text}, "
    if "ltx_contact" in names:
        return f"\f{text}\f"
    return f"{text}\n" if element.tag in ("p", "div") or names & {"ltx_p", "ltx_td"} else text


def _with_names(text: str, names: Sequence[Name]) -> str:
    """Replace each author's name, written out or with initials, by its place in the list."""
    by_surname = defaultdict(list)
    for place, name in enumerate(names):
        if name.given:
            by_surname[name.parts[-1]].append(place)
    found = list(_WORD.finditer(text))
    folded = [fold(word[0]) for word in found]
    pieces, done = [], 0
    for last, surname in enumerate(folded):
        for first in range(max(last - 4, 0), last) if surname in by_surname else ():
            start, end, given = found[first].start(), found[last].end(), folded[first]
            if start < done or not re.fullmatch(r"[^\n\f,;⟦⟧\d]+", text[start:end]):
                continue
            places = [
                place
                for place in by_surname[surname]
                if given in (names[place].given[0], names[place].given[0][0])
                and all(len(w) == 1 or w in names[place].parts for w in folded[first:last])
            ]
            if places:
                pieces += [text[done:start], f"⟪{places[0]}⟫" if len(places) == 1 else "⟪⟫"]
                done = end
    return "".join(pieces) + text[done:]


def _lines(text: str) -> Iterator[str]:
    """Yield each line and sentence. An empty one ends an address."""
    for block in text.split("\f"):
        block = re.sub(r"\n\s*(?=(?:of|and|for|at) [^⟪])|(?<= of)\s*\n|(?<= and)\s*\n", " ", block)
        block = re.sub(r"⟦⟧\s*", "⟦⟧", block).replace("⟧⟦", ",")
        for line in block.split("\n"):
            bare = _CONTACT.sub(" ", line[:LONGEST_LINE])
            for sentence in _SENTENCE_END.sub("\n\n", bare).split("\n") if line.strip() else ():
                yield sentence.strip()
        yield ""


def _addresses(text: str) -> tuple[list[_Address], defaultdict[int, set[str]]]:
    """Return what may be affiliations, and the marks beside each author."""
    found: list[_Address] = []
    marks: defaultdict[int, set[str]] = defaultdict(set)
    run: list[int] = []  # the latest authors to be named together
    current: _Address | None = None
    since_names = 0  # the number of addresses that were found before them
    after_names = has_address = False
    for line in _lines(text):
        if prose := _IS_WITH.search(line):
            who = [int(place) for place in re.findall(r"⟪(\d+)⟫", line[: prose.start()])]
            is_person = re.search(r"⟪|authors?\b|[A-Z]\w+\W*$", line[: prose.start()])
            current = _Address([_clean(line[prose.end() :])], (), who, bool(is_person))
            found += [current] if is_person else []
        elif line.startswith("⟦") and not re.match(r"⟦[^⟧]*⟧[\s,]*⟪", line):
            pieces = _MARK.split(line)
            for mark, piece in zip(pieces[1::2], pieces[2::2], strict=True):
                its, piece = _marks(mark), _clean(piece)
                if not its and len(found) > since_names and _continues(found[-1], piece):
                    (current := found[-1]).lines.append(piece)
                else:
                    found.append(current := _Address([piece], its, () if its else run, True))
            has_address = True
        elif "⟪" in line or (after_names and "⟦" in line and not _kind(line)):
            current, after_names, since_names = None, True, len(found)
            for place, mark in _NAME_OR_MARK.findall(_ASIDE.sub("", line)):
                if place:
                    run, has_address = [*([] if has_address else run), int(place)], False
                elif run:
                    marks[run[-1]].update(_marks(mark))
            if _kind(rest := _clean(line.rpartition("⟫")[2])):
                label = _marks("".join(_MARK.findall(line)[-1:]))
                found.append(current := _Address([rest], label, run))
            continue
        elif not (cleaned := _clean(line)):
            current = None
            if line.strip(" ,()"):  # an e-mail address or a remark
                continue
        elif current:
            current.lines.append(cleaned)
        else:
            found.append(current := _Address([cleaned], (), run, after_names))
            has_address = has_address or after_names or _kind(cleaned)
        after_names = False
    return found, marks


def _continues(address: _Address, line: str) -> bool:
    """Whether a tagged line belongs to the address before it. Current pages tag each line."""
    last = address.lines[-1]
    if not last or _ends_in_region(last):
        return False
    is_place = _TOWN.fullmatch(line) or _ends_in_region(line) or _STREET.search(fold(line))
    if is_place and not _kind(line):
        return True
    is_unit = _is_subject(last) and _WHOLE.search(fold(line))
    return not _kind(last) and bool(is_unit or _UNIT.match(fold(last.rpartition(", ")[2])))


def _is_subject(text: str) -> bool:
    return " of " not in text and fold(text).endswith(("engineering", "science", "sciences"))


def _ends_in_region(line: str) -> bool:
    part = line.rpartition(",")[2].strip()
    return _is_country(part) or ("," in line and bool(_STATE.fullmatch(part)))


def _is_country(part: str) -> bool:
    return _COUNTRY_PREFIX.sub("", " ".join(words(part))) in _countries()


@cache
def _countries() -> frozenset[str]:
    rows = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text("utf-8").splitlines()
    names = (row[3:].partition("(")[0] for row in rows if not row.startswith("#"))
    return frozenset(" ".join(words(name)) for name in (*names, "USA", "UK", "United Kingdom"))


def _marks(text: str) -> list[str]:
    text = re.sub(r"\\(?:text|math)\w+|\\rm", "", text).replace("∗", "*")
    text = text.replace("\\ddagger", "‡").replace("\\dagger", "†")
    return re.findall(r"\d+|\\[a-z]+|[^\s,{}^\\()]", text)


def _clean(text: str) -> str:
    text = _NAME_OR_MARK.sub(" ", _TEX_LENGTH.sub("", _ASIDE.sub("", text)))
    return one_line(text).strip(" ,;:.*∗†‡([{}|")


def _kind(text: str) -> bool:
    return bool(_WHOLE.search(text := fold(text)) or _BODY.search(text))


def _institutions(address: _Address) -> Iterator[str]:
    """Yield the institutions in an address, without their departments, towns and countries."""
    for one in _ANOTHER.split(_CAMPUS.sub(r"\1 ", "\n".join(address.lines))):
        lines = [list(filter(None, map(_short, _PARTS.split(line)))) for line in one.split("\n")]
        parts = [part for line in lines for part in line]
        parts = [each for part in parts for each in _apart(part)]
        whole = [part for part in parts if _WHOLE.search(fold(part))]
        others = [part for part in parts if not (_UNIT.match(fold(part)) or _is_country(part))]
        if whole:
            # A laboratory before a university is its own. One on a later line is another body.
            later = others[others.index(whole[0]) :] if whole[0] in others else []
            firsts = [line[0] for line in lines if line]
            yield from (p for p in parts if p in whole or (p in later and p in firsts and _kind(p)))
        elif bodies := [part for part in others if _kind(part)]:
            yield bodies[-1]
        # After a department comes its institution, unless that is the rest of its name.
        elif address.certain and others and (others == parts or not _is_subject(others[0])):
            yield others[0]
        address.certain = False


def _apart(part: str) -> list[str]:
    """Split "Harbour University and Reef University", but not "Science and Technology"."""
    pieces = part.split(" and ")
    return pieces if all(_WHOLE.search(fold(piece)) for piece in pieces) else [part]


def _short(part: str) -> str:
    """Return a part of an address as a name, or nothing if it is prose, a street or a number."""
    part = re.sub(r"\([^()]*(?:\)|$)|(?<=[a-z])- (?![au]nd )(?=[a-z])", "", part)
    part = re.sub(r" [A-Z]{2} \d{5}.*", "", part) if _kind(part) else part
    if _UNIT.search(fold(part)):  # Department of Physics at the University of Bath
        part = re.split(r" (?:at|of the) (?=.*Univ)", part)[-1]
    part = re.sub(r"^(?:\W|(?:and|also|with|the|The)\b)+|(?:[\s.,:;&*)]|\band\b)+$", "", part)
    found = part.split()
    is_prose = sum(word.islower() and len(word) > 3 for word in found) > max(2, len(found) / 3)
    if len(found) > LONGEST_NAME or is_prose or _STREET.search(fold(part)) or "\\" in part:
        return ""
    return " ".join(found) if sum(map(str.isalpha, part)) > 1 and len(part) < 120 else ""
