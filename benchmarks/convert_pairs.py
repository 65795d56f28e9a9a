"""Convert pairs of versions from TeX to HTML with LaTeXML, for `body_changes.py`.

    python -m benchmarks.convert_pairs TEX_PAIRS OUT

Pairs are taken shortest first, whether or not they changed. Formulas are not parsed, pictures
are left out, and only the packages that LaTeXML reads quickly are loaded.
"""

import argparse
import gzip
import json
import re
import subprocess
import tempfile
from pathlib import Path

SECONDS = 60  # for one version
PACKAGES = "amsmath,amssymb,amsthm,graphicx,booktabs,multirow,natbib,url,color"

_COMMENT = re.compile(r"(?<!\\)%.*\n?[ \t]*")
_INPUT = re.compile(r"\\(?:input|include|subfile)\b\s*\{?([\w./ -]+)\}?")
_LEFT_OUT = re.compile(
    r"\\begin\{(tikzpicture|tikzcd|comment|pspicture)\}.*?\\end\{\1\}"
    r"|\\(?:usepackage|RequirePackage)\s*(?:\[[^\]]*\])?\s*\{[^}]*\}",
    re.DOTALL,
)
_CLASS = re.compile(r"\\documentclass\s*(?:\[[^\]]*\])?\s*\{([^}]*)\}")


def flattened(files: dict[str, str]) -> str:
    """Return the longest document among the files, with its inputs and without comments."""
    texts = {
        name.removesuffix(".tex"): _COMMENT.sub("", text.replace("\r", ""))
        for name, text in files.items()
        if name.endswith(".tex")
    }

    def expand(text: str, depth: int = 0) -> str:
        def included(found: re.Match[str]) -> str:
            wanted = "/" + found[1].strip().removeprefix("./").removesuffix(".tex")
            inner = next((t for name, t in texts.items() if f"/{name}".endswith(wanted)), "")
            return expand(inner, depth + 1) + "\n" if depth < 5 else ""

        return _INPUT.sub(included, text)

    documents = [expand(text) for text in texts.values() if _CLASS.search(text)]
    return max(documents, key=len, default="")


def convert(tex: str) -> bytes | None:
    def quick_class(found: re.Match[str]) -> str:
        known = re.match(r"amsart|revtex|llncs|IEEEtran|elsarticle", found[1])
        return f"\\documentclass{{{found[1] if known else 'OmniBus'}}}\\usepackage{{{PACKAGES}}}"

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "paper.tex").write_text(_CLASS.sub(quick_class, _LEFT_OUT.sub("", tex), 1))
        options = "--noparse --nographicimages --nopictureimages --nosvg --nodefaultresources"
        command = ["latexmlc", *options.split(), "--format=html5", "--dest=paper.html", "paper.tex"]
        limited = ["prlimit", f"--cpu={SECONDS}", *command, f"--timeout={SECONDS * 10}"]
        done = subprocess.run(limited, cwd=folder, capture_output=True, check=False)
        page = Path(folder, "paper.html")
        return page.read_bytes() if done.returncode == 0 and page.exists() else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    done = {
        path.name.partition("v")[0]
        for folder in (args.out, args.pairs.with_name("converted-pairs"))
        for path in folder.glob("*v2.html.gz")
    }
    pairs = [json.loads(gzip.decompress(path.read_bytes())) for path in args.pairs.glob("*.gz")]
    sources = {pair["id"]: (flattened(pair["v1"]), flattened(pair["v2"])) for pair in pairs}
    for name, (old, new) in sorted(sources.items(), key=lambda item: len("".join(item[1]))):
        if name in done or not (old and new):
            continue
        first = convert(old)
        second = first and (first if old == new else convert(new))
        if first and second:
            for version, page in enumerate((first, second), 1):
                (args.out / f"{name}v{version}.html.gz").write_bytes(gzip.compress(page))
        print(name, "converted" if second else "failed", flush=True)


if __name__ == "__main__":
    main()
