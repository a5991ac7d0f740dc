"""Finds a capture's intrinsics: given by the user, written in a file, or implied by the layout."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from theodolite.capture.files import listed, names_in
from theodolite.capture.grids import ASK_FOR_INTRINSICS, Grids, Intrinsics, Lens
from theodolite.capture.text import number, read_json, read_rows
from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera

_MATRIX_FILES = ("camera-intrinsics.txt", "K.txt", "intrinsics.txt")
_IMPLIED_SIZE = (640, 480)


def find_camera(
    frame: tuple[Path, Path],
    given: Intrinsics | None,
    folders: Sequence[Path],
    implied: tuple[str, Intrinsics] | None = None,
) -> tuple[Camera, tuple[str, ...]]:
    """The camera for frames like `frame`, and notes. `implied` names the layout's usual 640x480 camera."""
    grids = Grids.of(*frame)
    if given is not None:
        return grids.place(Lens.given(given))
    for folder in folders:
        if lens := _lens_in(folder):
            return grids.place(lens)
    if implied is None or _IMPLIED_SIZE not in (grids.colour, grids.depth):
        why = (
            f", and the usual values are for 640x480 images, not {grids.colour[0]}x{grids.colour[1]}" if implied else ""
        )
        raise InputError("no_intrinsics", f"{folders[0]} holds no camera intrinsics{why}.", ASK_FOR_INTRINSICS)
    name, values = implied
    camera, notes = grids.place(Lens(values, name, _IMPLIED_SIZE))
    assumed = "fx {:g}, fy {:g}, cx {:g}, cy {:g}".format(*values)
    note = f"The files hold no intrinsics, so those of {name} were assumed ({assumed}); --intrinsics overrides them."
    return camera, (note, *notes)


def _lens_in(folder: Path) -> Lens | None:
    for name in _MATRIX_FILES:
        if os.path.isfile(folder / name):
            return _read_matrix(folder / name)
    names = sorted(name for name in names_in(folder) if name.lower().endswith(".json"))
    lenses = [lens for name in names if (lens := _read_open3d(folder / name))]
    if len({(lens.values, lens.size) for lens in lenses}) > 1:
        message = f"Several files give different intrinsics: {listed([lens.source for lens in lenses])}."
        raise InputError("ambiguous_capture", message, "Keep one of them, or pass --intrinsics.")
    return lenses[0] if lenses else None


def _read_matrix(path: Path) -> Lens:
    """A 3x3 or 4x4 camera matrix, or one line of fx fy cx cy."""
    rows = read_rows(path, ("fx", "fy", "cx", "cy"))
    if len(rows) == 1 and len(rows[0].fields) == 4:
        fx, fy, cx, cy = rows[0].numbers(4, "fx fy cx cy")
        return Lens((fx, fy, cx, cy), str(path))
    if len(rows) == 1:
        matrix = np.reshape(rows[0].numbers(9, "a 3x3 camera matrix"), (3, 3))
    else:
        side = 4 if len(rows) == 4 and len(rows[0].fields) == 4 else 3
        matrix = np.array([row.numbers(side, "a row of the camera matrix") for row in rows])
        if len(rows) != side:
            message = f"{path} has {len(rows)} rows of numbers, where a camera matrix has 3."
            raise InputError("bad_intrinsics", message, "Write the rows fx 0 cx, 0 fy cy and 0 0 1.")
    return Lens(_pinhole(matrix, rows[0].place, "fx 0 cx, 0 fy cy, 0 0 1"), str(path))


def _read_open3d(path: Path) -> Lens | None:
    """Open3D's camera file, or None for any other JSON."""
    try:
        content = read_json(path)
    except InputError:
        if any(word in path.name.lower() for word in ("intrinsic", "camera")):
            raise
        return None
    if "intrinsic_matrix" not in content:
        if "intrinsic" in path.name.lower():
            raise InputError("bad_intrinsics", f"{path} has no intrinsic_matrix.", ASK_FOR_INTRINSICS)
        return None
    values, place = content["intrinsic_matrix"], f"{path}, intrinsic_matrix"
    if not isinstance(values, list) or len(values) != 9:
        raise InputError("bad_intrinsics", f"{place}: expected a list of 9 numbers.", ASK_FOR_INTRINSICS)
    matrix = np.reshape([number(value, place) for value in values], (3, 3)).T
    size = None
    if "width" in content and "height" in content:
        size = number(content["width"], f"{path}, width"), number(content["height"], f"{path}, height")
    return Lens(_pinhole(matrix, place, "fx, 0, 0, 0, fy, 0, cx, cy, 1"), str(path), size)


def _pinhole(matrix: Array, place: str, form: str) -> Intrinsics:
    (fx, skew, cx), (below, fy, cy), last = matrix[:3, :3].tolist()
    if not np.allclose([below, *last], [0, 0, 0, 1], atol=1e-4) or not abs(skew) <= 0.01 * abs(fx):
        message = f"{place}: the numbers are not those of a pinhole camera matrix."
        raise InputError("bad_intrinsics", message, f"Write them in the order {form}.")
    return fx, fy, cx, cy
