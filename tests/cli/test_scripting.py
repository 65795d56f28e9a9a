"""What a script that calls `byline` relies on."""

import json
import os
from pathlib import Path

import pytest

from tests.lab import paper


async def test_a_minus_word_needs_no_quotes(byline):
    await byline.ok("topic", "tidal", "-survey", "-hard")
    await byline.ok("poll", byline.feed(paper(1), paper(2, title="A survey of tidal caches")))
    found = await byline.ok("search", "tidal", "-survey")
    assert ("2611.00001" in found, "2611.00002" in found) == (True, False)
    for command in ("search", "unfollow"):
        assert "No such option" in (await byline(command, "tidal", "--jsn")).err
    await byline.ok("unfollow", "tidal", "-survey", "-hard")
    assert json.loads(await byline.ok("list", "--json")) == {"follows": []}


async def test_quotes_reach_a_search_however_the_shell_passes_them(byline):
    await byline.ok("poll", byline.feed(paper(1), paper(2, title="Caches under tidal forces")))
    for words in (
        ['"tidal caches"'],
        ['tidal -"tidal forces"'],
        ["tidal", "-tidal forces"],
        ["ti:tidal caches", "ebb"],
    ):
        found = await byline.ok("search", *words)
        assert ("2611.00001" in found, "2611.00002" in found) == (True, False), words


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
async def test_json_that_cannot_be_written_loses_no_paper(byline):
    await byline.ok("follow", "Ada Quill", "--anyone")
    await byline.ok("poll", byline.feed(paper(1)))
    reader, closed = os.pipe()
    os.close(reader)
    await byline.process("digest", stdout=closed)  # leaves a frozen message
    await byline.ok("poll", byline.feed(paper(2)))
    for output in (closed, os.open("/dev/full", os.O_WRONLY)):
        result = await byline.process("digest", "--json", stdout=output)
        os.close(output)
        assert "papers are kept" in result.refusal(1)
    entries = json.loads(await byline.ok("digest", "--json"))["entries"]
    assert [entry["id"] for entry in entries] == ["2611.00001", "2611.00002"]
    assert json.loads(await byline.ok("digest", "--json")) == {"entries": []}
    assert not json.loads(await byline.ok("status", "--json"))["suspended"]
