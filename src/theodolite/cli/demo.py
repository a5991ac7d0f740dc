"""`theo demo`: the ordinary commands on a rendered room, with what they measure beside what is true."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from theodolite.cli import console
from theodolite.cli.demo_checks import CHAIR, LABELS, SOFA, Check, checks
from theodolite.cli.demo_files import is_finished, making
from theodolite.cli.link import Link
from theodolite.cli.toolkit import shell_line, toolkit_over
from theodolite.errors import InputError
from theodolite.files import cache_folder
from theodolite.synthetic.model import Room
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan
from theodolite.toolkit.calls import Toolkit
from theodolite.toolkit.reading import Reading, Row

_NOISE = 1.0  # as much as a Kinect's
_FORMS = {"m": ("{:.2f}", " m"), "deg": ("{:.1f}", "°")}


def demo(scene: str | None, as_json: bool) -> int:
    if scene is not None:
        raise InputError("bad_arguments", "The demo keeps its own scene, under the cache.", "theo demo")
    tell: Callable[[str], None] = (lambda _: None) if as_json else console.say
    os.environ.setdefault("THEO_DETECTOR", "detr")  # the smallest download, and it knows all that the room holds
    home, room = cache_folder() / "demo", demo_room()
    scan, folder = home / "scan", home / "scene"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "demo.lock"), Link() as link:
        if not is_finished(scan):
            tell(f"Rendering {len(room.cameras)} RGB-D frames of a furnished room, with a depth sensor's noise.")
            with making(scan):
                write_scan(room, scan, noise=_NOISE)
        if not is_finished(folder):
            tell("Finding its objects takes a minute or two on a CPU, and the first run downloads the models.\n")
        with making(folder):
            rows, images = _measure(room, scan, _telling(toolkit_over(link, folder), tell))
    following = shell_line(["ask", f"How far is the {SOFA} from the nearest {CHAIR}?"], folder)
    if as_json:
        found = {"rows": rows, "map": images[0], "scan": str(scan), "scene": str(folder), "next": following}
        console.say(console.to_json(found))
    else:
        console.say(f"\n{table(rows)}\n\nMap: {images[0]}\nTry: {following}")
    return 0


def table(rows: list[Row]) -> str:
    cells = [("", "Measured", "True")]
    for row in rows:
        measured, true = _shown(row["field"], row["measured"], row["plus_minus"]), _shown(row["field"], row["true"])
        cells.append((row["what"], measured, true))
    first, second = (max(len(line[column]) for line in cells) for column in (0, 1))
    return "\n".join(f"{what:{first}}   {measured:{second}}   {true}" for what, measured, true in cells)


def _measure(room: Room, scan: Path, toolkit: Toolkit) -> tuple[list[Row], list[str]]:
    toolkit(["recon", str(scan)])
    toolkit(["segment", *(word for label in LABELS for word in ("--prompt", label))])
    wanted = checks(room)
    readings = {call: toolkit(call) for call in dict.fromkeys(check.call for check in wanted)}
    return [_compared(check, readings[check.call]) for check in wanted], toolkit(["bev"]).images


def _telling(toolkit: Toolkit, tell: Callable[[str], None]) -> Toolkit:
    def telling(argv: Sequence[str]) -> Reading:
        tell(f"$ {shell_line(argv)}")
        reading = toolkit(argv)
        tell(f"  {reading.conclusion}")
        return reading

    return telling


def _compared(check: Check, reading: Reading) -> Row:
    row = reading.rows[0]
    return {
        "what": check.what,
        "call": shell_line(check.call),
        "field": check.field,
        "measured": row[check.field],
        "plus_minus": row.get("plus_minus", {}).get(check.field),
        "true": round(check.true, 3) if isinstance(check.true, float) else check.true,
    }


def _shown(field: str, value: Any, plus_minus: float | None = None) -> str:
    if value is None:
        return "unknown"
    form, unit = _FORMS.get(field.rpartition("_")[2], ("{}", ""))
    return form.format(value) + ("" if plus_minus is None else " ± " + form.format(plus_minus)) + unit
