"""What a photo's EXIF tags say of its focal length."""

import math
from collections.abc import Mapping
from numbers import Real

from PIL.ExifTags import Base

_FILM_DIAGONAL_MM = math.hypot(36, 24)
_PLAUSIBLE_MM = (10, 1200)  # of 35 mm equivalents: from the widest lens that is no fisheye to a superzoom


def describe_lens(tags: Mapping[int, object], size: tuple[int, int]) -> tuple[str, float | None]:
    """A name that photos with one focal length share, or "", and that length in longer sides, or None."""
    focal, equivalent, zoom = (
        _positive(tags.get(tag)) for tag in (Base.FocalLength, Base.FocalLengthIn35mmFilm, Base.DigitalZoomRatio)
    )
    if not (focal or equivalent):  # a camera's name alone says nothing of how far it was zoomed
        return "", None
    names = [str(tags.get(tag, "")).strip("\0 ") for tag in (Base.Make, Base.Model, Base.LensModel)]
    lens = "|".join([*names, f"{focal:g}", f"{equivalent:g}", f"{zoom or 1:g}"])
    shape = max(size) / min(size)
    # Makers differ on whether the tag includes digital zoom, and it says nothing of a panorama.
    if not _PLAUSIBLE_MM[0] <= equivalent <= _PLAUSIBLE_MM[1] or zoom > 1.05 or shape > 2.4:
        return lens, None
    return lens, equivalent / _FILM_DIAGONAL_MM * math.hypot(1, 1 / shape)


def _positive(value: object) -> float:
    """The tag's number; 0 stands for unknown, as it does in EXIF."""
    return float(value) if isinstance(value, Real) and 0 < float(value) < math.inf else 0.0
