"""COLMAP: images/ and a sparse model, with world-to-camera poses at no particular scale."""

import math
from pathlib import Path

import numpy as np

from theodolite.capture.colmap_model import Registered, ending_in, read_images, read_lenses
from theodolite.capture.files import has_colour_and_depth, is_image, listed, natural_key, paired_frames, subfolders
from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import inverted, tracked
from theodolite.capture.streams import absent_note
from theodolite.capture.turns import given_camera, stored_grid, turned
from theodolite.errors import InputError
from theodolite.geometry import Array

_MODELS = ("sparse", "colmap/sparse", "colmap")
_IMAGES = ("images", "images_2", "images_4", "images_8", "input", "image", "color", "colour", "rgb", ".")
_POSITION_FIRST = [4, 5, 6, 1, 2, 3, 0]


def matches(folder: Path) -> bool:
    """A model's own folder is a capture only if the images lie there too."""
    models = _models(folder)
    return bool(models) and (models != [folder] or (folder / "images").is_dir() or any(map(is_image, folder.iterdir())))


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    models = {at: read_images(at / f"images{ending_in(at)}") for at in _models(folder)}
    model = max(models, key=lambda at: len(models[at]))
    images, notes = _present(folder, models[model], model / f"images{ending_in(model)}")
    if len(models) > 1:
        notes.append(f"Of {len(models)} models, which share no world, {model.relative_to(folder)} has most images.")
    lenses = read_lenses(cameras := model / f"cameras{ending_in(model)}")
    if unknown := [image for image in images.values() if image.camera not in lenses]:
        message = f"{unknown[0].place}: there is no camera {unknown[0].camera:g} in {cameras}."
        raise InputError("bad_intrinsics", message, "Take both files from the same model.")
    table = np.array([image.pose for image in images.values()])[:, _POSITION_FIRST]
    poses = inverted(table, tracked(table, [image.place for image in images.values()]))
    depths = dict(paired_frames(folder)[0]) if has_colour_and_depth(folder) else {}
    shots = tuple(
        _shot(colour, depths.get(colour), lenses[image.camera], pose, intrinsics)
        for (colour, image), pose in zip(images.items(), poses, strict=True)
    )
    beside = {file for at in {colour.parent for colour in images} for file in at.iterdir() if is_image(file)}
    if unplaced := sorted((file.name for file in beside - images.keys()), key=natural_key):
        notes.append(f"Left out the images that the model does not place: {listed(unplaced)}.")
    return Capture("COLMAP", shots, metric_poses=False, notes=tuple(notes))


def _models(folder: Path) -> list[Path]:
    for top in (folder / name for name in _MODELS):
        if found := list(filter(ending_in, [top, *subfolders(top)])):
            return found
    return [folder] if ending_in(folder) else []


def _present(folder: Path, images: list[Registered], source: Path) -> tuple[dict[Path, Registered], list[str]]:
    """The images that exist, in natural order, from the first folder that has any; and a note on the others."""
    if not images:
        raise InputError("no_frames", f"{source} lists no images.", "Give a model in which images were registered.")
    images = sorted(images, key=lambda image: natural_key(image.name))
    for at in filter(Path.is_dir, (folder / name for name in _IMAGES)):
        files = {at / image.name.replace("\\", "/"): image for image in images}
        if present := {file: image for file, image in files.items() if file.is_file()}:
            absent = [image.name for file, image in files.items() if file not in present]
            return present, absent_note(absent, len(files))
    message = f"None of the images that {source} lists exists: {listed([image.name for image in images])}."
    raise InputError("missing_file", message, f"Put them in {folder / 'images'}.")


def _shot(colour: Path, depth: Path | None, lens: Lens, pose: Array | None, given: Intrinsics | None) -> Shot:
    """COLMAP ignores the EXIF orientation, and data sets often shrink the images after it has run."""
    stored, turns = stored_grid(colour, lens.size)
    if depth:
        Grids.of(colour, depth)
    width, height = map(round, lens.size or stored)
    if given:
        camera = given_camera(given, stored, turns, lens.distortion)
    else:
        alike = math.isclose(width / height, stored[0] / stored[1], rel_tol=0.01)
        camera = Grids((width, height) if alike else stored).place(lens)[0].resized(*stored)
    return turned(Shot(colour, depth, camera, pose), turns)
