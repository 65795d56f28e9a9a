"""BibTeX entries that parse, and in which a paper's text can only ever be typeset."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from bot.authors.lines import parse_authors
from bot.authors.names import Name
from bot.text.folding import one_line, words
from bot.text.tex import readable
from storage.records import Paper

# TeX has endless ways to read a file or run a program, so commands are allowed, not forbidden.
_TYPESETTING = r"""
    b c d H k r t u v i j l L o O aa AA ae AE oe OE ss TeX LaTeX emph textbf textit textrm textsc
    textsf texttt textsl textup textnormal textsuperscript textsubscript text mbox underline bf it
    rm sf tt em sc cal mathbb mathbf mathcal mathfrak mathit mathrm mathscr mathsf mathtt mathop
    boldsymbol bm Bbb operatorname ensuremath frac tfrac dfrac binom over sqrt hat widehat tilde
    widetilde bar overline vec dot ddot check breve acute grave left right big Big quad ldots dots
    cdots log ln lg exp sin cos tan sinh cosh tanh min max sup inf lim det dim ker deg gcd arg mod
    bmod pmod le ge ne to not mid vert prime ast lbrace rbrace backslash setminus colon bot top
    """
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.?|\^+|.", re.DOTALL)
_MATHS = re.compile(r"((?<!\\)\$(?!\d[^$\\^_=]*\s\$\d)(?:\\.|[^$\\])+\$|(?<!\\)\\\([^$]+?\\\))")
_LITERAL = {
    **{sign: "\\" + sign for sign in "%&#_$"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    # BibTeX counts even an escaped brace.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
}
_SUFFIX = re.compile(r"(.+?) ((?:[a-z]+ )*\S+?),? (Jr\.?|Sr\.?|II|III|IV)")
_DOI = re.compile(r"10\.[\w./:;()<>\[\]+-]+", re.ASCII)
_MINOR_WORDS = {"a", "an", "the", "on", "of", "in", "to", "for", "is", "are", "do", "towards"}


def bibtex(papers: Sequence[Paper]) -> str:
    """One entry a paper, under keys such as `muennighoff2025s1`; a key's repeats get `-2`, `-3`."""
    entries = []
    used: Counter[str] = Counter()
    for paper in {paper.id: paper for paper in papers}.values():
        names = [author.name for author in parse_authors(paper.author_line)]
        year = paper.year
        key = _key(names, year, paper.title)
        used[key] += 1
        fields = {
            "title": f"{{{_safe_tex(paper.title)}}}",  # the inner braces keep its capitals
            "author": " and ".join(map(_author, names)),
            "year": str(year),
            "eprint": paper.id,
            "archivePrefix": "arXiv",
            "primaryClass": _literal(paper.categories[0]) if paper.categories else "",
            "doi": next(filter(_DOI.fullmatch, paper.doi.split()), ""),
            "url": paper.url,
        }
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(f"@misc{{{key}{f'-{used[key]}' if used[key] > 1 else ''},\n{body}}}")
    return "\n\n".join(entries)


def _key(names: Sequence[Name], year: int, title: str) -> str:
    surname = names[0].surname if names else ""
    topic = next((w for w in words(readable(title)) if w.isascii() and w not in _MINOR_WORDS), "")
    return re.sub(r"[^a-z0-9]", "", f"{surname[:30]}{year}{topic[:30]}")


def _author(name: Name) -> str:
    text = _literal(name.display)
    # BibTeX splits at "and" and at commas, and reads "others" as et al.
    if not name.collective and not re.search(r"(?i)\b(?:and|others)\b", text):
        if (found := _SUFFIX.fullmatch(text)) and "," not in found[1] + found[2]:
            return f"{found[2]}, {found[3]}, {found[1]}"
        if "," not in text:
            return text
    return f"{{{text}}}"


def _literal(text: str) -> str:
    return "".join(_LITERAL.get(sign, sign) for sign in one_line(text))


def _safe_tex(text: str) -> str:
    tokens: list[str] = []
    opened: list[tuple[int, int]] = []  # each open brace's position, and its formula or 0 for text
    for number, part in enumerate(_MATHS.split(one_line(text))):
        formula = number if number % 2 else 0
        edge = 1 if part.startswith("$") else 2
        tokens += ["$"] if formula else []
        for token in _TOKEN.findall(part[edge:-edge] if formula else part):
            if token == "{":
                opened.append((len(tokens), formula))
                tokens.append(_safe_token(token, bool(formula)))  # until its partner is found
            elif token == "}" and opened and opened[-1][1] == formula:
                tokens[opened.pop()[0]] = "{"
                tokens.append("}")
            else:
                tokens.append(_safe_token(token, bool(formula)))
        if formula:
            tokens.append("$")
            opened = [brace for brace in opened if not brace[1]]
    return "".join(tokens)


def _safe_token(token: str, maths: bool) -> str:
    if token in ("{", "}", r"\{", r"\}"):
        brace = token[-1]
        return {"{": r"\lbrace ", "}": r"\rbrace "}[brace] if maths else _LITERAL[brace]
    if token == "\\\\":
        return " "
    if token == "~" or (maths and token in ("^", "_")):  # never ^^, which spells any character
        return token
    if re.fullmatch(r"\\[%&#_$'`^\"~=.,;:!|/ -]", token) or (
        token.startswith("\\") and token[1:] in _allowed_commands()
    ):
        return token
    return "".join(_LITERAL.get(sign, sign) for sign in token)


@cache
def _allowed_commands() -> frozenset[str]:
    """Typesetting commands, and every command that stands for one symbol."""
    from pylatexenc.latex2text import get_default_latex_context_db

    symbols = (
        macro.macroname
        for macro in get_default_latex_context_db().iter_macro_specs()
        if macro.macroname.isalpha()
        and isinstance(macro.simplify_repl, str)
        and len(macro.simplify_repl.strip()) == 1
    )
    return frozenset((*symbols, *_TYPESETTING.split()))
