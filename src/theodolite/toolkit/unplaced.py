"""Sure detections that had no depth. While no instance accounts for one, a count is only a lower bound."""

import numpy as np

from theodolite.scene.frames import depth_map
from theodolite.scene.state import Glimpse, Instance
from theodolite.scene.store import Draft

LEAST_SHARE = 0.3  # of an instance's points that are in the picture, for it to account for a box


def unexplained(scene: Draft, kind: str) -> list[Glimpse]:
    state = scene.state
    alike = [one for one in (*state.instances, *state.dropped) if one.kind == kind]
    return [
        seen for seen in state.glimpses if seen.kind == kind and not any(_explains(scene, one, seen) for one in alike)
    ]


def _explains(scene: Draft, instance: Instance, glimpse: Glimpse) -> bool:
    if not instance.points or instance.group != scene.state.frames[glimpse.frame].group:
        return False
    view = depth_map(scene, glimpse.frame)
    sight = view.sight(scene.blobs.array(instance.points)[::8])
    shares = np.column_stack([sight.columns, sight.rows])[sight.inside] / view.depth.shape[::-1]
    within = ((shares >= glimpse.box[:2]) & (shares <= glimpse.box[2:])).all(axis=1)
    return bool(within.sum() > LEAST_SHARE * max(len(within), 1))


def as_box(frame: int, box: tuple[float, ...]) -> str:
    return f"f{frame}:" + ",".join(f"{100 * side:.0f}%" for side in box)
