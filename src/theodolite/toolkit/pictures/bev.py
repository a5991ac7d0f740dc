"""`bev`: the map from above."""

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.scene.state import Instance, SceneState
from theodolite.toolkit import names, places
from theodolite.toolkit.pictures import edges, map_ground, map_marks
from theodolite.toolkit.pictures.canvas import Canvas
from theodolite.toolkit.pictures.labels import Label, label_notes, place_labels
from theodolite.toolkit.pictures.lettering import captions
from theodolite.toolkit.pictures.map_contents import Contents, contents
from theodolite.toolkit.pictures.map_layout import Layout, fit_layout, squared
from theodolite.toolkit.pictures.things import cloud_spacing, colours_of
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted, frame_ranges, listed


def bev(session: Session, frame: int | None, erase: list[str]) -> Reading:
    erased = [thing for text in erase for thing in _to_erase(session, text)]
    shown, state = contents(session, frame, []), session.scene.state
    layout, turned = _layout(state, shown, frame)  # of the whole, so that erasing moves nothing
    shown = contents(session, frame, erased) if erased else shown
    gone, metric = dict.fromkeys(thing.name for thing in erased), state.scale.source != "none"

    canvas = map_ground.ground(layout, shown.cloud, shown.colours, cloud_spacing(state), shown.floor)
    legend = f"{edges.grid_words(map_ground.draw_grid(canvas, layout, metric), metric)}, {turned}"
    labels, camera_labels = _draw_marks(state, canvas, layout, shown)
    edges.draw_ticks(canvas, on_paper=True)
    edges.draw_scale_bar(canvas, layout.scale, metric, legend)
    if shown.north is not None:
        edges.draw_rose(canvas, layout.turn @ shown.north)
    size = 16 if len(labels) <= 30 else 14 if len(labels) <= 80 else 12
    labelled = place_labels(canvas, [*camera_labels[:1], *labels, *camera_labels[1:]], size)

    conclusion = f"The map from above ({legend}) shows {_in_words(shown)}."
    conclusion += f" Left out of this map only: {listed(gone)}." * bool(gone)
    rows = [
        {"of": thing.name, "pixel_percent": canvas.percent(layout.pixels(thing.box.centre))}
        | {"labelled": thing.name in labelled}
        for thing in (*shown.things, *shown.walls, *shown.cameras)
    ]
    details = [f"A point of it is bev:f{frame or 0}:x%,y%, by the ticks on its edges.", *label_notes(labels, labelled)]
    details += ["Blank parts were never seen."] * bool(shown.cloud.size)
    if moving := [thing.name for thing in state.instances if thing.stays and frame not in thing.frames]:
        details.append(f"Not on it, because they moved: {listed(moving)}. With --frame N they are as that frame shows.")
    if apart := [number for number, other in enumerate(state.frames) if other.group != shown.group]:
        details.append(f"Not on it, because nothing ties them to these cameras: {frame_ranges(apart)}.")
    about = {"frame": frame or 0, "size": list(layout.size), "floor_from_pixel": layout.floor_from_pixel().tolist()}
    about |= {"world": places.world_stamp(session), "group": shown.group}
    images = [session.save_picture("bev", canvas.png())]
    return Reading(conclusion, rows, "the map from above", details, images=images, about={"map": about})


def _to_erase(session: Session, text: str) -> list[Instance]:
    """A frame's view of an object stands for the whole object."""
    found = names.some(session, text)
    if any(thing.source in ("pixel", "map") or thing.name == "scene" for thing in found):
        message = f"{text} is a point, so there is nothing to erase."
        raise InputError("bad_arguments", message, "Name an object, or box it: --erase fN:x0%,y0%,x1%,y1%")
    find = session.scene.state.find
    return [thing if thing.source == "camera" else find(thing.name.partition(":")[2]) or thing for thing in found]


def _layout(state: SceneState, shown: Contents, frame: int | None) -> tuple[Layout, str]:
    """With words for how it is turned."""
    placed = [*shown.things, *shown.walls, *shown.cameras]
    if not placed:
        raise EvidenceError("empty_scene", "The scene holds nothing to draw.", "theo undo, or theo import FILE.json")
    up, turned = np.array([0.0, 1.0]), "+y is up"
    if frame is None and shown.north is not None:
        up, turned = shown.north, "north is up"
    elif shown.cameras:
        up, turned = map_marks.heading(shown.cameras[0]), f"{shown.cameras[0].name} faces up"
    if frame is None and (square := squared(shown.walls, placed, shown.cloud, cloud_spacing(state), up)) is not None:
        up, turned = square, "squared to the room"
    extent = np.vstack([shown.route, shown.floor, *(thing.box.corners()[:, :2] for thing in placed)])
    least_span = 0.5 if state.scale.source != "none" else round(float(np.ptp(extent, axis=0).max()), 9) or 1.0
    return fit_layout(up, shown.cloud, extent, least_span, extra_width=0 if shown.north is None else 64), turned


def _draw_marks(state: SceneState, canvas: Canvas, layout: Layout, shown: Contents) -> tuple[list[Label], list[Label]]:
    """Returns the labels of the things and walls, and those of the cameras."""
    written, colours = captions(thing.name for thing in (*shown.things, *shown.walls)), colours_of(state, shown.walls)
    walls = [map_marks.draw_wall(canvas, layout, wall, written[wall.name]) for wall in shown.walls]
    shapes = map_marks.draw_footprints(canvas, layout, shown.things, colours, bool(shown.cloud.size))
    cameras = map_marks.draw_cameras(canvas, layout, shown.cameras)
    if shown.route_id:
        map_marks.draw_route(canvas, layout, shown.route)
    things = [
        map_marks.mark_thing(canvas, layout, thing, written[thing.name], colours[thing.name], shapes.get(thing.name))
        for thing in shown.things
    ]
    return things + walls, cameras


def _in_words(shown: Contents) -> str:
    others = [counted(len(some), noun) for some, noun in ((shown.walls, "wall"), (shown.cameras, "camera")) if some]
    others += [f"the route of {shown.route_id}"] * bool(shown.route_id) + ["a compass rose"] * (shown.north is not None)
    parts = listed((thing.name for thing in shown.things), most=12), listed(others)
    return ", with ".join(filter(None, parts)) or "nothing named"
