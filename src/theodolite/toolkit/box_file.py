"""Reads a JSON file of oriented boxes."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from theodolite import limits
from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import levelling, nearest_rotation, rigid
from theodolite.perception.segment.vocabulary import is_standing
from theodolite.scene.doubt import Doubt
from theodolite.toolkit import grammar
from theodolite.toolkit.lengths import METRES_PER_UNIT, keyed
from theodolite.toolkit.typed_json import once_each, slip

GENERATOR = "Theodolite"  # marks an export, which says more of each box than other files do
LAYOUT = 'Write {"objects": [{"label": "sofa", "center": [x, y, z], "size": [a, b, c], "rotation": [[...], ...]}]}.'

_LONGEST_FURNITURE_M = 12.0
_OTHER_KEYS = {
    "units": r"(length_?)?units?",
    "up": r"up(_?axis)?",
    "rotation": r"r|(rot|quat|yaw|euler|heading|angle|orientation|axes|normalized_?axes|basis|pose|transform).*",
}


class Entry(NamedTuple):
    label: str
    box: Box
    name: str | None = None
    facing: Array | None = None
    doubt: Doubt = Doubt()
    measured: bool = False  # from frames, in which other things may never have been looked for

    def moved(self, new_from_old: Array, factor: float) -> "Entry":
        facing = None if self.facing is None else new_from_old[:3, :3] @ self.facing
        return self._replace(box=self.box.moved(new_from_old, factor), facing=facing, doubt=self.doubt.scaled(factor))


@dataclass(frozen=True)
class BoxFile:
    """In metres, unless there is no scale, with +z up."""

    boxes: list[Entry]
    metric: bool
    floor: float | None
    room_centre: Array | None
    room_area: float | None
    exported: bool
    scale_error: float


def read_boxes(path: Path) -> BoxFile:
    try:
        limits.LIST_BYTES.check(path.stat().st_size, path)
        return _parsed(json.loads(path.read_bytes(), object_pairs_hook=once_each))
    except OSError as error:
        raise InputError("missing_file", f"{path} cannot be read: {error.strerror}.", "Check the path.") from error
    except json.JSONDecodeError as error:
        many = error.msg == "Extra data"
        cause = "there is more than one JSON value" if many else slip(error)
        hint = "Save one scene, which is one line of a .jsonl file, as a file of its own." if many else LAYOUT
        raise InputError("bad_boxes", f"{path}, line {error.lineno}: {cause}.", hint) from error
    except (ValueError, RecursionError) as error:
        raise InputError("bad_boxes", f"{path} cannot be imported: {error}.", LAYOUT) from error


def _parsed(stored: Any) -> BoxFile:
    objects = stored.get("objects") if isinstance(stored, dict) else None
    if not isinstance(objects, list) or not objects:
        raise ValueError('it has no list of "objects"')
    limits.BOXES.check(len(objects), f'The number of "objects", {len(objects):,},')
    _refuse_unread(stored, "units", "it")
    _refuse_unread(stored, "up", "it")
    units, up = keyed(str(stored.get("units", "m"))).removesuffix("."), keyed(str(stored.get("up", "+z")))
    if units not in (*METRES_PER_UNIT, "none", "arbitrary"):
        raise ValueError(f'"units" is {units!r}, not one of m, cm, mm, ft, in or none')
    if up.removeprefix("+").removeprefix("-") not in ("x", "y", "z"):
        raise ValueError(f'"up" is {up!r}, not an axis such as "+z"')
    unit, sign = METRES_PER_UNIT.get(units, 1.0), -1 if up.startswith("-") else 1
    upright = np.eye(3) if up.lstrip("+") == "z" else levelling(sign * np.eye(3)["xyz".index(up[-1])])
    for own in (entry.get("units", entry.get("unit")) for entry in objects if isinstance(entry, dict)):
        if own is not None and METRES_PER_UNIT.get(keyed(str(own))) != unit:
            raise ValueError(f'an object has the units {own!r}; state "units" once, beside "objects"')
    exported = stored.get("generator") == GENERATOR
    boxes = [(_exported if exported else _box)(entry, f"object {number}") for number, entry in enumerate(objects)]
    if "units" not in stored:
        _refuse_giants(boxes)
    floor, centre, area = (stored.get(key) for key in ("floor_z", "room_center", "room_area_m2"))
    if area is not None and _numbers(area, (), '"room_area_m2"') <= 0:
        raise ValueError('"room_area_m2" is not above 0')
    return BoxFile(
        [entry.moved(rigid(upright, np.zeros(3)), unit) for entry in boxes],
        units in METRES_PER_UNIT,
        None if floor is None else float(_numbers(floor, (), '"floor_z"')) * unit * sign,
        None if centre is None else upright @ _numbers(centre, (3,), '"room_center"') * unit,
        None if area is None else float(_numbers(area, (), '"room_area_m2"')),
        exported,
        float(_numbers(stored.get("scale_error", 0) if exported else 0, (), '"scale_error"')),
    )


def _box(entry: Any, which: str) -> Entry:
    if not isinstance(entry, dict) or not isinstance(entry.get("label"), str):
        raise ValueError(f'{which} has no "label"')
    try:
        label = grammar.new_name(entry["label"])
    except ValueError as error:
        raise ValueError(f"the label of {which} is unusable: {error}") from None
    which = f"{which} ({label})"
    _refuse_unread(entry, "rotation", which)
    centre = _numbers(entry.get("center", entry.get("centre")), (3,), f'the "center" of {which}')
    size = _numbers(entry.get("size"), (3,), f'the "size" of {which}')
    axes = _numbers(entry.get("rotation", np.eye(3)), (3, 3), f'the "rotation" of {which}')
    if (size < 0).any():
        raise ValueError(f'the "size" of {which} is negative')
    if np.abs(axes.T @ axes - np.eye(3)).max() > 0.03:
        raise ValueError(f'the columns of the "rotation" of {which} are not unit vectors at right angles')
    return Entry(label, Box(centre, size, nearest_rotation(axes * [np.sign(np.linalg.det(axes)), 1, 1])))


def _exported(entry: Any, which: str) -> Entry:
    """With its name, its facing, and how well it was measured."""
    plain, name, facing, doubt = _box(entry, which), *(entry.get(key) for key in ("name", "facing", "doubt"))
    if doubt is not None:
        if not isinstance(doubt, dict) or not isinstance(cut := doubt.get("cut"), list):
            raise ValueError(f'the "doubt" of {which} is not as it was exported')
        shapes = {"position_m": (), "faces_m": (6,), "facing_deg": ()}
        position, faces, turn = (_numbers(doubt.get(k), shapes[k], f'the "{k}" of {which}').tolist() for k in shapes)
        doubt = Doubt(position, tuple(faces), tuple(face for face in range(6) if face in cut), turn)
    return plain._replace(
        name=None if name is None else grammar.new_name(str(name)),
        facing=None if facing is None else nearest_rotation(_numbers(facing, (3, 3), f'the "facing" of {which}')),
        doubt=doubt or Doubt(),
        measured=entry.get("source", "import") != "import",
    )


def _refuse_giants(boxes: list[Entry]) -> None:
    """A file with no units is in metres, which its furniture can belie."""
    sides = [entry.box.size.max() for entry in boxes if is_standing(entry.label)]
    if sides and np.median(sides) > _LONGEST_FURNITURE_M:
        raise ValueError(f'its furniture would be {np.median(sides):g} m long; state the "units", such as "cm"')


def _refuse_unread(entry: dict[str, Any], key: str, which: str) -> None:
    """A key's default must not stand in for what the file says under another name."""
    if key not in entry and (other := next(filter(re.compile(_OTHER_KEYS[key], re.I).fullmatch, entry), None)):
        raise ValueError(f'{which} has "{other}", which is not read, and no "{key}"')


def _numbers(value: Any, shape: tuple[int, ...], what: str) -> Array:
    try:
        numbers = np.array(value, dtype=float)
    except (ValueError, TypeError, OverflowError):
        numbers = np.array(np.nan)
    if numbers.shape != shape or not (np.abs(numbers) < 1e9).all():
        raise ValueError(f"{what} is not {' by '.join(map(str, shape)) or 'a'} finite number{'s' * bool(shape)}")
    return numbers
