"""A title in TeX that compiles. The authors' own TeX stays where it is sound."""

import re

from bot.papers.bibtex import commands
from bot.papers.bibtex.characters import literal
from bot.papers.bibtex.formulas import sound_formula
from bot.text.accents import accented, in_text_mode
from bot.text.folding import one_line
from bot.text.tex import brace_pairs, means_about, readable, with_prices_escaped

_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_SCRIPT = rf"[_^](?:{_GROUP}|\\[A-Za-z]+(?:{_GROUP})?|[A-Za-z0-9+*-])"
_TOKEN = re.compile(
    rf"""\$\$(?P<display>[^$]+)\$\$ | \\\((?P<inline>[^$]+?)\\\)
    | \$(?P<dollars>(?:\\.|[^$\\])+)\$
    | (?P<accent>\\[`'^~=."](?:[A-Za-z]|\{{[A-Za-z]\}}) | \\[urHvdcb]\{{[A-Za-z]\}})
    | (?P<odd_accent>\\(?:[`'^~=."]|[urHvdckb](?![A-Za-z]))\ ?(?:{_GROUP}|\\[ij]\b\ ?|[^\W\d_]))
    | (?P<command>\\(?P<name>[A-Za-z]+))
    | (?P<script>(?<=\w)\^(?:[+-]?\d+(?![\d.])|[+-](?!\w)) | (?=[_^][{{\\])(?:{_SCRIPT})+)
    | \\.? | [^\\$^_{{}}~]+ | .""",
    re.VERBOSE,
)
_ARGUMENTS = re.compile(rf"(?:\[\w+\](?=\{{))?(?:{_GROUP})*")
_SCRIPTS = re.compile(rf"(?:{_SCRIPT})*")
_DEEPEST = 12


def typeset(title: str) -> str:
    return _text(with_prices_escaped(in_text_mode(one_line(title))), depth=0)


def _text(text: str, depth: int) -> str:
    if depth > _DEEPEST:
        return literal(text)
    written: list[str] = []
    closing = brace_pairs(text, _TOKEN)
    at = 0
    while token := _TOKEN.match(text, at):
        at = token.end()
        if token[0] == "{" and token.start() in closing:
            end = closing[token.start()]
            piece, at = f"{{{_text(text[at:end], depth + 1)}}}", end + 1
        elif token["command"]:
            piece, at = _command(token, braced=at in closing)
        else:
            piece = _piece(token)
        # What was written for a command must not run into the command before it.
        if written and piece[:1].isalpha() and re.search(r"\\[A-Za-z]+$", written[-1]):
            piece = " " + piece
        written += [piece] if piece else []
    return "".join(written)


def _piece(token: re.Match[str]) -> str:
    source = token[0]
    if formula := token["display"] or token["inline"] or token["dollars"]:
        shown = readable(source)
        around = token.string[: token.start()][-1:] + token.string[token.end() :][:1]
        if "frac" in source and any(map(str.isalnum, around)):
            shown = f"({shown})"
        return _formula(formula) or literal(shown)
    if token["script"]:
        power = re.sub(r"^\^([\d+-]+)$", r"^{\1}", source)
        return _formula(power) or literal(readable(source))
    if token["odd_accent"]:
        return literal(accented(source))
    if source == "~":
        between_words = re.fullmatch(r"\S~\S", token.string[max(token.start() - 1, 0) :][:3])
        in_range = re.fullmatch(r"\d~\d", between_words[0]) if between_words else None
        tie = between_words and not in_range and not means_about(token.string, token.start())
        return source if tie else literal(source)
    if token["accent"] or re.fullmatch(r"\\[%&#_$,;/ -]", source):
        return source
    return literal(readable(source) or " " if re.fullmatch(r"\\[\\{}|:!@]", source) else source)


def _formula(source: str) -> str | None:
    sound = sound_formula(source)
    return f"${sound}$" if sound else None


def _command(token: re.Match[str], braced: bool) -> tuple[str, int]:
    """Return what to write for a command outside a formula, and where the text goes on."""
    text, name = token.string, token["name"]
    if name in commands.FONTS or (braced and name in commands.TEXT_WITH_ONE):
        return token[0], token.end()
    is_own = name != "AA" and text.startswith(("_", "^"), token.end())  # \O_X
    if (name in commands.TEXT_SYMBOLS or name in commands.LOGOS) and not is_own:
        # TeX swallows the next space. That suits "Gro\ss mann", and not "5 \AA wide".
        near = accented(text[max(token.start() - 2, 0) : token.end() + 5])
        swallowed = accented(token[0]) != token[0] and f"{accented(token[0])} " not in near
        return token[0] + "{}" * (text.startswith(" ", token.end()) and not swallowed), token.end()
    arguments = _ARGUMENTS.match(text, token.end())
    end = arguments.end() if arguments else token.end()
    scripts = _SCRIPTS.match(text, end)
    if scripts and name != "deg" and (formula := _formula(text[token.start() : scripts.end()])):
        return formula, scripts.end()
    shown = readable(text[token.start() : end])
    if shown.startswith(token[0]) and name not in commands.TEXT_WITH_ONE:
        return literal(token[0]), token.end()  # unknown, so it is printed and never run
    return literal(shown), end
