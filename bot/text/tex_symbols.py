"""What TeX's macros and scripts look like in Unicode."""

import re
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
    tanh mod bmod Tr tr End Hom Aut GL SL PGL PSL""".split()  # noqa: SIM905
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
    "sim": "~", "ast": "*", "colon": ":", "lt": "<", "gt": ">", "ne": "≠", "neq": "≠",
    "iff": "⇔", "implies": "⇒", "textquotedbl": '"', "TeX": "TeX", "LaTeX": "LaTeX", "S": "§",
    "eg": "e.g.", "ie": "i.e.", "etal": "et al.", "epsilon": "ε", "phi": "φ", "eps": "ε",
    "etc": "etc.", "pounds": "£", "copyright": "©", "P": "¶", "ddag": "‡", "ddagger": "‡",
    "euro": "€", "yen": "¥", "cent": "¢", "circledR": "®", "checkmark": "✓", "textless": "<",
    "textgreater": ">", "textbar": "|", "textunderscore": "_", "textasciicircum": "^",
    "textperiodcentered": "·", "textasteriskcentered": "*", "textminus": "−", "textlnot": "¬",
    "textordfeminine": "ª", "textordmasculine": "º", "textonesuperior": "¹", "texttwosuperior": "²",
    "textthreesuperior": "³", "slash": "/", "lq": "‘", "rq": "’", "thinspace": " ", "enspace": " ",
    "textbraceleft": "{", "textbraceright": "}", "guillemetleft": "«", "guillemetright": "»",
    "textbardbl": "‖", "textsurd": "√", "textlquill": "⁅", "textrquill": "⁆", "SS": "SS",
    "textgravedbl": "˵", "textmarried": "⚭", "textdivorced": "⚮", "textinterrobangdown": "⸘",
    "gets": "←", "Box": "□", "Diamond": "◇", "triangle": "△", "neg": "¬", "land": "∧", "lor": "∨",
    "bot": "⊥", "Re": "Re", "Im": "Im", "hbar": "ℏ", "varinjlim": "lim→", "varprojlim": "lim←",
    # The astronomy journals' macros, and units that authors take for granted.
    "arcsec": "″", "arcmin": "′", "degr": "°", "arcdeg": "°", "micron": "μm", "farcs": ".″",
    "farcm": ".′", "fdg": ".°", "sun": "⊙", "Sun": "⊙", "earth": "⊕", "Earth": "⊕", "sq": "□",
    "lsim": "≲", "gsim": "≳", "ltsim": "≲", "gtsim": "≳", "simlt": "≲",
    "simgt": "≳", "lesssim": "≲", "kms": "km/s", "angstrom": "Å", "Angstrom": "Å", "Halpha": "Hα",
    "Lya": "Lyα", "lya": "Lyα", "Teff": "T_eff", "teff": "T_eff", "logg": "log g",
    **{
        f"{letter}{body}": letter.upper() + sign
        for letter in "MLRmlr"
        for body, sign in {
            "sun": "⊙", "sol": "⊙", "solar": "⊙", "odot": "⊙", "earth": "⊕", "jup": "_Jup",
        }.items()
    },
    **{unit: unit for unit in ("eV", "keV", "MeV", "GeV", "TeV", "pc", "kpc", "Mpc", "Gyr", "Myr")},
    **{unit.lower(): unit for unit in ("keV", "MeV", "GeV", "TeV")},
    # Mathematicians' usual names for the number systems.
    **{
        name: sign
        for letter, sign in zip("CNQRZ", "ℂℕℚℝℤ", strict=True)
        for name in (letter, letter * 2, f"bb{letter}")
    },
}  # fmt: skip
_GREEK_VARIANT = re.compile(r"(?:up|text|var(?=[A-Z]))([A-Za-z]{2,})")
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
    if isinstance(text, str) and len(text) == 1 and macro.isalpha():
        return text
    variant = _GREEK_VARIANT.fullmatch(macro)  # \upmu, \textalpha, \varOmega
    letter = symbol(variant[1]) if variant else None
    return letter if letter and "Α" <= letter <= "ω" else None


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


def ionisation(stage: str) -> str:
    r"""The second argument of \ion in Roman capitals: H II."""
    if stage.isascii() and stage.isdigit() and len(stage) <= 2 and int(stage) < 40:
        units = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
        return "X" * (int(stage) // 10) + units[int(stage) % 10]
    return stage.upper()


def blackboard(text: str) -> str:
    return text.translate(_BLACKBOARD)


def code_point(number: str) -> str | None:
    r"""The character of \unicode{x2013} or \unicode{8211}."""
    try:
        character = chr(int("0" + number.lstrip("0"), 16 if "x" in number else 10))
    except (ValueError, OverflowError):
        return None
    return None if unicodedata.category(character).startswith("C") else character
