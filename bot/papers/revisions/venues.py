"""Where a paper was accepted, as its comments or journal reference say. In doubt, nowhere."""

import re
from collections.abc import Iterator

from bot.papers.revisions.journals import PUBLISHER, is_journal, is_listed, spaced
from bot.papers.revisions.venue_names import (
    ABBREVIATED,
    ASIDE,
    DECORATION,
    EDITION,
    KNOWN,
    MONTH,
    NAME,
    OTHER_WORK,
    OUTLET,
    WORKSHOP,
    is_known,
    venue_name,
    without_lead,
)
from bot.text.folding import one_line
from bot.text.sentences import JOURNAL_WORD
from bot.text.tex import readable

_MAX_READ = 1500  # several times what arXiv allows in a comment; bounds the patterns' work

_CUE = re.compile(
    r"(?i)\b(?:accept(?:ed)?|to appear|appear(?:s|ed|ing)|will appear|published|presented"
    r"|forthcoming|in press|in print|camera[ -]ready)\b"
    r"(?:[ ,]+(?:and|to be|be|for|as|an?|with|presented|presentation|print"
    r"|(?!(?-i:Publications))pub\w+"
    r"|presentation/publication|inclusion|oral|poster|spotlight|highlight|full|long|short|regular"
    r"|conference(?= paper| publication| article)|research(?= paper| article)"
    r"|paper|article|talk|version|manuscript"
    r"|to appear|\(\w+\))(?![\w&-]))*"
    r"(?:[ :,]+(?:at|to|in|by|on|into|of)\b)?"
)
_TRAILING = re.compile(
    rf"(?:^|, |: |\()(?=[A-Z]\w*[A-Z&.]|\w+ (?:\w+ |& )?[A-Z]|Nature|Science|Icarus)"
    rf"({NAME.pattern}(?:,? \d{{4}})?)(?: \(\d{{4}}\))?(?:,| [-–])? ?\(?"
    r"(?i:accepted(?: for publication| version)?|in press|in print|to appear|to be published"
    r"|published(?: version)?|forthcoming|camera.ready(?: version)?)$"
)
# A volume and a page: "79, 034012 (2009)", "79:034012,2009", "2008, Vol. 52".
_NUMBERS = re.compile(
    r"(?i)[ ,.]*(?:\(?\d{4}\)?[ ,]+)?(?:vol(?:ume|\.)? ?\d"
    r"|\d+(?: ?\(\d+\)[ ,:]*|[,:] ?| )[A-Z]?\d+\b(?! ?(?:pages|fig|tab)))"
)
_OWN_VERSION = re.compile(
    r"(?i)(?:^|[,:] )(?:(?:final|revised|much|slightly|and|substantially|significantly) )*"
    r"(?:journal|extended|expanded|longer|shorte\w+)(?: and \w+)? version,? (?:as |to be )?$"
)
_DISTINCTION = re.compile(
    r"(?i)(?<!not an )(?<!not )\b(?:oral|spotlight)\b(?! (?:histor|cancer|health))"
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


def accepted_at(comments: str, journal_ref: str = "") -> str | None:
    """Return the venue's short name, such as "ICML 2026", "ACL 2026 Findings" or "Phys. Rev. D"."""
    return _from_comments(_plain(comments)) or _from_reference(_plain(journal_ref))


def distinction(comments: str) -> str | None:
    """Return "oral" or "spotlight", where it is said of the paper's own acceptance."""
    text = _plain(comments)
    if _from_comments(text):
        for sentence in _sentences(text):
            if found := _DISTINCTION.search(OTHER_WORK.split(sentence)[0]):
                return found[0].lower()
    return None


def _plain(text: str) -> str:
    text = re.sub(r"(?<= in )at https?://\S+", "", text[:_MAX_READ])  # as the IMS's journals write
    unlinked = re.sub(r"(?:https?://|www\.)\S+", ";", text)
    unlinked = re.sub(
        r"(?:(?<=ApJ )|(?<=Journal ))(?:letters?|supplements?)\b", lambda m: m[0].title(), unlinked
    )
    return one_line(spaced(readable(unlinked).replace("~", " ")))


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for stop in re.finditer(r"[;!|]|\. ", text):
        if stop[0] != ". " or _ends(text[start : stop.start()], text[stop.end() :]):
            shortened = stop[0] == ". " and ABBREVIATED.search(text, start, stop.start())
            yield text[start : stop.start() + bool(shortened)].strip()
            start = stop.end()
    yield text[start:].strip()


def _ends(before: str, after: str) -> bool:
    """Whether the full stop between the two ends a sentence, which after "Lett." it may not."""
    if not ABBREVIATED.search(before):
        # Any short word between abbreviations is one too: "Phys. Atom. Nucl."
        inside = re.search(r"\. [A-Z][a-z]{1,7}$", before) and re.match(rf"{JOURNAL_WORD}\.", after)
        return not inside
    if re.match(rf"(?:{JOURNAL_WORD}|[A-Z]|Letters?|Supplement|Series|Rapid)\b", after):
        return False
    if re.match(r"(?:The|This|We|[A-Z][a-z]+ (?!of|and|in|on|for|to|acc|pub|vol)[a-z]+)\b", after):
        return True
    last = re.search(rf"(?:{NAME.pattern})$", before[-60:])
    return bool(last and is_listed(re.sub(r".* (?:in|for) ", "", last[0])) and after[:1].isupper())


def _from_comments(text: str) -> str | None:
    sentences = list(_sentences(text))
    for sentence in sentences:
        for cue in _CUE.finditer(sentence):
            before = sentence[: cue.start()]
            after = _PENDING.split(sentence[cue.end() :])[0]
            if _DENIED.search(before) or _is_other_work(before, cue[0], after):
                break
            if _HEDGED.search(cue[0]) or _HEDGED.match(after):
                break
            if "presented" in cue[0].lower() and not (
                EDITION.search(after) or OUTLET.search(after)
            ):
                continue  # "the method presented in Quill et al."
            ends = re.match(
                rf"$|[,.)]| \(?(?:\d\d?\b|\d{{4}}(?! [A-Z])|(?:\d{{4}} )?(?:{MONTH}))| \(", after
            )
            trailing = _TRAILING.search(before + re.sub(" on$", "", cue[0])) if ends else None
            if venue := venue_name(trailing[1] if trailing else after, before.rpartition(",")[2]):
                return venue
    # A venue named with no verb counts, unless anything in the comment casts doubt on it.
    if _PENDING.search(text):
        return None
    return next(filter(None, map(_named_alone, sentences)), None)


def _is_other_work(before: str, cue: str, after: str) -> bool:
    """Whether the acceptance is another paper's. In journals, a "longer version" is this one."""
    if not OTHER_WORK.search(before):
        return False
    own = _OWN_VERSION.search(before)
    if own and "journal" in own[0].lower() and not OTHER_WORK.search(before[: own.start()]):
        return False
    coming = before.endswith(", ") and re.match(r"(?i)accepted|to appear", cue)
    reply = re.search(r"(?i)(?:comment|reply) (?:on|to)|supplement|appendi", before)
    return not ((own or coming) and not reply and is_journal(venue_name(after) or ""))


def _named_alone(sentence: str) -> str | None:
    """Find a venue that is named with no verb, as in "12 pages, ICML 2026"."""
    if OTHER_WORK.search(sentence) or re.search(
        r"(?i)\b(?:challenge|competition|shared task|report|style|format|template|not\b|condition)",
        sentence,
    ):
        return None
    # An acronym just before a conference may be one of its workshops, so they stay one clause.
    for clause in re.finditer(r"(?: ?[A-Z]{4,},(?= [A-Z]))?[^,]+", sentence):
        words = ASIDE.split(clause[0])[0].strip()
        edition = EDITION.search(words)
        if edition and (edition["year"] or is_known(edition) or re.search("['’]", edition[0])):
            rest = re.sub(r"\S+ [Tt]rack", "", words.split(": Proc")[0].replace(edition[0], " "))
            alone = not DECORATION.sub("", rest)
            if alone or (WORKSHOP.search(words) and re.match(r"[A-Z\d]", words)):
                return venue_name(sentence[clause.start() :], sentence)
        if words in KNOWN.values():
            return venue_name(sentence[clause.start() :], sentence)
        name = NAME.match(without_lead(words))
        if name and is_journal(name[0]) and _is_cited(sentence, name[0]):
            return venue_name(sentence[clause.start() :])
        if name and " " in name[0] and OUTLET.search(name[0]):
            return venue_name(sentence[clause.start() :], sentence)
    return None


def _is_cited(sentence: str, journal: str) -> bool:
    """Whether the journal stands with this paper's volume and page, or as in "JHEP version"."""
    before, _, after = sentence.partition(journal)
    if re.search(r"(?i)\b(?:see|cf|et al|by|refs?|cit\w+)\b|[\"“]|\b(?-i:[A-Z])\. ", before):
        return False
    return bool(_NUMBERS.match(after) or after.startswith(" version"))


def _from_reference(text: str) -> str | None:
    if _PENDING.search(text):
        return None
    if _CUE.match(text):
        return _from_comments(text)
    # A whole citation opens with authors or a title, so only a name before numbers is trusted.
    name = NAME.match(rest := without_lead(text))
    numbers = rf"(?i)[ ,.]*(?:$|\(?\d|vol|pages|pp|\([\w-]+\)|{MONTH}|{PUBLISHER})"
    numbered = name and re.match(numbers, rest[name.end() :])
    return venue_name(text) if numbered or EDITION.search(text) else None
