"""Perception and sub-questions. The models run outside."""

from typing import Any

import numpy as np
from PIL import Image

from theodolite.agents.harnesses.kernel.inside.link import Link
from theodolite.agents.harnesses.kernel.inside.pictures import Frames, Mask, encoded
from theodolite.agents.harnesses.kernel.inside.world import World, on_pixels
from theodolite.toolkit.wording import frame_ranges


class Track(dict[int, Mask]):
    """One object's mask in each frame that shows it."""

    label: str
    motion: str | None  # "moving" or "static"; None if the views cannot tell
    carried: list[int]  # the frames whose mask was carried over from the others by depth

    def __missing__(self, frame: int) -> Mask:
        raise KeyError(f"Frame {frame} is not in {self!r}")

    def __repr__(self) -> str:
        return f"Track({self.label!r} in {frame_ranges(list(self))}, {self.motion or 'motion unknown'})"


class Tools:
    def __init__(self, link: Link, frames: Frames) -> None:
        self._link, self._frames = link, frames

    def reconstruct(self, frame: Any = None) -> World:
        """The World. If the frames fall into several groups, each has its own: name a frame of the one you want."""
        number = None if frame is None else self._frames.number(frame)
        return World(*self._link("reconstruct", frame=number), self._frames)

    def segment_text(self, frame: Any, text: str) -> list[Mask]:
        """A Mask for each thing of that kind ("chair") in the frame."""
        tracks = self._tracks(text=text, frame=self._frames.number(frame))
        return [mask for track in tracks for mask in track.values()]

    def segment_box(self, frame: Any, box: Any) -> Mask:
        """The Mask of the thing in (left, top, right, bottom)."""
        return self._pointed(frame, box=self._shares(frame, box, 4))[self._frames.number(frame)]

    def segment_points(self, frame: Any, points: Any) -> Mask:
        """The Mask of the thing under these points [(x, y), ...]."""
        return self._pointed(frame, points=self._clicks(frame, points))[self._frames.number(frame)]

    def track_text(self, text: str) -> list[Track]:
        """A Track for each thing of that kind in all the frames."""
        return self._tracks(text=text, follow=True)

    def track_box(self, frame: Any, box: Any) -> Track:
        """The Track of the thing in that box."""
        return self._pointed(frame, box=self._shares(frame, box, 4), follow=True)

    def track_points(self, frame: Any, points: Any) -> Track:
        """The Track of the thing under these points."""
        return self._pointed(frame, points=self._clicks(frame, points), follow=True)

    def _pointed(self, frame: Any, **how: Any) -> Track:
        return self._tracks(frame=self._frames.number(frame), **how)[0]

    def _tracks(self, **how: Any) -> list[Track]:
        found, arrays = self._link("segment", **how)
        tracks = []
        for index, told in enumerate(found):
            track = Track()
            track.label, track.motion, track.carried = told["label"], told["motion"], told["carried"]
            for number in told["frames"]:
                array = on_pixels(arrays[f"{index}-{number}"], self._frames[number].size)
                track[number] = Mask(array, number, track.label, self._frames)
            tracks.append(track)
        return tracks

    def _clicks(self, frame: Any, points: Any) -> list[str]:
        one = isinstance(points, str) or (len(points) and np.isscalar(points[0]) and "," not in str(points[0]))
        return [self._shares(frame, point, 2) for point in ([points] if one else points)]

    def _shares(self, frame: Any, given: Any, count: int) -> str:
        """In %, since the toolkit's pixels are those of the original, which may be larger."""
        values = [str(value).strip() for value in (given.split(",") if isinstance(given, str) else np.ravel(given))]
        if len(values) != count:
            form = "a point (x, y)" if count == 2 else "a box (left, top, right, bottom)"
            raise ValueError(f"{given!r} is not {form}.")
        if all("%" not in value and 0 <= float(value) <= 1 for value in values):
            raise ValueError(f"{given!r} looks like shares of the picture. Give pixels, or text such as '40%,62%'.")
        sided = zip(values, self._frames[frame].size * 2, strict=False)
        return ",".join(value if "%" in value else f"{100 * float(value) / side:.3f}%" for value, side in sided)


class Vlm:
    """The same model, in a fresh conversation that sees only what it is given here."""

    def __init__(self, link: Link, frames: Frames) -> None:
        self._link, self._frames = link, frames

    def locate(self, picture: Any, what: str) -> tuple[float, ...] | None:
        """The box round what the words describe in one frame or PIL image, in its pixels; None if it is not there."""
        image = picture if isinstance(picture, Image.Image) else self._frames[picture]
        shares, _ = self._link("locate", pictures=list(encoded(image)), words=what)
        return shares and tuple(np.multiply(shares, image.size * 2).round(1).tolist())

    def ask(self, pictures: Any, question: str) -> str:
        """The reply to a question about up to 32 frames, or anything else that `show` takes."""
        several = pictures if isinstance(pictures, list | tuple | range | Frames) else [pictures]
        images = [self._frames[one] if isinstance(one, int | np.integer) else one for one in several]
        return self._link("ask", pictures=list(encoded(images)), words=question)[0]
