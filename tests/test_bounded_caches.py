"""No cache may grow for as long as the service runs."""

import ast
import weakref
from pathlib import Path

import pytest

from bot.authors.lines import parse_authors
from bot.harvest.matching import FollowIndex

ROOT = Path(__file__).parents[1]


def test_a_large_collaboration_takes_more_of_the_cache_of_author_lines():
    crowd = ", ".join(["Ada Quill", "Bo Fenn"] * 5000)
    for number in range(12):
        parse_authors(f"{crowd}, Cy Marsh{'a' * number}")
    assert sum(map(len, parse_authors.cache.values())) <= 100_000


def unlimited_caches(source):
    """Those that outlive a call, and that have arguments to grow by."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("lru_cache"):
            sizes = [*node.args[:1], *(k.value for k in node.keywords if k.arg == "maxsize")]
            if "None" in map(ast.unparse, sizes):
                yield ast.unparse(node)
        elif isinstance(node, ast.FunctionDef) and ast.unparse(node.args):
            decorators = set(map(ast.unparse, node.decorator_list))
            if decorators & {"cache", "functools.cache"}:
                yield node.name


@pytest.mark.parametrize(
    "source",
    [
        "@cache\ndef read(name): ...",
        "@lru_cache(None)\ndef read(name): ...",
        "read = alru_cache(maxsize=None)(fetch)",
    ],
)
def test_a_cache_without_a_limit_is_noticed(source):
    assert list(unlimited_caches(source))


def test_no_cache_is_declared_without_a_limit():
    unlimited = {
        name
        for package in ("bot", "storage")
        for path in (ROOT / package).rglob("*.py")
        if "cache" in (source := path.read_text())
        for name in unlimited_caches(source)
    }
    assert unlimited == {"_counting", "_listed"}  # whose arguments are flags or constants


def test_an_index_of_follows_is_freed_without_a_search_for_cycles():
    index = weakref.ref(FollowIndex())
    assert index() is None
