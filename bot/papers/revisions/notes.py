"""The authors' own note on a revision: what is new in a paper's comment, and how much it weighs."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from bot.papers.revisions.venues import accepted_at
from bot.text.folding import clip, words
from bot.text.sentences import sentences
from bot.text.tex import readable
from storage.records import Paper, Source

MAX_NOTE = 200
_MAX_READ = 1500  # several times what arXiv allows in a comment

_MARKER = re.compile(
    r"(?i)(?:^|(?<=[.;,] ))[(\[]?(?:in )?(?:v\.? ?|version |ver\. ?)(\d\d?)"
    r"(?:[)\]]:?| ?[:,–—-]+|\.(?!\d)|(?= ))(?: |$|(?<=:))"
    r"|(?<= )[(\[]?v(\d\d?)(?::|[)\]]:) ?"
)
_BREAK = re.compile(r"\([^()]*\)|“[^“”]*”|\"[^\"]*\"|(?P<gap>[,;] |;| \| )")
_LINK = re.compile(r"(?i)https?://|www\.|\bgit(?:hub|lab)\.")
# A clause of nothing but these words and numbers describes the file.
_FORMAT = re.compile(
    r"(?i)\d+|(?<![a-z])(?:pages?|pp|pgs?|p|fig\w*|tab(?:le)?s?|refs?|references?|appendi\w+|algorithms?"
    r"|equations?|words|supp\w*|materials?|information|main|text|body|total|bibliography|plots?"
    r"|\w*tex\w?|e?ps|pdf|ams|style|format|files?|colou?r|columns?|double|single|preprint|paper"
    r"|no|one|two|three|four|five|six|seven|eight|nine|ten|and|with|without|plus|in|of|the|an?"
    r"|(?:in|ex)clud\w+|incl|uses|using|now|long|e)\b|[\W_]"
)
_STATUS = re.compile(
    r"(?i)\b(?:accept|submi[ts]|(?:to|will) appear|publi(?:sh|cat)|in press|camera.ready"
    r"|oral\b|spotlight|proceedings|under (?:\w+ )?review|presented (?:at|in|as)"
    r"|conference|workshop|symposium|contribut(?:ed|ion)|corresponding author"
    r"|comments?(?: \w+){0,2} welcome|keywords"
    r"|in progress|project (?:page|web)|(?:code|data\w*)(?: \w+){0,3} available|copyright"
    r"|thesis|(?:tech\w*|invited) (?:report|talk|review)|journal (?:paper|version)|redistribution"
    r"|author(?:'s version| order))|©"
)
_BARE_VERSION = re.compile(
    r"(?i)\b(?:(?:revised|updated|final|new|replaced)(?: and \w+)? (?:version|manuscript)"
    r"|replaced (?:with|by|to)|^(?:revised|updated|revision)$|revision(?= submitted))"
)
_CHANGE = re.compile(
    r"(?i)\b(?:add(?:s|ed|ing|itions?|itional)?|remov(?:e[sd]|al)|delet\w+|dropped|chang\w+"
    r"|revis(?:e[sd]|ions?)|updat\w+|correct(?:s|ed|ing|ions?)|fix(?:e[sd])?|typos?|misprints?"
    r"|errors?|errat\w+|mistakes?|improve(?:s|d|ments?)|expan(?:ds|ded)"
    r"|extended(?! (?:version|abs))|refined|incorporat\w+|(?<!the )previous version"
    r"|clarif\w+|re-?(?:writ|work|organi|structur|fram|plac|titl|name|do|run|comput)\w+|shortened"
    r"|strengthened|weakened|simplified|generali[sz]ed|modifi\w+|unchanged|retract\w+|new|now"
    r"|no longer|version (?:was|had|has|contains|includes))\b"
)

# What a correction may be of without touching the paper's claims.
_SURFACE = (
    r"(?:typo\w*|misprints?|gram+a\w+|spelling|english|language|wording|punctuation|format\w*"
    r"|layout|ref(?:erence)?s?|citations?|bibliograph\w+|affiliations?|acknowledge?ments?|funding"
    r"|grants?|metadata|e-?mails?|address\w*|names?|authors?|title|links?|urls?|\w*tex|captions?"
    r"|labels?|notations?|typesetting|compilation|rendering|cosmetic|stylistic|editorial)"
)
_SLIGHT = re.compile(rf"(?i)\b(?:{_SURFACE}|minor|small|slight\w*|trivial|tiny|polish\w*)\b")
_SUBSTANCE = re.compile(
    r"\b(?i:theorems?|thm|lemmas?|propositions?|corollar\w+|proofs?|results?|conclusions?"
    r"|claims?|experiments?|analys[ie]s|data|bounds?)\b"
)
_FAULT = re.compile(
    r"(?i)\b(?:errors?(?![ -](?:bars?|rates?|bounds?|analys|estimat|correct|budget|term|model))"
    r"|mistake[sn]?|bugs?|flaw(?:s|ed)?|wrong|incorrect\w*|erroneous\w*|invalid|retract\w+"
    r"|erratum|errata|corrigendum|gap in|(?:is|was|are|were) false|(?:not|no longer) holds?"
    r"|not (?:correct|true|valid)|correct(?:s|ed|ing|ions?)|correct (?:an?|the|some)|repair\w+"
    r"|fix(?:e[sd]|ing)?(?![ -](?:point|effect|order|target|budget|param)))\b"
)
# Terms of physics and statistics, and a printer's proofs.
_NO_FAULT = re.compile(
    r"(?i)\b(?:error|self|bias|radiative|loop|order|n+lo|qcd|qed|electroweak|quantum|relativistic"
    r"|size|proof|final)[ -]correct\w+|\bcorrect\w+ (?:the )?(?:journal's|galley|page) proofs"
    r"|\b(?:standard|systematic|statistical|squared?|test|approximation) errors?|\bgauge.fix\w+"
)
_MAJOR_CHANGE = re.compile(
    r"(?i)\b(?:(?:major|substantial|significant|extensive|complete|thorough)(?:ly)? "
    r"(?:re-?(?:vis|writ|work|organi|structur)|chang|updat|expan|exten)\w+"
    r"|(?:conclusions?|results?|claims?|theorems?(?: [\d.]+)?)(?: (?:has|have|is|are|been|now))*"
    r" (?:changed?|revised|reversed|weakened|strengthened|withdrawn|removed)"
    r"|(?:chang|revis|weaken|strengthen)(?:e?s|ed)(?: (?:in|to|the|our|main))* "
    r"(?:conclusions?|results?|claims?|theorems?))\b"
)
_FAULT_IN_CLAIM = re.compile(  # however small the authors call it
    rf"(?i)(?<!cal )\b(?:error|mistake|gap|flaw)s? in (?:\w+ ){{0,2}}{_SUBSTANCE.pattern}"
)
_DENIAL = re.compile(r"(?i)\b(?:no|not|without|nor)\b(?! longer| hold| correct| true| valid)")


class Weight(IntEnum):
    SLIGHT = auto()  # typos, references, layout
    ORDINARY = auto()
    MAJOR = auto()  # a correction, or what the authors call a major revision


class _Clause(NamedTuple):
    gap: str  # the punctuation before it
    text: str
    version: int | None  # as marked by "v2:"

    @property
    def marked(self) -> bool:
        return self.version is not None


def revision_note(old: Paper, new: Paper) -> str | None:
    """Quote what is new in the comment, leaving out page counts, links and venues."""
    if new.withdrawn or not new.comments or new.comments == old.comments:
        return None  # a withdrawal's comment is its reason, which is quoted as that
    said = _run_of_words(readable(old.comments[:_MAX_READ]))
    marked = {clause.version for clause in _clauses(old.comments)}
    fresh: list[_Clause] = []
    in_status = follows = False
    for clause in _clauses(new.comments):
        # What follows a venue in its sentence is most often its place and date.
        in_status = (in_status and clause.gap == ", ") or _is_status(clause.text)
        if clause.version and clause.version <= old.version < new.version:
            wanted = False
        elif _FORMAT.sub("", clause.text) == "" or _run_of_words(clause.text) in said:
            wanted = clause.version not in {None, *marked} and _tells_of_change(clause.text)
        elif in_status or _LINK.search(clause.text):
            wanted = _tells_of_change(_LINK.split(clause.text)[0], beside_a_name=True)
        else:
            # A feed hides the old comment, so only words that speak of a change are surely new.
            wanted = (
                _tells_of_change(clause.text)
                or (follows and clause.gap == ", ")
                or (_is_remark(clause.text) and (old.source is not Source.FEED or clause.marked))
            )
        if wanted:
            fresh.append(clause if follows else clause._replace(gap="; "))
        follows = wanted
    return _quoted(fresh) or None


def _quoted(clauses: list[_Clause]) -> str:
    """Join the clauses and clip them, starting later if the cut would lose a correction."""
    text = "".join(clause.gap + clause.text for clause in clauses)[2:]
    major = [n for n, clause in enumerate(clauses) if weigh(clause.text) is Weight.MAJOR]
    if major and major[0] and weigh(clip(text, MAX_NOTE)) is not Weight.MAJOR:
        return _quoted(clauses[major[0] :])
    return clip(text, MAX_NOTE)


def _clauses(comment: str) -> Iterator[_Clause]:
    parts = _MARKER.split(readable(comment[:_MAX_READ]))
    numbers = [None, *(int(a or b) for a, b in zip(parts[1::3], parts[2::3], strict=True))]
    for version, part in zip(numbers, parts[::3], strict=True):
        gap = "; "
        for sentence in sentences(part, lower_case_starts=True):
            start = 0
            for mark in _BREAK.finditer(f"{sentence};"):
                if mark["gap"]:
                    if text := sentence[start : mark.start()].strip(" .,"):
                        yield _Clause(gap, text, version)
                    start, gap = mark.end(), ", " if mark["gap"] == ", " else "; "
            gap = ". "


def _run_of_words(text: str) -> str:
    """Fold text for comparison, without page counts, which change from version to version."""
    text = re.sub(r"(?i)\d+(?= ?(?:pages?|pp|fig\w*|tables?)\b)", "", text)
    return f" {' '.join(words(text))} "


def _is_status(clause: str) -> bool:
    return bool(_STATUS.search(clause) or accepted_at(clause))


def _is_remark(clause: str) -> bool:
    """Whether it has words of its own, unlike a name, a keyword or "final version"."""
    own = _FORMAT.sub(" ", _BARE_VERSION.sub("", clause)).split()
    return len(own) > 1 and any(map(str.islower, own))


def _tells_of_change(clause: str, beside_a_name: bool = False) -> bool:
    clause = _BARE_VERSION.sub("", clause)
    if beside_a_name:  # New Delhi, Workshop on Climate Change
        clause = re.sub(r"New [A-Z]|(?<= )(?:Errors?|Change|Correct\w+|Extended|Fixed)", "", clause)
    if not _FORMAT.sub("", clause):
        return False
    return bool(_CHANGE.search(clause)) or weigh(clause) is Weight.MAJOR


def weigh(note: str) -> Weight:
    """Return the weight of the note's most serious part."""
    return max(map(_weight, re.split(r"[,;] |\. (?=[A-Z])", note)))


def _weight(clause: str) -> Weight:
    clause = _NO_FAULT.sub("term", clause)
    if denial := _DENIAL.search(clause):  # "no change to the results"
        clause = clause[: denial.start()]
    if _MAJOR_CHANGE.search(clause) or _FAULT_IN_CLAIM.search(clause):
        return Weight.MAJOR
    # "Fixed typos and an error in Lemma 2" is two things, and "typos and references" is not.
    parts = [part for part in re.split(r" (?:and|&|but) ", clause) if not _SLIGHT.search(part)]
    lone_verb = len(parts) == 1 and len(parts[0].split()) == 1 and parts[0] != clause
    if not lone_verb and any(map(_FAULT.search, parts)):
        return Weight.MAJOR
    if _FAULT.search(clause) and any(
        _SUBSTANCE.search(part) and not _CHANGE.search(part) for part in parts
    ):
        return Weight.MAJOR  # "corrected typos and the proof of Lemma 2"
    plain = _BARE_VERSION.sub("", " ".join(parts))
    rest = _FORMAT.sub("", _CHANGE.sub("", plain))
    more = re.search(r"(?i)\b(?:material|appendi|algorithm)", plain)
    return Weight.ORDINARY if (rest or more) and "unchanged" not in clause else Weight.SLIGHT
