"""Every page's examples are parsed, and run where this machine can. A new page needs nothing here.

Each block starts from the demo's room, already searched; `desk.py` has what stands in for its files and the models.
"""

import ast
import io
import json
import re
import shlex
from contextlib import chdir, redirect_stderr, redirect_stdout
from urllib.parse import unquote, urlsplit

import pytest
from agents.fakes import calls, model_server, says
from docs.desk import Desk
from kernel.scripts import cell, play

from docs import pages
from theodolite import Scene
from theodolite.agents.ablations import read_parts
from theodolite.agents.harnesses import load_harness
from theodolite.agents.sandbox import bubblewrap
from theodolite.api import split_line
from theodolite.cli.client import main
from theodolite.cli.jobs import JOBS
from theodolite.cli.words import command_first, wants_help
from theodolite.evaluate import benchmarks
from theodolite.evaluate.own import read_own
from theodolite.toolkit.calls import find_command, parser_for
from theodolite.toolkit.commands.recon import asked_backend
from theodolite.toolkit.table import COMMANDS

NEVER_RUN = ("serve", "view", "mcp", "demo", "doctor")  # they serve until stopped, or load the real models
NEEDS_SLURM = "dask_jobqueue"

each_page = pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return Desk(tmp_path_factory.mktemp("desk"))


@pytest.fixture(autouse=True)
def private(monkeypatch, tmp_path):
    for name, value in {"HOME": str(tmp_path), "THEO_RESIDENT": "0", "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)


def parsed(argv):
    """The command's name and arguments. Those that are words from a list are looked up too."""
    name, *words = command_first(argv)
    command = find_command(name, COMMANDS | JOBS)
    given = vars(parser_for(command).parse_intermixed_args(words))
    asked_backend(given.get("backend"), given.get("preset"))
    read_parts([given["without"]] if given.get("without") else ())
    if given.get("harness"):
        load_harness(given["harness"])
    if "." not in given.get("benchmark", "."):
        benchmarks.find_config(given["benchmark"], given["config"])
    return command.name, given


def can_run(name, given):
    kernel = given.get("harness") == "kernel" and not bubblewrap.obstacle()
    at_hand = given.get("harness") in (None, "builtin", "offline") or kernel
    return name not in NEVER_RUN and at_hand and not given.get("cluster") and "." in given.get("benchmark", ".")


def run(call, block, desk, monkeypatch):
    """Gives what it prints. It may fail only if the block shows an error."""
    argv = list(call.argv)
    if not wants_help(command_first(argv)):
        name, given = parsed(argv)
        if not can_run(name, given):
            return ""
        for role in ("inputs", "runs", "benchmark", "scene", *["file"] * (name == "import")):
            for path in filter(None, found if isinstance(found := given.get(role), list) else [found]):
                desk.provide(role, path)
    answer = cell("ReturnAnswer('yes')") if "kernel" in argv else calls(("answer", {"value": "yes"}))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(call.stdin.encode())))
    with model_server(answer) as (url, _), redirect_stdout(io.StringIO()) as said, redirect_stderr(said):
        monkeypatch.setenv("THEO_BASE_URL", url)
        if "--base-url" in argv:
            argv[argv.index("--base-url") + 1] = url
        status = main(argv)
    assert status == 0 or "\nError: " in block.text, f"theo {shlex.join(call.argv)}\n{said.getvalue()}"
    return said.getvalue()


def run_python(text, names, desk):
    """Blocks share their names, as the cells of a notebook do."""
    tree = ast.parse(text)
    if NEEDS_SLURM in text:
        return
    if "ReturnAnswer" in text:  # a cell of the kernel, in which the model is asked where the sofa is
        if not bubblewrap.obstacle():
            sides = (10 * float(side) for side in re.findall(r"([\d.]+)%", desk.masks.box(5, 3)))
            box = dict(zip(("left", "top", "right", "bottom"), sides, strict=True))
            played = play(Scene(), text, says(json.dumps(box)), question="How high is the top of the sofa?")
            assert len(played.cells) == 1 and float(played.outcome.answer) > 0, played.told
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("Path", ".recon")):
            for path in (argument.value for argument in node.args if isinstance(argument, ast.Constant)):
                desk.provide("inputs", path)
    exec(compile(tree, "example", "exec"), names)


def without_figures(text):
    return re.sub(r"\d+(\.\d+)?", "N", text)


@each_page
def test_its_examples_work(page, desk, tmp_path, monkeypatch):
    names = {}
    for number, (block, found) in enumerate(zip(pages.blocks(page), pages.calls(page, tmp_path), strict=True)):
        assert found or not re.search(r"(?m)^(\$ )?theo [a-z]", block.text), f"No call was found in:\n{block.text}"
        if block.language == "json":
            (path := tmp_path / "example.jsonl").write_text(block.text, encoding="utf-8")
            assert read_own(path, None) if block.text.count('"question"') > 1 else json.loads(block.text)
        elif found or block.language == "python":
            with chdir(desk.lay(tmp_path / str(number), block.text)), desk.models():
                if block.language == "python":
                    run_python(block.text, names, desk)
                said = without_figures("".join(run(call, block, desk, monkeypatch) for call in found))
            if block.language == "console":
                for shown in re.findall(r"(?m)^(?!\$ ).+", block.text):
                    assert without_figures(shown).removesuffix("...").strip() in said


@each_page
def test_the_commands_in_its_sentences_exist(page):
    """One with capitals for arguments, or with only some of them, has its name and its flags checked."""
    for line in pages.mentions(page):
        name, *words = split_line(line)
        if name.startswith("-") or name.isupper():
            continue
        usage = parser_for(find_command(name, COMMANDS | JOBS)).format_usage()
        assert {word for word in words if word.startswith("--")} <= {"--help", *re.findall(r"--[\w-]+", usage)}, line
        if words and not words[-1].startswith("--") and not re.search(r"\.\.\.|\b[A-Z]+\b|f[A-Z]", line):
            parsed([name, *words])


@each_page
def test_its_links_lead_somewhere(page):
    for link in pages.links(page):
        if not (parts := urlsplit(link)).scheme:
            target = page.parent / unquote(parts.path) if parts.path else page
            assert target.exists() and (not parts.fragment or unquote(parts.fragment) in pages.anchors(target)), link


def test_a_page_is_read_as_a_shell_would(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "# A `b`, c\n\n[x](y.md#z)\n\n```sh\nK='--of tv'\npip install it\n```\n\n"
        "```sh\nfor c in size depth; do A=1 theo $c $K 'a b'; done  # note\n```\n\n"
        "    theo batch <<END\n    room\n    END\n"
    )
    assert [[(call.argv, call.stdin) for call in block] for block in pages.calls(page, tmp_path)] == [
        [],
        [(["size", "--of", "tv", "a b"], ""), (["depth", "--of", "tv", "a b"], "")],
        [(["batch"], "room")],
    ]
    assert (pages.anchors(page), pages.links(page)) == ({"a-b-c"}, ["y.md#z"])
