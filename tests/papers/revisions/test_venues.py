import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.papers.revisions.journals import same_venue
from bot.papers.revisions.venue_names import MAX_VENUE
from bot.papers.revisions.venues import accepted_at


@pytest.mark.parametrize(
    ("comments", "venue"),
    [
        ("9 pages. Accepted at ICML 2031. Code: https://example.org/ACL2020", "ICML 2031"),
        ("camera-ready for neurips2031", "NeurIPS 2031"),
        ("4 figures, CVPR'31 (oral)", "CVPR 2031"),
        ("To appear in the 9th Conference on Quiet Graphs (CQG), Oslo, 2031", "CQG 2031"),
        ("Short paper accepted to ACM MM 2031", "ACM MM 2031"),
        ("Accepted to the main track at IJCAI 2031", "IJCAI 2031"),
        ("Rejected from ICLR 2030; accepted at ICML 2031", "ICML 2031"),
        ("Submitted to ApJ in May, now accepted by MNRAS", "MNRAS"),
        ("31 pages, accepted for publication in Physical Review D", "Physical Review D"),
        ("v2: matches the version published in Phys. Rev. Lett.", "Phys. Rev. Lett."),
        ("Accepted in Phys. Rev. B, 7 figures", "Phys. Rev. B"),
        ("Accepted in Review of Scientific Instruments", "Review of Scientific Instruments"),
        (r"3 tables, accepted by A\&A on March 3", "A&A"),
        ("11 pages, ApJ, in press", "ApJ"),
        ("MNRAS accepted, 2 tables", "MNRAS"),
        ("Final version, to appear in Proc. Amer. Math. Soc.", "Proc. Amer. Math. Soc."),
        ("To appear in Proceedings of the Royal Society A", "Proceedings of the Royal Society A"),
        ("Forthcoming in Econometrica. Proofs shortened", "Econometrica"),
        ("The accepted version of a study (published at ICTC2031)", "ICTC 2031"),
        ("Accepted as a conference publication at PP-QG 2031", "PP-QG 2031"),
        ("KDD 2031 Oral, Tides Track", "KDD 2031"),
        ("To appear at the QGS June Meeting 2031", "QGS June Meeting 2031"),
        ("Forthcoming in Tide Studies, printed by OUP (2031)", "Tide Studies"),
        ("Published in eLife", "eLife"),
        ("To be published in Prog. Theor. Phys., a bound corrected", "Prog. Theor. Phys."),
        ("Accepted as a long paper (ORAL), ACL 2031", "ACL 2031"),
        ("Accepted by Nature, and extends our ICML 2029 paper", "Nature"),
    ],
)
def test_it_names_the_venue(comments, venue):
    assert accepted_at(comments) == venue


@pytest.mark.parametrize(
    ("comments", "venue"),
    [
        ("Accepted for publication in A&A. The data are at the CDS", "A&A"),
        ("Accepted by Phys. Rev. D. Minor changes", "Phys. Rev. D"),
        ("To appear in Phys. Rev. Lett. Supplemental Material included", "Phys. Rev. Lett."),
        ("To appear in J. Korean Phys. Soc. Two figures added", "J. Korean Phys. Soc."),
        ("Accepted for A&A", "A&A"),
        ("9 pages, A&A Accepted", "A&A"),
        ("MNRAS, accepted 2031 March 4", "MNRAS"),
        ("ApJ Letters, accepted for publication", "ApJ Letters"),
        ("Phys. Rev. D (in press)", "Phys. Rev. D"),
        ("MNRAS, in print (accepted Jan. 3rd)", "MNRAS"),
        ("Accepted for Publications of the Tide Society", "Publications of the Tide Society"),
        ("To appear in Topology and its Applications", "Topology and its Applications"),
        ("Icarus, in press", "Icarus"),
        ("IJMPD (2031) to appear", "IJMPD"),
        ("v2: journal version to appear in JHEP", "JHEP"),
        ("Expanded version accepted by PRD", "PRD"),
        ("Longer than the previous version, to appear in J. Phys. A", "J. Phys. A"),
        ("7 pages, JHEP version", "JHEP"),
        ("Phys.Rev.D79:034012,2009", "Phys. Rev. D"),
        ("5 pages, Rev. Mod. Phys. 99, 1031 (2031)", "Rev. Mod. Phys."),
        ("Accepted as a letter to MNRAS", "MNRAS"),
        ("Accepted for a special issue of Nuclear Physics A", "Nuclear Physics A"),
        ("To appear in Annales de l'Institut Fourier", "Annales de l'Institut Fourier"),
        ("Published in at http://example.org/1 the Annals of Tides", "Annals of Tides"),
    ],
)
def test_it_reads_physicists_and_mathematicians(comments, venue):
    assert accepted_at(comments) == venue


@pytest.mark.parametrize(
    ("comments", "venue"),
    [
        ("Accepted to the Quiet Graphs Workshop at ICML 2031", "ICML 2031 Workshop"),
        ("Accepted at QuietGraphs @ NeurIPS 2031", "NeurIPS 2031 Workshop"),
        ("Accepted at Quiet Graphs at ICLR 2031", "ICLR 2031 Workshop"),
        ("Accepted at QG4 (ICPR 2031)", "ICPR 2031 Workshop"),
        ("Accepted at Quiet Graph Dynamics (QGD), ICML 2031", "ICML 2031 Workshop"),
        ("Accepted to CHI 2031 EA", "CHI 2031 Extended Abstract"),
        ("Spotlight at the Workshop on Tides, ICML 2031", "ICML 2031 Workshop"),
        ("Workshop paper accepted at ICLR 2031", "ICLR 2031 Workshop"),
        ("Accepted at the AAAI 2031 Fall Symposium", "AAAI 2031 Fall Symposium"),
        ("Accepted at ICML 2031 - AI for Tides", "ICML 2031 Workshop"),
        ("Findings of EMNLP 2031", "EMNLP 2031 Findings"),
        ("Accepted to ACL 2031 (Findings)", "ACL 2031 Findings"),
    ],
)
def test_a_side_event_is_not_its_conference(comments, venue):
    assert accepted_at(comments) == venue


@pytest.mark.parametrize(
    "comments",
    [
        "",
        "12 pages, 3 figures",
        "Submitted to ICML 2031",
        "ICLR 2031, under review",
        "Rejected from NeurIPS 2031",
        "Not accepted at CVPR 2031",
        "Conditionally accepted to SIGGRAPH 2031",
        "Extended version of our paper accepted at AAAI 2031",
        "A preliminary version appeared in SODA 2031",
        "Comment on a letter published in Nature",
        "Second place in a challenge at CVPR 2031",
        "Uses the method presented in Quill et al.",
        "The dataset is published on Dryad",
        "Accepted for publication",
        "3 pages, TIDES, ACL 2031",
        "Revised accepted version",
        "Accepted Provisionally",
        "Accepted (conditionally) at ICML 2031",
        "To appear in J. tidal studies",
        "Accepted for publication by Neap Publishers",
        "Appendix to a paper accepted at KDD 2031",
        "Published in March 2031",
        "ApJ, submitted",
        "9 pages, MNRAS style",
        "MNRAS, 12 pages, 3 figures",
        "Comment on Phys. Rev. Lett. 140, 1 (2031)",
        "For the data see A. Quill, Phys. Rev. D 140, 1 (2031)",
        "A shorter version appeared in PRL",
        "Journal version of a paper accepted at ICML 2031",
    ],
)
def test_it_sees_no_acceptance(comments):
    assert accepted_at(comments) is None


@pytest.mark.parametrize(
    ("reference", "venue"),
    [
        ("Phys. Rev. D 140, 012345 (2031)", "Phys. Rev. D"),
        ("ApJ 25, 113 (2031)", "ApJ"),
        ("Journal of Quiet Graphs, vol. 3, 2031", "Journal of Quiet Graphs"),
        ("Proceedings of the 48th Conference on Tides (CoT 2031)", "CoT 2031"),
        ("Phys.Rev.Lett.100:091302, 2008", "Phys. Rev. Lett."),
        ("JHEP2003:007,2020", "JHEP"),
        ("Astrophys.Space Sci.324:305-308,2009", "Astrophys. Space Sci."),
        ("Chinese Physics Letters, 25 (2008) 1187", "Chinese Physics Letters"),
        ("Tide Science 2031, Vol. 22, No. 3", "Tide Science"),
        ("Submitted to JHEP", None),
        ("Vol. 3, No. 1", None),
    ],
)
def test_it_reads_journal_references(reference, venue):
    assert accepted_at("5 pages", reference) == venue


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("TMLR 2031", "Transactions on Machine Learning Research", True),
        ("Phys. Rev. D", "Physical Review D", True),
        ("PRD", "Phys. Rev. D", True),
        ("ApJ", "The Astrophysical Journal", True),
        ("ApJL", "Astrophys. J. Lett.", True),
        ("A&A", "Astronomy & Astrophysics", True),
        ("MNRAS", "Mon. Not. R. Astron. Soc.", True),
        ("AJ", "Astrophysical Journal", False),
        ("ApJ", "ApJS", False),
        ("IEEE ICC 2031", "ICC 2031", True),
        ("Phys. Rev. D", "Phys. Rev. B", False),
        ("ICML 2031", "ICML 2031 Workshop", False),
        ("ICML 2030", "ICML 2031", False),
    ],
)
def test_it_knows_one_venue_under_two_names(one, other, same):
    assert same_venue(one, other) is same


PIECES = ["Accepted", "at", "ICML", "2031", "Workshop", "(", ")", ",", ".", "Proc.", "é", "A" * 70]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map(" ".join))
def test_a_venue_is_always_short(text):
    assert len(accepted_at(text, text) or "") <= MAX_VENUE
