"""Topics as single phrases, from before `bot.query`."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from bot.errors import BadInput
from bot.query.tokens import singular
from bot.query.topics import runs_in
from bot.text.accents import accented
from bot.text.folding import clip, fold, one_line, words
from bot.text.tex_symbols import STYLES, SWITCHES
from storage.records import Paper

_LONGEST = 300
_MARKUP = re.compile(rf"\\(?:{'|'.join(sorted(STYLES | SWITCHES))})(?![A-Za-z])|[{{}}$]")
# A full stop or a comma is a token too, so that a phrase cannot run across it. C++ is not C.
_TOKEN = re.compile(r"[^\W_]+(?:\+\+|#)?|[.,;:!?](?!\S)")
_POSSESSIVE = re.compile(r"'s\b")
_EXCLUSION = re.compile(r"""(?<!\S)[-–−](?:["“]([^"”]*)["”]|([^\s-]\S*))""")
_GREEK = {
    code: unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(ord("α"), ord("ω") + 1)
}


@dataclass(frozen=True)
class Phrase:
    """Its words are kept closed up, so pre-training, pre training and pretraining are one."""

    letters: str
    excluded: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        typed = one_line(text)
        if len(typed) > _LONGEST:
            raise BadInput(f"A topic can have at most {_LONGEST} characters.")
        if typed[:1] in "\"'“‘" and typed[-1:] in "\"'”’" and not re.search('["”]', typed[1:-1]):
            typed = typed[1:-1]
        excluded = {_letters(quoted or word) for quoted, word in _EXCLUSION.findall(typed)} - {""}
        rest = _EXCLUSION.sub(" ", typed)
        if not words(_plain(rest)):
            raise BadInput(f'There is no word to look for in "{clip(typed, 60)}".')
        return cls(_letters(rest), tuple(sorted(excluded)))

    @property
    def key(self) -> str:
        """Equal for phrases that find the same papers."""
        return " -".join((self.letters, *self.excluded))

    def is_among(self, runs: set[str]) -> bool:
        return self.letters in runs and runs.isdisjoint(self.excluded)


class PhraseIndex:
    """One pass over a text finds every phrase, however many there are."""

    def __init__(self) -> None:
        self._phrases: dict[str, dict[str, Phrase]] = defaultdict(dict)
        self._beginnings: set[str] = set()

    def add(self, typed: str) -> None:
        phrase = Phrase.parse(typed)
        self._phrases[phrase.letters][typed] = phrase
        for letters in (phrase.letters, *phrase.excluded):
            self._beginnings.update(_beginnings(letters))

    def find(self, text: str) -> set[str]:
        if not self._phrases:
            return set()
        runs = runs_in(_terms(text), self._beginnings)
        return {
            typed
            for run in runs
            for typed, phrase in self._phrases.get(run, {}).items()
            if phrase.is_among(runs)
        }


def _beginnings(letters: str) -> list[str]:
    return [letters[:end] for end in range(1, len(letters) + 1)]


def _letters(text: str) -> str:
    return "".join(_terms(text)).strip(".,;:!?")


def _plain(text: str) -> str:
    return _POSSESSIVE.sub("", fold(_MARKUP.sub("", accented(text))))


def _terms(text: str) -> list[str]:
    plain = _plain(text)
    if not plain.isascii():
        plain = plain.translate(_GREEK)  # α is typed where a paper has \alpha
    return list(map(singular, _TOKEN.findall(plain)))


def topic_text(paper: Paper) -> str:
    return f"{paper.title}. {paper.abstract}"
