"""What a capture's files claim. Nothing here has been checked against the depth yet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera


@dataclass(frozen=True)
class ClipFrame:
    """Where in a video a frame comes from. The shot's `time_s` names it to a person."""

    path: Path  # the video
    reel: Path  # small grey copies of the clip's frames, which `video.reel` reads
    place: int  # of this frame on the reel; it grows with time
    keeper: TemporaryDirectory[str] | None = field(default=None, compare=False)  # removes the files with the last shot


@dataclass(frozen=True)
class Shot:
    """One frame. Where its pictures lie in a video, an archive or a stream, the paths only name them until unpacked."""

    colour: Path
    depth: Path | None = None
    camera: Camera | None = None  # on the colour's or the depth's pixel grid; `resized` gives the other
    world_from_camera: Array | None = None  # OpenCV axes; None where the file has no pose or tracking was lost
    time_s: float | None = None  # since the first frame of the scan or the clip
    clip: ClipFrame | None = None
    lens: str = ""  # frames of one size that share this were taken with the same focal length; "" if unknown
    focal_hint: float | None = None  # from EXIF, in lengths of the longer side
    keeper: TemporaryDirectory[str] | None = field(default=None, compare=False)  # of files that are temporary


@dataclass(frozen=True)
class Capture:
    layout: str  # as a reading names it: "TUM RGB-D"
    shots: tuple[Shot, ...]
    depth_units_per_m: float = 1000.0
    metric_poses: bool = True  # False where the layout leaves the scale of positions open
    up_hint: Array | None = None  # in the poses' world, from an accelerometer; good to about 10 degrees
    notes: tuple[str, ...] = ()  # whole sentences: what was assumed or skipped
    posed: bool = True  # False where the files make no claim about poses
    scratch: Path | None = None  # where its temporary files go, if not where the system keeps them
    # Writes some shots' pictures as files under a scratch folder, if they are not files already. See `discover.unpack`.
    unpack: Callable[[Sequence[Shot], Path | None], list[Shot]] = field(
        default=lambda shots, _: [*shots], compare=False
    )
