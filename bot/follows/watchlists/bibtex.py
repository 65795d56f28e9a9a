"""BibTeX and biblatex entries, as publishers and reference managers write them."""

import re

from bot.authors.spelling import GROUP_KINDS
from bot.authors.vocabulary import is_full_name
from bot.errors import BadInput
from bot.follows.watchlists.people import UNCLEAR
from bot.messages import MAX_FILE_BYTES
from bot.text.folding import one_line

ENTRY = re.compile(
    r"^[ \t]*@[A-Za-z]+\s*(?:\{|\((?=[^\s()]+,))|(?<=\})[ ,]*@[A-Za-z]+\{[^\s{}]*,\s*\w+\s*=",
    re.MULTILINE,
)
COMMENT = re.compile(r"^[ \t]*%.*", re.MULTILINE)
# Exports have keys that are empty or hold spaces and commas, and Byline needs none.
_KEY = re.compile(r'^([ \t,]*@\w+\s*[{(]\s*+)(?:[^\s,{"]*,)?(?:[^=\n]*\n?,)?')
_SPACED_FIELD = re.compile(r"^[ \t]*\w+(?:[ \xa0]\w+)+(?= ?= ?\{)", re.MULTILINE)  # Scopus's
_NAME_PART = re.compile(r"\b(given|prefix|family|suffix)\s*=\s*(\{[^=]*\}(?=\s*(?:,|$))|[^,]*)")
# Two words after the comma, but no braces around the surname, nor a closing initial or suffix.
_PAIR = re.compile(r"(?!\{[^{}]*\}$)[^,]*[^,}], ?[^, ]+ [^,]*[^\W\dA-Z]\}*(?<![JS]r)")
_ESCAPE = re.compile(r"\$\\backslash\$|\\text(less|greater|underscore) ?|[{}\\]")
_ESCAPED = {"less": "<", "greater": ">", "underscore": "_"}


class Parser(dict[str, str]):
    """Reads a file's entries in turn, and holds its @string macros for pybtex."""

    _written_out = 0  # characters; each definition can double the one before

    def __setitem__(self, name: str, value: str) -> None:
        super().__setitem__(name.lower(), value)

    def __getitem__(self, name: str) -> str:
        value = self.get(name.lower(), "")  # it may be defined in another file
        self._written_out += len(value)
        if self._written_out > MAX_FILE_BYTES:
            raise BadInput(
                f"That file's @string abbreviations stand for over {MAX_FILE_BYTES >> 20} MB. "
                "Split it, or remove them."
            )
        return value

    def read(self, source: str) -> tuple[dict[str, str], str]:
        """Return the fields of the text's first entry and what follows it, or raise SyntaxError."""
        # The low-level parser neither minds repeated keys nor reports errors through global state.
        from pybtex.bibtex.utils import split_name_list
        from pybtex.database.input.bibtex import LowLevelParser
        from pybtex.exceptions import PybtexError

        command = source.lstrip(" \t,")[:9].lower()
        if command.startswith(("@comment", "@preamble")):
            return {}, ""
        source = _SPACED_FIELD.sub("other", source)
        source = source if command.startswith("@string") else _KEY.sub(r"\1", source)
        parser = LowLevelParser(source, keyless_entries=True, macros=self)
        try:
            _, (_, listed) = next(iter(parser))
        except PybtexError as error:
            raise SyntaxError(error.args[0] if error.args else "syntax error") from None
        if command.startswith("@string"):
            return {}, source[parser.pos :]
        fields = {name.lower(): one_line("".join(parts)) for name, parts in listed}
        for name in {"doi", "url"} & set(fields):  # Mendeley writes _ as {\_}
            fields[name] = _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], ""), fields[name])
        # INSPIRE gives "LIGO Scientific, Virgo" here, and only the first author.
        groups = filter(None, re.split(r", ?| and ", fields.get("collaboration", "")))
        authors = list(map(_plain_name, split_name_list(fields.get("author", ""))))
        # "Dee Reed, Eli Thorn" is one person only if another name here has its surname first too.
        if all(_PAIR.fullmatch(name) and is_full_name(name) for name in authors if "," in name):
            authors = [name + UNCLEAR * ("," in name) for name in authors]
        fields["author"] = "; ".join([*authors, *map(_collaboration, groups)])
        return fields, source[parser.pos :]


def _plain_name(name: str) -> str:
    """Write biblatex's "family=Tessel, given=Joris, prefix=van" as "Joris van Tessel"."""
    parts = dict(_NAME_PART.findall(name))
    return " ".join(parts[k] for k in ("given", "prefix", "family", "suffix") if k in parts) or name


def _collaboration(name: str) -> str:
    """Name a group as arXiv does: the Virgo Collaboration, but the CTA Consortium."""
    name = re.sub(r"(?i) collaborations?$", "", name)
    return name if name.lower().rpartition(" ")[2] in GROUP_KINDS else f"{name} Collaboration"
