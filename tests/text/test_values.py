"""A value never changes on the way to the screen."""

import math
import random

import pytest

from bot.authors.typed import clean_name
from bot.papers.bibtex.titles import typeset
from bot.text.markup import as_tex
from bot.text.tex import readable


@pytest.mark.parametrize(("tex", "text"), [
    (r"$\frac{1}{2}n$, $\frac{1}{2n}$, $\frac12 n$", "(1/2)n, 1/(2n), (1/2) n"),
    (r"$\frac{1}{n^2}$, $\frac{f(x)}{\sqrt{n}}$", "1/n², f(x)/√n"),
    (r"$2\frac{1}{2}$, 2$\tfrac13$, $3\frac{10}{71}$, $2\frac{n}{3}$", "2½, 2⅓, 3 10/71, 2(n/3)"),
    (r"$\frac{a}{b}^2$, $1/\frac{a}{b}$, $\log\frac{a}{b}$", "(a/b)², 1/(a/b), log (a/b)"),
    (r"spin-$\frac{1}{2}$ chains, a $\frac{2}{3}$-fit", "spin-1/2 chains, a 2/3-fit"),
    (r"${a+b \over 2c}$, ${n \choose 2}$, $\nicefrac{1}{2}n$", "(a+b)/(2c), C(n, 2), (1/2)n"),
    (r"$\sqrt{2n}$, $\sqrt{2}n$, $\sqrt{n}^3$, $\sqrt{n^3}$", "√(2n), (√2)n, (√n)³, √(n³)"),
    (r"$\sqrt[3]{n+1}$, $\sqrt[n]{2}$, $x\sqrt[n]{2}$", "∛(n+1), ⁿ√2, x(ⁿ√2)"),
    (r"${x^2}^3$, $2^{\delta n}$, $q^{2}y_q$, $q^{2y}_q$", "(x²)³, 2^(δn), q^2y_q, q^(2y)_q"),
    (r"$\O_X$, \O_X, $\L^2$, $\P(A)$, $\S^2$, $\S 3$", "O_X, O_X, L², ℙ(A), S², § 3"),
    (r"$\L$ojasiewicz, Erd$\H{o}$s, $5\AA$, $\text{\O re}$", "Łojasiewicz, Erdős, 5Å, Øre"),
    (r"$\deg f$, $30\deg$, $\hat{x_i}$, $\hat{ab}$", "deg f, 30°, x̂_i, (ab)̂"),
    (r"\textbraceleft{}a\textbardbl{}b\textbraceright{} \guillemetleft", "{a‖b} «"),
    (r"90\ifmmode^\circ\else\textdegree\fi{} \ifmmode\pm\else\textpm\fi{}x", "90° ±x"),
])  # fmt: skip
def test_a_formula_keeps_its_value(tex, text):
    assert readable(tex) == text


@pytest.mark.parametrize("tex", [
    r"\sqrt[q]{n+1}", r"\d x", r"1/2+\ga", r"{a \atop b}", r"\foo[2]{a+b}", "a--b",
    r"\begin{pmatrix}1&2\\3&4\end{pmatrix}",
])  # fmt: skip
def test_what_cannot_be_shown_rightly_stays_as_written(tex):
    assert readable(f"${tex}$") == tex


@pytest.mark.parametrize(("tex", "name"), [
    (r"Wr\'obli\ifmmode \acute{n}\else \'{n}\fi{}ski, Marek", "Marek Wróbliński"),
    (r"\ifmmode \check{S}\else \v{S}\fi{}imrak, Lena", "Lena Šimrak"),
    (r"Y\ifmmode \imath \else \i \fi{}lmaz, Ada", "Ada Yılmaz"),
    (r"Fran\ifmmode \mbox{\c{c}}\else \c{c}\fi{}a, Bo", "Bo França"),
])  # fmt: skip
def test_physical_reviews_accents_are_read(tex, name):
    assert clean_name(tex) == name


VALUES = {"2": 2.0, "3": 3.0, "17": 17.0, "n": 1.37, "q": 2.71, r"\beta ": 0.59}


def formula(draw, depth):
    """Return TeX, its value, and whether it is a sum, a product, a power or one symbol."""
    if depth == 0 or draw.random() < 0.2:
        return (symbol := draw.choice(list(VALUES))), VALUES[symbol], "symbol"
    (a, x, left), (b, y, right) = formula(draw, depth - 1), formula(draw, depth - 1)
    match draw.choice(["sum", "product", "product", "fraction", "over", "root", "power"]):
        case "sum":
            return f"{a}+{b}", x + y, "sum"
        case "product":
            a = f"({a})" if left == "sum" else a
            # Numbers side by side are one number, and a number before a fraction is a mixed one.
            joins = b[0].isdigit() or (a[-1].isdigit() and b.startswith((r"\frac", "{")))
            return a + (f"({b})" if right == "sum" or joins else b), x * y, "product"
        case "fraction":
            return rf"\frac{{{a}}}{{{b}}}", x / y, "symbol"
        case "over":
            return rf"{{{a}\over {b}}}", x / y, "symbol"
        case "root" if b in ("3", "n"):
            return rf"\sqrt[{b}]{{{a}}}", x ** (1 / y), "symbol"
        case "power" if y < 20:
            return f"{a if left == 'symbol' else f'({a})'}^{{{b}}}", x**y, "power"
    return rf"\sqrt{{{a}}}", math.sqrt(x), "symbol"


def test_two_formulas_of_different_value_never_show_alike():
    draw, seen = random.Random(1), {}
    for _ in range(6000):
        tex, value, _ = formula(draw, draw.choice([2, 2, 3]))
        other, its = seen.setdefault(readable(f"${tex}$").replace(" ", ""), (tex, value))
        assert math.isclose(value, its), (tex, other)


def maths(inner):
    return f'<math xmlns:mml="x">{inner}</math>'.replace("<m", "<mml:m").replace("</m", "</mml:m")


ONE, TWO, N = "<mn>1</mn>", "<mn>2</mn>", "<mi>n</mi>"


@pytest.mark.parametrize(("markup", "text", "in_bibtex"), [
    ("10<sup>15</sup> eV", "10¹⁵ eV", r"10\textsuperscript{15} eV"),
    ("10&lt;sup&gt;-&lt;/sup&gt;<sup>3</sup>", "10⁻³", r"10\textsuperscript{-3}"),
    ("CO<inf>2</inf> at T<SUB>c</SUB>", "CO₂ at T_c", r"CO\textsubscript{2} at T\textsubscript{c}"),
    (f"of{maths('<mi>B</mi>')}mesons", "of B mesons", "of $B$ mesons"),
    (f"MoS{maths(f'<msub><mrow/>{TWO}</msub>')}films", "MoS₂ films", "MoS${}_{2}$ films"),
    (maths(f"<mfrac> {ONE} <mrow>{TWO}{N}</mrow></mfrac>"), "1/(2n)", r"$\frac{1}{2n}$"),
    (maths(f"<mfrac>{ONE}{TWO}</mfrac><mi>π</mi>"), "(1/2)π", r"$\frac{1}{2}\pi $"),
    (maths(f"<msqrt>{TWO}{N}</msqrt>"), "√(2n)", r"$\sqrt{2n}$"),
    (maths(f"<mroot>{TWO}<mn>3</mn></mroot>"), "∛2", r"$\sqrt[3]{2}$"),
    (maths(f"<msubsup>{N}{ONE}{TWO}</msubsup>"), "n₁²", "$n_{1}^{2}$"),
    (maths(f"<mover>{N}<mo>¯</mo></mover>"), "n̄", r"$\overline{n}$"),
    (maths(f"<mmultiscripts>{N}<mprescripts/><none/>{TWO}</mmultiscripts>"), "²n", "${}^{2}n$"),
    (maths(f"<mfenced>{N}{TWO}</mfenced>"), "(n,2)", "$(n,2)$"),
    (f"<math><semantics>{N}<annotation>n</annotation></semantics></math>", "n", "$n$"),
    ('<tex-math notation="LaTeX">$H_2$ </tex-math>control', "H₂ control", "$H_2$ control"),
    ("2⅓ for n<k and k>2", "2⅓ for n<k and k>2", r"2$\frac{1}{3}$ for n$<$k and k$>$2"),
])  # fmt: skip
def test_a_publishers_markup_keeps_its_meaning(markup, text, in_bibtex):
    assert readable(as_tex(markup)) == text
    assert typeset(as_tex(markup)) == in_bibtex


@pytest.mark.parametrize(
    ("raised", "between"),
    [("x^*y", "x*y"), (r"f^{\ast}(g)", r"f\ast(g)"), (r"W^{\pm}Z", r"W\pm Z"), ("a^* b", "a* b")],
)
def test_a_raised_sign_differs_from_an_operator(raised, between):
    assert readable(f"${raised}$") != readable(f"${between}$")
    assert readable("$C^*$-algebras of $f*g$") == "C*-algebras of f * g"
