"""The one pass over a video: it measures motion, and sets the sharpest frame of each short stretch aside on disk."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import cv2
from av import VideoFrame

from theodolite.capture.video import reel
from theodolite.capture.video.decoding import Video, unreadable
from theodolite.capture.video.motion import STEP, Glance, Odometer, sharpness
from theodolite.capture.video.pixels import Screen
from theodolite.geometry import Array

_STRETCHES = 2.5  # for each frame wanted, by time; motion adds about as many
_SLIDES_PER_S = 5.0  # frames that come more slowly were already chosen by someone
_THINNED_FROM = 12  # frames for each one wanted
_SHORTEST_STEP_S = 1 / 40  # between the frames looked at in a thinned clip


@dataclass(frozen=True)
class Candidate:
    time_s: float
    travel: float
    sharpness: float
    place: int  # on the reel
    file: Path


@dataclass(frozen=True)
class Skim:
    candidates: list[Candidate]
    reel: Path
    screen: Screen
    end_s: float  # the time of the last frame
    seen: int  # frames decoded
    slides: bool  # every frame is a candidate, and is meant to be seen
    misfits: int  # frames left out for having another shape than the first


def skim(video: Video, folder: Path, most: int, progress: Callable[[str], None]) -> Skim:
    """Sets aside a few times `most` frames. Two are held in memory, however long the clip."""
    thinned = video.count > _THINNED_FROM * most and video.rate > 20
    frames = video.frames(thinned=thinned)
    if (first := next(frames, None)) is None:
        raise unreadable(video.path, "none of its frames can be decoded")
    screen, end_s, seen, misfits = Screen(first[1], video.pixel_shape), 0.0, 0, 0
    slides = 0 < video.count <= most and video.rate <= _SLIDES_PER_S

    def looked_at() -> Iterator[tuple[float, VideoFrame]]:
        nonlocal end_s, seen, misfits
        latest, told = -1.0, ""
        for end_s, frame in chain([first], frames):
            seen += 1
            done = f"{min(end_s / video.duration_s, 1):.0%}" if video.duration_s else f"{end_s:.0f} s"
            if done != told:
                progress(f"Reading {video.path.name}: {(told := done)}")
            if not screen.fits(frame):
                misfits += 1
            elif not thinned or end_s - latest >= _SHORTEST_STEP_S:
                latest = end_s
                yield end_s, frame

    candidates: list[Candidate] = []
    with (folder / "reel").open("wb") as file:
        stretches = _Stretches(screen, file, folder, video.duration_s, most)
        for time, frame in looked_at():
            candidates += stretches.add(time, frame, alone=slides and len(candidates) < most)
        candidates += stretches.close()
    return Skim(candidates, folder / "reel", screen, end_s, seen, slides, misfits)


def write_jpeg(path: Path, bgr: Array) -> None:
    path.write_bytes(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes())


class _Stretches:
    """Cuts the frames into stretches of little time and little motion, and keeps the best of each."""

    def __init__(self, screen: Screen, file: BinaryIO, folder: Path, duration_s: float, most: int) -> None:
        self._screen, self._file, self._folder = screen, file, folder
        self._duration_s, self._count = duration_s, _STRETCHES * most
        self._odometer = Odometer()
        self._start = (0.0, 0.0)  # the time and travel at which this stretch began
        self._best: tuple[Candidate, VideoFrame, Glance] | None = None
        self._kept: Glance | None = None

    def add(self, time: float, frame: VideoFrame, *, alone: bool) -> list[Candidate]:
        """Takes the next frame, and returns the best of the stretch that it ends, if it ends one."""
        grey = self._screen.grey(frame)
        glance = Glance(grey)
        travel, moved = self._odometer.read(glance, time)
        closed = self.close() if alone or self._ends_at(time, travel) else []
        if self._best is None:
            self._start = time, travel
        if not alone and self._kept and glance.repeats(self._kept):
            return closed
        detail = sharpness(grey)
        better = self._best is None or detail > self._best[0].sharpness
        place = reel.append(self._file, grey, travel) if moved or better else 0
        if better:
            self._best = Candidate(time, travel, detail, place, self._folder / f"{place}.jpg"), frame, glance
        return closed

    def close(self) -> list[Candidate]:
        if self._best is None:
            return []
        (candidate, frame, self._kept), self._best = self._best, None
        write_jpeg(candidate.file, self._screen.colour(frame))
        return [candidate]

    def _ends_at(self, time: float, travel: float) -> bool:
        span_s = max(self._duration_s, time, 1e-6)
        whole_travel = max(travel, 0.5 * travel * span_s / max(time, 0.1 * span_s))  # a low guess
        long = time - self._start[0] >= span_s / self._count
        return long or travel - self._start[1] >= max(whole_travel / self._count, STEP)
