"""The cameras and images of a COLMAP sparse model, from its binary or its text files. The points are not needed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from theodolite import limits
from theodolite.capture.binary import Records
from theodolite.capture.grids import Lens
from theodolite.capture.intrinsics import sized_lens
from theodolite.capture.text import read_rows
from theodolite.errors import InputError

_PINHOLES = {  # by name: the number in binary files, and the parameters
    "SIMPLE_PINHOLE": (0, "f cx cy"),
    "PINHOLE": (1, "fx fy cx cy"),
    "SIMPLE_RADIAL": (2, "f cx cy k1"),
    "RADIAL": (3, "f cx cy k1 k2"),
    "OPENCV": (4, "fx fy cx cy k1 k2 p1 p2"),
    "FULL_OPENCV": (6, "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6"),
}
_COLUMNS = ("imageid", "qw", "qx", "qy", "qz", "tx", "ty", "tz", "cameraid", "name")
_POINT_BYTES = 24
_ONLY_NUMBERS = re.compile(r"""[-+\N{MINUS SIGN}.\deE\s,;|"']*(#\s.*)?""")


class Registered(NamedTuple):
    name: str
    camera: float
    pose: Sequence[float]  # qw qx qy qz tx ty tz, camera from world
    place: str


def ending_in(folder: Path) -> str | None:
    """That of the model which the folder holds. COLMAP too prefers the binary one."""
    names = ("cameras", "images")
    return next((end for end in (".bin", ".txt") if all((folder / (name + end)).is_file() for name in names)), None)


def read_lenses(path: Path) -> dict[float, Lens]:
    if path.suffix == ".bin":
        with path.open("rb") as file:
            return dict(_binary_lenses(Records(path, file), str(path)))
    lenses = {}
    for row in read_rows(path):
        names = _parameters("".join(row.fields[1:2]).upper(), row.place)
        numeric = row._replace(fields=[row.fields[0], *row.fields[2:]])
        key, *values = numeric.numbers(3 + len(names), " ".join(["camera width height", *names]))
        lenses[key] = _lens(names, values, row.place)
    return lenses


def read_images(path: Path) -> list[Registered]:
    if path.suffix == ".bin":
        with path.open("rb") as file:
            return list(_binary_images(Records(path, file), str(path)))
    # The line of points after each image's may be empty, and editors drop or add such lines. It is known by its look.
    images = []
    for row in read_rows(path, _COLUMNS, ignored=_ONLY_NUMBERS):
        _, *pose, camera = row._replace(fields=row.fields[:9]).numbers(9, "image qw qx qy qz tx ty tz camera")
        images.append(Registered(" ".join(row.fields[9:]), camera, pose, row.place))
    return images


def _binary_lenses(records: Records, place: str) -> Iterator[tuple[float, Lens]]:
    models = {number: name for name, (number, _) in _PINHOLES.items()}
    for _ in range(_count(records)):
        key, model, *size = records.take("IiQQ")
        names = _parameters(models.get(model, f"model {model}"), place)
        yield key, _lens(names, [*size, *records.take(f"{len(names)}d")], f"{place}, camera {key}")


def _binary_images(records: Records, place: str) -> Iterator[Registered]:
    for _ in range(_count(records)):
        key, *pose, camera = records.take("I7dI")
        yield Registered(records.name(), camera, pose, f"{place}, image {key}")
        records.skip(_POINT_BYTES * records.take("Q")[0])


def _count(records: Records) -> int:
    (count,) = records.take("Q")
    if count > limits.RECORDS.most:
        raise records.damaged(f"it claims {count:,} entries, and at most {limits.RECORDS.most:,} are taken")
    return count


def _parameters(model: str, place: str) -> list[str]:
    if model not in _PINHOLES:
        raise _unsupported(model[:40] or "no model", place)
    return _PINHOLES[model][1].split()


def _lens(names: list[str], values: Sequence[float], place: str) -> Lens:
    width, height, *parameters = values
    named = dict(zip(names, parameters, strict=True))
    if any(named.get(name) for name in ("k4", "k5", "k6")):
        raise _unsupported("FULL_OPENCV with k4, k5 or k6", place)
    if not (1 <= width < 1e6 and 1 <= height < 1e6):
        raise InputError(
            "bad_intrinsics", f"{place}: {width:g}x{height:g} is no image size.", "Export the model again."
        )
    if not all(abs(value) < 1e6 for value in parameters):
        stated = ", ".join(f"{name} {value:g}" for name, value in named.items())
        raise InputError("bad_intrinsics", f"{place}: no lens has {stated}.", "Export the model again.")
    fx, fy = (named["f"],) * 2 if "f" in named else (named["fx"], named["fy"])
    terms = tuple(named.get(name, 0.0) for name in ("k1", "k2", "p1", "p2", "k3"))
    # In these files the first pixel's centre is at 0.5.
    return sized_lens(
        (fx, fy, named["cx"] - 0.5, named["cy"] - 0.5), place, (width, height), terms if any(terms) else ()
    )


def _unsupported(cause: str, place: str) -> InputError:
    return InputError(
        "unsupported_camera",
        f"{place} describes a lens that is not supported ({cause}); only a pinhole with k1 k2 k3 p1 p2 is.",
        "Run colmap image_undistorter and give its output folder, or give images/ to find the poses afresh.",
    )
