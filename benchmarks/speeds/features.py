"""Every command on a scene, and `ask` offline, through each interface.

The processes and the cache are warm, so no network runs. `recon` starts from nothing and `floor` follows it, before
there are instances; `growth.py` times `floor` with them.
"""

import json
import os
import shutil
import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import mcp
from anyio.from_thread import start_blocking_portal

from speeds import _rooms, seconds
from speeds._calls import PICTURES, READOUTS, program, resident, theo
from theodolite import Scene
from theodolite.scene import store
from theodolite.toolkit.table import COMMANDS

QUESTION = "How far is the couch_1 from the tv_1?"
REPEATS, ENOUGH_S = 5, 0.3
CHANGES = (
    "import {folder}/boxes.json",
    "segment --prompt table",
    "segment --name thing --point f0:50%,60%",
    "add-instance --name me --at couch_1 --facing tv_1",
    "place-camera {photo} --from 0 --turn 90",
    "drop --instance tv_1",
    "merge --of chair_1 chair_2",
    "split --of chair_1 --views f{view}",
    "rename --of tv_1 --to screen",
)
EXPORTS = tuple(f"export {{folder}}/room.{ending}" for ending in ("ply", "glb", "json"))
LAST = ("recon {scan}", "floor --point {floor}")  # they replace the scene
LINES = (*CHANGES, "undo", *READOUTS, *PICTURES, *EXPORTS, "question Where?", "answer here", "ask", *LAST)

Interface = Callable[[list[str]], object]


class Line(NamedTuple):
    """Stands in the table where a `Row` would."""

    work: str
    small: str
    large: str

    def cells(self) -> list[str]:
        return [*self, "", ""]


def rows(scratch: Path) -> Iterator[Line]:
    assert {line.split()[0] for line in LINES} == {*COMMANDS, "ask"}
    sizes = _rooms.SMALL, _rooms.LARGE
    with _rooms.detr(), resident():
        small, large = (dict(_timed(scratch / str(size[0]), *size)) for size in sizes)
    yield Line("**In ms, by CLI / Python / MCP**", *("**{} frames, {} instances**".format(*size) for size in sizes))
    for line in small:
        times = (" / ".join(f"{1000 * taken:.{int(taken < 0.01)}f}" for taken in one[line]) for one in (small, large))
        yield Line(
            f"`{line.replace('{folder}/', '').format(scan='SCAN', photo='N', view='N', floor='f0:x,y')}`", *times
        )


def _timed(folder: Path, frames: int, instances: int) -> Iterator[tuple[str, list[float]]]:
    scene = _rooms.scene(folder / "scene", frames, instances)
    values = _values(scene) | {"folder": folder, "scan": _rooms.scan(frames)}
    scene.export(str(folder / "boxes.json"))
    _relabel(folder / "boxes.json")

    def by_cli(argv: list[str]) -> None:
        theo(*argv, "--scene", scene.folder)

    def median(line: str, call: Callable[[], object]) -> float:
        taken: list[float] = []
        while len(taken) <= REPEATS and len(taken[1:]) * min(taken, default=0) < ENOUGH_S:  # the first call only warms
            if line == "undo":
                scene.rename(of="tv_1", to="screen")
            elif line.startswith("recon"):
                shutil.rmtree(scene.folder)
            taken.append(seconds(call))
            if line in CHANGES:
                scene.undo()
        return statistics.median(taken[1:])

    with _served(scene.folder) as by_mcp:
        for line in LINES:
            argv = [word.format(**values) for word in line.split()]
            calls = [partial(interface, argv) for interface in (by_cli, scene.run, by_mcp)]
            if line == "ask":
                calls = [partial(by_cli, ["ask", QUESTION, "--harness", "offline"])]
                calls += [partial(scene.ask, QUESTION, harness="offline")]
            yield line.replace("ask", "ask --harness offline"), [median(line, call) for call in calls]


def _values(scene: Scene) -> dict[str, object]:
    state = store.load(scene.folder).state
    return {"photo": len(state.frames) - 1, "view": state.find("chair_1").views[0].frame, "floor": _rooms.floor(scene)}


def _relabel(path: Path) -> None:
    """So that the exported boxes can be imported beside their originals."""
    boxes = [
        {key: one[key] for key in ("center", "size", "rotation")} for one in json.loads(path.read_text())["objects"]
    ]
    objects = [box | {"id": number, "label": "crate"} for number, box in enumerate(boxes)]
    path.write_text(json.dumps({"up": "+z", "units": "m", "objects": objects}))


@contextmanager
def _served(folder: Path) -> Iterator[Interface]:
    def call(argv: list[str]) -> None:
        result = portal.call(client.call_tool, argv[0], _as_keywords(argv))
        assert not result.is_error, result.content

    arguments = ["mcp", "--scene", str(folder)]
    server = mcp.StdioServerParameters(command=str(program()), args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(server)) as client:
        yield call


def _as_keywords(argv: list[str]) -> dict[str, object]:
    args = COMMANDS[argv[0]].args
    by_flag, arg = {one.flag: one for one in args}, next((one for one in args if one.positional), None)
    keywords: dict = {}
    for word in argv[1:]:
        arg = by_flag.get(word, arg)
        name = arg.name.rstrip("_")
        if word in by_flag:
            keywords[name] = [] if arg.metavar else True
        else:
            keywords[name] = [*keywords.get(name, ()), word] if arg.many else word
    return keywords
