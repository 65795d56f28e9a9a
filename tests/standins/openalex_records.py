"""Constructed OpenAlex records, in the shape of its replies of 2026."""

SITE = "https://openalex.org/"
SERVERS = {
    "arXiv": ("S4306400194", "arXiv (Cornell University)", "repository"),
    "bioRxiv": ("S4306402567", "bioRxiv (Cold Spring Harbor Laboratory)", "repository"),
    "SSRN": ("S4210172589", "SSRN Electronic Journal", "journal"),
    "Zenodo": (
        "S4306400562",
        "Zenodo (CERN European Organization for Nuclear Research)",
        "repository",
    ),
}


def work(
    id,
    title="Tides in shallow caches",
    authors=(("Ada Quill", "A1"), ("Bo Fenn", "A2")),
    *,
    date="2026-11-01",
    created=None,
    venue="Journal of Tides",
    doi=...,
    arxiv=None,
    type=None,
    cites=(),
    citations=0,
    is_oa=False,
    abstract="",
    **fields,
):
    """`id` is a number or W…. An author is a name (with a null id), or (name, id[, ORCID]).

    With `arxiv`, the record has that location; with `venue="arXiv"` too, it has no other.
    `doi` defaults to 10.1234/w…, and may be None. So may `venue`.
    """
    id = f"W{id}" if isinstance(id, int) else id
    if doi is ...:
        doi = f"10.48550/arxiv.{arxiv}" if venue == "arXiv" else f"10.1234/{id.lower()}"
    locations = []
    if venue != "arXiv":
        page = f"https://doi.org/{doi}" if doi else f"https://example.org/{id}"
        locations.append(_location(f"doi:{doi}" if doi else f"mag:{id[1:]}", page, venue))
    if arxiv:
        page = f"http://arxiv.org/abs/{arxiv}"
        locations.append(_location(f"pmh:oai:arXiv.org:{arxiv}", page, "arXiv"))
    is_oa = is_oa or bool(arxiv)
    places = {}
    for place, word in enumerate(abstract.split()):
        places.setdefault(word, []).append(place)
    return {
        "id": SITE + id,
        "doi": doi and f"https://doi.org/{doi.lower()}",
        "title": title,
        "display_name": title,
        "type": type or ("preprint" if venue in ("arXiv", "bioRxiv") else "article"),
        "publication_date": str(date),
        "publication_year": int(str(date)[:4]),
        "created_date": f"{created or date}T00:00:00",
        "updated_date": f"{created or date}T05:00:00.123456",
        "authorships": [_authorship(one, n, len(authors)) for n, one in enumerate(authors)],
        "primary_location": locations[0],
        "locations": locations,
        "open_access": {
            "is_oa": is_oa,
            "oa_status": "green" if is_oa else "closed",
            "oa_url": locations[-1]["landing_page_url"] if is_oa else None,
        },
        "cited_by_count": citations,
        "is_retracted": False,
        "abstract_inverted_index": places or None,
        # OpenAlex has none for papers that are only on arXiv.
        "referenced_works": [] if venue == "arXiv" else [_work_url(cited) for cited in cites],
        **fields,
    }


def _work_url(id):
    return SITE + (f"W{id}" if isinstance(id, int) else id)


def _location(id, page, venue):
    number, name, kind = SERVERS.get(venue, ("S1", venue, "journal"))
    source = venue and {"id": SITE + number, "display_name": name, "type": kind}
    return {"id": id, "landing_page_url": page, "source": source, "raw_source_name": None}


def _authorship(author, place, of):
    name, id, orcid = (*((author,) if isinstance(author, str) else author), None, None)[:3]
    orcid = orcid and f"https://orcid.org/{orcid}"
    return {
        "author_position": "first" if place == 0 else "last" if place == of - 1 else "middle",
        "author": {"id": id and SITE + id, "display_name": name, "orcid": orcid},
        "institutions": [],
        "raw_author_name": name,
        "raw_orcid": orcid,
    }


def profile(
    id, name, orcid=None, *, works=0, citations=0, h_index=0, institution=None, topics=(), years=()
):
    """`years` are (year, works, citations)."""
    return {
        "id": SITE + id,
        "orcid": orcid and f"https://orcid.org/{orcid}",
        "display_name": name,
        "display_name_alternatives": [name],
        "works_count": works,
        "cited_by_count": citations,
        "summary_stats": {"h_index": h_index, "i10_index": h_index},
        "last_known_institutions": institution and [{"display_name": institution}],
        "topics": [{"display_name": topic, "count": 1} for topic in topics],
        "counts_by_year": [{"year": y, "works_count": w, "cited_by_count": c} for y, w, c in years],
    }
