from importlib.resources import files
from xml.etree import ElementTree

from tests.support import corpus, needs_data


def items(name):
    feed = ElementTree.fromstring((files("seeds") / "demo" / name).read_bytes())
    assert "sample" in feed.findtext("channel/title")
    return {item.findtext("guid").split(":")[-1]: item for item in feed.iter("item")}


def test_the_later_listing_revises_each_baseline_paper():
    assert set(items("1-baseline.xml")) == {"2412.06966v1", "2505.12546v1", "2501.19393v2"}
    assert set(items("2-later.xml")) > {"2412.06966v2", "2505.12546v2", "2501.19393v3"}


@needs_data
def test_titles_and_authors_are_real_and_abstracts_are_not_copied():
    papers = {f"{paper['id']}v{paper['version']}": paper for paper in corpus()}
    for ref, item in (items("1-baseline.xml") | items("2-later.xml")).items():
        assert item.findtext("title") == papers[ref]["title"]
        assert item.findtext("{*}creator") == papers[ref]["authors_raw"]
        assert item.findtext("description").split("Abstract: ")[1] not in papers[ref]["abstract"]
