"""One group of frames in 3D, on the frames' own pixels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from theodolite.agents.harnesses.kernel.inside.pictures import Frames, Mask
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import invert, transform


class World:
    """As it was when it was asked for: a length or a floor that is stated later changes only a new one."""

    def __init__(self, told: dict[str, Any], arrays: dict[str, Array], frames: Frames) -> None:
        self.group: int = told["group"]
        self.unit: str = told["unit"]
        self.frames: list[int] = [view["frame"] for view in told["views"]]
        self._views = {view["frame"]: view for view in told["views"]}
        self._told, self._arrays, self._frames = told, arrays, frames

    def __repr__(self) -> str:
        return f"World({self._told['description']})"

    def points(self, frame: Any) -> Array:
        """(height, width, 3): the world point under each pixel, NaN where there is no depth."""
        return self._map(frame).point_map()

    def depth(self, frame: Any) -> Array:
        """(height, width), along the optical axis; NaN where it is not known."""
        return self._map(frame).depth

    def pose(self, frame: Any) -> Array:
        """4x4 world_from_camera. Its columns are the camera's right, down, forward and position."""
        return np.array(self._view(frame)["pose"])

    def intrinsics(self, frame: Any) -> Array:
        """3x3. `points` and `project` also allow for the lens's distortion."""
        camera = self._camera(frame)
        return np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])

    def points_of(self, thing: Mask | Mapping[int, Mask]) -> Array:
        """(n, 3): the seen surface of a Mask or of a still thing's whole Track, thinned and rid of stray points."""
        from theodolite.perception.objects.fuse import agreed
        from theodolite.perception.objects.patches import lift

        if _moves(thing):
            raise ValueError(f"{thing!r} has no one place. Take a frame's mask: world.points_of(track[frame]).")
        masks = list(thing.values()) if isinstance(thing, Mapping) else [thing]
        views: Any = _Views({mask.frame: self._stored(mask.frame) for mask in masks})
        views.has_floor = self._told["has_floor"]
        lifted = (lift(views, one.frame, on_pixels(one.array, views[one.frame].depth.shape[::-1])) for one in masks)
        patches = list(filter(None, lifted))
        return np.vstack([patch.points for patch in agreed(patches)]) if patches else np.zeros((0, 3))

    def project(self, points: Array, frame: Any) -> Array:
        """(..., 2): the pixels x, y of world points, which may be outside the picture; NaN if behind the camera."""
        pixels = self._camera(frame).project(transform(invert(self.pose(frame)), np.asarray(points, float)))
        return np.where(pixels[..., :1] > -1e5, pixels, np.nan)

    def map(self, things: Any = (), facing: Any = None) -> None:
        """Shows the place from above, with the cameras and these Masks, Tracks or {name: points}.

        A thing that moves is drawn with its path. The camera `facing` looks up the page.
        """
        from theodolite.agents.harnesses.kernel.inside.top_view import draw

        if not isinstance(things, dict) or hasattr(things, "label"):
            several = things if isinstance(things, list | tuple) else [things]
            things = {f"{thing.label} [{number}]": thing for number, thing in enumerate(several)}
        places = {name: self._places(thing) for name, thing in things.items()}
        poses = {number: self.pose(number) for number in self.frames}
        ahead = None if facing is None else self.pose(facing)
        draw(self._arrays["xyz"], self._arrays["rgb"], poses, places, ahead, self.unit)

    def _places(self, thing: Any) -> list[Array]:
        """Its points, or those of each frame if it moves."""
        if not isinstance(thing, Mask | Mapping):
            return [np.reshape(thing, (-1, 3))]
        return list(map(self.points_of, thing.values() if _moves(thing) else [thing]))  # type: ignore[union-attr]

    def _view(self, frame: Any) -> dict[str, Any]:
        if (number := self._frames.number(frame)) not in self._views:
            raise ValueError(f"Frame {number} is not in this world, so nothing relates the two. It is {self!r}.")
        return self._views[number]

    def _camera(self, frame: Any) -> Camera:
        if not (told := self._view(frame)["camera"]):
            raise ValueError(f"The lens of frame {self._frames.number(frame)} is not known.")
        return Camera(**told | {"distortion": tuple(told["distortion"])}).resized(*self._frames[frame].size)

    def _stored(self, frame: Any) -> DepthMap:
        view = self._view(frame)
        if (stored := self._arrays.get(f"depth{view['frame']}")) is None:
            raise ValueError(f"Frame {view['frame']} has a pose but no depth.")
        camera = self._camera(frame).resized(*stored.shape[::-1])
        return DepthMap(stored * np.float32(self._told["depth_unit"]), camera, self.pose(frame), view["roughness"])

    def _map(self, frame: Any) -> DepthMap:
        camera = self._camera(frame)
        depth = on_pixels(self._stored(frame).depth, (camera.width, camera.height))
        return DepthMap(np.where(depth > 0, depth, np.nan), camera, self.pose(frame))


class _Views(dict[int, DepthMap]):
    """As much of perception's `Frames` as is needed to lift a mask."""

    has_floor: bool


def _moves(thing: Any) -> bool:
    return getattr(thing, "motion", None) == "moving"


def on_pixels(array: Array, size: Any) -> Array:
    """Between a frame's pixels and the grid of its depth. The nearest value, so that no edge is smeared."""
    return np.array(Image.fromarray(array).resize(size, Image.Resampling.NEAREST))
