"""`frames`: the contact sheet, frames large enough to point at, and the views of an object."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.scene.frames import frame_at
from theodolite.scene.state import Instance
from theodolite.toolkit import names
from theodolite.toolkit.pictures import edges
from theodolite.toolkit.pictures.canvas import INK, Canvas, hue
from theodolite.toolkit.pictures.labels import Label, label_notes, place_labels
from theodolite.toolkit.pictures.lettering import captions
from theodolite.toolkit.pictures.outlines import draw_outline, frames_showing
from theodolite.toolkit.pictures.sheet import photos, sheet, tiling
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted, frame_ranges, listed

MOST_ON_SHEET, MOST_VIEWS = 64, 9
LARGE = (1120, 1120)


def frames(session: Session, of: list[str], view: list[int]) -> Reading:
    scene = session.scene
    if not scene.state.frames:
        raise InputError("no_frames", "The scene has no frames, only boxes.", "theo bev")
    numbers = list(dict.fromkeys(view))
    for number in numbers:
        frame_at(scene, number)
    things = list({thing.name: thing for text in of for thing in names.some(session, text)}.values())
    reading = _views(session, things, numbers) if things or numbers else _contact_sheet(session)
    reading.about["key_frames"] = list(scene.state.key_frames)
    return reading


def _contact_sheet(session: Session) -> Reading:
    state = session.scene.state
    count = len(state.frames)
    numbers = np.linspace(0, count - 1, min(count, MOST_ON_SHEET)).round().astype(int).tolist()
    columns, cell = tiling(session.scene, numbers)
    tiles = photos(session.scene, numbers, cell)
    for number, tile in zip(numbers, tiles, strict=True):
        tile.tag(f"f{number}", (3, 3), 15 if count > 20 else 20, INK, (0, 0))
    which = f"{counted(count, 'frame')}, {frame_ranges(numbers)}"
    if count > len(numbers):
        which = f"{len(numbers)} of the {count} frames, evenly spread"
    return Reading(
        f"The sheet shows {which}, each with its number.",
        _frame_rows(session, numbers),
        "the frames",
        ["To point at something, see its frame large: theo frames --view N"],
        images=[session.save_picture("frames", sheet(tiles, columns, cell).png())],
    )


def _views(session: Session, things: list[Instance], large: list[int]) -> Reading:
    """The frames asked for, one to a picture; or else one sheet of frames that show the things."""
    scene, showing = session.scene, frames_showing(session.scene, things)
    numbers = large or _telling(things, showing)
    if not numbers:
        raise EvidenceError("not_in_frame", f"No frame shows {listed(showing, 'or')}.", "theo bev")
    columns, cell = (1, LARGE) if large else tiling(scene, numbers)
    tiles, written = photos(scene, numbers, cell), captions(showing)
    labels: list[Label] = []
    labelled: set[str] = set()
    drawn: dict[str, list[int]] = {name: [] for name in showing}
    for number, tile in zip(numbers, tiles, strict=True):
        if large:
            edges.draw_percent_grid(tile)
        marks = (
            draw_outline(scene, tile, number, thing, written[thing.name], hue(index))
            for index, thing in enumerate(things)
            if number in showing[thing.name]
        )
        own = [label for label in marks if label]
        labelled |= _annotate(tile, number, own, bool(large))
        labels += own
        for label in own:
            drawn[label.name].append(number)

    shown = listed(f"f{number}" for number in numbers)
    if large:
        images = [session.save_picture(f"f{n}", tile.png()) for n, tile in zip(numbers, tiles, strict=True)]
        opening = f"The {'pictures show' if len(images) > 1 else 'picture shows'} {shown} large, with % ticks"
        opening += f": a point is f{numbers[0]}:x%,y%, from the top left."
    else:
        images = [session.save_picture("views", sheet(tiles, columns, cell).png())]
        opening = f"The sheet shows {shown}, each with its own % ticks."
    rows = [{"of": name, "frames": showing[name], "drawn_in": drawn[name]} for name in showing]
    details = [f"{name} is in {frame_ranges(some)}." for name, some in showing.items() if some != drawn[name]]
    conclusion, details = " ".join([opening, *_in_words(things, drawn)]), details[:12] + label_notes(labels, labelled)
    return Reading(conclusion, rows or _frame_rows(session, numbers), "the frames", details, images=images)


def _frame_rows(session: Session, numbers: Sequence[int]) -> list[Row]:
    return [{"of": f"camera:f{number}", "file": session.scene.state.frames[number].file} for number in numbers]


def _annotate(tile: Canvas, number: int, labels: Sequence[Label], large: bool) -> set[str]:
    tile.tag(f"f{number}", (tile.width - 12, tile.height - 12), 22 if large else 18, INK, (1, 1))
    edges.draw_ticks(tile, size=14 if large else 11, steps=(10, 20) if large else (20,))
    return place_labels(tile, labels, 18 if large else 14)


def _in_words(things: Sequence[Instance], drawn: dict[str, list[int]]) -> list[str]:
    masked, projected = [], []
    for thing in things:
        with_mask = {view.frame for view in thing.views} & set(drawn[thing.name])
        without = set(drawn[thing.name]) - with_mask
        masked += [f"{thing.name} ({frame_ranges(list(with_mask))})"] * bool(with_mask)
        projected += [f"{thing.name} ({frame_ranges(list(without))})"] * bool(without)
    absent = [name for name, some in drawn.items() if not some]
    kinds = {"Masks outlined": masked, "Projected, with no mask": projected, "Not shown": absent}
    return [f"{kind}: {listed(told, most=12)}." for kind, told in kinds.items() if told]


def _telling(things: Sequence[Instance], showing: dict[str, list[int]]) -> list[int]:
    """A few frames that between them show every thing if they can, by its masks, from far apart in the walk."""
    shown_in: dict[int, list[str]] = {}
    for thing in things:
        for number in sorted({view.frame for view in thing.views} & set(showing[thing.name])) or showing[thing.name]:
            shown_in.setdefault(number, []).append(thing.name)
    chosen: list[int] = []
    times: Counter[str] = Counter()

    def worth(number: int) -> tuple[float, int]:
        return sum(0.01 ** times[name] for name in shown_in[number]), min((abs(number - n) for n in chosen), default=0)

    while len(chosen) < min(MOST_VIEWS, len(shown_in)):
        chosen.append(max((number for number in sorted(shown_in) if number not in chosen), key=worth))
        times.update(shown_in[chosen[-1]])
    return sorted(chosen)
