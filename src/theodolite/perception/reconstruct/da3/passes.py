"""The two forward passes, from and to plain arrays. PyTorch is imported only if a result is not in the cache."""

import hashlib
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.reconstruct.da3 import weights
from theodolite.perception.reconstruct.da3.encoding import decode_camera
from theodolite.perception.reconstruct.da3.presets import Model
from theodolite.perception.remote import served
from theodolite.perception.threads import in_threads


class View(NamedTuple):
    """One picture as the geometry network sees it. Each pass has a unit and an origin of its own."""

    depth: Array
    confidence: Array  # 1 for none, with no upper limit
    camera_from_world: Array
    focal: Array  # fx and fy; the principal point is the picture's centre


class Look(NamedTuple):
    """One picture as the metric network sees it."""

    depth: Array  # in metres if the focal length were 300 pixels
    sky: Array


def views(model: Model, pictures: Sequence[Array], cameras: Array | None = None) -> list[View]:
    """`cameras`, from `encode_cameras`, condition the network."""
    key = _key(model, [*pictures, *([] if cameras is None else [cameras])])
    flat = remembered(key, lambda: [part for view in run_geometry(model, pictures, cameras) for part in view])
    return [View(*flat[i : i + len(View._fields)]) for i in range(0, len(flat), len(View._fields))]


def look(model: Model, picture: Array) -> Look:
    return Look(*remembered(_key(model, [picture]), lambda: list(run_metric(model, picture))))


@served()
def run_geometry(model: Model, pictures: Sequence[Array], cameras: Array | None) -> list[View]:
    from theodolite.perception.reconstruct.da3.network import run

    maps, codes = run(model, pictures, cameras)
    return in_threads(_view, zip(maps, codes, strict=True))


def _view(given: tuple[Array, Array]) -> View:
    (depth, confidence), code = given
    return View(np.exp(depth), 1 + np.exp(confidence), *decode_camera(code, depth.shape))


def _run_metric_on_all(calls: Sequence[tuple[Model, Array]]) -> list[Look]:
    """The metric network sees each picture by itself, whatever else is in the batch."""
    from theodolite.perception.reconstruct.da3.network import run

    runs = (run(model, [picture for _, picture in alike], None)[0] for model, alike in groupby(calls, itemgetter(0)))
    return [Look(np.exp(depth), sky >= 0.3) for maps in runs for depth, sky in maps]


@served(together=_run_metric_on_all)
def run_metric(model: Model, picture: Array) -> Look:
    return _run_metric_on_all([(model, picture)])[0]


@served(heavy=False)
def _identity(model: Model) -> tuple[object, ...]:
    return weights.identity(model.checkpoint)


def _key(model: Model, inputs: Sequence[Array]) -> tuple[object, ...]:
    contents = in_threads(lambda one: (one.shape, hashlib.sha256(np.ascontiguousarray(one).data).hexdigest()), inputs)
    return model, _identity(model), contents
