"""No cache may grow for as long as the service runs."""

import ast
import weakref
from pathlib import Path

from bot.authors.lines import parse_authors
from bot.harvest.matching import FollowIndex

ROOT = Path(__file__).parents[1]


def test_a_large_collaboration_takes_more_of_the_cache_of_author_lines():
    crowd = ", ".join(["Ada Quill", "Bo Fenn"] * 5000)
    for number in range(12):
        parse_authors(f"{crowd}, Cy Marsh{'a' * number}")
    assert sum(map(len, parse_authors.cache.values())) <= 100_000


def test_no_cache_is_declared_without_a_limit():
    unlimited = [
        f"{path.name}:{node.lineno}"
        for package in ("bot", "storage")
        for path in (ROOT / package).rglob("*.py")
        if "maxsize" in (source := path.read_text())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.keyword) and ast.unparse(node) == "maxsize=None"
    ]
    assert unlimited == []


def test_an_index_of_follows_is_freed_without_a_search_for_cycles():
    index = weakref.ref(FollowIndex())
    assert index() is None
