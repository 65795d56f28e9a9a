"""Publishers' HTML, JATS and MathML as TeX, the form in which Byline keeps formulas."""

import re
from dataclasses import dataclass, field
from html import unescape

from bot.text.folding import one_line
from bot.text.tex_symbols import OPERATORS

# Only known elements, since a title may also say "n<k and k>2".
_TAG = re.compile(
    r"<(?P<end>/)?(?:(?:mml|jats):(?P<prefixed>[\w-]+)|(?P<name>i|b|u|p|em|strong|sub|sup|inf|scp"
    r"|sc|tt|br|span|title|italic|bold|(?:inline-)?formula|tex(?:-math)?|roman|font|alternatives"
    r"|semantics|annotation(?:-xml)?|none|m(?:ath|[inos]|row|sub|sup|subsup|text|frac|sqrt|root"
    r"|over|under|underover|multiscripts|prescripts|fenced|space|style|padded|phantom|table|t[rd])))"
    r"""(?P<attributes>(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*)\s*(?P<empty>/)?>""",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w+;")
_SPLIT_SCRIPT = re.compile(r"</(su[bp])><\1>")
# OpenAlex drops the spaces around an element.
_GLUED = re.compile(
    r"(?<=[a-z]{2})(?=<(?:i|em)>)|(?:(?<=</i>)|(?<=</sub>)|(?<=[A-Z]{2}</scp>))(?=[a-z]{2})"
    r"|(?=<br\b)",
    re.ASCII,
)
_FORMULA = re.compile(r"([a-z]{2}|[,:])?\x00([^\x00]*)\x00(?=(?!th\b)([A-Za-z]{2})|)")
_SCRIPTS = {"sub": "_", "sup": "^", "subsup": "_^", "under": "_", "over": "^", "underover": "_^"}
_ACCENTS = {
    **dict.fromkeys("¯‾―_\u0304\u0305", "overline"), **dict.fromkeys("^ˆ\u0302", "hat"),
    **dict.fromkeys("~˜∼\u0303", "tilde"), **dict.fromkeys("→\u20d7", "vec"),
    **dict.fromkeys("˙.\u0307", "dot"), "¨": "ddot", "ˇ": "check",
}  # fmt: skip
_PRESCRIPTS = "\x01"


@dataclass
class _Element:
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    parts: list[str] = field(default_factory=list)  # its text and its children, as TeX


def as_tex(text: str) -> str:
    """Convert the markup in a text, also where a publisher has escaped it twice."""
    for _ in range(2):
        text = _ENTITY.sub(lambda entity: unescape(entity[0]), text)
    text = _GLUED.sub(" ", _SPLIT_SCRIPT.sub("", one_line(text)))
    opened, at = [_Element("")], 0

    def close() -> None:
        element = opened.pop()
        opened[-1].parts.append(_converted(element))

    for tag in _TAG.finditer(text):
        between, at = text[at : tag.start()], tag.end()
        # Between MathML's elements, space is only layout.
        if between.strip() or (between and not re.match("m(?!text)|sem|alt", opened[-1].name)):
            opened[-1].parts.append(between)
        name = (tag["prefixed"] or tag["name"]).lower()
        if not tag["end"]:
            attributes = re.findall(r"""([\w:-]+)=["']([^"']*)""", tag["attributes"])
            opened.append(_Element(name, dict(attributes)))
        if (tag["end"] or tag["empty"]) and opened[-1].name == name:
            close()
        elif tag["end"] and len(opened) > 2 and opened[-2].name == name:  # as around a <br>
            close()
            close()
    opened[-1].parts.append(text[at:])
    while len(opened) > 1:
        close()
    return one_line(_FORMULA.sub(_set_off, "".join(opened[0].parts)))


def _set_off(found: re.Match[str]) -> str:
    """Delimit a formula, and part it from words. The index of MoS₂ stays on its letter."""
    before, formula, after = found.groups("")
    is_index = formula.startswith(("{}_", "{}^"))
    before += " " * bool(before and not is_index)
    after = " " * bool(after and (after.islower() or not is_index))
    return f"{before}\\({formula}\\){after}" if formula else before or after


def _converted(element: _Element) -> str:
    name, parts, attributes = element.name, element.parts, element.attributes
    text = "".join(parts)
    match name, parts:
        case "sup" | "sub" | "inf", _ if text.strip():
            macro = "textsuperscript" if name == "sup" else "textsubscript"
            return f"\\{macro}{{{text.strip()}}}" + " " * text.endswith(" ")
        case "math", _:
            return f"\x00{text}\x00"
        case "tex" | "tex-math", _ if not re.search(r"\$|\\[(\[]", text):
            return f"\x00{text.strip()}\x00"
        case "alternatives", [first, *_]:
            return next((part for part in parts if part.startswith("\x00")), first)
        case "annotation" | "annotation-xml" | "mphantom", _:
            return ""
        case "mi" | "mn" | "mo" | "ms" | "mtext", _:
            return _token(name, text, attributes.get("mathvariant", ""))
        case "mspace", _:
            return r"\,"
        case "mfrac", [above, below]:
            if re.fullmatch("0[a-z]*", attributes.get("linethickness", "")):
                return f"{{{above} \\atop {below}}}"
            return f"\\frac{{{above}}}{{{below}}}"
        case "msqrt", _:
            return f"\\sqrt{{{text}}}"
        case "mroot", [base, index]:
            return f"\\sqrt[{index}]{{{base}}}"
        case "mover", [base, mark] if mark.lstrip("\\") in _ACCENTS:
            return f"\\{_ACCENTS[mark[-1]]}{{{base}}}"
        case "mprescripts", _:
            return _PRESCRIPTS
        case "mmultiscripts", [base, *scripts]:
            at = [*scripts, _PRESCRIPTS].index(_PRESCRIPTS)
            before = _scripted("", "_^", scripts[at + 1 :]) if scripts[at + 1 :] else ""
            return before + _scripted(base, "_^", scripts[:at])
        case _, [base, *scripts] if name[1:] in _SCRIPTS:
            return _scripted(base, _SCRIPTS[name[1:]], scripts)
        case "mfenced", _:
            ends = attributes.get("open", "("), attributes.get("close", ")")
            inside = attributes.get("separators", ",")[:1].join(parts)
            return inside.join(_token("mo", end, "") for end in ends)
        case "mtr", _:
            return "&".join(parts)
        case "mtable", [_, _, *_]:
            return "\\begin{matrix}" + "\\\\".join(parts) + "\\end{matrix}"
    return text


def _token(name: str, text: str, variant: str) -> str:
    text = re.sub(r"[{}%#&_$]", r"\\\g<0>", text if name == "mtext" else text.strip())
    if text in OPERATORS:
        return f"\\{text}{{}}"
    if variant == "double-struck":
        return f"\\mathbb{{{text}}}"
    is_word = name == "mtext" or (len(text) > 1 and text.isalpha())
    return f"\\text{{{text}}}" if is_word else text


def _scripted(base: str, signs: str, scripts: list[str]) -> str:
    pairs = zip(signs * len(scripts), scripts, strict=False)
    marked = "".join(f"{sign}{{{script}}}" for sign, script in pairs if script)
    return (base if len(base) == 1 else f"{{{base}}}") + marked
