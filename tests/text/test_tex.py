import re
import unicodedata

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from bot.text.accents import accented
from bot.text.tex import readable
from tests.support import corpus, needs_data


@pytest.mark.parametrize(("tex", "text"), [
    (r"Bounds for L\'evy walks", "Bounds for Lévy walks"),
    ("two\n  lines", "two lines"),
    (r"$\alpha$-LoRA on CO$_2$ in $\mathbb{R}^n$", "α-LoRA on CO₂ in ℝⁿ"),
    (r"\textbf{B}old, \emph{very \textit{much}} {\em so}", "Bold, very much so"),
    (r"\href{https://a.example/x_y}{code}", "code (https://a.example/x_y)"),
    (r"\url{https://a.example/~b}", "https://a.example/~b"),
    (r"Newton$\unicode{x2013}$Schulz", "Newton–Schulz"),
    (r"95\% of 360{\deg} \& 10^{19}", "95% of 360° & 10¹⁹"),
    (r"$O(\sqrt{T}\log n)$ and $\frac{a+b}{2}$", "O(√T log n) and (a+b)/2"),
    (r"$5 buys $\ell_\infty$ or $\sim$3", "$5 buys ℓ_∞ or ~3"),
    (r"$a<b$ and $c>d$", "a<b and c>d"),
    ("a\x1b[31mb\u202ec\x00", "abc"),
])  # fmt: skip
def test_tex_becomes_text(tex, text):
    assert readable(tex) == text


@pytest.mark.parametrize(("tex", "text"), [
    ("at z~5, T_c~30 K, NH~2e22 and $z~6$", "at z~5, T_c~30 K, NH~2e22 and z~6"),
    (r"\alpha~2, T~T_c and z~$7$", "α~2, T~T_c and z~7"),
    (r"Fig.~5, SAM~3, H~II, a~priori, in~2031", "Fig. 5, SAM 3, H II, a priori, in 2031"),
    (r"5~km, Be^+, $\gamma \phi$, $\PP^n$, $\cA$", "5 km, Be⁺, γφ, ℙⁿ, A"),
    (r"3\arcsec, $2\arcmin$, 30\degr and 24 \micron", "3″, 2′, 30° and 24 μm"),
    (r"$10^9 \Msun$, $2 M_\odot$, $L_{\sun}$, $\la 5$ \kms", "10⁹ M⊙, 2 M⊙, L⊙, ≲5 km/s"),
    (r"\ion{H}{2}, \ion{Fe}{xxv} and \ion{C}{IV}", "H II, Fe XXV and C IV"),
    (r"{\pounds}5, {\copyright}, {\P}2, \textless 3, $\upmu$m", "£5, ©, ¶2, < 3, μm"),
    (r"$N\ge 4$, $q\times q$, $B \to K$, $\Delta m$, \alpha decay", "N≥4, q×q, B → K, Δm, α decay"),
    (r"$\Bbb R$, $\ZZ$, $\ket{0}$, 10^17 W/cm^2", "ℝ, ℤ, |0⟩, 10¹⁷ W/cm²"),
    (r"$0.57^{+1.97}_{-1.78}$", "0.57 (+1.97/-1.78)"),
])  # fmt: skip
def test_physics_and_mathematics_read_well(tex, text):
    assert readable(tex) == text


@pytest.mark.parametrize(("tex", "text"), [
    (r"$G_E^p (Q^2)$ and $Q^2$", "G_E^p (Q^2) and Q²"),
    (r"Ca$_{1-y}$Sr$_y$O$_3$", "Ca_(1-y)Sr_(y)O_3"),
    (r"Ca$_{1-x}$Sr$_x$O$_3$", "Ca₁₋ₓSrₓO₃"),
    (r"$e^{x^2}$ and $T_{\rm eff}^4$", "e^(x^2) and T_eff^4"),
    (r"x_i^{2} and x_i^2", "x_i^2 and x_i^2"),
    (r"$W^\pm_L$ and $K^*_0$", "W±_L and K*₀"),
])  # fmt: skip
def test_an_expression_has_real_scripts_or_written_ones_and_never_both(tex, text):
    assert readable(tex) == text


@pytest.mark.parametrize("text", [
    "95% of Q&A", "from $5 to $10", "$5-$10", "<think> A*", "about ~5 of {0, 1}", "snake_case 2^n",
    "https://a.example/~b/c--d_e?f=1&g=%20", "use --force", r"\ours{} and \foo{a}{b}", r"\href",
    r"\textbf{open", r"\unicode{x1b}", r"\unicode{xFFFFFFFFFF}", r"C:\users",
])  # fmt: skip
def test_what_is_not_understood_stays_as_written(text):
    assert readable(text) == text


@pytest.mark.parametrize(("tex", "text"), [
    (r"M{\"u}ller M{ü}ller", "Müller Müller"), (r"Mart\'ın Mart\'{\i}n", "Martín Martín"),
    (r"\v{S}\c{c}\H{o} {\L}ukasz", "Šçő Łukasz"), (r"Gro\ss mann", "Großmann"),
    (r"Micha\l Nowak", "Michał Nowak"), (r"Nguy\~{\^e}n", "Nguyễn"), (r"O\'Brien", "O'Brien"),
    (r"$\beta \leq \rho$", r"$\beta \leq \rho$"),
])  # fmt: skip
def test_accents_alone(tex, text):
    assert accented(tex) == text


def test_deep_nesting_keeps_its_content():
    assert "core" in readable(r"\emph{" * 2000 + "core" + "}" * 2000)


@pytest.mark.parametrize("opening", [r"\hat{", r"\bar{\vec{", r"\not{\sqrt{", r"\dot{x^{"])
def test_each_of_many_nested_accents_marks_a_letter_once(opening):
    tex = f"${opening * 8}x{'}' * 8 * opening.count('{')}$"
    marks = re.findall("[\u0300-\u036f\u20d7]+", unicodedata.normalize("NFD", readable(tex)))
    assert max(map(len, marks)) == len(re.findall("hat|bar|vec|not|dot", tex))


PIECES = [*"\\{}$^_~ a1", r"\frac", r"\href", r"\unicode", r"\'", r"\sqrt", "\x1b", "\u202e", "\n"]


@seed(1)
@settings(deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join))
def test_any_text_gives_one_safe_line_that_keeps_its_ends(text):
    shown = readable(f"first {text} . last")
    assert shown.startswith("first") and shown.endswith("last")
    assert not re.search("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", shown)


@needs_data
@pytest.mark.slow
def test_at_most_one_real_title_in_a_thousand_keeps_debris():
    titles = {paper["title"] for paper in corpus()}
    assert sum(bool(re.search(r"[\\{}$]", readable(t))) for t in titles) <= len(titles) / 1000


def test_every_blackboard_macro_reads_alike():
    assert readable(r"$\mathbbm{R}$ and $\mathds{R}$") == "ℝ and ℝ"
