"""The TeX commands that an entry may hold: LaTeX's own, amsmath's and amssymb's.

TeX has endless ways to read a file or run a program, so commands are allowed, not forbidden.
"""


def _set(names: str) -> tuple[str, ...]:
    return tuple(names.split())


# Where two commands give one character, the first is the one that we write.
MATH_SYMBOLS = _set(
    """alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda mu nu xi
    pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda
    Xi Pi Sigma Upsilon Phi Psi Omega varkappa aleph beth hbar hslash ell wp Re Im partial nabla
    infty emptyset varnothing forall exists nexists neg lnot top bot angle triangle square Box
    Diamond lozenge sharp flat natural prime imath jmath sum prod coprod int iint oint bigcup bigcap
    bigoplus bigotimes bigwedge bigvee pm mp times div cdot ast star circ bullet oplus ominus otimes
    odot oslash boxtimes boxplus ltimes rtimes wr cup cap sqcup sqcap wedge vee land lor setminus
    smallsetminus dagger ddagger diamond leq geq le ge leqslant geqslant neq ne nleq ngeq ll gg
    lesssim gtrsim lessapprox gtrapprox sim simeq approx cong equiv propto asymp doteq triangleq
    prec succ preceq succeq subset supset subseteq supseteq subsetneq supsetneq in notin ni perp
    parallel mid nmid vdash dashv models rightarrow to leftarrow gets leftrightarrow Rightarrow
    Leftarrow Leftrightarrow longrightarrow longleftarrow longleftrightarrow Longrightarrow mapsto
    hookrightarrow twoheadrightarrow rightleftharpoons rightsquigarrow uparrow downarrow nearrow
    searrow iff implies langle rangle lfloor rfloor lceil rceil lbrace rbrace vert Vert lvert rvert
    lVert rVert backslash colon ldots dots cdots vdots ddots checkmark clubsuit spadesuit heartsuit
    diamondsuit"""
)
MATH_WORDS = _set(
    """log ln lg exp sin cos tan cot sinh cosh tanh min max sup inf lim liminf limsup det dim ker
    deg gcd arg hom Pr bmod quad qquad not rm bf it sf tt cal"""
)
MATH_WITH_ONE = _set(
    """mathbb mathbf mathcal mathfrak mathit mathrm mathsf mathtt mathop boldsymbol operatorname
    sqrt hat widehat tilde widetilde bar overline underline vec dot ddot check breve acute grave
    pmod mod"""
)
MATH_WITH_TWO = _set("frac tfrac dfrac binom")
# Other packages' commands, as the nearest of these.
SUBSTITUTES = {
    **dict.fromkeys(("nicefrac", "sfrac", "cfrac"), "frac"),
    "bm": "boldsymbol",
    "mathscr": "mathcal",
    "Bbb": "mathbb",
    "mathds": "mathbb",
    "mathbbm": "mathbb",
}
SIZES = _set("left right big Big bigg Bigg bigl bigr Bigl Bigr displaystyle textstyle limits")

TEXT_SYMBOLS = _set(
    """aa AA ae AE oe OE ss o O l L i j pounds copyright S P dag ddag textregistered texttrademark
    textdegree texteuro textyen textcent textmu textonehalf textonequarter textthreequarters
    textperthousand textbullet textperiodcentered textexclamdown textquestiondown ldots"""
)
LOGOS = _set("TeX LaTeX")
FONTS = _set("bf it rm sf tt em sc sl")
TEXT_WITH_ONE = _set(
    """emph textbf textit textrm textsc textsf texttt textsl textup textnormal textsuperscript
    textsubscript text mbox"""
)
