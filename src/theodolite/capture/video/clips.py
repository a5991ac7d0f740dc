"""Reads videos as shots."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import cv2

from theodolite import limits
from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.images import colour_size, read_colour
from theodolite.capture.model import ClipFrame, Shot
from theodolite.capture.video import tones
from theodolite.capture.video.choosing import choose, shares
from theodolite.capture.video.decoding import Video, opened
from theodolite.capture.video.skimming import Candidate, Skim, skim, write_jpeg
from theodolite.errors import TheoError
from theodolite.geometry.camera import Camera

USUAL_FRAMES = 64

_WIDE_STEP = 0.5  # of travel; neighbours further apart than this share little


def read_clips(
    paths: Sequence[Path],
    intrinsics: Intrinsics | None,
    scratch: Path | None,
    most: int | None,
    progress: Callable[[str], None],
) -> tuple[dict[Path, list[Shot]], list[str]]:
    """Each video's chosen frames, `most` in all, and notes. Without `most`, a short clip gets fewer than usual."""
    limits.FRAMES.check(len(paths), "One frame from each video")
    held = 0
    for path in paths:  # a broken last file is reported before minutes go into the first
        with opened(path) as video:
            held += video.count or most or 0
    limits.FRAMES.check(min(held, most or USUAL_FRAMES), "The input")
    keeper = None
    if scratch is None:
        keeper = TemporaryDirectory(prefix="theodolite-")
        scratch = Path(keeper.name)
    skims, cameras, faults = [], [], []
    for path in paths:
        with _writing(scratch), opened(path) as video:
            scratch.mkdir(parents=True, exist_ok=True)
            skims.append(skim(video, Path(mkdtemp(prefix="clip-", dir=scratch)), most or USUAL_FRAMES, progress))
            cameras.append(_camera(skims[-1], intrinsics))
            faults += _faults(video, skims[-1])
    counts = shares(skims, most or USUAL_FRAMES, fill=most is not None)
    shots, notes = {}, []
    for number, (path, skimmed, camera, count) in enumerate(zip(paths, skims, cameras, counts, strict=True)):
        chosen = choose(skimmed.candidates, count)
        shots[path] = [
            Shot(
                _finish(frame, skimmed),
                camera=camera,
                time_s=frame.time_s,
                clip=ClipFrame(path, skimmed.reel, frame.place, keeper),
                lens=f"clip {number}",
            )
            for frame in chosen
        ]
        for candidate in skimmed.candidates:
            candidate.file.unlink(missing_ok=True)
        notes.append(_sampling(path, skimmed, chosen))
    return shots, notes + faults


@contextmanager
def _writing(scratch: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"The video's frames cannot be written to {scratch}: {error.strerror}."
        raise TheoError("unwritable", message, "Free some space there, or check its permissions.") from error


def _finish(frame: Candidate, skimmed: Skim) -> Path:
    path, screen = frame.file.with_name(f"{frame.time_s:013.6f}s.jpg"), skimmed.screen
    if screen.transfer in (tones.HLG, tones.PQ):
        signal = cv2.cvtColor(read_colour(frame.file), cv2.COLOR_RGB2BGR)
        write_jpeg(frame.file, tones.tone_mapped(signal, screen.transfer, screen.primaries))
    return frame.file.replace(path)


def _camera(skimmed: Skim, intrinsics: Intrinsics | None) -> Camera | None:
    """Intrinsics are stated for the video as it is shown, and the frames may be smaller."""
    if intrinsics is None:
        return None
    camera, _ = Grids(skimmed.screen.size).place(Lens.given(intrinsics))
    return camera.resized(*colour_size(skimmed.candidates[0].file))


def _sampling(path: Path, skimmed: Skim, chosen: Sequence[Candidate]) -> str:
    span = f"from {chosen[0].time_s:.1f} to {chosen[-1].time_s:.1f} s"
    if len(chosen) == 1:
        return f"Took one frame of {path.name}, at {chosen[0].time_s:.1f} s."
    if len(chosen) == skimmed.seen:
        return f"Took all {len(chosen)} frames of {path.name}, {span}."
    note = f"Took {len(chosen)} sharp frames of {path.name}, {span}, spread by motion and time"
    if not skimmed.slides and chosen[-1].travel - chosen[0].travel > _WIDE_STEP * (len(chosen) - 1):
        return f"{note}; neighbours overlap little, so a larger --max-frames would tie them better."
    return f"{note} (see --max-frames)."


def _faults(video: Video, skimmed: Skim) -> list[str]:
    name, notes = video.path.name, []
    if video.damaged:
        claimed = f" of {video.duration_s:.1f} s" if video.duration_s > skimmed.end_s else ""
        notes.append(f"{name} is damaged or cut short; the frames that decode reach {skimmed.end_s:.1f} s{claimed}.")
    if skimmed.misfits:
        notes.append(f"Left out {skimmed.misfits} frames of {name} that have another shape than its first.")
    return notes
