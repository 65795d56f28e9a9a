"""arXiv's documents, written from Papers. Nothing here shares code with the readers."""

import re
from datetime import UTC, date, datetime, time, timedelta
from email.utils import format_datetime
from functools import cache
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

from pylatexenc.latex2text import LatexNodes2Text

DECLARATION = "<?xml version='1.0' encoding='UTF-8'?>\n"
ARXIV = 'xmlns:arxiv="http://arxiv.org/schemas/atom"'


def oai_document(records, day, *, token=None, verb="ListRecords"):
    """`records` holds Papers, stamped `day`, or (Paper, datestamp) pairs."""
    body = "".join(_oai_record(*_paired(record, day), day) for record in records)
    if not body and not token:
        return oai_error("noRecordsMatch", "The list is empty.", day)
    if token is not None:
        body += f"<resumptionToken>{escape(token)}</resumptionToken>"
    return _oai(f"<{verb}>\n{body}</{verb}>", day)


def oai_sets(names, day):
    sets = "".join(f"<set><setSpec>{n}</setSpec><setName>{n}</setName></set>" for n in names)
    return _oai(f"<ListSets>{sets}</ListSets>", day)


def oai_error(code, reason, day):
    return _oai(f"<error code='{code}'>{escape(reason)}</error>", day)


def rss_document(items, day, *, name="cs"):
    """`items` holds Papers, new or replaced by their version, or (Paper, announce type) pairs."""
    midnight = format_datetime(datetime.combine(day, time(), ZoneInfo("America/New_York")))
    body = "".join(_rss_item(*_paired(item, None), midnight) for item in items)
    return (
        f'{DECLARATION}<rss {ARXIV} xmlns:dc="http://purl.org/dc/elements/1.1/" version="2.0">'
        f"<channel><title>{escape(name)} updates on arXiv.org</title>"
        f"<lastBuildDate>{midnight}</lastBuildDate><pubDate>{midnight}</pubDate>\n"
        f"{body}</channel></rss>"
    ).encode()


def api_document(papers, day, *, total=None, start=0):
    entries = [_atom_entry(paper, day) for paper in papers]
    counts = _tag("opensearch:totalResults", str(len(entries) if total is None else total))
    counts += _tag("opensearch:startIndex", str(start))
    return _atom("arXiv Query", counts + "".join(entries), day)


def api_error(reason, day):
    entry = (
        "<opensearch:totalResults>1</opensearch:totalResults><entry>"
        "<id>https://arxiv.org/api/errors#bad_request</id><title>Error</title>"
        f"{_tag('summary', reason)}<author><name>arXiv api core</name></author></entry>"
    )
    return _atom("arXiv Search Results", entry, day)


def author_document(name, papers, day):
    entries = "".join(_atom_entry(paper, day) for paper in papers)
    return _atom(f"{name}'s articles on arXiv", entries, day)


def submission(paper, version, day):
    """A version's date. Where the Paper gives none, the last is from the eve of `day`, and the
    others, as well as a first version whose id is months old, from the month in the id."""
    if version in paper.submitted:
        return paper.submitted[version].astimezone(UTC)
    eve = datetime.combine(day - timedelta(days=1), time(12), UTC)
    digits = paper.id.rpartition("/")[2]
    year = int(digits[:2]) + (1900 if digits[:2] > "90" else 2000)
    month = date(year, min(max(int(digits[2:4]), 1), 12), 1)
    if version == paper.version and (version > 1 or (day - month).days < 40):
        return eve
    return min(datetime.combine(month, time(12), UTC) + timedelta(hours=version), eve)


@cache
def authors_of(line):
    """(name in Unicode, affiliations) for each author."""
    return [
        (_unicode(re.sub(r"\(.*\)", "", part)).strip(), re.findall(r"\(([^()]*)\)", part))
        for part in _split(line)
    ]


def _split(line):
    parts, depth = [""], 0
    for piece in re.split(r"(,| and |[()])", line):
        depth += (piece == "(") - (piece == ")")
        if piece in (",", " and ") and depth <= 0:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts if part.strip()]


def _unicode(name):
    return LatexNodes2Text().latex_to_text(name) if "\\" in name else name


def _paired(item, default):
    return item if isinstance(item, tuple) else (item, default)


def _tag(name, text):
    return f"<{name}>{escape(text)}</{name}>" if text else ""


def _oai(body, day):
    return (
        f'{DECLARATION}<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
        f"<responseDate>{day}T05:00:00Z</responseDate>"
        f"<request>http://oaipmh.arxiv.org/oai</request>\n{body}</OAI-PMH>"
    ).encode()


def _oai_record(paper, datestamp, day):
    versions = ""
    for version in range(1, paper.version + 1):
        size, kind = (0, "I") if paper.withdrawn and version == paper.version else (412, "D")
        when = format_datetime(submission(paper, version, min(datestamp, day)), usegmt=True)
        versions += (
            f'<version version="v{version}"><date>{when}</date>'
            f"<size>{size}kb</size><source_type>{kind}</source_type></version>"
        )
    return (
        f"<record><header><identifier>oai:arXiv.org:{paper.id}</identifier>"
        f"<datestamp>{datestamp}</datestamp></header><metadata>"
        f'<arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/"><id>{paper.id}</id>{versions}'
        f"{_tag('title', paper.title)}{_tag('authors', paper.author_line)}"
        f"{_tag('categories', ' '.join(paper.categories))}{_tag('comments', paper.comments)}"
        f"{_tag('journal-ref', paper.journal_ref)}{_tag('doi', paper.doi)}"
        f"{_tag('abstract', paper.abstract)}</arXivRaw></metadata></record>\n"
    )


def _rss_item(paper, announce_type, midnight):
    announce_type = announce_type or ("new" if paper.version == 1 else "replace")
    ref = f"{paper.id}v{paper.version}"
    summary = f"arXiv:{ref} Announce Type: {announce_type} \nAbstract: {paper.abstract}"
    return (
        f"<item>{_tag('title', paper.title)}<link>https://arxiv.org/abs/{paper.id}</link>"
        f'{_tag("description", summary)}<guid isPermaLink="false">oai:arXiv.org:{ref}</guid>'
        f"{''.join(_tag('category', category) for category in paper.categories)}"
        f"<pubDate>{midnight}</pubDate>{_tag('arxiv:announce_type', announce_type)}"
        f"{_tag('arxiv:DOI', paper.doi)}{_tag('arxiv:journal_reference', paper.journal_ref)}"
        f"{_tag('dc:creator', ', '.join(_split(paper.author_line)))}</item>\n"
    )


def _atom(title, body, day):
    return (
        f'{DECLARATION}<feed xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/" {ARXIV} '
        f'xmlns="http://www.w3.org/2005/Atom"><id>https://arxiv.org/</id>{_tag("title", title)}'
        f"<updated>{day}T12:00:00Z</updated>\n{body}</feed>"
    ).encode()


def _atom_entry(paper, day):
    authors = "".join(
        f"<author>{_tag('name', name)}"
        f"{''.join(_tag('arxiv:affiliation', place) for place in places)}</author>"
        for name, places in authors_of(paper.author_line)
    )
    categories = "".join(f'<category term="{term}"/>' for term in sorted(paper.categories))
    categories += "".join(f'<arxiv:primary_category term="{t}"/>' for t in paper.categories[:1])
    return (
        f"<entry><id>http://arxiv.org/abs/{paper.id}v{paper.version}</id>"
        f"{_tag('title', paper.title)}{_tag('summary', paper.abstract)}"
        f"<updated>{submission(paper, paper.version, day):%Y-%m-%dT%H:%M:%SZ}</updated>"
        f"<published>{submission(paper, 1, day):%Y-%m-%dT%H:%M:%SZ}</published>{categories}"
        f"{_tag('arxiv:comment', paper.comments)}{_tag('arxiv:journal_ref', paper.journal_ref)}"
        f"{_tag('arxiv:doi', paper.doi)}{authors}</entry>\n"
    )
