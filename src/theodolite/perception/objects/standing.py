"""Whether an object stands on the floor, though its legs or its base were not seen."""

from theodolite.geometry.boxes import Box
from theodolite.perception.objects.tops import FlatTop
from theodolite.perception.segment import vocabulary

TOUCHING_M = 0.08  # the lowest points are lost with the surface round them


def floor_doubt(seen: Box, label: str, top: FlatTop | None) -> float | None:
    """For a thing that rests on nothing else: how far above the floor it could end, or None if it does not stand."""
    if seen.bottom < TOUCHING_M:
        return 0.0
    if vocabulary.is_raised(label):
        return None
    if vocabulary.is_standing(label) and seen.top < 2.2:
        return 0.0
    length, width = sorted(seen.size[:2], reverse=True)
    is_table = top is not None and top.area_m2 > 0.15 and width > 0.35 and top.height < 1.15
    is_bulky = width > 0.2 and max(length, seen.top) > 0.3 and seen.bottom < min(0.6, 0.5 * seen.top)
    return 0.5 * seen.bottom if is_table or is_bulky else None
