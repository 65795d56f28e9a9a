"""Block Kit as Slack reads it: what it refuses, what it shows and whom it notifies."""

import json
import re

MAX_SIZE = 13_200  # undocumented; where refusals have been reported
PING = re.compile(r"<(?:@(\w+)|!(here|channel|everyone|subteam\^\w+))(?:\|[^>]*)?>")
BARE_PING = re.compile(r"(?<!\w)@(here|channel|everyone)\b")
MENUS = {"overflow": (2, 5), "static_select": (1, 100)}  # the fewest and most options
LINK = re.compile(r"<(https?://[^|>]+)(?:\|([^>]*))?>")
STYLE = re.compile(r"(?<![^\W_])([*_~`])(?=\S)([^\n]+?)(?<=\S)\1(?![^\W_])")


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
    require(len(blocks) <= (100 if surface in ("modal", "home") else 50), f"{len(blocks)} blocks")
    size = len(json.dumps(blocks))
    if surface == "home":
        require(size <= 250_000, f"{size} characters", "view_too_large")
    else:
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
                if "accessory" in block:
                    _check_control(block["accessory"])
            case "image":
                _check_url(block["image_url"])
                require(0 < len(block["alt_text"]) <= 2000, "alt_text")
                require("missing" not in block["image_url"], "downloading image failed")
            case "context":
                for element in _elements(block, 10):
                    check_text(element, 3000)
            case "actions":
                _check_ids(block["elements"], "action_id")
                for element in _elements(block, 25):
                    _check_control(element)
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


def _check_control(control):
    if control["type"] not in MENUS:
        return _check_button(control)
    least, most = MENUS[control["type"]]
    options = control["options"]
    require(least <= len(options) <= most, f"{len(options)} options in a {control['type']}")
    require(len({option["value"] for option in options}) == len(options), "a value is repeated")
    for option in options:
        check_text(option["text"], 75, plain=True)
        require(0 < len(option["value"]) <= 150, "option value")
        require("url" not in option or control["type"] == "overflow", "a link in a select menu")
    if "placeholder" in control:
        require(control["type"] == "static_select", "an overflow menu has no placeholder")
        check_text(control["placeholder"], 150, plain=True)
    return None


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
        if element["type"] == "usergroup":
            require(re.fullmatch(r"S\w+", element["usergroup_id"]), "user group id")
            continue
        if element["type"] == "channel":
            require(re.fullmatch(r"[CGD]\w+", element["channel_id"]), "channel id")
            continue
        require(element["type"] in ("text", "link"), "rich text element")
        require(0 < len(element["text"]) <= 3000, f"{len(element['text'])} characters of rich text")
        if element["type"] == "link":
            _check_url(element["url"])


def _check_input(block):
    check_text(block["label"], 2000, plain=True)
    element = block["element"]
    if "hint" in block:
        check_text(block["hint"], 2000, plain=True)
    kinds = ("file_input", "plain_text_input", "checkboxes", "static_select")
    require(element["type"] in kinds, "input type")
    require(1 <= element.get("max_length", 1) <= 3000, "max_length")
    require(0 < len(element.get("initial_value", "-")) <= element.get("max_length", 3000), "value")
    if element["type"] == "static_select":
        _check_control(element)
        options = element["options"]
        require(element.get("initial_option", options[0]) in options, "initial_option")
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


def options(body):
    """Each menu's options, as (menu, option)."""
    menus = [node for node in nodes(body.get("blocks")) if node.get("type") in MENUS]
    return [(menu, option) for menu in menus for option in menu["options"]]


def visible(body):
    """The text of the blocks, then the targets of their links. Blocks hide the top-level text."""
    if not body.get("blocks"):
        return _unescaped(body.get("text", ""))
    links = []
    for node in nodes(body["blocks"]):
        if node.get("type") == "mrkdwn":
            links += [_unescaped(url) for url, _ in LINK.findall(node["text"])]
        links += [node["url"]] if "url" in node else []
    return "\n".join([*filter(None, map(_shown, body["blocks"])), *links])


def _shown(block):
    """A closed menu shows none of its options."""
    hidden = {id(node) for _, option in options({"blocks": block}) for node in nodes(option)}
    words = [_reading(node) for node in nodes(block) if id(node) not in hidden]
    return ("" if block["type"] == "rich_text" else " ").join(filter(None, words))


def _reading(node):
    if node.get("type") == "user":
        return f"@{node['user_id']}"
    if node.get("type") == "usergroup":
        return f"@{node['usergroup_id']}"
    if node.get("type") == "channel":
        return f"#{node['channel_id']}"
    text = node["text"] if isinstance(node.get("text"), str) else ""
    if node.get("type") != "mrkdwn":
        return text
    text = PING.sub(lambda m: f"@{m[1] or m[2]}", LINK.sub(lambda m: m[2] or m[1], text))
    while STYLE.search(text):
        text = STYLE.sub(r"\2", text)
    return _unescaped(re.sub(r"(?m)^(?:>|&gt;) ?", "", re.sub(r":[a-z0-9_+-]+:", "☺", text)))


def _unescaped(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def pinged(body):
    """User ids, and "here", "channel" or "everyone"."""
    marked_up = [(body.get("text") or "", body.get("link_names") or body.get("parse") == "full")]
    found = []
    for node in nodes(body.get("blocks")):
        if node.get("type") == "mrkdwn":
            marked_up.append((node["text"], not node.get("verbatim")))
        elif node.get("type") == "user":
            found.append(node["user_id"])
        elif node.get("type") == "usergroup":
            found.append(f"subteam^{node['usergroup_id']}")
    for text, bare in marked_up:
        found += [user or group for user, group in PING.findall(text)]
        found += BARE_PING.findall(text) if bare else []
    return found
