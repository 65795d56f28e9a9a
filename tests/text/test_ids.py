import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from bot.text.ids import Ref, find_refs, parse_ref
from storage.paper_ids import abstract_url, id_order, pdf_url

FORMS = [
    "{}", " arXiv:{} ", "https://arxiv.org/abs/{}?context=cs", "www.arxiv.org/pdf/{}.pdf",
    "<http://export.arxiv.org/abs/{}/>", "https://ar5iv.labs.arxiv.org/html/{}#S1",
    "alphaxiv.org/overview/{}", "https://huggingface.co/papers/{}", "oai:arXiv.org:{}",
    "https://doi.org/10.48550/arxiv.{}",
]  # fmt: skip
IDS = st.from_regex(r"2[0-6]0[1-9]\.[0-9]{5}|(hep-th|alg-geom)/9[2-9]11[0-9]{3}", fullmatch=True)


@seed(1)
@settings(deadline=None, database=None)
@given(st.builds(Ref, IDS, st.none() | st.integers(1, 99)), st.sampled_from(FORMS))
def test_every_form_gives_the_paper_back(ref, form):
    assert parse_ref(form.format(ref)) == ref
    assert find_refs(f"see {form.format(ref)}, or {ref}.") == [ref]


@pytest.mark.parametrize(
    "text", ["", "2513.00001", "2501.123456", "2501.19393v0", "x/9901001", "10.1145/1201.12345"]
)
def test_look_alikes_are_not_ids(text):
    assert (parse_ref(text), find_refs(text)) == (None, [])


@pytest.mark.parametrize(("link", "ref"), [
    ("https://arxiv.org/ftp/arxiv/papers/2501/2501.19393.pdf", "2501.19393"),
    ("https://papers.cool/arxiv/2501.19393", "2501.19393"),
    ("scirate.com/arxiv/quant-ph/0101001v2", "quant-ph/0101001v2"),
    ("https://www.semanticscholar.org/arxiv/2501.19393?utm=x", "2501.19393"),
    ("https://api.semanticscholar.org/arXiv:2501.19393", "2501.19393"),
    ("https://inspirehep.net/literature?q=eprint:2501.19393&sort=new", "2501.19393"),
    ("https://www.google.com/url?q=https%3A%2F%2Farxiv.org%2Fabs%2F2501.19393&sa=D", "2501.19393"),
    ("https://ui.adsabs.harvard.edu/abs/2025arXiv250119393M/abstract", "2501.19393"),
    ("https://ui.adsabs.harvard.edu/abs/2007arXiv0704.0001B", "0704.0001"),
    ("https://dblp.org/rec/journals/corr/abs-2501-19393.html", "2501.19393"),
    ("file:///home/ada/2501.19393v2.pdf", "2501.19393v2"),
    ("1999hep.th....1001W", "hep-th/9901001"), ("2003astro.ph.12345S", "astro-ph/0312345"),
    ("https://dl.acm.org/doi/10.1145/1201.12345", "None"),
    ("https://ui.adsabs.harvard.edu/abs/2019ApJ...875L...1E", "None"),
    ("https://example.org/build/12501.19393", "None"), ("https://example.org/2501.19393.7", "None"),
])  # fmt: skip
def test_any_link_that_holds_an_id(link, ref):
    assert str(parse_ref(link)) == ref


def test_an_old_id_loses_its_subject_class():
    assert parse_ref("math.GT/0309136v2") == Ref("math/0309136", 2)


def test_ids_sort_by_date():
    ids = ["hep-th/9901001", "math/0309136", "0704.0001", "1412.9999", "1501.00001"]
    assert sorted(ids[2:] + ids[:2], key=id_order) == ids


def test_links():
    assert abstract_url("2501.19393") == "https://arxiv.org/abs/2501.19393"
    assert pdf_url("2501.19393", 2) == "https://arxiv.org/pdf/2501.19393v2"
