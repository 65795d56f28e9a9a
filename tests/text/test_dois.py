import pytest

from bot.text.dois import find_ids, parse_id

SICI = "10.1890/0012-9658(2006)87[2832:tiopma]2.0.co;2"
ANGLED = "10.1002/(sici)1097-4571(199806)49:8<693::aid-asi4>3.0.co;2-0"
PREPRINT = "10.1101/2024.04.01.587366"


@pytest.mark.parametrize(
    ("typed", "doi"),
    [
        ("10.1126/Science.ADU8449", "10.1126/science.adu8449"),
        ("DOI: 10.1000/a_b.", "10.1000/a_b"),
        ("(doi:10.1016/0370-2693(82)90001-2)", "10.1016/0370-2693(82)90001-2"),
        ("10.1000/a(1).", "10.1000/a(1)"),
        (SICI, SICI),
        (ANGLED, ANGLED),
        ("https://doi.org/" + ANGLED.replace("<", "%3C").replace(">", "%3E"), ANGLED),
        ("<http://dx.doi.org/10.1000%2Fa?utm_source=x>", "10.1000/a"),
        ("doi.org/10.1000/a/full", "10.1000/a/full"),
        ("https://www.science.org/doi/full/10.1126/science.adu8449#s1", "10.1126/science.adu8449"),
        ("https://dl.acm.org/doi/pdf/10.1145/1201.12345?download=true", "10.1145/1201.12345"),
        ("https://link.springer.com/content/pdf/10.1007/s1-025-0-w.pdf", "10.1007/s1-025-0-w"),
        ("https://iopscience.iop.org/article/10.3847/1538-4357/ab1/meta", "10.3847/1538-4357/ab1"),
        ("https://journals.aps.org/prl/abstract/10.1103/PhysRevD.1.2", "10.1103/physrevd.1.2"),
        ("journals.plos.org/plosone/article?id=10.1371/j.pone.3&type=x", "10.1371/j.pone.3"),
        ("https://academic.oup.com/a/doi/10.1093/mnras/stad1/7012345", "10.1093/mnras/stad1"),
        (f"https://www.biorxiv.org/content/{PREPRINT}v2.full.pdf+html", PREPRINT),
        ("https://www.nature.com/articles/s41586-021-03819-2.pdf", "10.1038/s41586-021-03819-2"),
        ("https://www.nature.com/articles/nmeth.2019", "10.1038/nmeth.2019"),
        ("https://papers.ssrn.com/sol3/papers.cfm?abstract_id=5060253", "10.2139/ssrn.5060253"),
        ("https://direct.mit.edu/tacl/article/doi/10.1162/a_06/119630/Lost-In", "10.1162/a_06"),
        ("https://pubs.aip.org/jcp/article-pdf/doi/10.1063/5.01/15574321/1.pdf", "10.1063/5.01"),
        ("https://aclanthology.org/2020.acl-main.703.pdf", "10.18653/v1/2020.acl-main.703"),
        ("https://aclanthology.org/N19-1423/", "10.18653/v1/n19-1423"),
        ("https://www-nature-com.proxy.example.edu/articles/nature14539", "10.1038/nature14539"),
        ("https://www.nature.com.proxy.example.edu/articles/nature14539", "10.1038/nature14539"),
        ("https://example.com/?url=https%3A%2F%2Fnature.com%2Farticles%2Fn1&a=b", "10.1038/n1"),
        ("https://example.com/url?q=https://doi.org/10.1000/a%3Futm_source%3Dx&sa=D", "10.1000/a"),
        (f"{PREPRINT}v2", PREPRINT),
        (f"https://doi.org/{PREPRINT}v1.full", PREPRINT),
        ("doi:https://doi.org/10.1000/a", "10.1000/a"),
        ("https://doi.org/https://doi.org/10.1000/a", "10.1000/a"),
        ("https://doi.org/doi:10.1000/a", "10.1000/a"),
        (r"10.1162/tacl\_a\_00638", "10.1162/tacl_a_00638"),
        ("‘10.1038/\u200bs41586–021–03819–2’", "10.1038/s41586-021-03819-2"),
    ],
)
def test_a_doi_is_read_however_it_is_pasted(typed, doi):
    assert parse_id(typed).id == f"doi:{doi}"
    assert parse_id(f"doi:{doi}").id == f"doi:{doi}"


@pytest.mark.parametrize(
    ("typed", "id"),
    [
        ("https://doi.org/10.48550/arXiv.2501.19393", "2501.19393"),
        ("https://openalex.org/works/w123", "openalex:W123"),
        ("10.48550/arXiv.nonsense", None),
        ("10.1000/", None),
        ("10.1000/a b", None),
        ("10.1000/a%00", None),
        ("10.1000/" + "a" * 201, None),
        ("https://www.sciencedirect.com/science/article/pii/S0370269312008581", None),
        ("https://notnature.com/articles/s41586-021-03819-2", None),
    ],
)
def test_other_ids_and_what_is_none(typed, id):
    assert getattr(parse_id(typed), "id", None) == id


def test_ids_are_found_in_a_message():
    text = "See [this](https://doi.org/10.1000/A), 10.1000/a and (doi:10.1000/b). Or 2501.19393!"
    assert [ref.id for ref in find_ids(text)] == ["2501.19393", "doi:10.1000/a", "doi:10.1000/b"]
