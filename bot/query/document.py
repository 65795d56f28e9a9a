"""A paper prepared for matching. Each part is worked out when a query first needs it."""

from functools import cached_property
from itertools import accumulate

from bot.authors.lines import parse_authors
from bot.query.tokens import plain, singular, stem, tokens
from bot.text.folding import words
from storage.records import Paper


class Passage:
    """A title, an abstract or an author line."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def plain(self) -> str:
        return plain(self.text)

    @cached_property
    def tokens(self) -> list[str]:
        return tokens(self.plain)

    @cached_property
    def singulars(self) -> list[str]:
        return list(map(singular, self.tokens))

    @cached_property
    def _closed_up(self) -> str:
        return "".join(self.singulars)

    @cached_property
    def _boundaries(self) -> set[int]:
        return {0, *accumulate(map(len, self.singulars))}

    def has_run(self, letters: str) -> bool:
        """Whether some adjacent whole words, closed up, spell this."""
        start = self._closed_up.find(letters)
        while start >= 0:
            if start in self._boundaries and start + len(letters) in self._boundaries:
                return True
            start = self._closed_up.find(letters, start + 1)
        return False

    def has_stem(self, wanted: str) -> bool:
        beginning = wanted[: max(len(wanted) - 1, 1)]  # the stem of policy ends in i
        return any(stem(word) == wanted for word in self.tokens if word.startswith(beginning))


class Document:
    """Reuse one to test a paper against several queries."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.title = Passage(paper.title)
        self.abstract = Passage(paper.abstract)
        self.byline = Passage(paper.author_line)

    @cached_property
    def authors(self) -> list[list[str]]:
        """Each name's folded words."""
        return [words(author.name.display) for author in parse_authors(self.paper.author_line)]
