import codecs
import gzip
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.sources.arxiv import oai
from bot.sources.arxiv.document import PIECE_BYTES, open_document
from bot.sources.arxiv.limits import (
    MAX_FEED_TAGS,
    MAX_FILE_BYTES,
    MAX_RECORD_BYTES,
    MAX_UNREADABLE_RECORDS,
    MB,
)
from bot.sources.arxiv.listing import Unreadable
from bot.sources.arxiv.reading import read_file, read_listing
from storage.records import Source
from tests.sources.arxiv.samples import TODAY, ids, paper, papers
from tests.standins.arxiv_documents import (
    api_document,
    api_error,
    oai_document,
    oai_error,
    rss_document,
)

every_format = pytest.mark.parametrize("write", [oai_document, rss_document, api_document])
DATES = {1: datetime(2026, 11, 1, 9, 15, tzinfo=UTC), 2: datetime(2026, 11, 3, 8, tzinfo=UTC)}
FULL = paper(
    version=2,
    title="<think> about $a<b$ and $c>d$ & Lévy &amp; </b>",
    author_line="Ann Lee (MIT, Cambridge) (R&D Lab), Bo Fenn (bo@example.org), Ada Quill",
    abstract="Tags such as <think>, <script>x</script> and $a<b$ and $c>d$ stay. Abstract: 5%.",
    categories=("stat.ML", "cs.LG"),
    comments="9 pages",
    journal_ref="J. Graphs 1 (2026)",
    doi="10.1000/a<b>",
    submitted=DATES,
)


def only(data):
    (sighting,) = read_listing(data).sightings
    return sighting


def test_oai_gives_every_field_the_datestamp_and_the_token():
    data = oai_document([(FULL, date(2026, 11, 3))], TODAY, token="a%3Db&c")
    listing = read_listing(data)
    assert (listing.source, listing.day, listing.token) == (Source.OAI, TODAY, "a%3Db&c")
    assert (only(data).paper, only(data).day) == (FULL, date(2026, 11, 3))


def test_a_feed_leaves_markup_and_authors_as_they_are():
    data = rss_document([(FULL, "replace-cross")], TODAY, name="cs.LG")
    assert (read_listing(data).name, read_listing(data).day) == ("cs.LG", TODAY)
    assert only(data).announce_type == "replace-cross"
    assert only(data).paper == replace(FULL, comments="", submitted={}, source=Source.FEED)


def test_a_query_reply_keeps_each_affiliation_with_its_author_and_the_primary_category_first():
    data = api_document([FULL], TODAY, total=250)
    assert only(data).paper == replace(FULL, source=Source.API)
    assert read_listing(data).total == 250


def test_an_unclosed_parenthesis_in_an_affiliation_swallows_no_author():
    data = api_document([paper(author_line="Ann Lee (MIT), Bo Fenn")], TODAY)
    assert only(data.replace(b"MIT", b"MIT (USA")).paper.author_line == "Ann Lee (MIT USA), Bo Fenn"


def test_an_atom_feed_has_the_eastern_day_of_its_entries():
    data = b"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/">
      <title>math updates on arXiv.org</title><updated>2026-11-05T01:00:00.5+00:00</updated>
      <entry><id>oai:arXiv.org:math.GT/0309136v2</id><title>Quiet
        Knots</title><published>2026-11-04T00:00:00-05:00</published><category term="math.GT"/>
      <summary>arXiv:math/0309136v2 Announce Type: replace \nAbstract: Knots.</summary>
      <dc:creator> Nimbus Collaboration, Zo\\"e Fox</dc:creator></entry></feed>"""
    seen = only(data)
    assert (seen.day, seen.announce_type, seen.paper.id) == (TODAY, "replace", "math/0309136")
    assert (seen.paper.title, seen.paper.abstract) == ("Quiet Knots", "Knots.")
    assert seen.paper.author_line == 'Nimbus Collaboration, Zo\\"e Fox'


@every_format
@pytest.mark.parametrize(
    "save",
    [
        gzip.compress,
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: b"\r\n  " + data,
        lambda data: gzip.compress(codecs.BOM_UTF8 + b"\n" + data),
        lambda data: data.decode().encode("utf-16"),
    ],
)
def test_how_a_document_was_saved_does_not_matter(write, save):
    data = write([FULL], TODAY)
    assert read_listing(save(data)) == read_listing(data)


@every_format
def test_a_day_without_papers_is_an_empty_listing(write):
    listing = read_listing(write([], TODAY))
    assert (listing.day, listing.sightings) == (TODAY, ())


@every_format
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@given(share=st.floats(0.05, 0.999))
def test_a_document_cut_anywhere_is_refused(write, pack, share):
    data = pack(write(papers(2), TODAY))
    with pytest.raises(Unreadable, match=r"truncated|not XML|empty|not one of"):
        read_listing(data[: int(len(data) * share)])


@every_format
@given(place=st.integers(0, 1000), length=st.integers(0, 30), junk=st.binary(max_size=6))
def test_damage_gives_a_listing_or_one_line_and_never_a_traceback(write, place, length, junk):
    data = write([FULL], TODAY)
    try:
        assert read_listing(data[:place] + junk + data[place + length :]).size <= 1
    except Unreadable as error:
        assert str(error).isprintable()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"Rate exceeded.", "Rate exceeded"),
        (b"%PDF-1.7\xff\x00", "not XML"),
        (b"<!DOCTYPE html>\n<html><body>Sign in</body></html>", "HTML"),
        (b"<html><h1>Retry after 10 seconds</h1></html>", "HTML"),
        (b"<svg/>", "not one of arXiv's"),
        (b"<rss><channel><title>Cats</title></channel></rss>", "not one of arXiv's"),
        (rss_document([], TODAY, name="Feed error"), "error from arXiv"),
        (api_error("incorrect id\nformat", TODAY), "error from the query API: incorrect id format"),
        (oai_error("badArgument", "No.", TODAY), "badArgument"),
        (oai_document([paper()], TODAY, verb="ListSets"), "ListSets"),
        (oai_document([paper()], TODAY).replace(b"arXivRaw", b"arXiv"), "no version numbers"),
        (b"<OAI-PMH xmlns='http://www.openarchives.org/OAI/2.0/'/>", "no list of records"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_listing_is_refused_with_its_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_listing(data)


@every_format
@pytest.mark.parametrize("odd", [replace(paper(), id="nonsense"), paper(title="")])
def test_the_rest_of_a_page_survives_an_odd_record_which_is_logged(write, odd, caplog):
    data = write([paper(2), replace(odd, submitted=DATES), paper(3)], TODAY)
    listing = read_listing(data)
    assert (ids(listing), listing.unreadable) == (["2611.00002", "2611.00003"], 1)
    assert odd.id in caplog.text


@every_format
def test_a_page_of_nothing_but_odd_records_is_not_a_quiet_day(write):
    with pytest.raises(Unreadable, match="none of its 3 records"):
        read_listing(write(papers(3, title=""), TODAY))


@every_format
@pytest.mark.parametrize("stray", [b"\x0b", b"&#x1B;", b"&#8;", b"\xff", b"\xef\xbf\xbf"])
def test_a_character_that_xml_forbids_does_not_lose_the_page(write, stray):
    data = write([paper()], TODAY).replace(b"We study", b"We study " + stray)
    assert only(data).paper.abstract.replace("\ufffd ", "") == "We study graphs."


@pytest.mark.parametrize("shift", range(1, 8))
def test_characters_survive_the_boundary_between_pieces(shift):
    data = oai_document([paper(abstract="@")], TODAY)
    padding = b" " * (PIECE_BYTES - data.index(b"@") - shift)
    assert only(data.replace(b"@", padding + "é&#8;&lt;".encode())).paper.abstract == "é <"


def test_a_date_that_cannot_be_read_does_not_lose_its_paper():
    data = oai_document([FULL], TODAY).replace(b"01 Nov", b"41 Nov")
    assert only(data).paper.submitted == {2: DATES[2]}


def test_deleted_records_and_blank_entries_are_passed_over():
    deleted = b"<record><header status='deleted'><identifier>x</identifier></header></record>"
    blank = b"<entry><id>http://arxiv.org/abs/2611.00009v9</id></entry><entry/>"
    for data in (
        oai_document([paper()], TODAY).replace(b"<record>", deleted + b"<record>"),
        api_document([paper()], TODAY).replace(b"<entry>", blank + b"<entry>"),
    ):
        listing = read_listing(data)
        assert (ids(listing), listing.unreadable) == (["2611.00001"], 0)


def test_only_the_last_version_flags_a_withdrawal():
    assert only(oai_document([paper(version=2, withdrawn=True)], TODAY)).paper.withdrawn
    reinstated = oai_document([paper(version=2)], TODAY).replace(b">D<", b">I<", 1)
    assert not only(reinstated).paper.withdrawn


@every_format
def test_a_withdrawal_is_seen_in_whatever_text_the_format_has(write):
    stub = paper(version=3, abstract="This paper has been withdrawn.")
    assert only(write([stub], TODAY)).paper.withdrawn
    commented = paper(version=3, comments="Withdrawn owing to a data error")
    assert only(write([commented], TODAY)).paper.withdrawn == (write is not rss_document)


@every_format
@pytest.mark.parametrize("before", [b"", b"<!-- <feed> --><?note <rss ?>\n"])
def test_entities_are_never_expanded(write, before):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE feed [<!ENTITY e0 "ha">{levels}]>'.encode()
    data = write([paper()], TODAY).replace(b"?>\n", b"?>" + before + doctype)
    with pytest.raises(Unreadable, match="DOCTYPE"):
        read_listing(data.replace(b"We study", b"&e9;"))


@every_format
def test_a_gzip_bomb_is_refused(write):
    bomb = gzip.compress(write([paper()], TODAY)) + gzip.compress(b" " * MB) * 4096
    with pytest.raises(Unreadable, match="limit"):
        read_listing(bomb)


def test_a_file_of_sound_records_has_a_limit_too():
    data = gzip.compress(oai_document(papers(30, abstract="word " * 10_000), TODAY))
    assert len(read_listing(data).sightings) == 30
    with pytest.raises(Unreadable, match="limit of 1 MB"):
        read_listing(data, MB)


@pytest.mark.parametrize(
    ("write", "mark", "filler", "count", "cause"),
    [
        (oai_document, b"<record>", b"<a/>", MAX_RECORD_BYTES // 3, "record over the limit"),
        (oai_document, b"<record>", b"<record/>", MAX_UNREADABLE_RECORDS + 1, "are unreadable"),
        (rss_document, b"<item>", b"<a/>", MAX_FEED_TAGS, "tags"),
    ],
)
def test_a_flood_of_elements_is_refused(write, mark, filler, count, cause):
    with pytest.raises(Unreadable, match=cause):
        read_listing(write([paper()], TODAY).replace(mark, filler * count + mark))


@pytest.mark.parametrize("shift", [0, 1, 5, 10, 11])
def test_a_record_over_the_limit_costs_only_itself(shift):
    data = oai_document([paper(), paper(2, abstract="@"), paper(3)], TODAY)
    end = data.index(b"</metadata>", data.index(b"@")) - 1
    filler = b"x" * (2 * MAX_RECORD_BYTES - end - shift)  # the tag falls between two pieces
    listing = read_listing(data.replace(b"@", filler))
    assert (ids(listing), listing.left_out) == (["2611.00001", "2611.00003"], ("2611.00002",))


def test_a_file_of_gigabytes_is_refused_without_being_loaded(tmp_path):
    path = tmp_path / "huge.xml"
    with path.open("wb") as sparse:
        sparse.write(oai_document([paper()], TODAY))
        sparse.truncate(3_100_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(Unreadable, match="limit of 256 MB"):
            read_file(path)
        assert tracemalloc.get_traced_memory()[1] < MB
    finally:
        tracemalloc.stop()
        path.unlink()


def test_a_long_harvest_file_is_never_held_as_one_tree():
    _, pieces = open_document(oai_document(papers(2000), TODAY), MAX_FILE_BYTES)
    assert max(len(element.getparent()) for element in oai._elements(pieces)) < 200


def test_reading_a_harvest_needs_neither_feedparser_nor_aiohttp(request):
    script = (
        "import sys, bot.sources.arxiv.client, bot.sources.arxiv.reading as r;"
        "r.read_listing(sys.stdin.buffer.read());"
        "print({'feedparser', 'aiohttp', 'lxml'} & set(sys.modules))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script],
        input=oai_document([paper()], TODAY),
        cwd=request.config.rootpath,
    )
    assert output.strip() == b"{'lxml'}"
