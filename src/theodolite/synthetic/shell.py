"""The empty room: floor, ceiling, walls, skirting boards, a window and a door."""

from theodolite.geometry import Array
from theodolite.synthetic.materials import Colour, Material, glazed
from theodolite.synthetic.parts import Part, box, placement, rod

_TRIM = Material((240, 238, 232), gloss=0.2)


def shell(size: tuple[float, float], height: float, paint: Colour, boards: Colour) -> tuple[Part, ...]:
    """The floor comes first. Nothing stands more than 4 cm proud of a wall."""
    x, y = size
    parts = [
        box((x / 2, y / 2, -0.05), (x + 0.2, y + 0.2, 0.1), Material(boards, "boards", 2.4, gloss=0.3)),
        box((x / 2, y / 2, height + 0.05), (x + 0.2, y + 0.2, 0.1), Material((245, 245, 242))),
    ]
    walls: tuple[tuple[Array, float, list[Part]], ...] = (
        (placement((x / 2, y, 0)), x, _window(x * 0.22) + _window(-x * 0.22)),
        (placement((0, y / 2, 0), 90), y, []),
        (placement((x / 2, 0, 0), 180), x, _door(x * 0.3)),
        (placement((x, y / 2, 0), 270), y, []),
    )
    for pose, length, fittings in walls:
        wall = box((0, 0.05, height / 2), (length + 0.2, 0.1, height + 0.2), Material(paint))
        skirting = box((0, -0.007, 0.05), (length, 0.014, 0.1), _TRIM)
        parts += [part.moved(pose) for part in (wall, skirting, *fittings)]
    return tuple(parts)


def _window(x: float) -> list[Part]:
    width, height, z = 1.2, 1.2, 1.6
    parts = [box((x, 0, z), (width, 0.004, height), Material((255, 255, 255), "daylight", None, glows=True))]
    for step in (-0.5, 0, 0.5):
        parts.append(box((x + step * width, -0.012, z), (0.07, 0.024, height), _TRIM))
        parts.append(box((x, -0.013, z + step * height), (width + 0.07, 0.026, 0.07 if step else 0.03), _TRIM))
    return [*parts, box((x, -0.02, z - height / 2 - 0.05), (width + 0.18, 0.04, 0.035), _TRIM)]


def _door(x: float) -> list[Part]:
    leaf = Material((222, 219, 210), gloss=0.2)
    parts = [box((x, -0.008, 1), (0.82, 0.016, 2), leaf), box((x, -0.014, 2.04), (0.98, 0.028, 0.08), _TRIM)]
    for side in (-1, 1):
        parts.append(box((x + side * 0.45, -0.014, 1), (0.08, 0.028, 2), _TRIM))
        parts += [box((x + side * 0.18, -0.012, z), (0.25, 0.024, 0.72), _TRIM, 0.011) for z in (0.55, 1.48)]
    return [*parts, rod((x + 0.36, -0.03, 1.02), (x + 0.23, -0.03, 1.02), 0.01, glazed((90, 85, 80)))]
