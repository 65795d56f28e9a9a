"""DOIs as people paste them, and with them every kind of id that a paper can have."""

import re
from urllib.parse import unquote

from bot.text.ids import Ref, find_refs, parse_ref

MAX_DOI = 200  # characters

_FLAGS = re.IGNORECASE | re.ASCII
_DOI = rf"10\.[0-9]{{4,9}}/[!#-z~]{{1,{MAX_DOI}}}"  # printable ASCII without " { | }
_BARE = re.compile(rf"(?:doi:? ?)?({_DOI})", _FLAGS)
_ADDRESS = re.compile(r"(?:https?://)?((?:[a-z0-9-]+\.)+[a-z]{2,})(?::[0-9]+)?([/?]\S*)", _FLAGS)
_IN_ADDRESS = re.compile(rf"(?<=[/=:]){_DOI}", _FLAGS)
# What a publisher's site puts after the DOI.
_PAGE = re.compile(
    r"(?:/(?:full|fulltext|abstract|meta|e?pdf|html|summary|references|figures|metrics|tables)"
    r"(?:/[0-9]+)?|\.pdf|\.html?|/)+$",
    _FLAGS,
)
_PREPRINT = re.compile(r"10\.(?:1101|64898)/(?:[0-9]{4}\.[0-9]{2}\.[0-9]{2}\.)?[0-9]{6,8}(?![0-9])")
_OXFORD = re.compile(r"10\.1093/[a-z]+/[^/]+(?=/[0-9]{5,}(?:/|$))")  # then an article's number
# Sites whose addresses hold only the end of the DOI.
_SHORTENED = {
    "nature.com": (r"/articles/([a-z0-9][a-z0-9.-]*[0-9][a-z0-9-]*)", "10.1038/"),
    "ssrn.com": (r"[/?&]abstract(?:_?id)?=([0-9]+)", "10.2139/ssrn."),
    "elifesciences.org": (r"/articles/([0-9]+)", "10.7554/elife."),
}
_OPENALEX = re.compile(
    r"(?:openalex:|(?:https?://)?(?:api\.)?openalex\.org/(?:works/)?)(W[0-9]{1,12})/?", _FLAGS
)
_CANDIDATE = re.compile(r"(?:https?://|www\.|doi\.org/|\b10\.[0-9]{4,9}/)[^\s\"{|}]+", _FLAGS)


def parse_id(text: str) -> Ref | None:
    """The paper that the whole of `text` names: by arXiv's id, `doi:10.…` or `openalex:W…`."""
    if ref := parse_ref(text):
        return ref
    if work := _OPENALEX.fullmatch(_trimmed(text)):
        return Ref(f"openalex:{work[1].upper()}")
    return Ref(f"doi:{doi}") if (doi := parse_doi(text)) else None


def find_ids(text: str) -> list[Ref]:
    """Every paper that `text` mentions, once each: arXiv's first."""
    return [*find_refs(text), *(Ref(f"doi:{doi}") for doi in find_dois(text))]


def find_dois(text: str) -> list[str]:
    """In order, once each, in lower case and without arXiv's own."""
    found = _CANDIDATE.findall(text.replace("\\_", "_").replace("](", " "))
    return list(dict.fromkeys(filter(None, map(parse_doi, found))))


def parse_doi(text: str) -> str:
    """In lower case, from a DOI or a link that holds one. Empty otherwise, or if it is arXiv's."""
    if len(text) > 10 * MAX_DOI:
        return ""
    text = _trimmed(text).lower()
    if address := _ADDRESS.fullmatch(text):
        doi = _in_address(*address.groups())
    else:
        doi = bare[1] if (bare := _BARE.fullmatch(unquote(text))) else ""
    return doi if re.fullmatch(_DOI, doi) and not doi.startswith("10.48550/") else ""


def _in_address(host: str, rest: str) -> str:
    site = ".".join(host.split(".")[-2:])
    path, _, query = rest.partition("#")[0].partition("?")
    if site == "doi.org":
        return unquote(path).strip("/")
    for part in (path, *query.split("&")):
        if found := _IN_ADDRESS.search(unquote(part)):
            known = _PREPRINT.match(found[0]) or _OXFORD.match(found[0])
            return known[0] if known else _PAGE.sub("", found[0].partition(";jsessionid")[0])
    if site in _SHORTENED and (found := re.search(_SHORTENED[site][0], rest)):
        return _SHORTENED[site][1] + found[1]
    return ""


def _trimmed(text: str) -> str:
    """Without the punctuation around it. Brackets that pair up within a DOI are part of it."""
    text = text.strip().lstrip("<([\"'`“*")
    end = len(text.rstrip(">)]\"'`”*.,;:!? "))
    for opening, closing in ("()", "[]", "<>"):
        if text[end : end + 1] == closing and text.count(opening) > text.count(closing, 0, end):
            end += 1
    return text[:end]
