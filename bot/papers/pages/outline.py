"""What is kept of a paper's page, and how it is stored. It holds no full text."""

import json
import re
import zlib
from dataclasses import astuple, dataclass, replace

from bot.errors import Failure

MAX_OUTLINE_BYTES = 128_000  # when packed

# A code repository's address without its scheme, on a page or in a paper's metadata.
CODE_HOSTS = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "gitee.com",
              "anonymous.4open.science")  # fmt: skip
REPOSITORY = (
    rf"(?:{'|'.join(map(re.escape, CODE_HOSTS))})/[\w.-]{{1,100}}/[\w.-]{{0,99}}[\w-]"
    r"(?:/tree/[\w./-]{0,99}\w)?"
)


class UnreadablePage(Failure):
    """The page is of no use, and fetching it again will not help."""


@dataclass(frozen=True, slots=True)
class Figure:
    source: str  # the image's address at arXiv
    caption: str = ""


@dataclass(frozen=True, slots=True)
class CitedWork:
    text: str  # its folded words, with a comma wherever a title could begin or end
    ids: tuple[str, ...] = ()  # arXiv ids, and DOIs as "doi:10.1/x"
    context: str = ""  # the sentence that cites it


@dataclass(frozen=True, slots=True)
class Part:
    """A section, table, theorem or figure, known by hashes of its contents."""

    label: str  # "3.1", "Table 2" or "Lemma 4"
    title: str
    anchor: str
    words: tuple[int, ...] = ()  # a sample of the hashes of its phrases
    numbers: tuple[int, ...] = ()  # a table's
    depth: int = 0  # 1 for a section and 2 for a subsection; 0 for text outside any
    size: int = 0  # a section's words, without those of its subsections


@dataclass(frozen=True, slots=True)
class Outline:
    converter: str = ""  # "LaTeXML 0.8.8"
    licence: str = ""  # "CC BY 4.0"
    institutions: tuple[str, ...] = ()  # short names, in the page's order
    # An author's name as arXiv lists it, and their institutions.
    affiliations: tuple[tuple[str, tuple[str, ...]], ...] = ()
    addresses: tuple[str, ...] = ()  # the affiliations as printed, with departments and towns
    code: str | None = None
    figure: Figure | None = None
    references: tuple[CitedWork, ...] = ()
    sections: tuple[Part, ...] = ()
    tables: tuple[Part, ...] = ()
    theorems: tuple[Part, ...] = ()
    figures: tuple[Part, ...] = ()  # known by their captions
    ceiling: int = 0  # the sections keep only the hashes below this

    def pack(self) -> bytes:
        text = json.dumps(astuple(self), ensure_ascii=False, separators=(",", ":"))
        return zlib.compress(text.encode())

    @classmethod
    def unpack(cls, packed: bytes) -> "Outline":
        *facts, figure, references, sections, tables, theorems, figures, ceiling = json.loads(
            zlib.decompress(packed)
        )
        converter, licence, institutions, affiliations, addresses, code = facts
        sections, tables, theorems, figures = (
            tuple(Part(a, b, c, tuple(d), tuple(e), *rest) for a, b, c, d, e, *rest in parts)
            for parts in (sections, tables, theorems, figures)
        )
        return cls(
            converter,
            licence,
            tuple(institutions),
            tuple((name, tuple(places)) for name, places in affiliations),
            tuple(addresses),
            code,
            Figure(*figure) if figure else None,
            tuple(CitedWork(text, tuple(ids), context) for text, ids, context in references),
            sections,
            tables,
            theorems,
            figures,
            ceiling,
        )

    def within_limit(self) -> "Outline":
        """Return an outline that fits, by dropping the citing sentences and then the hashes."""
        plain = replace(self, sections=(), tables=(), theorems=(), figures=())
        bare = tuple(CitedWork(one.text, one.ids) for one in self.references)
        for outline in (self, replace(self, references=bare), replace(plain, references=bare)):
            if len(outline.pack()) <= MAX_OUTLINE_BYTES:
                return outline
        raise UnreadablePage(f"The page's outline is over {MAX_OUTLINE_BYTES // 1000} kB.")
