"""Whether a comment or an abstract says that this very version is withdrawn."""

import re

_STUB_LENGTH = 400
_NOUN = r"(?:paper|article|manuscript|pre-?print|e-?print|submission|work|draft|version|note|study)"
_THIS = rf"(?:this|the|our|my) (?:(?:current|present|arxiv|entire) )?{_NOUN}"
_GONE = r"(?:withdrawn|retracted)"
_FILLER = r"(?:(?:now|hereby|been|being|(?!previous|former|initial|original|partial)\w+ly) )*"
_IS = rf"(?:is|has|have|was|had to be|has to be|needs? to be|should be|must be|will be) {_FILLER}"
_REASON = (
    r"(?:by|due|because|owing|for|as|since|pending|to|at|after|following|until|on|upon"
    r"|in (?:favou?r|light|view|order))"
)
_OPENING = r"^\W*(?:\d+ \w+, )*"

_NOTICE = re.compile(
    "|".join(
        [
            # Not "an earlier version of this paper was withdrawn".
            rf"(?<!of )\b{_THIS}(?: of {_THIS})?(?: \([^()]*\))? (?:{_IS})?{_GONE}",
            rf"{_OPENING}(?:this|it) {_IS}{_GONE}",
            rf"\b{_THIS} (?:has|contains|involves) [^,]{{1,80}},? and {_IS}{_GONE}",
            rf"{_OPENING}(?:{_NOUN} (?:{_IS})?)?{_FILLER}{_GONE}(?= ?[^\w ]|$| {_REASON}\b| from)",
            rf"{_OPENING}(?:request(?:ing)? (?:for )?)?withdrawal"
            r"(?= ?[:,-]|$| (?:due|because|owing|request|reason|notice))",
            rf"(?:{_OPENING}|request(?:s|ed|ing)? (?:the |a |for )?)withdrawal of {_THIS}",
            rf"\b(?:withdraw|withdraws|withdrawing|retract|(?:have|has) {_GONE}) {_THIS}\b",
            r"\b(?:we|i|authors?) (?:[a-z]+ ){0,4}withdraw(?:s|n|ing)? it\b",
        ]
    )
)
_DENIED = re.compile(r"\b(?:not|never|no longer|if|previously)\b(?: \w+){0,3} ?$")
_FROM_ELSEWHERE = re.compile(
    r"(?: by (?:the )?\w+)? from (?!(?:the )?(?:arxiv|archive|circulation|public\b))"
)
_REINSTATED = re.compile(
    r"\breinstated\b|\bnow (?:been )?(?:fixed|corrected|repaired|restored)\b(?! in arxiv)"
    r"|\bthis (?:new |revised )?version (?:fixes|corrects|restores|repairs)"
    r"|\b(?:fixed|corrected) in this version"
)
_CLAUSE_END = re.compile(r"[.;!](?: |$)|(?<=note):")
_VERSION_LABEL = re.compile(r"\W*(?:v|version )(\d{1,4})\b[\s:,)\]-]*")


def says_withdrawn(version: int, comments: str, abstract: str) -> bool:
    # A long abstract may be about withdrawal as a topic, so only its first sentence counts.
    opening = abstract if len(abstract) <= _STUB_LENGTH else abstract.partition(". ")[0]
    return _is_notice(comments, version) or _is_notice(opening, version)


def _is_notice(text: str, version: int) -> bool:
    text = text[:2000].lower()
    if "withdraw" not in text and "retract" not in text:
        return False
    withdrawn, about = False, version
    for clause in _CLAUSE_END.split(text):
        # Comments are often a log: "v2: withdrawn. v3: new proof".
        if label := _VERSION_LABEL.match(clause):
            about = int(label[1])
            clause = re.sub(rf"^{_IS}", "", clause[label.end() :])
        notice = _NOTICE.search(clause)
        if notice and (about == version or (not label and "this " in notice[0])):
            before, after = clause[: notice.start()], clause[notice.end() :]
            withdrawn |= not _DENIED.search(before) and not _FROM_ELSEWHERE.match(after)
        if _REINSTATED.search(clause):
            withdrawn = False
    return withdrawn
