"""Finds a capture's intrinsics and depth unit: given by the user, written in a file, or implied by the layout."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from theodolite.capture.files import listed, names_in
from theodolite.capture.grids import ASK_FOR_INTRINSICS, Grids, Intrinsics, Lens
from theodolite.capture.text import Row, number, read_json, read_rows, read_text
from theodolite.capture.typed import labelled
from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera

_MATRIX_FILES = ("camera-intrinsics.txt", "K.txt", "intrinsics.txt", "calibration.txt")
_OPEN3D_FILE = re.compile(r".*(intrinsic|camera).*\.json", re.IGNORECASE)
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


def find_camera_if_any(
    frame: tuple[Path, Path],
    given: Intrinsics | None,
    folders: Sequence[Path],
    implied: tuple[str, Intrinsics] | None = None,
) -> tuple[Camera | None, tuple[str, ...]]:
    """As `find_camera`, for frames without poses: their focal length can be estimated together with the poses."""
    try:
        return find_camera(frame, given, folders, implied)
    except InputError as error:
        if error.code != "no_intrinsics":
            raise
        return None, ("The files hold no intrinsics, so the focal length must be estimated; --intrinsics gives it.",)


def depth_units_per_m(folders: Sequence[Path]) -> float:
    """Millimetres, unless a camera file says otherwise, as it does for some RealSense recordings."""
    for folder in folders:
        stated = {
            f"{path}, depth_scale": content["depth_scale"]
            for path, content in _open3d_files(folder).items()
            if "depth_scale" in content
        }
        if row := _info_row(folder, "m_depthShift"):
            stated[row.place] = " ".join(row.fields)
        for place, value in stated.items():
            return checked_depth_units(number(value, place), place)
    return 1000.0


def sized_lens(
    values: Intrinsics, source: str, size: tuple[float, float] | None, distortion: tuple[float, ...] = ()
) -> Lens:
    """A lens whose file states the image's size, so that nothing else would check its centre. It may be of a crop."""
    if size and not all(-side <= centre <= 2 * side for centre, side in zip(values[2:], size, strict=True)):
        message = "{}: the centre {:g}, {:g} lies far outside the {:g}x{:g} image.".format(source, *values[2:], *size)
        raise InputError("bad_intrinsics", message, "Correct the values.")
    return Lens(values, source, size, distortion)


def checked_depth_units(scale: float, place: str) -> float:
    if not 1 < scale < np.inf:
        message = f"{place}: {scale:g} cannot be the number of depth units in a metre."
        raise InputError("bad_depth", message, "Write 1000 for millimetres.")
    return scale


def _lens_in(folder: Path) -> Lens | None:
    for name in _MATRIX_FILES:
        if (folder / name).is_file():
            return read_matrix(folder / name)
    if row := _info_row(folder, "m_calibrationDepthIntrinsic"):
        matrix = np.reshape(row.numbers(16, "a 4x4 camera matrix"), (4, 4))
        return Lens(pinhole(matrix, row.place, "fx 0 cx 0 0 fy cy 0 0 0 1 0 0 0 0 1"), str(row.path))
    lenses = [lens for path, content in _open3d_files(folder).items() if (lens := _open3d_lens(path, content))]
    if len({(lens.values, lens.size) for lens in lenses}) > 1:
        message = f"Several files give different intrinsics: {listed([lens.source for lens in lenses])}."
        raise InputError("ambiguous_capture", message, "Keep one of them, or pass --intrinsics.")
    return lenses[0] if lenses else None


def read_matrix(path: Path) -> Lens:
    """A 3x3 or 4x4 camera matrix, one line of fx fy cx cy, or those four by name."""
    if named := labelled(re.sub(r"#.*", "", read_text(path))):
        return Lens((named[0], named[1], named[2], named[3]), str(path))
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
            raise InputError("bad_intrinsics", message, "Write the rows fx 0 cx, 0 fy cy and 0 0 1, or fx fy cx cy.")
    return Lens(pinhole(matrix, rows[0].place, "fx 0 cx, 0 fy cy, 0 0 1"), str(path))


def _info_row(folder: Path, key: str) -> Row | None:
    """The values of a `key = values` line in BundleFusion's and 12-Scenes' info.txt, or ScanNet's _info.txt."""
    path = folder / "_info.txt" if (folder / "_info.txt").is_file() else folder / "info.txt"
    for line, text in enumerate(read_text(path).splitlines() if path.is_file() else (), start=1):
        name, _, values = text.partition("=")
        if name.strip() == key:
            return Row(path, line, values.split())
    return None


def _open3d_files(folder: Path) -> dict[Path, dict[str, Any]]:
    paths = [folder / name for name in sorted(names_in(folder)) if _OPEN3D_FILE.fullmatch(name)]
    return {path: read_json(path) for path in paths}


def _open3d_lens(path: Path, content: dict[str, Any]) -> Lens | None:
    """None for other JSON about cameras, such as a trajectory."""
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
    return sized_lens(pinhole(matrix, place, "fx, 0, 0, 0, fy, 0, cx, cy, 1"), str(path), size)


def pinhole(matrix: Array, place: str, form: str) -> Intrinsics:
    (fx, skew, cx), (below, fy, cy), last = matrix[:3, :3].tolist()
    if not np.allclose([below, *last], [0, 0, 0, 1], atol=1e-4) or not abs(skew) <= 0.01 * abs(fx):
        message = f"{place}: the numbers are not those of a pinhole camera matrix."
        raise InputError("bad_intrinsics", message, f"Write them in the order {form}.")
    return fx, fy, cx, cy
