"""Puts names on a picture so that none covers another, or the spot that another points at."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from theodolite.geometry import Array
from theodolite.toolkit.pictures.canvas import Canvas, Colour, tag_size
from theodolite.toolkit.wording import listed

MOST_COVERED = 0.22  # of the picture
SMALL = 56  # pixels
_WAYS = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)], float)
_WAYS = np.vstack([_WAYS, _WAYS[4:] * [0.45, 1], _WAYS[4:] * [1, 0.45]])
_LEADERS = np.array([0, 10, 22, 36, 54, 76, 104])


@dataclass(frozen=True, eq=False)
class Label:
    name: str
    text: str
    at: Array
    colour: Colour
    room: tuple[float, float] = (0, 0)  # the width and height of the thing; if the text fits well, it lies on it
    mark: float = 0  # the radius of the thing's own mark at that spot; without one it gets a dot
    minor: bool = False  # smaller, and left out unless there is room close by
    also_at: Array | None = None  # other spots (n, 2) on the thing where the text may lie

    def reach(self) -> tuple[float, float]:
        """How far round its spot, across and down, labels keep away: a small thing is not to be covered."""
        if not self.mark and max(self.room) < SMALL:
            return max(3, self.room[0] / 2), max(3, self.room[1] / 2)
        return (self.mark or 3,) * 2


def place_labels(canvas: Canvas, labels: Sequence[Label], size: int) -> set[str]:
    """Draws as many as there is room for, the first ones first, and returns their names."""
    spots = np.reshape([label.at for label in labels], (-1, 2))
    reach = np.reshape([label.reach() for label in labels], (-1, 2))
    boxes = np.vstack([np.hstack([spots - reach, spots + reach]), np.reshape(canvas.taken, (-1, 4))])
    placed, covered = [], 0.0
    for number, label in enumerate(labels):
        points = size - 2 * label.minor
        half = np.array(tag_size(label.text, points)) / 2
        if covered + 4 * half.prod() > MOST_COVERED * canvas.width * canvas.height:
            continue
        if found := _free_centre(canvas, label, half, np.delete(boxes, number, axis=0)):
            centre, on_it = found
            boxes = np.vstack([boxes, [*(centre - half), *(centre + half)]])
            placed.append((replace(label, at=centre) if on_it else label, centre, half, points))
            covered += 4 * half.prod()
    for label, centre, half, _ in placed:
        edge = np.clip(label.at, centre - half + 2, centre + half - 2)
        if (apart := float(np.linalg.norm(edge - label.at))) > (label.mark and 1.5 * label.mark + 8):
            start = label.at + (edge - label.at) * min(1, 0.6 * label.mark / apart)
            canvas.line(np.array([start, edge]), label.colour, halo=not label.minor)
            if not label.mark:
                canvas.dot(label.at, 2.5, label.colour)
    for label, centre, _, points in placed:
        canvas.tag(label.text, centre, points, label.colour)
    return {label.name for label, *_ in placed}


def _free_centre(canvas: Canvas, label: Label, half: Array, boxes: Array) -> tuple[Array, bool] | None:
    """Where the text fits, and whether that is on the thing itself."""
    gaps = np.add(label.reach(), 4) + _LEADERS[: 2 if label.minor else None, None, None]
    centres = (label.at + _WAYS * (half + gaps)).reshape(-1, 2)
    on_it = np.zeros((0, 2))
    if label.room[0] > max(1.5 * half[0], SMALL) and label.room[1] > 3.5 * half[1]:
        on_it = np.vstack([label.at, on_it if label.also_at is None else label.also_at])
    centres = np.vstack([on_it, centres])
    low, high = centres - half - 2, centres + half + 2
    near = boxes[((boxes[:, :2] < high.max(axis=0)) & (boxes[:, 2:] > low.min(axis=0))).all(axis=1)].T
    clash = (low[:, :1] < near[2]) & (high[:, :1] > near[0]) & (low[:, 1:] < near[3]) & (high[:, 1:] > near[1])
    free = ~clash.any(axis=1) & ((low >= 0) & (high <= (canvas.width, canvas.height))).all(axis=1)
    return (centres[free.argmax()], bool(free.argmax() < len(on_it))) if free.any() else None


def label_notes(labels: Sequence[Label], labelled: Collection[str]) -> list[str]:
    notes = []
    renamed = {label.text: label.name for label in labels if label.text != label.name and label.name in labelled}
    if renamed:
        notes.append(f"In the picture, {listed(f'{text} is {name}' for text, name in renamed.items())}.")
    if missing := dict.fromkeys(label.name for label in labels if label.name not in labelled):
        notes.append(f"There was no room to label {listed(missing, most=20)}.")
    return notes
