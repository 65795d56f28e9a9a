"""The sentence of an abstract that best stands under its title: quoted, never generated."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter

from bot.papers.quoting import MACRO, SELF, heading, shortened, standalone, without_macros
from bot.text.folding import words
from bot.text.sentences import sentences
from bot.text.tex import readable

MAX_GIST = 320
_MAX_READ = 6000  # three times what arXiv allows in an abstract
_BRIEF = 200  # characters of an abstract
_EASY_WORDS = 28
_LEAST_NEW = 7  # words that a gist adds to the title
_LEAST_SCORE = 2  # below it, a sentence is background or a detail
_FLAWED = 5

_WE = rf"(?:\bwe|\b(?-i:I)|{SELF.pattern[4:]})(?: [\w,]+){{0,3}}? "
# What a sentence claims, and what that is worth. The first that fits counts.
_CLAIMS = [
    (worth, re.compile(cue, re.IGNORECASE))
    for worth, cue in (
        (
            5.5,
            _WE + r"(?:(?:show|find|demonstrate|establish|discover|reveal|conclude|argue|observe"
            r"|confirm)(?:s|n|e?d)?(?:,[^,]+,| \w+ly| here)? that|found that|prove[sd]?)\b"
            r"|\bit is (?:shown|proved|found|demonstrated) that"
            r"|\bour (?:main|key|central) (?:result|finding|theorem)",
        ),
        (4, _WE + r"(?:propos|introduc|present|develop|report|unveil|contribut)(?:e?s?|ed)\b"),
        (
            4.5,
            r"\b(?:results?|analys[ie]s|findings|simulations?|observations|calculations|data"
            r"|measurements|experiments)(?: \w+)? (?:show|reveal|indicate|suggest|imply)s? that",
        ),
        (
            3,
            _WE + r"(?:show|demonstrate|establish|derive|design|construct|build|find|found|discover"
            r"|provide|give|describe|obtain|identify|reveal|release|offer|create|devise|extend"
            r"|characteri[sz]e|formulate|solve|measure|detect|determine|classify|compute|calculate"
            r"|generali[sz]e|achieve|predict)(?:s|e?d)?\b"
            r"|\bour (?:main|key|central) (?:contribution|idea|insight)"
            r"|\b(?:is|are) (?:proposed|presented|introduced|reported|derived|obtained"
            r"|(?:found|shown) to)\b",
        ),
        (
            2,
            _WE + r"(?:stud(?:y|ie)|investigate|explore|examine|analy[sz]e|addresse?|evaluate"
            r"|consider|conduct|survey|review|compare|perform|tackle|discusse?)(?:s|e?d)?\b",
        ),
        (1.4, rf"\b(?:we|our)\b|{SELF.pattern[4:]}"),
    )
]
_THING = (
    r"(?:method|approach|model|framework|algorithm|system|technique|scheme|architecture|dataset"
    r"|benchmark|problem|task|issue|gap|challenge|latter|former|effect|phenomenon|theory|idea)s?"
)
_UNTOLD = (
    r"(?:results|problems|contributions|aspects|characteristics|criteria|questions|components"
    r"|challenges|factors|findings|insights|properties|innovations|modules|limitations|issues"
    r"|ideas|advantages|observations|principles|stages|steps|parts|ways)"
)
# Each kind of flaw, and what it costs.
_FLAWS = [
    (cost, re.compile(cue, re.IGNORECASE))
    for cost, cue in (
        # It needs an earlier sentence: for its subject, for something else, or perhaps.
        (
            6,
            r"^(?:this|these|those|that|such|they|their|its|both|each|other|another|one of"
            r"|for (?:both|each|either|all)(?=,)"
            r"|(?:all|some|most|none|many) of (?:these|them)|it(?! (?:is|was|has been|turns) \w+ "
            r"(?:that|how|to)))\b|\b(?:that|how|why) (?:it|its|they|their|both)\b"
            r"|^(?:\w+ ){1,3}(?:it|its|them|their)\b",
        ),
        (
            8,
            r"^(?:(?! and |; |, (?:which|where) ).){0,130}?\b(?:this|these|such(?! as| that)"
            rf"|the (?:above|aforementioned|latter|former|resulting|resultant)|above {_THING})\b",
        ),
        (1.8, r"\b(?:this|these|such(?! as| that)|the same)\b|^(?:\S+ ){0,10}(?:them|their)\b"),
        (
            2,
            rf"\b(?:the|our) (?:proposed|new|{_THING}\b(?! of| that| for))"
            r"|\b(?:that|of) our\b|\bthe (?:first )?(?:two|three|four|other)\b(?!-)"
            rf"|\bthe (?:first|second) {_THING} (?:is|has)\b|^\w+ the (?:first|second|third) \w+,",
        ),
        # It announces something, and does not say it.
        (2.5, r"[?:]$|\bthe following\b|\b(?:two|three|four)-?fold\b|\bas follows|: \(?[1i]\)"),
        (5, r": \(?[1i]\)(?!.*\b(?:2|ii)\))"),  # a list that goes on in the next sentence
        (
            7,
            rf"^(?!.* that ).*\b(?:some|several|two|three|four|five) (?:[\w-]+ ){{0,2}}{_UNTOLD}"
            r"(?: [\w-]+,?){0,7}\.$",
        ),
        (
            3,
            r"\b(?:perform|conduct|run|carr(?:y|ie))(?:s|e?d)? (?:\S+ ){0,5}(?:experiments"
            r"|evaluations?)\b(?!.* that )|\bfuture (?:work|research|directions)\b"
            r"|\bvaluable (?:insights?|resources?)\b|\bwe hope\b",
        ),
        (
            2,
            r"\b(?:experiments|benchmarks|baselines|effectiveness|efficacy|superiority"
            r"|extensive|state.of.the.art results)\b",
        ),
        (8, r"https?://|www\.|\b(?:code|data\w*)\b.{0,40}\bavailable\b|\bwithdrawn\b"),
        # It only boasts.
        (5, r"^(?!.*(?:\bwe\b|\d)).*\b(?:outperform|superior|state.of.the.art|surpass)"),
        # It is about other work.
        (2.5, r"^(?:\w+ )?(?:existing|previous|prior|current|conventional|traditional|let)\b"),
        (3, r"^(?!.*\b[Ww]e\b).*\b(?:is|are) (?:an? )?(?:important|crucial|essential)\b"),
        (1.5, r"\b(?:previous|earlier|recent|prior|companion) (?:paper|work|stud\w+), we\b"),
    )
]
_AFTERTHOUGHT = re.compile(
    r"(?i)^(?:finally|further|moreover|additionally|in addition|besides|lastly|second|third|next"
    r"|then|also|specifically|as an? (?:appl|by|coroll))|\bwe (?:also|further|then|additionally)\b"
    r"|\b(?:is|are) also\b"
)
_FIGURE = re.compile(r"\d ?(?:%|×|x\b|times\b|-fold|σ|points\b)|±|\bfactor of \d")
_OUTCOME = re.compile(
    r"\b(?:achiev|reduc|improv|outperform|surpass|reach|match|increas|boost|cut|yield|exceed"
    r"|attain|deliver)(?:e?s|e|ed|ing)?\b"
)
_ABBREVIATED = re.compile(r" \(([A-Z][\w-]*[A-Z])s?\)")
_SAYS_HOW = re.compile(r"\b(?:by \w+ing|using|via|based on|which)\b|, an? .* that\b")
_INTRODUCED = (
    re.compile(r"\(([A-Z][\w-]*[A-Z])s?\)"),
    re.compile(
        r"\b(?:propos|introduc|present|develop|call|nam|term|dubb)(?:e?s?|ed) "
        r"([A-Z][\w-]+)(?=[,:.]| \()"
    ),
    re.compile(r"(?<![\w'’.-])([B-HJ-Z])(?![\w-])"),
)
_TERM = re.compile(r"[A-Z](?:[\w-]*\w)?(?<![A-Z]s)|[A-Z]+(?=s\b)")
_EMPTY_WORDS = frozenset(
    words(
        """a an the of in on for to and or with by from as at that which is are be we our this its
        it can new novel paper work propose present introduce study investigate show report develop
        method approach framework model based using via called named results analysis problem"""
    )
)
# Praise and padding, which tell a reader of the title nothing more.
_PADDING = """aim designed specifically comprehensive effective efficient robust simple innovative
    advanced powerful first improve enhance enable leverage systematically evaluate assess measure
    ability capability performance benchmark dataset system technique strategy pipeline paradigm
    task large language LLMs address achieve provide explore towards through across various"""


@lru_cache(maxsize=4096)  # a paper is shown to many destinations
def gist(abstract: str, title: str = "") -> str:
    """Return the best sentence that says something, cut to MAX_GIST, or "" if none does.

    A sentence says something if it is about the paper, stands alone and adds to the title.
    """
    text, title = abstract[:_MAX_READ], readable(title)
    scored = sorted(_scored(text, title), key=itemgetter(0), reverse=True)
    if len(readable(text)) <= _BRIEF:  # it has no room for padding, and little to choose from
        _, best = max(scored, key=lambda each: each[0] - _flaws(each[1]), default=(0, ""))
        best = best if _new_words(best, title) else ""
    else:
        best = _most_telling(scored, title)
    return shortened(without_macros(best), MAX_GIST)


def _most_telling(scored: Iterable[tuple[float, str]], title: str) -> str:
    """Return the best sentence once its flaws are counted, if any is good enough."""
    best, to_beat = "", _LEAST_SCORE - 1e-9  # the least itself will do
    for score, sentence in scored:
        # Flaws are slow to find, so a sentence that cannot win even without them is passed over.
        if score <= to_beat or (flaws := _flaws(sentence)) >= _FLAWED:
            continue
        if score - flaws > to_beat and _new_words(sentence, title) >= _LEAST_NEW:
            best, to_beat = sentence, score - flaws
    return best


def _new_words(sentence: str, title: str) -> int:
    """Count the words that it adds to the title. Spelling out an abbreviation adds none."""
    known = _stems(f"{title} {_PADDING}")
    for found in _ABBREVIATED.finditer(sentence):
        spelt = sentence[: found.start()].split()[-sum(map(str.isupper, found[1])) :]
        known |= _stems(" ".join([found[1], *(spelt if found[1] in title else ())]))
    return len(_stems(sentence) - known)


def _scored(abstract: str, title: str) -> Iterator[tuple[float, str]]:
    """Score each sentence, apart from its flaws. Run `benchmarks.gists` after changing a weight."""
    originals = [readable(sentence) for sentence in sentences(abstract)]
    counts = Counter(stem for sentence in originals for stem in sorted(_stems(sentence)))
    # With no title, the words that recur most stand in for it.
    in_title = _stems(title) or {stem for stem, count in counts.most_common(6) if count > 2}
    recurring = {stem for stem, count in counts.items() if count > 1}
    name = found[1] if (found := re.match(r"(\S+): ", title)) else ""  # of the paper's method
    part = None
    terms: set[str] = set()  # abbreviations, names and symbols that a sentence has brought in
    claimed = False
    for position, original in enumerate(originals):
        part = heading(original) or part
        if sentence := standalone(original, bool(title)):
            worth = _worth(sentence, part)
            # Once the background is over, a sentence needs no "we" to be about the paper's work.
            measured = claimed and bool(_FIGURE.search(sentence) and _OUTCOME.search(sentence))
            named = claimed and bool(name) and name in sentence
            worth = max(worth, 2) if measured or named else worth
            unexplained = terms.intersection(_TERM.findall(sentence)) - set(_TERM.findall(title))
            score = (
                worth
                + _relevance(sentence, in_title, recurring, worth)
                + 1.6 * bool(_SAYS_HOW.search(sentence))
                + 1.0 * (worth >= 2 and not claimed)
                + 1.6 * bool(SELF.search(original) or original.startswith("Here"))
                - 1.2 * bool(unexplained)
                - 2.5 * bool(_AFTERTHOUGHT.search(original))
                - 0.3 * position
            )
            yield score, sentence
            claimed |= worth >= 2
        terms.update(*(pattern.findall(original) for pattern in _INTRODUCED))


def _worth(sentence: str, part: str | None) -> float:
    """Score what a sentence claims: a result highest, and background below any claim."""
    claim = next((worth for worth, cue in _CLAIMS if cue.search(sentence)), -3)
    return max(claim, 3) + 1 if part and part.startswith(("result", "concl", "find")) else claim


def _flaws(sentence: str) -> float:
    text = SELF.sub("we", sentence)
    length = len(sentence.split())
    return (
        sum(cost for cost, flaw in _FLAWS if flaw.search(text))
        + 5 * bool(MACRO.search(sentence))
        + 0.1 * max(length - _EASY_WORDS, 0)
        + 0.8 * max(10 - length, 0)
        + 1.5 * (len(sentence) > MAX_GIST)
        + min(0.3 * len(re.findall(r"[_^=<>≤≥{]", sentence)), 2)
    )


def _relevance(sentence: str, in_title: set[str], recurring: set[str], worth: float) -> float:
    """Score how far a sentence is about the title's subject and adds to it."""
    own = _stems(sentence)
    shared, added = len(own & in_title), len(own - in_title)
    about = 0.8 * min(shared, 4) + 4 * shared / max(len(in_title), 1)
    if worth <= 2:  # "We study" and the title's words are the title again
        about *= 0.7 if worth > 0 else 0.4
    return about + 0.2 * min(len((own - in_title) & recurring), 6) - 0.7 * max(8 - added, 0)


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:6] for word in words(text) if word not in _EMPTY_WORDS}
