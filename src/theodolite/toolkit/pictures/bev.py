"""`bev`: the map from above."""

from itertools import islice

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry import Array
from theodolite.scene.frames import placed_frames
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, names, places
from theodolite.toolkit.pictures import edges, map_ground, map_marks
from theodolite.toolkit.pictures.labels import place_labels
from theodolite.toolkit.pictures.lettering import captions
from theodolite.toolkit.pictures.map_layout import fit_layout, squared
from theodolite.toolkit.pictures.notes import label_notes
from theodolite.toolkit.pictures.things import cloud_of, cloud_spacing, colours_of, is_solid, things_in
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted, frame_ranges, listed

CALLS_SEARCHED = 1000  # for a route


def bev(session: Session, frame: int | None, erase: list[str]) -> Reading:
    erased = [thing for text in erase for thing in _to_erase(session, text)]
    state, gone = session.scene.state, {thing.name for thing in erased}
    measuring.require_up(state)
    cameras = _cameras(session, frame)
    group = cameras[0].group if cameras else 0
    things = things_in(state, group, erased)
    cloud, tints = map_ground.under_ceiling(state, *cloud_of(session.scene, group, erased))
    walls = [wall for wall in places.walls(session) if wall.group == group]
    north = np.array(state.north.direction) if state.north and state.north.group == group else None
    route_id, path = _route(session)
    spacing, metric = cloud_spacing(state), state.scale.source != "none"

    up = map_marks.heading(cameras[0]) if cameras else np.array([0.0, 1.0])
    if frame is None:
        up = squared(walls, things, cloud, spacing, up if north is None else north)
    extent = np.vstack([path, *(thing.box.corners()[:, :2] for thing in (*things, *walls, *cameras, *erased))])
    if not len(extent):
        raise EvidenceError("empty_scene", "The scene holds nothing to draw.", "theo undo, or theo import FILE.json")
    least_span = 0.5 if metric else float(np.ptp(extent, axis=0).max()) or 1.0
    layout = fit_layout(up, cloud, extent, least_span, extra_width=0 if north is None else 64)
    cameras, walls = ([thing for thing in some if thing.name not in gone] for some in (cameras, walls))

    canvas = map_ground.ground(layout, cloud, tints, spacing)
    grid = edges.length_words(map_ground.draw_grid(canvas, layout, metric), metric)
    written, colours = captions(thing.name for thing in (*things, *walls)), colours_of(state, walls)
    wall_labels = [map_marks.draw_wall(canvas, layout, wall, written[wall.name]) for wall in walls]
    drawn = {
        thing.name: map_marks.draw_thing(
            canvas, layout, thing, written[thing.name], colours[thing.name], is_solid(thing, bool(cloud.size))
        )
        for thing in sorted(things, key=lambda thing: (thing.axes is not None, thing.outline is None, thing.box.top))
        if thing.axes is None
    }
    camera_labels = map_marks.draw_cameras(canvas, layout, cameras)
    if route_id:
        map_marks.draw_route(canvas, layout, path)
    for thing in (thing for thing in things if thing.axes is not None):
        solid = is_solid(thing, bool(cloud.size))
        drawn[thing.name] = map_marks.draw_thing(canvas, layout, thing, written[thing.name], colours[thing.name], solid)
    squared_to = "squared to the room" if len(cloud.T) or walls or any(t.box.size.any() for t in things) else ""
    facing = f"{cameras[0].name} faces up" if cameras and north is None else "north is up"
    turned = f"camera:f{frame} faces up" if frame is not None else squared_to or facing
    edges.draw_ticks(canvas, on_paper=True)
    edges.draw_scale_bar(canvas, layout.scale, metric, f"{grid} grid, {turned}")
    if north is not None:
        edges.draw_rose(canvas, layout.turn @ north)
    by_rank = sorted(things, key=lambda thing: (thing.source != "stated", -float(np.linalg.norm(thing.box.size))))
    labels = [*(drawn[thing.name] for thing in by_rank), *wall_labels]
    size = 16 if len(labels) <= 30 else 14 if len(labels) <= 80 else 12
    labelled = place_labels(canvas, [*camera_labels[:1], *labels, *camera_labels[1:]], size)

    shown = [listed((thing.name for thing in by_rank), most=12)] if things else []
    others = [counted(len(some), noun) for some, noun in ((walls, "wall"), (cameras, "camera")) if some]
    others += [f"the route of {route_id}"] * bool(route_id) + ["a compass rose"] * (north is not None)
    parts = "; ".join([*shown, *filter(None, [listed(others)])]) or "nothing named"
    conclusion = f"The map from above ({turned}, {grid} grid) shows {parts}."
    if erased:
        conclusion += f" Left out of this map only: {listed(dict.fromkeys(thing.name for thing in erased))}."
    rows = [
        {"of": thing.name, "pixel_percent": canvas.percent(layout.pixels(thing.box.centre))}
        | {"labelled": thing.name in labelled}
        for thing in (*things, *walls, *cameras)
    ]
    details = [f"A point of it is bev:f{frame or 0}:x%,y%, by the ticks on its edges.", *label_notes(labels, labelled)]
    if apart := [number for number, other in enumerate(state.frames) if other.group != group]:
        details.append(f"Not on it, because nothing ties them to these cameras: {frame_ranges(apart)}.")
    about = {"frame": frame or 0, "size": list(layout.size), "floor_from_pixel": layout.floor_from_pixel().tolist()}
    about |= {"world": places.world_stamp(session), "group": group}
    images = [session.save_picture("bev", canvas.png())]
    return Reading(conclusion, rows, "the map from above", details, images=images, about={"map": about})


def _cameras(session: Session, frame: int | None) -> list[Instance]:
    """Those tied to the frame that the map is drawn for, that one first."""
    frames, placed = session.scene.state.frames, placed_frames(session.scene)
    if frame is None and frames and not placed:
        hint = "State how the views were taken: theo place-camera 1 --from 0 --turn DEG"
        raise EvidenceError("no_map", "No frame has a place, so there is no map to draw.", hint)
    if frame is None and not placed:
        return []
    first = places.camera(session, placed[0] if frame is None else frame)
    return [
        first,
        *(places.camera(session, n) for n in placed if frames[n].group == first.group and n != first.frames[0]),
    ]


def _to_erase(session: Session, text: str) -> list[Instance]:
    """A frame's view of an object stands for the whole object."""
    found = names.some(session, text)
    if any(thing.source in ("pixel", "map") or thing.name == "scene" for thing in found):
        message = f"{text} is a point, so there is nothing to erase."
        raise InputError("bad_arguments", message, "Name an object, or box it: --erase fN:x0%,y0%,x1%,y1%")
    state = session.scene.state
    whole = [state.find(thing.name.partition(":")[2]) if thing.source != "camera" else None for thing in found]
    return [stored or thing for stored, thing in zip(whole, found, strict=True)]


def _route(session: Session) -> tuple[str | None, Array]:
    """The newest route's reading and corners, unless the world's coordinates have changed since."""
    for entry in islice(session.scene.journal.newest_first(), CALLS_SEARCHED):
        about = entry.get("reading", {}).get("about", {})
        if about.get("path") and entry["reading"].get("command") == "route":
            if about.get("world") == places.world_stamp(session):
                return entry["id"], np.array(about["path"], float)[:, :2]
            break
    return None, np.zeros((0, 2))
