"""arXiv ids, in every form in which people paste them."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from bot.text.taxonomy import ARCHIVES, RETIRED_ARCHIVES

_MONTH = r"[0-9]{2}(?:0[1-9]|1[0-2])"
_ARCHIVE = "|".join(sorted({*ARCHIVES, *RETIRED_ARCHIVES}))
_ID = (
    rf"(?:(?P<modern>{_MONTH}\.[0-9]{{4,5}})"
    rf"|(?P<archive>{_ARCHIVE})(?:\.[a-z-]{{2,9}})?/(?P<number>{_MONTH}[0-9]{{3}}))"
    r"(?:v(?P<version>[0-9]{1,4}))?"
)
_LINK = (
    r"(?:https?://)?(?:[a-z0-9-]{1,20}\.){0,3}(?:"
    r"(?:arxiv|alphaxiv|ar5iv)\.org/(?:abs|pdf|html|src|e-print|ps|format|overview)/(?:arxiv:)?"
    r"|(?:huggingface|hf)\.co/papers/|doi\.org/10\.48550/arxiv\.)"
)
_LABEL = r"(?:doi: ?)?10\.48550/arxiv\.|oai:arxiv\.org:|arxiv[:.]? ?|abs/"
_FLAGS = re.IGNORECASE | re.ASCII
_WHOLE = re.compile(
    rf"(?:(?P<link>{_LINK})|{_LABEL})?{_ID}(?:\.pdf)?(?(link)(?:[/?#]\S*)?)(?: ?\[[a-z.-]+\]?)?",
    _FLAGS,
)
# Digits inside another address or DOI, such as 10.1145/1201.12345, are not an id.
_WITHIN = re.compile(
    rf"(?<![a-z0-9./-])(?:{_LINK}|{_LABEL})?{_ID}(?![a-z0-9]|\.[0-9])",
    _FLAGS,
)
# On any other site, an id is a whole part of the address, or is in a bibcode of NASA's ADS.
_ADDRESS = re.compile(
    r"(?:(?:https?://)?(?:[a-z0-9-]+\.)+[a-z]{2,}(?::[0-9]+)?|file://)([/?#]\S*)", _FLAGS
)
_DBLP = re.compile(rf"(?<=/corr/)abs-({_MONTH})-")
_PART = re.compile(rf"(?:(?<=[/=:#_])|(?<=arxiv[.-])){_ID}(?:\.[a-z]{{3,4}})?(?![^/?#&_-])", _FLAGS)
_OTHER_DOI = re.compile(r"\b10\.(?!48550/)[0-9]{4,9}/")
_BIBCODE = re.compile(
    rf"\b(?P<year>[0-9]{{4}})(?:arXiv(?P<month>{_MONTH})\.?(?P<serial>[0-9]{{4,5}})"
    r"|(?P<archive>[a-z][a-z.]{2,7}[a-z])[.]*(?P<number>[0-9]{4,5}))[A-Z.]"
)
_IN_BIBCODES = {name.replace("-", "."): name for name in (*ARCHIVES, *RETIRED_ARCHIVES)}
_SLACK_LINK = re.compile(r"<([^|<>]+)\|[^<>]*>")


class Ref(NamedTuple):
    id: str
    version: int | None = None

    def __str__(self) -> str:
        return f"{self.id}v{self.version}" if self.version else self.id


def parse_ref(text: str) -> Ref | None:
    """The paper that the whole of `text` names."""
    bare = _SLACK_LINK.sub(r"\1", unquote(text)).strip().strip("<>()[]\"'`“”.,; ")
    if match := _WHOLE.fullmatch(bare):
        return _ref(match)
    if not (address := _ADDRESS.fullmatch(bare)):
        return _bibcode(_BIBCODE.fullmatch(bare))
    path = _DBLP.sub(r"\1.", address[1])
    if (match := _PART.search(path)) and not _OTHER_DOI.search(path):
        return _ref(match)
    return _bibcode(_BIBCODE.search(address[1]))


def _bibcode(match: re.Match[str] | None) -> Ref | None:
    """Convert an ADS bibcode: 2025arXiv250119393M or 1999hep.th....1001W."""
    if match and match["month"]:
        return Ref(f"{match['month']}.{match['serial']}")
    if match and (archive := _IN_BIBCODES.get(match["archive"])):
        return parse_ref(f"{archive}/{match['year'][2:]}{match['number']:0>5}")
    return None


def find_refs(text: str) -> list[Ref]:
    """Every paper that `text` mentions, in order, once each."""
    refs = map(_ref, _WITHIN.finditer(unquote(text)))
    return list(dict.fromkeys(ref for ref in refs if ref))


def _ref(match: re.Match[str]) -> Ref | None:
    version = int(match["version"]) if match["version"] else None
    if version == 0:
        return None
    return Ref(match["modern"] or f"{match['archive'].lower()}/{match['number']}", version)
