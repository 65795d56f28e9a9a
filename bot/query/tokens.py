"""Typed text and papers' text in one form, whatever their case, accents, TeX or plurals."""

import re
import unicodedata
from functools import lru_cache

import Stemmer  # type: ignore[import-not-found]

from bot.text.accents import accented
from bot.text.folding import fold
from bot.text.tex_symbols import OVER, STYLES, SWITCHES

STOPS = ".,;:!?"

# A symbol is read as the name of its macro, so that typing either finds both.
GREEK = {
    unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda"): chr(code)
    for code in range(ord("α"), ord("ω") + 1)
}
SYMBOLS = {
    "to": "→⟶↦", "leftrightarrow": "↔", "times": "×", "infty": "∞", "pm": "±", "odot": "⊙☉",
    "oplus": "⊕", "otimes": "⊗", "sqrt": "√", "nabla": "∇", "partial": "∂", "dagger": "†",
    "perp": "⊥", "ell": "ℓ",
}  # fmt: skip
SYNONYMS = {
    **dict.fromkeys(("rightarrow", "longrightarrow", "mapsto", "textrightarrow"), "to"),
    **{f"{prefix}{name}": name for name in GREEK for prefix in ("var", "up", "text")},
}
# A star after a letter is part of a name, as in A* or Theta*. After a word it is mostly meant as a
# wildcard, and nothing tells LLM* from RRT*. So that name is written RRT^*.
WILDCARD = re.compile(rf"(?<![^\W_]|[\\*])(?!(?i:{'|'.join(GREEK)})\*)[^\W_]{{2,}}\*(?![\w*])")
_SILENT = {*STYLES, *SWITCHES, *OVER, "mathbb", "ion", "textsubscript", "textsuperscript"} - {"not"}
_RELATIONS = {"sim", "simeq", "approx", "le", "leq", "ge", "geq", "lesssim", "gtrsim", "cdot"}

_NAMED = {
    **{ord(c): f" {name} " for name, letter in GREEK.items() for c in letter + letter.upper()},
    **{ord(c): f" {name} " for name, signs in SYMBOLS.items() for c in signs},
    **dict.fromkeys(range(0x300, 0x370), ""),
    **dict.fromkeys(map(ord, "‐‑‒–—−"), "-"),
    **dict.fromkeys(map(ord, "∗⋆"), "*"),
    ord("ς"): " sigma ",
}
_MACRO = re.compile(r"\\([A-Za-z]+|[,;:! ()])")
_STAR = re.compile(r"\\(?:ast|textasteriskcentered)\b|\^\{?\\star\b")
_ION = re.compile(r"(?:\\sc |\\textsc\{|\\ion\{\w+\}\{) ?[ivx]+\b")  # H\,{\sc ii} is HII
_COUNTED_S = re.compile(r"(?<=[sS])_(?=\d)")  # MoS_2 is MoS2, and not a plural of Mo
_GROUPING = str.maketrans("", "", "{}$")
# A full stop or a comma is a token too, so that a phrase cannot run across it. C++ is not C.
_TOKEN = re.compile(r"[^\W_]+(?:\+\+|#)?|[.,;:!?](?!\S)")
_POSSESSIVE = re.compile(r"'s\b")

IRREGULAR = {
    "matrices": "matrix", "vertices": "vertex", "indices": "index", "analyses": "analysis",
    "hypotheses": "hypothesis", "syntheses": "synthesis", "diagnoses": "diagnosis",
    "corpora": "corpus", "criteria": "criterion", "phenomena": "phenomenon", "spectra": "spectrum",
    "automata": "automaton", "equilibria": "equilibrium", "minima": "minimum", "maxima": "maximum",
    "optima": "optimum", "curricula": "curriculum", "bacteria": "bacterium", "nuclei": "nucleus",
    "stimuli": "stimulus", "radii": "radius", "tori": "torus", "supernovae": "supernova",
    "nebulae": "nebula", "formulae": "formula", "children": "child", "women": "woman",
    "men": "man", "mice": "mouse", "leaves": "leaf",
}  # fmt: skip
# Singulars that end like plurals.
_ENDS_IN_S = frozenset({"bias", "gas", "lens", "atlas", "alias", "canvas", "news", "bayes"})


def plain(text: str) -> str:
    """Remove markup and accents, and spell symbols out. Case is kept."""
    if "\\" in text:
        text = _ION.sub(lambda ion: re.sub(r"\b[ivx]+$", lambda n: n[0].upper(), ion[0]), text)
        text = _MACRO.sub(_spelt, accented(_STAR.sub("*", text)))
    if "$" in text or "{" in text or "}" in text:
        text = text.translate(_GROUPING)
    if "_" in text:
        text = _COUNTED_S.sub("", text)
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.replace("ℓ", " ell ")).translate(_NAMED)
    return text.replace("->", " to ")


def _spelt(macro: re.Match[str]) -> str:
    name = macro[1]
    if name in _SILENT or name in "()":
        return ""
    if name in _RELATIONS or not name.isalpha():
        return " "
    return f" {SYNONYMS.get(name, name)} "


def tokens(plain_text: str) -> list[str]:
    """Split into folded words and the punctuation between them."""
    return _TOKEN.findall(_POSSESSIVE.sub("", fold(plain_text)))


@lru_cache(maxsize=32_768)
def singular(word: str) -> str:
    """Return a form that singular and plural share. It need not be a word: caches gives cach."""
    word = IRREGULAR.get(word, word)
    if word in _ENDS_IN_S or len(word) < 3:
        return word
    word = word.removesuffix("s") if not word.endswith("ss") else word
    if word.endswith("ie") and len(word) > 3:
        return word[:-2] + "y"
    if word.endswith(("sse", "xe", "che", "she", "oe")) or word[:-1] in _ENDS_IN_S:
        return word[:-1]
    return word[:-2] if word.endswith("use") and len(word) > 5 else word


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """Porter's stem, which both engines' full-text indexes use too."""
    # A stemmer of its own, since one cannot be shared between threads.
    return word if len(word) < 3 else str(Stemmer.Stemmer("porter", 0).stemWord(word))
