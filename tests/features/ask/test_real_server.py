"""Summaries and questions against a real server. It tests the protocol, and no model's quality.

    pip install torch==2.13.0 "transformers[serving]" requests pillow
    transformers serve --host 127.0.0.1 --port 8000
    TEST_MODEL_URL=http://127.0.0.1:8000/v1 pytest -s tests/features/ask/test_real_server.py

It prints how often the checks let the model's words through.
"""

import gzip
import os
from collections import Counter

import pytest
from lxml import etree

from bot.papers.pages.markup import find_all, text_of
from bot.sources.model.client import LanguageModel
from tests.lab import paper
from tests.standins.arxiv_pages import html_page
from tests.support import DATA

URL = os.environ.get("TEST_MODEL_URL", "")
NAME = os.environ.get("TEST_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
REPLY_TOKENS = 128  # which keeps it quick on a CPU

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(3600),
    pytest.mark.skipif(not URL, reason="TEST_MODEL_URL names no server"),
]


def papers():
    """One invented paper with its page, and up to twelve real ones where those are at hand."""
    yield paper(), html_page(paper(), {"Setup": "We measured the caches on the Tide data set."})
    for number, path in enumerate(sorted(DATA.glob("pages/html/*.gz"))[5::12][:12], 2):
        root = etree.HTML(html := gzip.decompress(path.read_bytes()).decode())
        title, abstract = (
            " ".join(text_of(e, ["ltx_title_abstract", "ltx_note"]) for e in find_all(root, name))
            for name in ("ltx_title_document", "ltx_abstract")
        )
        if title and abstract:
            yield paper(number, title=title, abstract=abstract), html.encode()


async def test_a_real_server_writes_summaries_and_answers(lab):
    model = LanguageModel(lab.database, lab.clock, URL, NAME, "", 10**6, 2048)
    model._options["max_tokens"] = REPLY_TOKENS
    lab.connect("model", model)
    lab.read_pages()
    await lab.ask("follow Ada Quill --anyone")
    tally = Counter()
    for each, html in papers():
        lab.arxiv.add_page(each, html)
        await lab.feed(each)
        [entry] = await lab.entries()
        reply = await lab.ask(f"ask {each.id} Which data was it evaluated on?")
        assert (await lab.ask("status")).data["model"]["fault"] is None
        answer = reply.data or {"answer": "", "quotes": []}
        print(f"\n{each.title}\n  summary: {entry['summary']}\n  answer: {answer}")
        tally.update(
            papers=1,
            summaries=bool(entry["summary"]),
            answers=bool(reply.data),
            quoted=bool(answer["quotes"]),
        )
    used = (await lab.ask("status")).data["model"]["tokens_used"]
    print(dict(tally), f"{used} tokens")
    assert tally["answers"]
    assert used > 100 * tally["papers"]
