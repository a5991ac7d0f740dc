"""The scene's geometry and masks as plain values and arrays, for the kernel."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from theodolite.errors import EvidenceError
from theodolite.geometry import Array
from theodolite.perception.objects.build import patches_of
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import grown
from theodolite.scene import store
from theodolite.scene.frames import frame_at, mask_of
from theodolite.scene.state import Instance, SceneState
from theodolite.toolkit.wording import frame_ranges

Parcel = tuple[Any, dict[str, Array]]

_MOST_MAP_POINTS = 60_000
_FEWEST_PIXELS = 12


def metadata(state: SceneState) -> dict[str, Any]:
    groups = _groups(state)
    return {
        "frames": len(state.frames),
        "times_s": [frame.time_s for frame in state.frames],
        "groups": [{"frames": frames, "unit": _unit(state, group)} for group, frames in groups.items()],
        "unplaced": [number for number, frame in enumerate(state.frames) if frame.group is None],
    }


def geometry_in_words(state: SceneState) -> str:
    groups, unplaced = _groups(state), metadata(state)["unplaced"]
    lines = [f"There are {len(groups)} groups of frames. Nothing relates one's world to another's."] * (len(groups) > 1)
    lines += [f"A world of {_description(state, group)}." for group in groups]
    lines += [f"In no world, so with no pose or depth: {frame_ranges(unplaced)}."] * bool(unplaced)
    return "\n".join(lines)


def world(folder: Path, frame: int | None) -> Parcel:
    scene = store.Draft(folder, store.load(folder))
    group = _one_group(scene, frame)
    state, views = scene.state.focused(group), []
    arrays: dict[str, Array] = {}
    for number in _groups(state)[group]:
        own = state.frames[number]
        pose = np.asarray(own.world_from_camera).tolist()
        camera = own.camera and asdict(own.camera)
        views.append({"frame": number, "pose": pose, "camera": camera, "roughness": own.trust.roughness})
        arrays |= {f"depth{number}": scene.blobs.array(own.depth)} if own.depth else {}
    arrays |= {"xyz": np.zeros((0, 3)), "rgb": np.zeros((0, 3))}
    if state.cloud:
        cloud = scene.blobs.array(state.cloud)
        arrays |= {field: cloud[field][:: 1 + len(cloud) // _MOST_MAP_POINTS] for field in ("xyz", "rgb")}
    told = {"group": group, "views": views, "unit": _unit(state, group), "depth_unit": state.scale.depth_unit_m}
    return told | {"description": _description(state, group), "has_floor": Frames(scene, group).has_floor}, arrays


def masks(folder: Path, names: Iterable[str], only: int | None) -> Parcel:
    """Of these instances, in one frame or in all that show them."""
    scene = store.Draft(folder, store.load(folder))
    found: list[dict[str, Any]] = []
    arrays: dict[str, Array] = {}
    for instance in filter(None, map(scene.state.find, names)):
        stored = {view.frame: mask_of(scene, view) for view in instance.views if only in (None, view.frame)}
        carried = _carried(scene, instance, [n for n in instance.frames if only in (None, n) and n not in stored])
        if own := dict(sorted((stored | carried).items())):
            arrays |= {f"{len(found)}-{number}": mask for number, mask in own.items()}
            found.append(
                {
                    "label": instance.label,
                    "frames": list(own),
                    "carried": list(carried),
                    "motion": instance.motion,
                    "places": len(instance.stays),
                }
            )
    return found, arrays


def _carried(scene: store.Draft, instance: Instance, numbers: list[int]) -> dict[int, Array]:
    """The masker sees only some frames. In the others, the object is what its box holds and its masks do not deny."""
    frames, found = Frames(scene, instance.group), {}
    patches = patches_of(frames, instance) if numbers else []
    for number in sorted(set(numbers) & set(frames.numbers)):
        view, box = frames[number], instance.at(number).box
        points, slack = view.point_map(), 0.01 + view.noise(view.depth)
        clear = points[..., 2] > box.bottom + np.minimum(0.01 + slack, box.height / 5)  # of what it stands on
        mask = (view.depth > 0) & (box.distance(points) < slack) & clear
        # Of a thing that moves, only the masks of the same stay say where it is.
        witnesses = [patch for patch in patches if not instance.stays or patch.frame in instance.stay_at(number).frames]
        if witnesses and mask.sum() >= _FEWEST_PIXELS:
            own, foreign = np.sum([patch.judge(points[mask]) for patch in witnesses], axis=0)
            mask[mask.copy()] = own >= foreign
            found[number] = mask | (grown(grown(mask, 2), -2) & (view.depth == 0))
    return {number: mask for number, mask in found.items() if mask.sum() >= _FEWEST_PIXELS}


def _one_group(scene: store.Draft, frame: int | None) -> int:
    groups = _groups(scene.state)
    if frame is None and len(groups) == 1:
        return next(iter(groups))
    if frame is not None and (group := frame_at(scene, frame).group) is not None:
        return group
    calls = [f"tools.reconstruct({frames[0]}) for {frame_ranges(frames)}" for frames in groups.values()]
    if frame is None and groups:
        message = f"The frames fall into {len(groups)} groups, each a world with its own origin, axes and scale."
        raise EvidenceError("several_worlds", message, f"{'; '.join(calls)}. Never mix their points or poses.")
    message = "No frame has a pose." if frame is None else f"Nothing ties frame {frame} to the others."
    raise EvidenceError("unplaced_frame", message, "; ".join(calls) or "Judge from the pictures.")


def _groups(state: SceneState) -> dict[int, list[int]]:
    numbers = sorted({frame.group for frame in state.frames if frame.group is not None})
    return {group: [n for n, frame in enumerate(state.frames) if frame.group == group] for group in numbers}


def _unit(state: SceneState, group: int) -> str:
    return "unknown unit" if state.focused(group).scale.source == "none" else "m"


def _description(state: SceneState, group: int) -> str:
    frames, own = _groups(state)[group], state.focused(group)
    origin = {"sensor": "from a depth sensor", "model": "as a model estimates them", "stated": "from stated lengths"}
    if own.scale.source == "none":
        facts = ["NO SCALE: lengths are in an unknown unit, not metres, so only ratios and directions hold"]
    else:
        facts = [f"lengths in metres {origin[own.scale.source]}, to ±{100 * own.scale.error:.0f}%"]
    if not own.ground or own.ground.tilt_deg >= 90:
        facts.append("up is NOT known, so z is no height")
    else:
        floor = "z = 0 is NOT the floor, which was not found" if own.ground.floor == "unknown" else "the floor is z = 0"
        facts.append(f"+z is up to ±{max(own.ground.tilt_deg, 1):.0f}°, and {floor}")
    if bare := [number for number in frames if not state.frames[number].depth]:
        facts.append(f"no depth in {frame_ranges(bare)}")
    if stated := [number for number in frames if state.frames[number].stated]:
        facts.append(f"the poses of {frame_ranges(stated)} are stated, not measured")
    return f"{frame_ranges(frames)}: {'; '.join(facts)}"
