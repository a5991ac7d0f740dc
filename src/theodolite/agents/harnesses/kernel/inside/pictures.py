"""The frames, masks on them, and showing pictures to the model."""

import operator
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from theodolite.geometry import Array

SHOWN_SIDE = 1024
_TINT = np.array([255, 0, 200])


class Frames(Sequence[Image.Image]):
    def __init__(self, folder: Path, count: int) -> None:
        self._folder, self._count = folder, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, slice):
            return [self[number] for number in range(self._count)[which]]
        image = Image.open(BytesIO((self._folder / f"f{self.number(which)}.jpg").read_bytes()))
        image.frame_index = self.number(which)  # type: ignore[attr-defined]
        return image

    def __repr__(self) -> str:
        return f"{self._count} frames"

    def number(self, frame: Any) -> int:
        """Of a frame or an index. A crop or a copy has none, since its pixels are not the frame's."""
        if isinstance(frame, Image.Image) and not hasattr(frame, "frame_index"):
            raise TypeError("This takes a frame's number, not a crop or a copy of the frame.")
        index = operator.index(getattr(frame, "frame_index", frame))
        if not -self._count <= index < self._count:
            raise IndexError(f"There is no frame {index}: the scene has {self._count}, counted from 0.")
        return index % self._count


@dataclass(frozen=True, eq=False, repr=False)
class Mask:
    array: Array  # bool, on the frame's pixels
    frame: int
    label: str
    _frames: Frames

    @property
    def area(self) -> int:
        return int(self.array.sum())

    @property
    def box(self) -> tuple[int, int, int, int] | None:
        return Image.fromarray(self.array).getbbox()

    @property
    def centre(self) -> tuple[float, ...] | None:
        return tuple(np.argwhere(self.array).mean(axis=0)[::-1].tolist()) if self.area else None

    def iou(self, other: "Mask") -> float:
        return (self & other).area / max((self | other).area, 1)

    def overlay(self) -> Image.Image:
        pixels = np.array(self._frames[self.frame])
        pixels[self.array] = (pixels[self.array] + _TINT) // 2
        return Image.fromarray(pixels)

    def __and__(self, other: "Mask") -> "Mask":
        return replace(self, array=self.array & self._beside(other))

    def __or__(self, other: "Mask") -> "Mask":
        return replace(self, array=self.array | self._beside(other))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.array, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"Mask({self.label!r} in frame {self.frame}, {self.area} pixels, box {self.box})"

    def _beside(self, other: "Mask") -> Array:
        if other.frame != self.frame:
            raise ValueError(f"A mask of frame {self.frame} cannot be laid over one of frame {other.frame}.")
        return other.array


def show(picture: Any, caption: str = "") -> None:
    """See a frame, a PIL image, an array, a Mask or a figure, or a list of them. `plt.show()` works too."""
    from IPython.display import publish_display_data

    for content, own_caption in encoded(picture):
        publish_display_data({"image/png": content}, {"caption": " ".join(filter(None, [str(caption), own_caption]))})


def encoded(picture: Any) -> Iterator[tuple[str, str]]:
    """Each picture as a PNG in base64, and what it is of."""
    if isinstance(picture, list | tuple | Frames):
        for one in picture:
            yield from encoded(one)
        return
    image = _image(picture).convert("RGB")
    image.thumbnail((SHOWN_SIDE, SHOWN_SIDE))
    image.save(png := BytesIO(), "PNG", compress_level=1)
    of = f"f{picture.frame_index}" if hasattr(picture, "frame_index") else ""
    yield b64encode(png.getvalue()).decode(), repr(picture) if isinstance(picture, Mask) else of


def _image(picture: Any) -> Image.Image:
    if isinstance(picture, Image.Image):
        return picture
    if isinstance(picture, Mask):
        return picture.overlay()
    if hasattr(picture, "savefig"):
        from matplotlib import pyplot

        picture.savefig(png := BytesIO(), format="png", bbox_inches="tight")
        pyplot.close(picture)  # or it would be shown again as the cell ends
        return Image.open(png)
    if not isinstance(picture, np.ndarray) or picture.shape[2:] not in ((), (3,), (4,)) or picture.ndim < 2:
        raise TypeError(f"A {type(picture).__name__} is no picture. For frame 3, give frames[3].")
    if picture.dtype == np.uint8:
        return Image.fromarray(picture)
    values = picture.astype(np.float32)
    known = values[np.isfinite(values)]
    low, span = (known.min(), np.ptp(known) or 1) if known.size else (0, 1)
    return Image.fromarray((255 * np.nan_to_num((values - low) / span).clip(0, 1)).astype(np.uint8))
