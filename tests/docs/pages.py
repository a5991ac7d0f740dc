"""The manual's pages, and the examples and links in them."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
_SHELLS = ("sh", "bash", "shell", "console")
# With no PATH, `theo` is all that does anything: it notes its block, a batch's lines and its words.
_RECORDER = r"""
command_not_found_handle() { :; }
theo() { local lines=; [[ $1 == batch ]] && read -rd '' lines; printf '%s\0' "$block" "$lines" "$@" $'\1' >> "$CALLS"; }
"""


@dataclass(frozen=True)
class Block:
    language: str
    text: str


@dataclass(frozen=True)
class Call:
    argv: list[str]
    stdin: str


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def _spans(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    """One that names no language is for a shell if it begins with a command."""
    found = []
    for token in _tokens(page):
        if token.type in ("fence", "code_block"):
            guess = "sh" if re.match(r"theo (?![A-Z])", token.content) else "text"
            found.append(Block(token.info.strip() or guess, token.content))
    return found


def calls(page, folder):
    """The calls of `theo` in each block, once bash has dealt with quotes, variables and loops."""
    script, found = _RECORDER, [[] for _ in blocks(page)]
    for number, block in enumerate(blocks(page)):
        if block.language in _SHELLS:
            typed = "\n".join(re.findall(r"(?m)^\$ (.*)", block.text)) if block.language == "console" else block.text
            script += f"block={number}\n{typed}\n"
            for name in re.findall(r" < ([\w.]+)", typed):
                (folder / name).write_text("list-instance\n")
    (record := folder / "calls").touch()
    bash, env = shutil.which("bash"), {"PATH": str(folder), "HOME": str(folder), "CALLS": str(record)}
    subprocess.run([bash, "-n", "-c", script], check=True)
    subprocess.run([bash, "-c", f"{script}\nwait"], cwd=folder, env=env, input=b"", capture_output=True)
    for call in record.read_text(encoding="utf-8").split("\0\1\0")[:-1]:
        number, stdin, *argv = call.split("\0")
        found[int(number)].append(Call(argv, stdin))
    return found


def mentions(page):
    """The commands within its sentences and tables."""
    return [span.content for span in _spans(page) if span.type == "code_inline" and span.content.startswith("theo ")]


def links(page):
    linked = [span.attrs.get("href") or span.attrs.get("src") for span in _spans(page)]
    markup = "".join(part.content for part in (*_tokens(page), *_spans(page)) if part.type.startswith("html"))
    return [*filter(None, linked), *re.findall(r'(?:src|href)="([^"]*)"', markup)]


def anchors(page):
    """As GitHub makes them."""
    tokens, found = _tokens(page), []
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(span.content for span in heading.children)
            found.append(re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-"))
    return {*found, *(f"{name}-{number}" for name in found for number in range(1, found.count(name)))}
