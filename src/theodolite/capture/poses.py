"""Numbers from a file to rigid 4x4 poses, or None where tracking was lost."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from theodolite.capture.text import Row, read_rows
from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.poses import invert

POSE_COLUMNS = ("tx", "ty", "tz", "qx", "qy", "qz", "qw")

# Passes rotations rounded to two decimals, and stops a scale or shear that would show in a measurement.
_TOLERANCE = 0.02
_LARGEST = 1e10  # the Earth's radius in millimetres fits
_LAST_ROW = [0.0, 0.0, 0.0, 1.0]


def matrix_from_rows(rows: Sequence[Row]) -> list[float]:
    """The 16 row-major numbers of a 4x4 or 3x4 matrix, written a row a line or all on one line."""
    if len(rows) == 1:
        values = rows[0].numbers(12 if len(rows[0].fields) == 12 else 16, "a 4x4 pose, row by row")
    else:
        values = [value for row in rows for value in row.numbers(4, "a row of a 4x4 pose")]
    if len(values) not in (12, 16):
        message = f"{rows[0].place}: the pose that starts here has {len(rows)} rows, not 4."
        raise InputError("bad_pose", message, "Write the 4x4 camera-to-world matrix, a row a line.")
    return values if len(values) == 16 else values + _LAST_ROW


def from_matrices(values: Sequence[Sequence[float]], places: Sequence[str]) -> list[Array | None]:
    """Checks and cleans 4x4 matrices. `places` says where each was read, for the error."""
    matrices = np.array(values, dtype=np.float64).reshape(-1, 4, 4)
    lost = np.asarray(~np.isfinite(matrices).all(axis=(1, 2)) | ~matrices[:, :3].any(axis=(1, 2)))
    matrices[lost] = np.eye(4)
    _require_plausible(matrices.reshape(-1, 16), places)
    u, stretch, vt = np.linalg.svd(matrices[:, :3, :3])
    faults = {
        "its last row is not 0 0 0 1, as when it is written column by column": (
            np.abs(matrices[:, 3] - _LAST_ROW).max(axis=1) > 1e-4
        ),
        "its rotation is scaled or sheared": np.abs(stretch - 1).max(axis=1) > _TOLERANCE,
        "its rotation is a mirror image": np.linalg.det(u @ vt) < 0,
    }
    for cause, faulty in faults.items():
        if faulty.any():
            message = f"{places[faulty.argmax()]}: the pose is not a rigid motion; {cause}."
            raise InputError("bad_pose", message, "Export the poses as row-major 4x4 camera-to-world matrices.")
    matrices[:, :3, :3] = u @ vt
    matrices[:, 3] = _LAST_ROW
    return [None if gone else matrix for matrix, gone in zip(matrices, lost, strict=True)]


def from_files(files: Sequence[Path]) -> list[Array | None]:
    """A matrix a file."""
    matrices, places = [], []
    for file in files:
        rows = read_rows(file)
        if not rows:
            raise InputError("bad_pose", f"{file} holds no numbers.", "Restore it, or remove that frame.")
        matrices.append(matrix_from_rows(rows))
        places.append(rows[0].place)
    return from_matrices(matrices, places)


def from_lines(path: Path) -> list[Array | None]:
    """A matrix a line."""
    rows = read_rows(path)
    return from_matrices([matrix_from_rows([row]) for row in rows], [row.place for row in rows])


def tracked(table: Array, places: Sequence[str]) -> Array:
    """Which rows of `tx ty tz qx qy qz qw` hold a pose. A quaternion far from unit length is an error."""
    present = np.asarray(np.isfinite(table).all(axis=1) & table.any(axis=1))
    table = np.where(present[:, None], table, 0)
    _require_plausible(table, places)
    lengths = np.linalg.norm(table[:, 3:], axis=1)
    faulty = present & (np.abs(lengths - 1) > _TOLERANCE)
    if faulty.any():
        k = faulty.argmax()
        raise InputError(
            "bad_pose",
            f"{places[k]}: the pose is not a rigid motion; its quaternion has length {lengths[k]:.3g}, not 1.",
            "Check the order of the columns.",
        )
    return present


def from_quaternions(table: Array, present: Array) -> list[Array | None]:
    """The pose for each row of `tx ty tz qx qy qz qw` that is `present`."""
    from scipy.spatial.transform import Rotation

    matrices = np.tile(np.eye(4), (len(table), 1, 1))
    if present.any():
        matrices[present, :3, :3] = Rotation.from_quat(table[present, 3:]).as_matrix()
        matrices[present, :3, 3] = table[present, :3]
    return [matrix if here else None for matrix, here in zip(matrices, present, strict=True)]


def inverted(table: Array, present: Array) -> list[Array | None]:
    """As `from_quaternions`, for rows that are world-to-camera."""
    return [None if pose is None else invert(pose) for pose in from_quaternions(table, present)]


def _require_plausible(table: Array, places: Sequence[str]) -> None:
    if (absurd := np.argwhere(np.abs(table) > _LARGEST)).size:
        row, column = absurd[0]
        message = f"{places[row]}: {table[row, column]:g} is too large to be part of a pose."
        raise InputError("bad_pose", message, "Correct the value, or write nan where tracking was lost.")


def require_one_each(source: Path, poses: int, frames: int) -> None:
    if poses != frames:
        raise InputError(
            "pose_count",
            f"{source} holds {poses} poses for {frames} frames, so they cannot be matched.",
            "Give one pose a line for each frame, in name order.",
        )
