"""`look`: what an observer would see."""

import math
from typing import Any

import numpy as np

from theodolite.scene.frames import placed_frames
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, places
from theodolite.toolkit.observer import Observer, observer
from theodolite.toolkit.pictures import edges
from theodolite.toolkit.pictures.canvas import GREY, INK, Canvas, tag_size
from theodolite.toolkit.pictures.eye import Eye, eye_of
from theodolite.toolkit.pictures.labels import Label, label_notes, place_labels
from theodolite.toolkit.pictures.lettering import captions
from theodolite.toolkit.pictures.map_marks import CAMERA_SLATE
from theodolite.toolkit.pictures.perspective import CAMERA, WIDE_DEG, Rendering
from theodolite.toolkit.pictures.sighting import Sighting, sighting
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
    climbed = any(side in ("up", "down") for side, _ in given["step"])
    eye = eye_of(state, who, things_in(state, group), keep_height=climbed)
    things, walls = _around(session, who, eye)
    (cloud, tints), colours = cloud_of(session.scene, group, eye.hosts), colours_of(state, walls)

    view, height = Rendering(eye.pose), float(eye.pose[2, 3])
    details = [f"It is {WIDE_DEG}° wide, and drawn from {'the cloud' if cloud.size else 'boxes and points'}."]
    if measuring.has_floor(state) and height > 0:
        metric = state.scale.source != "none"
        view.draw_floor(step := 1.0 if metric else edges.round_length(height))
        grid = edges.grid_words(step, metric)
        details[0] += (
            f" The eye is {session.ruler.say(height)} above the floor{f', which has a {grid}' * (not cloud.size)}."
        )
    if cloud.size:
        view.draw_cloud(cloud, tints, cloud_spacing(state))
        details.append("Blank parts were never seen.")
    view.draw_boxes((thing.box, colours[thing.name]) for thing in things if is_solid(thing, bool(cloud.size)))

    canvas, written = view.canvas, captions(thing.name for thing in (*things, *walls, who.place))
    sightings = sorted((sighting(session.scene, view, who, thing) for thing in things), key=_order)
    wall_sightings = [seen for wall in walls if len((seen := sighting(session.scene, view, who, wall)).pixels)]
    found = {where: [seen.thing.name for seen in sightings if seen.where == where] for where in _WORDS}
    by_range = sorted(sightings, key=lambda seen: math.dist(seen.thing.box.centre, view.eye))
    labels = [
        _label(seen, written[seen.thing.name], colours.get(seen.thing.name, CAMERA_SLATE))
        for seen in (*by_range, *wall_sightings)
        if len(seen.pixels)
    ]
    edges.draw_ticks(canvas)
    _draw_ahead(view, who)
    _draw_captions(canvas, who.words, found, written)
    labelled = place_labels(canvas, labels, 17 if len(labels) <= 25 else 13)

    told = [f"{_WORDS[where]}: {listed(some, most=12)}." for where, some in found.items() if some]
    told[:0] = ["No named object is in view."] * (not found["in view"])
    if eye.hosts:
        details.append(f"{listed(host.name for host in eye.hosts)} is left out, so as not to block the view.")
    spots = {label.name: canvas.percent(label.at) for label in labels}
    rows = [
        {
            "of": (name := seen.thing.name),
            "where": seen.where,
            "angle_deg": seen.angle,
            "pixel_percent": spots.get(name),
        }
        for seen in (*sightings, *wall_sightings)
    ]
    return Reading(
        " ".join([f"The picture shows the view {who.words}.", *told]),
        rows,
        f"the observer's axes, {who.words}",
        details + label_notes(labels, labelled),
        images=[session.save_picture("look", canvas.png())],
        about={"observer": who.words, "camera": who.camera, "world_from_eye": eye.pose.tolist()},
    )


def _around(session: Session, who: Observer, eye: Eye) -> tuple[list[Instance], list[Instance]]:
    """The things and the walls, less the observer. Where there is no cloud, the cameras are landmarks too."""
    state, group = session.scene.state, who.place.group
    things = things_in(state, group, eye.hosts)
    if not state.cloud:
        things += [places.camera(session, number) for number in placed_frames(session.scene)]

    def is_other(thing: Instance) -> bool:
        itself = thing.name == who.place.name and np.array_equal(thing.box.centre, who.position)
        return thing.group == group and not itself

    return list(filter(is_other, things)), list(filter(is_other, places.walls(session)))


def _order(seen: Sighting) -> float:
    """By the bearing of its centre, as `side` has it. Out of view, the nearest to straight ahead comes first."""
    return (seen.angle or 0) if seen.where in ("in view", "hidden") else 360 + abs(seen.angle or 0)


def _label(seen: Sighting, text: str, colour: tuple[int, int, int]) -> Label:
    spots = seen.pixels[np.argsort(((seen.pixels - seen.pixels.mean(axis=0)) ** 2).sum(axis=1))]
    return Label(seen.thing.name, text, spots[0], colour, tuple(np.ptp(spots, axis=0)), also_at=spots[1:8])


def _draw_ahead(view: Rendering, who: Observer) -> None:
    """A small cross on the horizon, straight ahead."""
    at = CAMERA.project(view.eye_from_world[:3, :3] @ who.axes[:, 2])
    for arm in np.eye(2) * 7:
        view.canvas.line(np.array([at - arm, at + arm]), INK, halo=True)


def _draw_captions(canvas: Canvas, title: str, found: dict[str, list[str]], written: dict[str, str]) -> None:
    """Along the bottom: what is to the left, behind and to the right, and under them who looks."""
    for name in sorted(written, key=len, reverse=True):
        title = title.replace(name, written[name])
    title = capital(title) if len(title) <= 130 else f"{capital(title)[:129]}…"
    canvas.tag(title, (canvas.width / 2, canvas.height - 14), 16, INK, (0.5, 1))
    for where, form, share in (("left", "< Left: {}", 0), ("back", "Behind: {}", 0.5), ("right", "Right: {} >", 1)):
        if some := [written[name] for name in found[where]]:
            texts = (form.format(listed(some, most=most)) for most in range(6, -1, -1))
            text = next(text for text in texts if tag_size(text, 14)[0] < 0.31 * canvas.width)
            canvas.tag(text, (14 + share * (canvas.width - 28), canvas.height - 42), 14, GREY, (share, 1))
