"""A sentence of an abstract made fit to quote alone. Words are dropped, and none are added."""

import re

from bot.text.folding import clip

_HEADINGS = (
    r"context|background|motivation|aims?|objectives?|purpose|goals?|methods?|methodology|approach"
    r"|design|materials|results?|findings|conclusions?|discussion|significance|summary|abstract"
    r"|introduction|importance|tl;dr"
)
_HEADING = re.compile(
    rf"(?i)^(?:[(\[]?abridged\.?[)\]][.:]?|abridged[.:]|[{{\[]?(?:main |key )?(?P<name>{_HEADINGS})"
    rf"(?: (?:and|&) (?:{_HEADINGS}))?[}}\]]?(?: ?[:.]+[}}\]]?| [-–—]+ |—|(?<=\]))) ?"
)
_PAPER = (
    r"(?:this|the (?:present|current)|our) (?:\w+ )?(?:paper|work|article|study|letter|note|survey"
    r"|review|thesis|dissertation|report|chapter|manuscript|research|contribution|talk|tutorial"
    r"|communication|essay|perspective|lecture|proceeding|project)s?\b"
)
SELF = re.compile(rf"(?i)\b{_PAPER}")
_LINKING_WORD = re.compile(
    r"(?i)^(?:(?:however|moreover|furthermore|therefore|thus|hence|consequently|accordingly"
    r"|additionally|finally|lastly|nevertheless|nonetheless|meanwhile|subsequently|but|and"
    r"|in (?:particular|addition|contrast|summary|conclusion)(?! to| with)"
    r"|(?:then|next|first|second|third|also|instead|yet|so|further|now|specifically|in both cases)"
    r"(?=,? (?:we|I)\b)),?"
    r"|(?:(?:more |most |perhaps )?(?:specifically|concretely|precisely|importantly|notably"
    r"|crucially|critically|interestingly|surprisingly|remarkably|strikingly|generally|broadly"
    r"|similarly|likewise|conversely|alternatively|particularly|especially|ultimately|formally"
    r"|technically|empirically|theoretically|experimentally|methodologically|collectively"
    r"|simultaneously)"
    r"|(?:first|second|third|fourth)(?:ly)?|then|next|last|also|instead|yet|so|still|further|besides"
    r"|indeed|overall|again|rather|namely|that is|(?:taken )?together|altogether|as such"
    r"|as an? (?:result|consequence|corollary|by-?product|solution|remedy|response|alternative"
    r"|application|example|first step)|in (?:turn|response|fact|short|detail|comparison|doing so"
    r"|so doing|other words|the process)|on the (?:other hand|one hand|contrary)|to do so"
    r"|by contrast|for (?:example|instance)|at the same time|along the way"
    r"|to (?:conclude|summari[sz]e)),"
    r"|\(?(?:\d|i{1,3}|[a-c])\)|[-•]) "
)
_PLACING = re.compile(
    rf"(?i)^(?:here(?:in|by)?|(?:in|with|through|for) {_PAPER})(?:,|(?= we\b| I\b| an? | the )) "
)
# An opening phrase, up to the sentence's own subject.
_OPENING = re.compile(
    r"(?i)^(?P<phrase>(?:to|for|in|on|by|with|from|as|given|despite|unlike|towards?|through|under"
    r"|along|within|beyond|after|against|because|due|\w+ing|\w+ed|built|driven|drawn)"
    r" [^;:]{1,200}?)"
    rf"(?:,? (?=we |(?-i:I) |here,? we )|, (?=(?:in )?{_PAPER}))"
)
_SHORT_OPENING = re.compile(
    r"(?i)^(?P<phrase>(?:to|for|in|on|by|with|from|despite|based|because|due|motivated|inspired"
    r"|building|using) (?:[\w-]+ ){0,3}(?:this|these|that|those|such)(?: [\w-]+){0,3}), "
    r"(?!and |or |which |\w+ing |\w+,|\w+ and )"
)
_POINTS_BACK = re.compile(
    r"(?i)\b(?:this|these|those|such(?! as)|them|it|above|aforementioned|latter|former|so$"
    r"|that (?:end|purpose|reason|goal|aim|gap|basis)|(?:^to|^for) that$"
    r"|the (?:\w+ )?(?:gaps?|issues?|problems?|challenges?|limitations?|questions?)$)\b"
)
_ALSO = re.compile(
    r"(?<=\b[Ww]e )(?:also|further(?:more)?|then|therefore|thus|additionally|instead|hence|first"
    r"|next|finally|subsequently) (?=[a-z])"
)
# A closing phrase that points at the sentence before, or at those that follow.
_CLOSING = re.compile(
    r"(?:(?<=\w{3})(?<!ed)(?<!aim)(?<!way),? (?:in order )?to (?:address|overcome|tackle|solve"
    r"|bridge|fill|mitigate|alleviate) (?:this|these) (?:[\w-]+ )?"
    r"(?:limitation|issue|challenge|problem|gap)s?"
    r"|, with (?:two|three|four) \w+ (?:characteristics|components|contributions|innovations))"
    r"(?=\.$)"
)
# Bold or italic. Other stars stay, as in the power r**2.
_MARKDOWN = re.compile(
    r"(?:(?<!\w)\*\*|\*\*(?=[A-Za-z]+\*\*))(?=\S)([^*]+)(?<=\S)\*\*"
    r"|(?<![\w*])\*(?=\w)([^*]{1,80}?\w)\*(?![\w*])"
)
_CITATION = re.compile(r" \[(?:\d+(?:[,–-] ?\d+)*|[a-z]+\d{4}\w*(?:, ?\w+)*)\](?=[ ,.])")
# Brackets that the sentence needs: "shown in [3]", an interval, a crystal's [001] direction.
_NEEDED_BRACKETS = re.compile(
    r"(?i)(?:\b(?:in|on|of|to|by|from|along|between|over|within|and|the|an?|interval|range"
    r"|refs?\.)|[∈=]) \[|\[0"
)
MACRO = re.compile(r"\\([A-Za-z]+)(?:\{\})?")


def heading(sentence: str) -> str | None:
    """Return the part of a structured abstract that the sentence opens, such as "results"."""
    found = _HEADING.match(sentence)
    return found["name"].lower() if found and found["name"] else None


def standalone(sentence: str, titled: bool = True) -> str:
    """Strip a sentence of its heading, its markup and its links to the sentence before.

    Under a title, "In this paper" goes too.
    """
    text = whole = _MARKDOWN.sub(lambda found: found[1] or found[2], sentence)
    if not _NEEDED_BRACKETS.search(text):
        text = _CITATION.sub("", text)
    while (shorter := _unlinked(text, titled)) != text:
        text = shorter
    if (closing := _CLOSING.search(text)) and text[: closing.start()].count(" ") >= 12:
        text = text[: closing.start()] + "."
    text = re.sub(r" (?=[,.](?: |$))", "", _ALSO.sub("", text))
    # "iPhone", "α" and "p-adic" keep their case.
    if not whole.startswith(text[:20]) and re.match(r"(?:a|[a-z]{2,}(?:-[a-z]+)*)[ ,']", text):
        return text[0].upper() + text[1:]
    return text


def _unlinked(text: str, titled: bool) -> str:
    if (
        found := _HEADING.match(text)
        or _LINKING_WORD.match(text)
        or (titled and _PLACING.match(text))
    ):
        return text[found.end() :]
    for opening in (_OPENING, _SHORT_OPENING):
        found = opening.match(text)
        if found and _is_only_a_link(found["phrase"]):
            return text[found.end() :]
    return text


def _is_only_a_link(phrase: str) -> bool:
    """Whether the phrase points back, and is no clause that the rest depends on."""
    clause = re.search(r"(?i)\b(?:is|are|was|were|has|have|can|if|when|assuming|which)\b", phrase)
    unbalanced = phrase.count("(") != phrase.count(")")
    pointing = _POINTS_BACK.search(SELF.sub("", phrase)) or re.match("Motivated|Inspired", phrase)
    return bool(pointing) and not clause and not unbalanced


def without_macros(sentence: str) -> str:
    """Drop the authors' own macros or leave them as words, since arXiv lacks their meaning."""
    sentence = re.sub(r"\\[A-Za-z]+(?:\{\})? ?[,:] (?=an? |the )", "", sentence)
    return MACRO.sub(r"\1", re.sub(r"\\[A-Za-z]+\{([^{}]+)\}", r"\1", sentence))


def shortened(sentence: str, limit: int) -> str:
    """Cut at the end of a clause if there is one, and never inside brackets."""
    if len(sentence) <= limit:
        return sentence
    cut = clip(sentence, limit)[:-1]
    for bracket in reversed(list(re.finditer(r" [(\[]", cut))):
        rest = cut[bracket.start() :]
        if bracket.start() > limit // 3 and len(re.findall(r"[(\[]", rest)) > len(
            re.findall(r"[)\]]", rest)
        ):
            cut = cut[: bracket.start()]
    for pause in reversed(
        list(re.finditer(r"; |, (?=(?:and|but|which|while|where|\w+ing) )", cut))
    ):
        before = cut[: pause.start()]
        if len(before) > limit // 2 and before.count("(") <= before.count(")"):
            return f"{before}…"
    return re.sub(r"(?:[ ,]+(?:e\.g\.|i\.e\.|and|or|of|the|an?|to|in|with|for))+,?$", "", cut) + "…"
