"""What a paper's id says by itself. An id is arXiv's, or else `doi:10.…` or `openalex:W…`."""

from urllib.parse import quote, urlsplit

LINK = "link:"  # before an address in a reading queue, which is no stored paper
_SITES = {"doi": "https://doi.org/", "openalex": "https://openalex.org/"}


def is_arxiv(id: str) -> bool:
    return ":" not in id


def is_link(id: str) -> bool:
    return id.startswith(LINK)


def shown(id: str) -> str:
    """Return the id for people. A link shows its host, since anyone may have given its title."""
    return urlsplit(url(id)).netloc if is_link(id) else id


def url(id: str) -> str:
    if is_link(id):
        return id.removeprefix(LINK)
    scheme, _, rest = id.partition(":")
    return _SITES[scheme] + quote(rest) if rest else abstract_url(id)


def abstract_url(id: str, version: int | None = None) -> str:
    return f"https://arxiv.org/abs/{id}" + (f"v{version}" if version else "")


def pdf_url(id: str, version: int | None = None) -> str:
    return f"https://arxiv.org/pdf/{id}" + (f"v{version}" if version else "")


def id_order(id: str) -> tuple[int, int, int]:
    """An arXiv id's year, month and number. As strings, ids from before April 2007 would sort last.

    Other ids hold no date, and come first.
    """
    if not is_arxiv(id):
        return 0, 0, 0
    archive, _, digits = id.rpartition("/")
    year = int(digits[:2])
    century = 1900 if archive and year >= 91 else 2000
    return century + year, int(digits[2:4]), int(digits[4:].lstrip("."))
