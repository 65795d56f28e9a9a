"""Scripts, fractions and roots on one line, where each must keep its bounds.

How one is written depends on its neighbours. So the TeX reader marks them with control characters,
which no cleaned text holds, and they are resolved last.
"""

import re
import unicodedata

from bot.text.tex_symbols import script

_OPEN, _CLOSE, _SPACE = "\x01", "\x02", "\x03"
_FRACTION, _ROOT, _END = "\x04", "\x05", "\x06"
_INNERMOST = re.compile(f"{_OPEN}([_^])([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_MIXED = re.compile(rf"(?<![\d.])(\d+){_SPACE}?{_FRACTION}(\d{{1,3}})/(\d{{1,3}}){_END}")
_VULGAR = {unicodedata.normalize("NFKD", sign): sign for sign in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_UNBOUNDED = re.compile(f"([{_FRACTION}{_ROOT}])([^{_FRACTION}{_ROOT}{_END}]*){_END}")
_BETWEEN_TERMS = " +-−–±∓=≠<>≤≥⩽⩾≲≳≪≫~≈≃≡∝∈→,;:“”"
_BRACKETED = re.compile(r"\([^()]*\)")
_SYMBOL = r"(?:\d+(?:\.\d+)?|[^\W\d_][\u0300-\u036f\u20d7]*|∞)"
_ERROR_BAR = re.compile(
    rf"(?<=\d){_SPACE}?{_OPEN}[_^]([+−-][\d.]+){_CLOSE}{_OPEN}[_^]([+−-][\d.]+){_CLOSE}"
)
_TYPED_POWER = re.compile(r"(?<=[^\W_]|\))\^(-?\d+|\d?[+-])(?![\w^(]|\.\d)")
_TYPED_SCRIPT = re.compile(rf"(?<!{_OPEN})[_^][\w(+-]")
# These need no small letter: 30°, f′, W±, M⊙.
_SIGNS = {"^": re.compile("[∘°*∗⋆′'†±∓]+"), "_": re.compile("[⊙☉⊕]")}


def marked(sign: str, text: str) -> str:
    text = _bounded(text)
    if _SIGNS[sign].fullmatch(text):
        return text.translate(str.maketrans("∘∗⋆", "°**"))
    return f"{_OPEN}{sign}{formula(text)}{_CLOSE}" if text else ""


def fraction(above: str, below: str) -> str:
    above = _operand(above, r"[√∂]?[\w.\u0300-\u036f]+")
    return f"{_FRACTION}{above}/{_operand(below, f'√?{_SYMBOL}')}{_END}"


def root(text: str, index: str) -> str | None:
    """Write a root. None if Unicode cannot raise its index."""
    sign = {"": "√", "2": "√", "3": "∛", "4": "∜"}.get(index) or script("^", index) + "√"
    text = _operand(text, _SYMBOL, scripted=False)
    return None if sign[0] == "^" else f"{_ROOT}{sign}{text}{_END}"


def base(text: str) -> str:
    """Bracket a group that is to be raised, if the power would seem to be its last part's."""
    is_sum = re.search("[^(][-+−/]", _outline(text, scripted=True))
    is_power = text.endswith(_CLOSE) and f"{_OPEN}^" in text
    return f"({_bounded(text)})" if is_sum or is_power else text


def _operand(text: str, clear: str, scripted: bool = True) -> str:
    """Put the text in brackets, unless it has the form that is `clear` without them."""
    text = _bounded(text.strip(_SPACE))
    return text if re.fullmatch(clear, _outline(text, scripted)) else f"({text})"


def _outline(text: str, scripted: bool) -> str:
    """Put a letter in place of each pair of brackets, and with `scripted` leave scripts out."""
    while (less := _BRACKETED.sub("x", _INNERMOST.sub("" if scripted else "^", text))) != text:
        text = less
    return text


def _bounded(text: str) -> str:
    """Bracket each fraction and root that would otherwise run into a neighbour."""
    return _UNBOUNDED.sub(_set_apart, _MIXED.sub(_mixed_number, text)) if _END in text else text


def _mixed_number(found: re.Match[str]) -> str:
    whole, above, below = found.groups()
    if sign := _VULGAR.get(f"{above}\u2044{below}"):
        return whole + sign
    is_proper = int(above) < int(below)
    return f"{_FRACTION}{whole}{_SPACE}{above}/{below}{_END}" if is_proper else found[0]


def _set_apart(found: re.Match[str]) -> str:
    kind, text = found.groups()
    before = found.string[max(found.start() - 9, 0) : found.start()].rstrip(_SPACE)[-1:]
    after = found.string[found.end() : found.end() + 9]
    if kind == _ROOT:  # √2 n is clear, and so is √(n+1)m. The n of xⁿ√2 is not
        runs_on = re.match(r"\w|\.\d", after) and text[-1] != ")"
        is_clear = not (runs_on or after.lstrip(_SPACE).startswith((f"{_OPEN}^", "!")))
        is_clear &= text[0] in "√∛∜" or before in _BETWEEN_TERMS + "(["
    else:
        after = after.lstrip(_SPACE)[:1]
        is_clear = before in _BETWEEN_TERMS + "([{⌊⌈·×" and after in _BETWEEN_TERMS + ")]}⌋⌉.?"
    return text if is_clear else f"({text})"


def formula(text: str) -> str:
    """Mark the text as one expression, whatever spaces it has."""
    return text.replace(" ", _SPACE)


def bare(text: str) -> str:
    """Write every script out with ^ or _, for a caller that must look into the text."""
    return _written_out(_bounded(text)).replace(_SPACE, " ")


def resolved(text: str) -> str:
    """Set each word's scripts in small letters if Unicode has them all, or else with ^ and _."""
    text = _bounded(text)
    if _OPEN in text or "^" in text:
        text = " ".join(map(_expression, text.split(" ")))
    return text.replace(_SPACE, " ")


def _expression(text: str) -> str:
    if "://" in text:
        return _written_out(text)
    text = _ERROR_BAR.sub(lambda bar: " ({}/{})".format(*sorted(bar.groups())), text)
    small = _TYPED_POWER.sub(lambda power: script("^", power[1]), text)
    if not _TYPED_SCRIPT.search(small):
        small = _INNERMOST.sub(lambda found: script(found[1], found[2].replace(_SPACE, "")), small)
        if not re.search(f"[{_OPEN}_^]", small):
            return small
    return _written_out(text)


def _written_out(text: str) -> str:
    count = 1
    while count:
        text, count = _INNERMOST.subn(_with_its_sign, text)
    return text


def _with_its_sign(found: re.Match[str]) -> str:
    sign, text = found.groups()
    after = found.string[found.end() : found.end() + 1]
    if after.isalnum():
        clear = len(text) == 1 and not text.isalpha() and after.isalpha()  # H_2O, K^+K
    else:
        clear = len(text) == 1 or text.isdigit() or (sign == "_" and text.isalnum())
    return sign + (text if clear else f"({text})")
