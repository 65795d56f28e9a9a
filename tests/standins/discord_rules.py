"""What Discord refuses in a request, from its documentation and not from the bot's code."""

import gzip
import json
import re
from functools import cache

from tests.support import DATA

SPEC = DATA / "specs/discord-openapi.json.gz"
WEB_ADDRESS = re.compile(r"https?://[^\s/.]+\.\S+")
OPTION_NAME = re.compile(r"[-_'a-z0-9]{1,32}")


class Refused(Exception):
    def __init__(self, status, code, message):
        super().__init__(message)
        self.status, self.code = status, code


def require(condition, message):
    if not condition:
        raise Refused(400, 50035, f"Invalid Form Body: {message}")


def within(text, limit, what, least=0):
    try:
        units = len((text or "").encode("utf-16-le")) // 2
    except UnicodeEncodeError:
        raise Refused(400, 50109, "The request body contains invalid JSON.") from None
    require(units <= limit, f"{what} has {units} characters, over {limit}")
    require(len((text or "").strip()) >= least, f"{what} is required")
    return units


def check_modal(modal):
    within(modal["title"], 45, "a modal's title", 1)
    within(modal["custom_id"], 100, "a modal's custom_id", 1)
    labels = modal["components"]
    require(1 <= len(labels) <= 5, "a modal holds 1 to 5 components")
    require(all(label["type"] == 18 for label in labels), "each field is in a label")
    fields = [label["component"] for label in labels]
    require(len({field["custom_id"] for field in fields}) == len(fields), "a repeated custom_id")
    for label, field in zip(labels, fields, strict=True):
        within(label["label"], 45, "a label", 1)
        within(label.get("description"), 100, "a label's description")
        within(field["custom_id"], 100, "a field's custom_id", 1)
        require(field["type"] in (3, 4, 19), f"a field of type {field['type']}")
        require(not (field.get("disabled") or field.get("label")), "disabled, or labelled twice")
        if field["type"] == 3:
            _check_menu(field)
            require(sum(bool(o.get("default")) for o in field["options"]) <= 1, "two defaults")
        elif field["type"] == 4:
            require(field["style"] in (1, 2) and field.get("max_length", 1) <= 4000, "a text input")
            within(field.get("value"), field.get("max_length", 4000), "a field's value")
        else:
            require(1 <= field.get("max_values", 1) <= 10, "a file upload takes 1 to 10 files")


def check_message(body, files=()):
    embeds, rows = body.get("embeds") or [], body.get("components") or []
    if not ((body.get("content") or "").strip() or embeds or rows or files):
        raise Refused(400, 50006, "Cannot send an empty message")
    if any(len(file.content) > 10 * 2**20 for file in files):
        raise Refused(413, 40005, "Request entity too large")
    within(body.get("content"), 2000, "content")
    within(str(body.get("nonce", "")), 25, "nonce")
    require(len(files) <= 10, "over 10 files")
    require(len(embeds) <= 10, "over 10 embeds")
    require(sum(map(_check_embed, embeds)) <= 6000, "embeds have over 6000 characters")
    require(len(rows) <= 5, "over 5 rows")
    require(all(1 <= len(row["components"]) <= 5 for row in rows), "a row holds 1 to 5 buttons")
    buttons = [button for row in rows for button in row["components"]]
    for row in rows:
        if any(one["type"] == 3 for one in row["components"]):
            require(len(row["components"]) == 1, "a menu has a row to itself")
            _check_menu(row["components"][0])
    for button in (one for one in buttons if one["type"] != 3):
        within(button.get("label"), 80, "label", least=1)
        if button["style"] == 5:
            within(button.get("url"), 512, "url", least=1)
            require(WEB_ADDRESS.fullmatch(button["url"]), "not a well formed URL")
            require("custom_id" not in button, "a link has no custom_id")
        else:
            within(button.get("custom_id"), 100, "custom_id", least=1)
    ids = [button["custom_id"] for button in buttons if "custom_id" in button]
    require(len(ids) == len(set(ids)), "custom_id cannot be duplicated")
    allowed = body.get("allowed_mentions") or {}
    for kind in ("users", "roles"):
        require(len(allowed.get(kind, [])) <= 100, f"over 100 allowed {kind}")
        require(not (allowed.get(kind) and kind in allowed.get("parse", [])), f"{kind} twice")


def _check_menu(menu):
    within(menu["custom_id"], 100, "custom_id", least=1)
    within(menu.get("placeholder"), 150, "placeholder")
    options = menu["options"]
    require(1 <= len(options) <= 25, "a menu holds 1 to 25 options")
    require(len({option["value"] for option in options}) == len(options), "a value is repeated")
    for option in options:
        within(option["label"], 100, "label", least=1)
        within(option["value"], 100, "value", least=1)
        within(option.get("description"), 100, "description")


def _check_embed(embed):
    fields = embed.get("fields", [])
    require(len(fields) <= 25, "over 25 fields")
    require("url" not in embed or WEB_ADDRESS.fullmatch(embed["url"]), "not a well formed URL")
    within(embed.get("url"), 2048, "url")
    size = (
        within(embed.get("title"), 256, "title")
        + within(embed.get("description"), 4096, "description")
        + within(embed.get("footer", {}).get("text"), 2048, "footer")
        + within(embed.get("author", {}).get("name"), 256, "author")
        + sum(within(f["name"], 256, "name") + within(f["value"], 1024, "value") for f in fields)
    )
    require(size, "an embed needs a description")
    return size


def check_choices(choices):
    require(len(choices) <= 25, "over 25 choices")
    return sum(
        within(choice["name"], 100, "name", least=1) + within(str(choice["value"]), 100, "value")
        for choice in choices
    )


def check_commands(commands):
    for command in commands:
        if command.get("type", 1) == 1:
            require(_check_option(command, top=True) <= 8000, "a command has over 8000 characters")
        else:
            within(command["name"], 32, "name", least=1)
            require(not command.get("description"), "a menu command has no description")


def _check_option(option, top=False):
    name, options = option["name"], option.get("options", [])
    require(OPTION_NAME.fullmatch(name), f"bad name {name}")
    require(len(options) <= 25, f"{name} has over 25 options")
    require(len({o["name"] for o in options}) == len(options), f"{name} repeats an option")
    kinds = {o["type"] for o in options}
    require(kinds <= {1, 2} or not kinds & {1, 2}, f"{name} mixes subcommands and values")
    require(option.get("type") != 2 or kinds == {1}, f"the group {name} holds subcommands only")
    require(top or option["type"] == 2 or not kinds & {1, 2}, f"{name} cannot hold subcommands")
    required = [bool(o.get("required")) for o in options]
    require(required == sorted(required, reverse=True), f"{name}: required options come first")
    require(not (option.get("choices") and option.get("autocomplete")), "choices and autocomplete")
    return (
        len(name)
        + within(option.get("description"), 100, f"description of {name}", least=1)
        + check_choices(option.get("choices", []))
        + sum(map(_check_option, options))
    )


def check_schema(method, path, body):
    """Against Discord's OpenAPI description; `path` is one of its templates."""
    if isinstance(body, dict) and body.get("attachments"):
        # Discord's documentation and its SDKs give these ids as numbers; the file wants strings.
        body = body | {"attachments": [a | {"id": str(a["id"])} for a in body["attachments"]]}
    problem = _schema_problem(method.lower(), path, json.dumps(body))
    require(problem is None, problem)


@cache
def _schema_problem(method, path, body):
    error = next(_validator(method, path).iter_errors(json.loads(body)), None)
    return error and f"{error.json_path}: {error.message[-300:]}"


@cache
def _validator(method, path):
    from jsonschema import Draft202012Validator

    content = _spec()["paths"][path][method]["requestBody"]["content"]
    schema = content["application/json"]["schema"]
    return Draft202012Validator(schema | {"components": _spec()["components"]})


@cache
def _spec():
    return json.loads(gzip.decompress(SPEC.read_bytes()))
