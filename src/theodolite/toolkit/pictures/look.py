"""`look`: what an observer would see."""

import math
from typing import Any

import numpy as np

from theodolite.geometry import Array, bearings
from theodolite.geometry.poses import transform
from theodolite.scene.frames import placed_frames
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, places
from theodolite.toolkit.observer import Observer, observer
from theodolite.toolkit.pictures import edges
from theodolite.toolkit.pictures.canvas import GREY, INK, Canvas, tag_size
from theodolite.toolkit.pictures.eye import eye_of
from theodolite.toolkit.pictures.labels import Label, place_labels
from theodolite.toolkit.pictures.lettering import captions
from theodolite.toolkit.pictures.map_marks import CAMERA_SLATE
from theodolite.toolkit.pictures.notes import label_notes
from theodolite.toolkit.pictures.perspective import CAMERA, WIDE_DEG, Rendering
from theodolite.toolkit.pictures.projecting import samples
from theodolite.toolkit.pictures.things import cloud_of, cloud_spacing, colours_of, is_solid, things_in
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import capital, listed

_WORDS = {
    "in view": "In view, from left to right",
    "hidden": "Ahead but hidden",
    "left": "Out of view to the left",
    "right": "Out of view to the right",
    "back": "Behind",
    "above": "Above the view",
    "below": "Below the view",
    "here": "On the same spot",
}


def look(session: Session, **given: Any) -> Reading:
    who = observer(session, given)
    state, group = session.scene.state, who.place.group
    stepped_up = any(side not in ("forward", "back", "left", "right") for side, _ in given["step"])
    eye = eye_of(state, who, things_in(state, group), keep_height=stepped_up)
    own = [*eye.hosts, *([who.place] if np.array_equal(_stored_centre(session, who), who.position) else [])]
    things, (cloud, tints) = things_in(state, group, own), cloud_of(session.scene, group, eye.hosts)
    walls = [wall for wall in places.walls(session) if wall.group == group and wall.name != who.place.name]
    colours, metric = colours_of(state, walls), state.scale.source != "none"
    if not state.cloud:  # cameras are then the landmarks
        cameras = [places.camera(session, n) for n in placed_frames(session.scene)]
        things += [camera for camera in cameras if camera.group == group and camera.name != who.place.name]

    view, height = Rendering(eye.pose), float(eye.pose[2, 3])
    if floor := measuring.has_floor(state) and height > 0:
        view.draw_floor(1.0 if metric else edges.round_length(height))
    if cloud.size:
        view.draw_cloud(cloud, tints, cloud_spacing(state))
    view.draw_boxes((thing.box, colours[thing.name]) for thing in things if is_solid(thing, bool(cloud.size)))

    canvas, written = view.canvas, captions(thing.name for thing in (*things, *walls, who.place))
    rows, labels = [], []
    for thing in sorted((*things, *walls), key=lambda thing: math.dist(thing.box.centre, view.eye)):
        angle, seen = _bearing(who, thing), _seen(session, view, thing)
        where = "in view" if seen is not None and len(seen) else _elsewhere(view, thing, angle, seen is not None)
        at = None
        if seen is not None and len(seen):
            at = seen[np.argmin(((seen - seen.mean(axis=0)) ** 2).sum(axis=1))]
            colour = colours.get(thing.name, CAMERA_SLATE)
            labels.append(Label(thing.name, written[thing.name], at, colour, tuple(np.ptp(seen, axis=0))))
        if at is not None or thing.source != "room":
            pixel = None if at is None else canvas.percent(at)
            rows.append({"of": thing.name, "where": where, "angle_deg": angle, "pixel_percent": pixel})
    rows.sort(key=lambda row: row["pixel_percent"][0] if row["pixel_percent"] else 100 + abs(row["angle_deg"] or 0))
    found = {where: [row["of"] for row in rows if row["where"] == where] for where in _WORDS}

    edges.draw_ticks(canvas)
    _draw_ahead(view, who)
    title = capital(who.words)
    for name, text in written.items():
        title = title.replace(name, text) if name != text else title
    _draw_captions(canvas, title, {where: [written[name] for name in found[where]] for where in found})
    labelled = place_labels(canvas, labels, 17 if len(labels) <= 25 else 13)

    told = [f"{_WORDS[where]}: {listed(some, most=12)}." for where, some in found.items() if some]
    conclusion = " ".join([f"The view {who.words}.", *["Nothing named is in view."] * (not labels), *told])
    details = [
        f"It is {WIDE_DEG}° wide, and drawn from {'the cloud; pale parts were never seen' if cloud.size else 'boxes'}."
    ]
    if eye.raised:
        details.append(
            f"The eye is raised to {session.ruler.say(height)} above the floor." if floor else "The eye is raised."
        )
    if eye.hosts:
        details.append(f"{listed(host.name for host in eye.hosts)} is left out, so as not to block the view.")
    about = {"observer": who.words, "camera": who.camera, "world_from_eye": eye.pose.tolist()}
    images = [session.save_picture("look", canvas.png())]
    details += label_notes(labels, labelled)
    return Reading(conclusion, rows, f"the observer's axes, {who.words}", details, images=images, about=about)


def _stored_centre(session: Session, who: Observer) -> Array:
    return (session.scene.state.find(who.place.name) or who.place).box.centre


def _bearing(who: Observer, thing: Instance) -> float | None:
    right, _, forward = (thing.box.centre - who.position) @ who.axes
    return (
        round(bearings.bearing_deg(forward, right), 6) if math.hypot(right, forward) > measuring.SAME_SPOT_M else None
    )


def _seen(session: Session, view: Rendering, thing: Instance) -> Array | None:
    """Pixels that show the thing: none if it is hidden, and None if it is outside the picture."""
    points = samples(session.scene, thing)
    local = transform(view.eye_from_world, points)
    rows, columns, inside = CAMERA.locate(local)
    if not inside.any():
        return None
    rows, columns, points, depth = rows[inside], columns[inside], points[inside], local[inside, 2]
    surface = np.minimum(view.depth[rows, columns], 100 * depth)
    slack = (0.02 * depth + 3 * cloud_spacing(session.scene.state)) if session.scene.state.cloud else 0.01 * depth
    on_it = np.abs(surface - depth) <= 2 * slack
    if not thing.points:
        on_it = thing.box.distance(view.eye + (points - view.eye) * (surface / depth)[:, None]) <= slack
    chosen = on_it if on_it.any() else surface > depth
    return np.column_stack([columns, rows])[chosen].astype(float)


def _elsewhere(view: Rendering, thing: Instance, angle: float | None, in_picture: bool) -> str:
    if in_picture:
        return "hidden"
    if angle is None:
        return "here"
    x, y, _ = transform(view.eye_from_world, thing.box.centre)
    if abs(angle) < WIDE_DEG / 2 and abs(y) / CAMERA.height > abs(x) / CAMERA.width:
        return "below" if y > 0 else "above"
    return bearings.three_way(angle)


def _draw_ahead(view: Rendering, who: Observer) -> None:
    """A small cross on the horizon, straight ahead."""
    at = CAMERA.project(view.eye_from_world[:3, :3] @ who.axes[:, 2])
    for arm in np.eye(2) * 7:
        view.canvas.line(np.array([at - arm, at + arm]), INK, halo=True)


def _draw_captions(canvas: Canvas, title: str, found: dict[str, list[str]]) -> None:
    """Along the bottom: what is to the left, behind and to the right, and under them who looks."""
    canvas.tag(title, (canvas.width / 2, canvas.height - 14), 16, INK, (0.5, 1))
    for where, form, share in (("left", "< Left: {}", 0), ("back", "Behind: {}", 0.5), ("right", "Right: {} >", 1)):
        texts = (form.format(listed(found[where], most=most)) for most in range(min(len(found[where]), 6), -1, -1))
        if found[where]:
            text = next(text for text in texts if tag_size(text, 14)[0] < 0.31 * canvas.width)
            canvas.tag(text, (14 + share * (canvas.width - 28), canvas.height - 42), 14, GREY, (share, 1))
