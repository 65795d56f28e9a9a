"""A formula checked command by command, so that one which TeX would stop at is never written."""

import re

from bot.papers.bibtex import commands
from bot.papers.bibtex.characters import literal

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.?|.")
_PLAIN = re.compile(r"[A-Za-z0-9 +\-*/=<>()\[\]|,.;:!?@~]|\\[%&#_$,;:!| ]")
_BRACES = {r"\{": r"\lbrace ", r"\}": r"\rbrace "}  # BibTeX counts even an escaped brace
_INDEX = re.compile(r"\[[A-Za-z0-9+-]+\]")
_DEEPEST = 12


class _Unsound(Exception):
    pass


def sound_formula(source: str) -> str | None:
    """Rewrite what stood between dollar signs. Return None unless it is sure to compile."""
    try:
        return _Formula(source).group(depth=0)
    except _Unsound:
        return None


class _Formula:
    def __init__(self, source: str) -> None:
        self.tokens = _TOKEN.findall(source)[::-1]

    def group(self, depth: int) -> str:
        """Read up to the closing brace, or at depth 0 to the end."""
        written: list[str] = []
        scripts = ""  # those of the last symbol; TeX allows one of each
        while self.tokens and self.tokens[-1] != "}":
            token = self.tokens.pop()
            if token == r"\over" and token not in self.tokens:
                return f"\\frac{{{''.join(written)}}}{{{self.group(depth)}}}"
            if token in ("^", "_", "'"):
                run_of_primes = written[-1:] == ["'"] and token != "_"
                sign = "_" if token == "_" else "^"
                if sign in scripts and not run_of_primes:
                    raise _Unsound
                scripts += sign
                written.append(token if token == "'" else token + self._argument(depth))
            else:
                written.append(self._item(token, depth))
                if written[-1].strip() and not re.match(r"\\(?:rm|bf|it|sf|tt|cal)\b", token):
                    scripts = ""
        if bool(self.tokens) != bool(depth):
            raise _Unsound
        del self.tokens[-1:]
        return "".join(written)

    def _item(self, token: str, depth: int) -> str:
        if depth > _DEEPEST:
            raise _Unsound
        if token == "{":
            return f"{{{self.group(depth + 1)}}}"
        if token in _BRACES or _PLAIN.fullmatch(token):
            return _BRACES.get(token, token)
        if not token.isascii() and (symbol := re.fullmatch(r"\$(\\[A-Za-z]+|-)\$", literal(token))):
            return f"{symbol[1]} "
        if token == r"\sqrt" and (index := _INDEX.match("".join(self.tokens[:-9:-1]))):
            del self.tokens[-len(index[0]) :]
            return token + index[0] + self._argument(depth, braced=True)
        name = commands.SUBSTITUTES.get(token[1:], token[1:]) if token[0] == "\\" else ""
        if name in commands.MATH_SYMBOLS or name in commands.MATH_WORDS:
            return token
        if name in commands.SIZES:  # \left needs a partner, and a title needs neither
            if self.tokens[-1:] == ["."]:
                self.tokens.pop()
            return " "
        if name in commands.TEXT_WITH_ONE:
            words = self._argument(depth, braced=True)
            if re.fullmatch(r"\{[A-Za-z0-9 +\-/()',.:]*\}", words):
                return (token if name.startswith("text") else r"\text") + words
        elif name in commands.MATH_WITH_ONE or name in commands.MATH_WITH_TWO:
            count = 1 + (name in commands.MATH_WITH_TWO)
            arguments = [self._argument(depth, braced=True) for _ in range(count)]
            if arguments[0] != "{[}":  # a root's degree
                return f"\\{name}{''.join(arguments)}"
        raise _Unsound

    def _argument(self, depth: int, braced: bool = False) -> str:
        while self.tokens[-1:] == [" "]:
            self.tokens.pop()
        if not self.tokens:
            raise _Unsound
        token = self.tokens.pop()
        item = self._item(token, depth + 1)
        return item if token == "{" or (item.isalnum() and not braced) else f"{{{item}}}"
