"""DOIs as people paste them, and with them every kind of id that a paper can have."""

import re
from urllib.parse import unquote

from bot.text.folding import ascii_punctuation
from bot.text.ids import Ref, find_refs, parse_ref

MAX_DOI = 200  # characters

_FLAGS = re.IGNORECASE | re.ASCII
DOI = rf"10\.[0-9]{{4,9}}/[!#-z~]{{1,{MAX_DOI}}}"  # printable ASCII without " { | }
_LABEL = re.compile(r"^(?:doi(?!\.):? ?|(?:https?://)?(?:dx\.)?doi\.org/(?=doi|https?:))+", _FLAGS)
# Copied from a PDF, a DOI may have typeset dashes, and invisible marks where its line could break.
_TYPESET = str.maketrans("‐‑‒–—−", "------", "\u00ad\u200b\u200c\u200d\u2060\ufeff")
_ADDRESS = re.compile(r"(?:https?://)?((?:[a-z0-9-]+\.)+[a-z]{2,})(?::[0-9]+)?([/?]\S*)", _FLAGS)
_IN_ADDRESS = re.compile(rf"(?<=[/=:]){DOI}", _FLAGS)
# A DOI's own words come before its numbers, so a word after them is the site's name for a page.
# IOP's serial numbers are hexadecimal, and some have no digit.
_BEFORE_PAGE = re.compile(r"[^/]+/.*?[0-9].*?(?=/(?!a[a-f]{5}\b)[a-z][a-z_.-]+(?:/|$))|.*")
_FORMAT = re.compile(r"(?:\.(?:e?pdf|html?|xml|epub|full|short|long|abstract)|/(?:full|pdf)?)+$")
_PREPRINT = re.compile(r"10\.(?:1101|64898)/(?:[0-9]{4}\.[0-9]{2}\.[0-9]{2}\.)?[0-9]{6,8}(?![0-9])")
_VERSIONED = re.compile(rf"({_PREPRINT.pattern})v[0-9]+(?:\.[a-z.+-]+)?")
# Oxford, MIT Press, AIP and others on their platform add an article's number and a name.
_NUMBERED = re.compile(r"/doi/(10\.(?:1093/[a-z]+|[0-9]+)/[^/]+)/[0-9]{5,}(?:/|$)")
# Sites whose addresses hold only the end of the DOI.
_SHORTENED = {
    "nature.com": (r"/articles/([a-z0-9][a-z0-9.-]*[0-9][a-z0-9-]*)", "10.1038/"),
    "ssrn.com": (r"[/?&]abstract(?:_?id)?=([0-9]+)", "10.2139/ssrn."),
    "elifesciences.org": (r"/articles/([0-9]+)", "10.7554/elife."),
    "aclanthology.org": (
        r"^/([0-9]{4}\.[a-z0-9-]+\.[0-9]+|[a-z][0-9]{2}-[0-9]{4})",
        "10.18653/v1/",
    ),
}
_OPENALEX = re.compile(
    r"(?:openalex:|(?:https?://)?(?:api\.)?openalex\.org/(?:works/)?)(W[0-9]{1,12})/?", _FLAGS
)
# Chinese and Japanese put no space after a DOI.
_CANDIDATE = re.compile(
    r"(?:https?://|www\.|doi\.org/|\b10\.[0-9]{4,9}/)[^\s\"{|}\u3000-\ud7ff]+", _FLAGS
)
_ESCAPED = re.compile(r"\{\\_\}|\\_|\\textunderscore(?:\{\}| )?")


def parse_id(text: str) -> Ref | None:
    """The paper that the whole of `text` names: by arXiv's id, `doi:10.…` or `openalex:W…`."""
    text = ascii_punctuation(text)
    if ref := parse_ref(text):
        return ref
    if work := _OPENALEX.fullmatch(_trimmed(text)):
        return Ref(f"openalex:{work[1].upper()}")
    return Ref(f"doi:{doi}") if (doi := parse_doi(text)) else None


def find_ids(text: str) -> list[Ref]:
    """Every paper that `text` mentions, once each: arXiv's first."""
    return [*find_refs(text), *(Ref(f"doi:{doi}") for doi in find_dois(text))]


def find_dois(text: str) -> list[str]:
    """Return the DOIs in order, once each, in lower case and without arXiv's own."""
    found = _CANDIDATE.findall(_plain(text).replace("](", " "))
    return list(dict.fromkeys(filter(None, map(parse_doi, found))))


def parse_doi(text: str) -> str:
    """Return the DOI in lower case, from itself or a link. Empty if none, or if arXiv's."""
    if len(text) > 10 * MAX_DOI:
        return ""
    text = _LABEL.sub("", _trimmed(_plain(text)).lower())
    address = _ADDRESS.fullmatch(text)
    doi = _in_address(*address.groups()) if address else unquote(text)
    doi = preprint[1] if (preprint := _VERSIONED.fullmatch(doi)) else doi
    return doi if re.fullmatch(DOI, doi) and not doi.startswith("10.48550/") else ""


def _plain(text: str) -> str:
    return ascii_punctuation(_ESCAPED.sub("_", text.translate(_TYPESET)))


def _in_address(host: str, rest: str) -> str:
    path, _, query = rest.partition("#")[0].partition("?")
    if _is_site(host, "doi.org"):
        return unquote(path).strip("/")
    for part in map(unquote, (path, *query.split("&"))):
        # Mail filters and Google Scholar's alerts wrap the publisher's address in their own.
        wrapped = _ADDRESS.fullmatch(part.partition("=")[2])
        if wrapped and (doi := _in_address(*wrapped.groups())):
            return doi
        if numbered := _NUMBERED.search(part):
            return numbered[1]
        if found := _IN_ADDRESS.search(part):
            known = _PREPRINT.match(found[0])
            doi = _BEFORE_PAGE.findall(found[0].partition(";jsessionid")[0])[0]
            return known[0] if known else _FORMAT.sub("", doi)
    for site, (pattern, prefix) in _SHORTENED.items():
        if _is_site(host, site) and (found := re.search(pattern, rest)):
            return prefix + found[1]
    return ""


def _is_site(host: str, site: str) -> bool:
    """Whether the host is the site, or a library's proxy such as www-nature-com.proxy.edu."""
    return f".{site}." in f".{host.replace('-', '.')}."


def _trimmed(text: str) -> str:
    """Strip the punctuation around a DOI, but keep brackets that pair up within it."""
    text = text.strip().lstrip("<([\"'`*")
    end = len(text.rstrip("(>)]\"'`*_.,;:!? "))
    for opening, closing in ("()", "[]", "<>"):
        if text[end : end + 1] == closing and text.count(opening) > text.count(closing, 0, end):
            end += 1
    return text[:end]
