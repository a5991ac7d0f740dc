"""`floor`: levels the world on floor that a user points at."""

from dataclasses import replace

import numpy as np

from theodolite.perception.objects.build import remeasured
from theodolite.perception.plan.survey import survey
from theodolite.perception.reconstruct.pointed_floor import floor_through
from theodolite.scene.frames import depth_frames, depth_map
from theodolite.scene.moving import move_world
from theodolite.toolkit import measuring, places
from theodolite.toolkit.grammar import Spot
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session


def floor(session: Session, point: list[Spot]) -> Reading:
    scene = session.scene
    spots = [places.under(session, spot) for spot in point]
    measuring.require_together(spots)
    points, numbers = np.array([spot.box.centre for spot in spots]), depth_frames(scene, spots[0].group)
    maps = [depth_map(scene, number) for number in numbers]
    ground = scene.state.ground
    assert ground, "a frame with depth has been levelled"
    found = floor_through(maps, points, list(map(str, point)))
    move_world(scene, found.new_from_old)
    assert scene.state.ground
    scene.state = replace(scene.state, ground=found.stated(scene.state.ground))
    for instance in scene.state.instances:
        if instance.views and instance.group == spots[0].group:
            scene.state = scene.state.with_instance(remeasured(scene, instance))
    scene.state = replace(scene.state, plan=survey(scene))

    say = session.ruler.say
    heights = [depth_map(scene, number).position[2] for number in numbers]
    conclusion = f"The floor is now there. The cameras were {say(min(heights))} to {say(max(heights))} above it."
    turned = np.degrees(np.arccos(min(1, found.new_from_old[2, 2])))
    details = [f"Up turned by {turned:.1f}°, and the objects were measured again."]
    if ground.floor != "unknown":
        rise = float(points[:, 2].mean())
        details.append(f"It is {say(abs(rise))} {'above' if rise > 0 else 'below'} the earlier floor.")
    return Reading(conclusion, reference="the floor", details=details)
