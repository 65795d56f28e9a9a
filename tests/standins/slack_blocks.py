"""Block Kit as Slack reads it: what it refuses, what it shows and whom it notifies."""

import json
import re

MAX_SIZE = 13_200  # undocumented; where refusals have been reported
PING = re.compile(r"<(?:@(\w+)|!(here|channel|everyone|subteam\^\w+))(?:\|[^>]*)?>")
BARE_PING = re.compile(r"(?<!\w)@(here|channel|everyone)\b")


class Refused(Exception):
    def __init__(self, code, detail="", **extra):
        super().__init__(f"{code}: {detail}" if detail else code)
        self.code = code
        self.extra = extra


def require(condition, detail, code="invalid_blocks"):
    if not condition:
        raise Refused(code, detail)


def check_message(body):
    require(body.get("text") or body.get("blocks"), "an empty message", "no_text")
    require(len(body.get("text") or "") <= 40_000, "text", "msg_too_long")
    check_blocks(body.get("blocks") or [])


def check_blocks(blocks, surface="message"):
    require(len(blocks) <= (100 if surface == "modal" else 50), f"{len(blocks)} blocks")
    size = len(json.dumps(blocks))
    require(size <= MAX_SIZE, f"{size} characters", "msg_blocks_too_long")
    _check_ids(blocks, "block_id")
    for block in blocks:
        match block.get("type"):
            case "divider":
                pass
            case "header":
                check_text(block["text"], 150, plain=True)
            case "section":
                check_text(block["text"], 3000)
            case "context":
                for element in _elements(block, 10):
                    check_text(element, 3000)
            case "actions":
                _check_ids(block["elements"], "action_id")
                for element in _elements(block, 25):
                    _check_button(element)
            case "rich_text" if surface != "unfurl":
                for section in _elements(block):
                    _check_rich_text(section)
            case "input" if surface == "modal":
                _check_input(block)
            case other:
                require(False, f"a {other} block in a {surface}")


def check_text(text, limit, plain=False):
    require(text["type"] in (("plain_text",) if plain else ("plain_text", "mrkdwn")), "text type")
    require(0 < len(text["text"]) <= limit, f"text of {len(text['text'])} characters")


def _elements(parent, limit=None):
    elements = parent.get("elements")
    require(elements and (limit is None or len(elements) <= limit), f"{parent['type']} elements")
    return elements


def _check_ids(items, name):
    ids = [item[name] for item in items if name in item]
    require(len(set(ids)) == len(ids) and all(0 < len(id) <= 255 for id in ids), name)


def _check_url(url):
    require(re.fullmatch(r"https?://\S+", url) and len(url) <= 3000, f"url {url[:80]!r}")


def _check_button(button):
    require(button["type"] == "button", "action type")
    check_text(button["text"], 75, plain=True)
    require(0 < len(button.get("value", "-")) <= 2000, "button value")
    require(button.get("style") in (None, "primary", "danger"), "button style")
    if "url" in button:
        _check_url(button["url"])


def _check_rich_text(section):
    require(section["type"] in ("rich_text_section", "rich_text_preformatted"), "section type")
    for element in _elements(section):
        require(set(element.get("style", ())) <= {"bold", "italic", "strike", "code"}, "style")
        if element["type"] == "user":
            require(re.fullmatch(r"[UW]\w+", element["user_id"]), "user id")
            continue
        require(element["type"] in ("text", "link"), "rich text element")
        require(0 < len(element["text"]) <= 3000, f"{len(element['text'])} characters of rich text")
        if element["type"] == "link":
            _check_url(element["url"])


def _check_input(block):
    check_text(block["label"], 2000, plain=True)
    element = block["element"]
    require(element["type"] in ("file_input", "plain_text_input", "checkboxes"), "input type")
    require(element.get("max_length", 1) <= 3000, "max_length")
    if element["type"] == "checkboxes":
        require(0 < len(element["options"]) <= 10, "checkboxes")
        for option in element["options"]:
            check_text(option["text"], 75)
        ticked = element.get("initial_options", element["options"])
        require(ticked and all(one in element["options"] for one in ticked), "initial_options")


def nodes(tree):
    """Every object in a payload, in reading order."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from nodes(branch)


def buttons(body):
    return [node for node in nodes(body.get("blocks")) if node.get("type") == "button"]


def visible(body):
    """The text of the blocks, then the targets of their links. Blocks hide the top-level text."""
    if not body.get("blocks"):
        return body.get("text", "").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    links = [node["url"] for node in nodes(body["blocks"]) if "url" in node]
    return "\n".join([*filter(None, map(_shown, body["blocks"])), *links])


def _shown(block):
    words = [
        f"@{node['user_id']}" if node.get("type") == "user" else node["text"]
        for node in nodes(block)
        if node.get("type") == "user" or isinstance(node.get("text"), str)
    ]
    return ("" if block["type"] == "rich_text" else " ").join(words)


def pinged(body):
    """User ids, and "here", "channel" or "everyone"."""
    marked_up = [(body.get("text") or "", body.get("link_names") or body.get("parse") == "full")]
    found = []
    for node in nodes(body.get("blocks")):
        if node.get("type") == "mrkdwn":
            marked_up.append((node["text"], not node.get("verbatim")))
        elif node.get("type") == "user":
            found.append(node["user_id"])
    for text, bare in marked_up:
        found += [user or group for user, group in PING.findall(text)]
        found += BARE_PING.findall(text) if bare else []
    return found
