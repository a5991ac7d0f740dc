"""PLY and GLB."""

from functools import partial
from typing import Any

import numpy as np
import trimesh
from trimesh.exchange.gltf import export_glb
from trimesh.exchange.ply import export_ply
from trimesh.path import Path3D
from trimesh.path.entities import Line

from theodolite.errors import EvidenceError
from theodolite.geometry import Array
from theodolite.geometry.poses import rigid
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring
from theodolite.toolkit.box_file import GENERATOR
from theodolite.toolkit.exports.exhibit import Exhibit

GLTF_FROM_WORLD = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # glTF has +y up
_UNLIT = "KHR_materials_unlit"


def ply(shown: Exhibit) -> bytes:
    """The cloud; or, where there is none, the boxes as a mesh. No name is in it."""
    solids = [_solid(thing, shown.hues[thing.name]) for thing in shown.things if thing.box.size.any()]
    if not len(shown.points) and not solids:
        message = "A PLY file holds a cloud or boxes, and these frames have neither."
        raise EvidenceError("empty_scene", message, "For the cameras: theo export scene.glb")
    model = trimesh.PointCloud(shown.points, shown.colours) if len(shown.points) else trimesh.util.concatenate(solids)
    comments = "".join(f"\ncomment {name} {value}" for name, value in _facts(shown, "+z").items())
    return bytes(export_ply(model)).replace(b"\nelement", comments.encode() + b"\nelement", 1)


def glb(shown: Exhibit) -> bytes:
    """The cloud, and a node of lines for each name."""
    scene = trimesh.Scene()
    names: dict[str, str] = {}
    if len(shown.points):
        cloud = trimesh.PointCloud(shown.points @ GLTF_FROM_WORLD.T, _linear(shown.colours))
        scene.add_geometry(cloud, "cloud", "cloud")
    for thing in shown.named:
        ends = shown.lines(thing).reshape(-1, 3) @ GLTF_FROM_WORLD.T
        lines = [Line([start, start + 1]) for start in range(0, len(ends), 2)]
        colours = np.tile(np.append(_linear(np.array(shown.hues[thing.name])), np.uint8(255)), (len(lines), 1))
        names[key := f"thing:{len(names)}"] = thing.name  # trimesh would take an instance called "world" for its root
        scene.add_geometry(Path3D(lines, ends, process=False, colors=colours), key, key)
    return bytes(export_glb(scene, tree_postprocessor=partial(_finish, names, _facts(shown, "+y"))))


def _finish(names: dict[str, str], facts: dict[str, str], tree: dict[str, Any]) -> None:
    tree["asset"] |= {"generator": facts.pop("generator"), "extras": facts}
    for part in (*tree["nodes"], *tree["meshes"]):
        part["name"] = names.get(part["name"], part["name"])
    tree |= {"materials": [{"extensions": {_UNLIT: {}}}], "extensionsUsed": [_UNLIT]}  # the photos' light is in them
    for mesh in tree["meshes"]:
        mesh["primitives"][0]["material"] = 0


def _facts(shown: Exhibit, up: str) -> dict[str, str]:
    units = "m" if shown.metric else "none"
    return {"generator": GENERATOR, "units": units, "up": up if measuring.has_up(shown.state) else "unknown"}


def _solid(thing: Instance, colour: tuple[int, ...]) -> trimesh.Trimesh:
    mesh = trimesh.creation.box(thing.box.size, rigid(thing.box.axes, thing.box.centre))
    return trimesh.Trimesh(mesh.vertices, mesh.faces, vertex_colors=colour, process=False)


def _linear(colours: Array) -> Array:
    """glTF's vertex colours are linear light, and ours are sRGB."""
    level = np.arange(256) / 255
    linear = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    return np.rint(255 * linear).astype(np.uint8)[colours]
