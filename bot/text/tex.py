"""TeX to readable text.

Titles and abstracts are plain text with some TeX in it, not TeX documents: `95%`, `Q&A` and `$5`
mean what they say. So only what is recognised is converted, and the rest stays as written.
"""

import re
import unicodedata

from bot.text import tex_scripts as scripts
from bot.text import tex_symbols as symbols
from bot.text.accents import LETTERS, accented, in_text_mode
from bot.text.folding import one_line

_MAYBE_TEX = re.compile(r"[\\${~^]|--|``")
_TOKEN = re.compile(
    r"""(?P<url>(?:https?://|www\.)(?:[^\s{}\\$]|\\[_%&\#~])+)
    | (?P<math>\$\$[^$]{1,1000}\$\$ | \\\(.{1,1000}?\\\) | \\\[.{1,1000}?\\\])
    | \\(?P<macro>[A-Za-z]+|.)
    | (?P<dash>(?<=[\w ])---(?=[\w ]) | (?<=\w)--(?=\w) | (?<=\ )--(?=\ ))
    | (?P<tie>(?<=[^\W\d]|[.,])~(?=[\w\\$(\[]) | (?<=[\d$}])~(?=[^\W\d]|[\\$]))
    | ``(?P<quoted>[^`"]{1,300}?)(?:''|")
    | [${^_]""",
    re.VERBOSE,
)
_FORMULA = re.compile(r"\\\$|(\$\$?(?:[^$\\]|\\.){1,1000}\$\$?|\\\(.{1,1000}?\\\))")
_ACCENT_BY_SIGN = re.compile(r"""\\[`'^~=."] ?(?:\{[^{}]*\}|\\[ij]\b|\w)""")
# In astronomy these are relations. Elsewhere they stand for lambda, gamma or a bracket.
_ROUGHLY = re.compile(r"\\([lg])a(?=[$}\\,~ ]*-?\d)")
_INFIX = re.compile(r"\\(over|choose|atop)(?![A-Za-z])|\\.|\{")
_DEGREE_OF = re.compile(r"(?<!\d)(?<!\d )(?<!\\,)\\deg(?: ?[({_]| [A-Za-z])")
# Unicode has no raised star or ±. So a product's star gets TeX's spaces, and W^{\pm}Z gets one.
_OPERAND = re.compile(r"[^\W_]|\((?!\d)|\\(?!to|right)\w")
_PRODUCT = re.compile(rf"(?<=[^\W_]|[)}}|]) ?(?:\*|\\ast(?![A-Za-z])) ?(?={_OPERAND.pattern})")
_NO_BRACKET = re.compile(r"\{\}?[\w\\]")  # \log{n}
_OPTIONAL = re.compile(r" ?\[([^\[\]]{0,40})\]")
_DOLLARS = re.compile(r"\$((?:[^$\\]|\\.){1,1000})\$")
_PRICE = re.compile(r"\d[\d.,]*\w? (?:\(|[A-Za-z]{2})")
_BRACE = re.compile(r"\\.|[{}]")
_SINGLE = re.compile(r"\\(?:[A-Za-z]+|.)|[^\s{}$]")
_MATHEMATICAL = re.compile(r"\\[A-Za-z]|[\^_=]")
_PROTECTED = re.compile(r"\\.*|\$.*\$|[\w-]*")
_KERN = re.compile(r" ?-?[\d.]+ ?(?:mu|pt|em)")
_DEEPEST = 30
# With its accents. If each of those got an accent too, nesting would double the text each time.
_LETTER = re.compile(".[\u0300-\u036f\u20d0-\u20ff]*")
_STYLED_LETTER = re.compile(r"([A-Z])\1?|(?:c|cal|b|bf|s|f)[A-Z]")  # authors' own \PP, \cA
# What a quantity looks like: z, T_c, NH, Tc, \alpha, sigma, E(B-V).
_QUANTITY = re.compile(
    r"(?:(?<![\w'’.-])(?:[^\W\d]|[A-Z][Ha-z](?<!No|In|At|To|By|Of|On|As|Pi|Eq)|\w+_\w+|alpha|beta"
    r"|gamma|delta|lambda|sigma|tau|redshifts?)|_\{[^{}]*\}|\\(?:[a-z]+a|[Dd]elta|mu|nu|tau|rho|xi"
    r"|chi|phi|epsilon|Gamma|Omega))$"
)
_VALUE = re.compile(r"\$?(?:\d|[A-HJ-UW-Za-z](?:_|\^|$|[ ,)]))")
_RELATIONS = frozenset("~≈≃≅≡≠≤≥⩽⩾≲≳≪≫<>∝→←↔⟶↦⇒⇔∈∉⊂⊆⊃⊇×·±∓⊗⊕∘∪∩∧∨∖")


def readable(text: str) -> str:
    """Convert TeX to Unicode on one line. Never raises."""
    text = _accented(one_line(text))
    if not _MAYBE_TEX.search(text):
        return text
    read = scripts.resolved(_Reader(text, math=False, depth=0).read())
    return unicodedata.normalize("NFC", one_line(read))


def _accented(text: str) -> str:
    r"""Convert accents. In a formula \O and \d are an author's own, unless within a word."""
    if "\\" not in text:
        return accented(text)
    text = _ROUGHLY.sub(r"\\\1sim", in_text_mode(text))
    pieces: list[str] = []
    at = 0
    for found in _FORMULA.finditer(text):
        around = text[max(found.start() - 1, 0) : found.start()] + text[found.end() :][:1]
        in_word = re.search("[a-z]", around) and accented(found[0]).strip("$").isalpha()
        if found[1] and not in_word and not _is_prose(found[1]):
            formula = _ACCENT_BY_SIGN.sub(lambda accent: accented(accent[0]), found[1])
            pieces += accented(text[at : found.start()]), formula
            at = found.end()
    return "".join([*pieces, accented(text[at:])])


def _is_prose(span: str) -> bool:
    """Whether what stands between two dollar signs is the text between two prices."""
    return bool(re.fullmatch(r"\$\d.* [A-Za-z]+ \$", span))


def means_about(text: str, at: int) -> bool:
    """Whether the tilde there is the sign of "z~5", and not the space of "Fig.~5"."""
    quantity = _QUANTITY.search(text, max(at - 30, 0), at)
    return bool(quantity and _VALUE.match(text, at + 1))


class _Reader:
    """One pass over a text. What stands in braces or dollars gets a reader of its own."""

    def __init__(self, text: str, math: bool, depth: int) -> None:
        text = _PRODUCT.sub(" * ", text) if math else text
        self.text, self.math, self.depth = text, math, depth
        self.at = 0
        self.closing = brace_pairs(text)

    def read(self) -> str:
        if self.depth > _DEEPEST:
            return self.text
        if self.math and (divided := self._divided()):
            return divided
        pieces = []
        while token := _TOKEN.search(self.text, self.at):
            pieces.append(self.text[self.at : token.start()])
            self.at = token.end()
            pieces.append(self._token(token))
        return "".join(pieces) + self.text[self.at :]

    def _divided(self) -> str:
        r"""Convert a group such as {a \over b}, whose macro takes all that stands beside it."""
        at = 0
        while found := _INFIX.search(self.text, at):
            at = self.closing.get(found.start(), found.end())
            if found[1] == "atop":
                return f"{{{self.text}}}"
            if found[1]:
                name = "frac" if found[1] == "over" else "binom"
                return self._pair(name, self.text[: found.start()].strip(), self.text[at:].strip())
        return ""

    def _inner(self, text: str, math: bool = False) -> str:
        read = _Reader(text, math or self.math, self.depth + 1).read()
        return scripts.formula(read) if math or self.math else read

    def _token(self, token: re.Match[str]) -> str:
        text = token[0]
        match token.lastgroup or text:
            case "url":
                return _address(text)
            case "math":
                return self._inner(text[2:-2], math=True)
            case "macro":
                converted = self._macro(token["macro"])
                if converted is not None:
                    self.at += self._ends_only_the_macro(converted, token)
                    return converted
                self.at = token.end()
                if (option := _OPTIONAL.match(self.text, self.at)) and option.end() in self.closing:
                    self.at = option.end()
                while self.at in self.closing:
                    self.at = self.closing[self.at] + 1
                return self.text[token.start() : self.at]
            case "dash" if self.math:
                return text
            case "dash":
                return "–" if text == "--" else "—"
            case "tie":
                return "~" if means_about(self.text, token.start()) else " "
            case "quoted":
                return f"“{self._inner(token['quoted'])}”"
            case "$":
                return self._dollar(token.start())
            case "{":
                return self._group(token.start())
        # Outside mathematics, snake_case and 2^n are already readable.
        if (self.math or self.at in self.closing) and (argument := self._argument()) is not None:
            script = scripts.marked(text, self._inner(argument.strip(), math=True))
            runs_on = script in ("±", "∓") and _OPERAND.match(self.text, self.at)
            return f"{script} " if runs_on else script
        return text

    def _ends_only_the_macro(self, converted: str, macro: re.Match[str]) -> bool:
        """Whether the next space only ends the macro's name, and is not printed."""
        after = self.text[self.at : self.at + 3]
        if self.at != macro.end() or after[:1] != " " or not macro["macro"].isalpha():
            return False
        if converted in _RELATIONS:
            before = self.text[max(macro.start() - 1, 0) : macro.start()]
            return before != " " if before else after[1:2].isdigit()
        if converted == "μ" and re.fullmatch(r" [ms]\W?", after):
            return True
        following = _SINGLE.match(self.text, self.at + 1)
        source = following[0] if following else " "
        letters = converted + (source if len(source) == 1 else symbols.symbol(source[1:]) or " ")
        return self.math and len(letters) == 2 and letters.isalpha()

    def _dollar(self, start: int) -> str:
        span = _DOLLARS.match(self.text, start)
        if not span or _is_money(span):
            return "$"
        self.at = span.end()
        return self._inner(span[1], math=True)

    def _group(self, start: int) -> str:
        if start not in self.closing:
            return "{"
        self.at = start
        content = self._argument() or ""
        # In prose, {0, 1} is a set, whereas {BERT} and {\em so} are TeX.
        if re.search(r"\\(?:over|choose)\b", content):
            return self._raised(self._inner(content, math=True))
        if self.math:
            return self._raised(self._inner(content))
        if content == "," or _PROTECTED.fullmatch(content):
            return self._inner(content)
        return f"{{{self._inner(content)}}}"

    def _raised(self, group: str) -> str:
        return scripts.base(group) if self.text.startswith(("^", " ^"), self.at) else group

    def _argument(self) -> str | None:
        """Take the next group or single token, unconverted."""
        start = self.at + self.text.startswith(" ", self.at)
        if start in self.closing:
            self.at = self.closing[start] + 1
            return self.text[start + 1 : self.at - 1]
        if not (single := _SINGLE.match(self.text, start)):
            return None
        self.at = single.end()
        if len(single[0]) > 2 and self.at in self.closing:  # as in x_\text{max}
            self.at = self.closing[self.at] + 1
        return self.text[start : self.at]

    def _macro(self, name: str) -> str | None:
        if name in symbols.SWITCHES:
            self.at += self.text.startswith((" ", ".") if self.math else " ", self.at)
            return ""
        start, after = self.at - len(name) - 1, self.text[self.at : self.at + 1]
        if name in symbols.OPERATORS or (self.math and _DEGREE_OF.match(self.text, start)):
            before = self.text[max(start - 1, 0) : start]
            follows = after.isalnum() or after == "\\" or _NO_BRACKET.match(self.text, self.at)
            return " " * (before.isalnum() or before == "}") + name + " " * bool(follows)
        if name == "begin" and self.math and (end := self.text.rfind("\\end{")) > start:
            self.at = self.closing.get(end + 4, end) + 1  # a matrix needs its rows
            return self.text[start : self.at]
        if name == "sqrt" and (index := _OPTIONAL.match(self.text, self.at)):
            self.at = index.end()
            under = self._argument()
            return under and scripts.root(self._inner(under, math=True), self._inner(index[1]))
        if name == "AA" and not re.match(r"_|\^\{?[1a-z]", self.text[self.at : self.at + 3]):
            return "Å"
        if name in ("mkern", "kern") and (kern := _KERN.match(self.text, self.at)):
            self.at = kern.end()
            return ""
        if name in ("~", "^") and self.text.startswith("{}", self.at):
            return name
        braced = self.at in self.closing or self.at + 1 in self.closing
        if not (self.math or braced or name in LETTERS):  # in prose, a letter is no argument
            return symbols.symbol(name)
        if name in _WITH_TWO:
            first, second = self._argument(), self._argument()
            return None if first is None or second is None else self._pair(name, first, second)
        if name in _WITH_ONE:
            argument = self._argument()
            return None if argument is None else self._single(name, argument)
        is_section = name == "S" and after not in ("^", "_", "(")
        if (self.math or name in LETTERS) and not is_section and _STYLED_LETTER.fullmatch(name):
            return symbols.blackboard(name[0]) if name[0] in "CNPQRZ" else name[-1]
        return None if name in LETTERS else symbols.symbol(name)

    def _single(self, name: str, argument: str) -> str | None:
        if name == "url":
            return _address(argument)
        if name == "unicode":
            return symbols.code_point(argument)
        if name in _CITATIONS:
            return f"[{argument}]"
        if name.startswith("text"):
            text = _Reader(accented(argument), False, self.depth + 1).read()
        else:
            text = self._inner(argument, math=name in ("sqrt", "ensuremath"))
        if name in symbols.OVER:
            return _under(symbols.OVER[name], scripts.bare(text).strip())
        match name:
            case "sqrt":
                return scripts.root(text, "")
            case "mathbb" | "Bbb" | "mathds" | "mathbbm":
                return symbols.blackboard(text)
            case "textsuperscript":
                return scripts.marked("^", text)
            case "textsubscript":
                return scripts.marked("_", text)
            case "footnote":
                return f" ({text})"
            case "ket" | "bra":
                return f"|{text}⟩" if name == "ket" else f"⟨{text}|"
            case "pmod":
                return f"(mod {text})"
            case "enquote":
                return f"“{text}”"
            case "color" | "hspace" | "vspace":
                return " " * (name != "color")
        return text

    def _pair(self, name: str, first: str, second: str) -> str:
        match name:
            case "href":
                address, label = _address(first), self._inner(second)
                return address if label in address else f"{label} ({address})"
            case "textcolor":
                return self._inner(second)
            case "texorpdfstring":
                return self._inner(first)
            case "ion":
                return (
                    f"{self._inner(first)} {symbols.ionisation(scripts.bare(self._inner(second)))}"
                )
            case "binom":
                return f"C({self._inner(first, math=True)}, {self._inner(second, math=True)})"
            case "SI":
                return f"{self._inner(first)} {self._inner(second)}"
        return scripts.fraction(self._inner(first, math=True), self._inner(second, math=True))


_CITATIONS = {"cite", "citep", "citet"}
_WITH_ONE = {
    *symbols.STYLES, *symbols.OVER, *_CITATIONS, "url", "unicode", "sqrt", "mathbb", "footnote",
    "textsuperscript", "textsubscript", "enquote", "color", "hspace", "vspace", "Bbb", "mathds",
    "mathbbm", "ket", "bra", "pmod",
}  # fmt: skip
_WITH_TWO = {"href", "textcolor", "texorpdfstring", "ion", "SI", "binom"}
_WITH_TWO |= {f"{kind}frac" for kind in ("", "t", "d", "c", "s", "nice")}


def brace_pairs(text: str, tokens: re.Pattern[str] = _BRACE, marks: str = "{}") -> dict[int, int]:
    """Map each opening mark's position to its closing one's, ignoring longer tokens."""
    pairs, opened = {}, []
    for brace in tokens.finditer(text):
        if brace[0] == marks[0]:
            opened.append(brace.start())
        elif brace[0] == marks[1] and opened:
            pairs[opened.pop()] = brace.start()
    return pairs


def _under(mark: str, text: str) -> str:
    r"""Put an accent on a text, so that \hat{ab} differs from \hat a\hat b."""
    letters = _LETTER.findall(text)
    if re.fullmatch(r"\w_\w+", text):
        return text[0] + mark + text[1:]
    if len(letters) > 1 and mark == symbols.OVER["bar"]:
        mark = "\u0305"  # which joins its neighbours
    elif len(letters) > 1 and text.isalnum():
        return f"({text}){mark}"
    return "".join(letter + mark for letter in letters)


def _address(url: str) -> str:
    return re.sub(r"\\([_%&#~])", r"\1", url)


def with_prices_escaped(text: str) -> str:
    r"""Write a price's dollar sign as \$, so that it cannot pair with that of a formula."""
    at = 0
    while found := _FORMULA.search(text, at):
        span, at = _DOLLARS.match(text, found.start()), found.end()
        if span and _is_money(span):
            text, at = f"{text[: span.start()]}\\{text[span.start() :]}", span.start() + 2
    return text


def _is_money(span: re.Match[str]) -> bool:
    """Whether two dollar signs only happen to be neighbours, as in "from $5 to $10"."""
    content = span[1]
    before = span.string[max(span.start() - 1, 0) : span.start()]
    after = span.string[span.end() : span.end() + 1]
    if content[0].isdigit() and content[-1] == " " and after.isalnum():
        return not re.search(r"\\[A-Za-z]+ $", content)  # as in $2\times $2
    if _MATHEMATICAL.search(content):
        return False
    if _PRICE.match(content) and span.string.count("$", span.start()) % 2:  # it has no partner
        return True
    if content[0].isdigit() and after.isdigit():
        return True
    if before.isdigit() and content[-1].isdigit() and content[0] in " -/,":
        return True
    loose = content[0] in " .,)" or content[-1] in " ("
    return loose and bool(re.search(r"[A-Za-z]{2}", content))
