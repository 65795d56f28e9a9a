import gzip
import json
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import jsonschema

from bot.chat.slack.setup import SCOPES, instructions, manifest
from tests.support import DATA, needs_data


@needs_data
def test_the_manifest_follows_slacks_schema():
    schema = gzip.decompress((DATA / "specs/slack-manifest.schema.1.0.0.json.gz").read_bytes())
    jsonschema.validate(manifest(), json.loads(schema))


def test_the_link_and_the_text_both_hold_the_manifest():
    reply = instructions()
    [link] = [span.url for row in reply.cards[0].lines for span in row if span.url]
    [linked] = parse_qs(urlsplit(link).query)["manifest_json"]
    assert json.loads(linked) == json.loads(reply.verbatim) == manifest()


def test_the_manual_explains_exactly_the_scopes_asked_for():
    manual = (Path(__file__).parents[3] / "docs/slack.md").read_text(encoding="utf-8")
    cells = " ".join(re.findall(r"^\| (`.*?) \|", manual, re.MULTILINE))
    assert set(re.findall(r"`(.*?)`", cells)) == set(SCOPES)
