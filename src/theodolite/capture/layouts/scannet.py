"""ScanNet as its tools export it: color/, depth/ and pose/ numbered alike, and 4x4 intrinsics."""

from pathlib import Path

from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.intrinsics import read_matrix
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import from_files
from theodolite.capture.streams import IMAGE, numbered_files, whole_frames
from theodolite.geometry.camera import Camera

_MATRICES = ("intrinsic/intrinsic_depth.txt", "intrinsics_depth.txt")  # the second in scannet_frames_25k
_SENSOR_SIZE = (640, 480)


def matches(folder: Path) -> bool:
    return all((folder / name).is_dir() for name in ("color", "depth", "pose")) and bool(_matrices(folder))


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    colours, depths = (numbered_files(folder / name, f"#{IMAGE}") for name in ("color", "depth"))
    files = numbered_files(folder / "pose", r"#\.txt")
    numbers, notes = whole_frames(folder, {"colour": colours, "depth": depths, "a pose": files})
    grids = Grids.of(colours[numbers[0]], depths[numbers[0]])
    camera = grids.place(Lens.given(intrinsics))[0] if intrinsics else _camera(_matrices(folder)[0], grids)
    poses = from_files([files[number] for number in numbers])
    shots = tuple(Shot(colours[k], depths[k], camera, pose) for k, pose in zip(numbers, poses, strict=True))
    return Capture("ScanNet", shots, notes=notes)


def _matrices(folder: Path) -> list[Path]:
    return [folder / name for name in _MATRICES if (folder / name).is_file()]


def _camera(path: Path, grids: Grids) -> Camera:
    """The colour shows the depth camera's view. The exporter resizes images, and leaves the matrices as they were."""
    lens = read_matrix(path)
    if lens.off_centre(_SENSOR_SIZE) < min(0.05, lens.off_centre(grids.depth or grids.colour)):
        return Grids(_SENSOR_SIZE).place(lens)[0].resized(*grids.colour)
    return grids.place(lens)[0]
