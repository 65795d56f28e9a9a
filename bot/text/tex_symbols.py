"""What TeX's macros and scripts look like in Unicode."""

import unicodedata
from functools import cache, lru_cache
from typing import Any

# Macros that only style what they hold or what follows them.
STYLES = frozenset(
    """text textbf textit texttt textsc textsf textrm textsl textup textmd textnormal emph underline
    uline ul mbox hbox boxed mathrm mathbf mathit mathsf mathtt mathnormal mathop mathbin mathrel
    mathcal mathscr mathfrak boldsymbol bm pmb operatorname ensuremath""".split()  # noqa: SIM905
)
SWITCHES = frozenset(
    """it bf em rm sf tt sc sl cal itshape bfseries scshape boldmath tiny scriptsize footnotesize
    small normalsize large Large displaystyle textstyle scriptstyle limits nolimits noindent xspace
    protect left right middle big Big bigg Bigg bigl bigr Bigl Bigr""".split()  # noqa: SIM905
)
OPERATORS = frozenset(
    """log ln lg exp min max arg sup inf lim liminf limsup det dim ker gcd Pr sin cos tan sinh cosh
    tanh mod bmod""".split()  # noqa: SIM905
)
OVER = {
    "hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303", "widetilde": "\u0303",
    "bar": "\u0304", "overline": "\u0304", "dot": "\u0307", "ddot": "\u0308", "check": "\u030c",
    "vec": "\u20d7", "not": "\u0338",
}  # fmt: skip
# What pylatexenc lacks, or reads otherwise than arXiv's authors mean it.
_SYMBOLS = {
    **{escaped: escaped for escaped in "%&$#_{}"},
    **dict.fromkeys((" ", ",", ";", ":", "\\", "par", "quad", "qquad", "newline"), " "),
    **dict.fromkeys("!/-@", ""),
    "|": "‖", "Vert": "‖", "lVert": "‖", "rVert": "‖", "mid": "|", "deg": "°", "degree": "°",
    "over": "/", "sim": "~", "ast": "*", "colon": ":", "lt": "<", "gt": ">", "ne": "≠", "neq": "≠",
    "iff": "⇔", "implies": "⇒", "textquotedbl": '"', "TeX": "TeX", "LaTeX": "LaTeX", "S": "§",
    "eg": "e.g.", "ie": "i.e.", "etal": "et al.", "epsilon": "ε", "phi": "φ",
}  # fmt: skip
_SCRIPTS = {
    "^": dict(
        zip(
            "0123456789+-−=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW⊤∘°*∗⋆′†",
            "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵀ°°***′†",
            strict=True,
        )
    ),
    "_": dict(
        zip(
            "0123456789+-−=()aehijklmnoprstuvx.",
            "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ.",
            strict=True,
        )
    ),
}
_BLACKBOARD = str.maketrans("CHNPQRZE", "ℂℍℕℙℚℝℤ𝔼")


@lru_cache(maxsize=2048)
def symbol(macro: str) -> str | None:
    """The character that a macro without arguments stands for."""
    if macro in _SYMBOLS:
        return _SYMBOLS[macro]
    # Only pylatexenc's table is used: its converter drops unknown macros and whatever follows a %.
    text = getattr(_known_macros().get_macro_spec(macro), "simplify_repl", None)
    return text if isinstance(text, str) and len(text) == 1 and macro.isalpha() else None


@cache
def _known_macros() -> Any:
    from pylatexenc.latex2text import get_default_latex_context_db

    return get_default_latex_context_db()


def script(sign: str, text: str) -> str:
    """Raised (^) or lowered (_) text, or the sign and the text where Unicode lacks the letters."""
    small = _SCRIPTS[sign]
    if all(character in small for character in text):
        return "".join(small[character] for character in text)
    return sign + (text if len(text) == 1 else f"({text})")


def operand(text: str) -> str:
    """Bracketed if it would be ambiguous beside a slash or under a root."""
    return text if len(text) == 1 or text.isalnum() else f"({text})"


def blackboard(text: str) -> str:
    return text.translate(_BLACKBOARD)


def code_point(number: str) -> str | None:
    r"""The character of \unicode{x2013} or \unicode{8211}."""
    try:
        character = chr(int("0" + number.lstrip("0"), 16 if "x" in number else 10))
    except (ValueError, OverflowError):
        return None
    return None if unicodedata.category(character).startswith("C") else character
