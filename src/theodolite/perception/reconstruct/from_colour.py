"""Colour frames to placements, by the network or by classical means, and checked against matched features."""

from collections.abc import Sequence
from dataclasses import replace

from theodolite.capture.model import Shot
from theodolite.perception.reconstruct.da3 import backend as da3
from theodolite.perception.reconstruct.estimate import Estimate, Progress, Source
from theodolite.perception.reconstruct.matching import through_depth
from theodolite.perception.reconstruct.matching.graph import Matcher
from theodolite.perception.reconstruct.sfm import given
from theodolite.perception.reconstruct.sfm.dense import with_depth
from theodolite.perception.reconstruct.sfm.poses import find_poses
from theodolite.perception.reconstruct.tracking import track


def estimate(sources: Sequence[Source], shots: Sequence[Shot], preset: str | None, progress: Progress) -> Estimate:
    """With no preset, there is no network."""
    tracks = track(shots, [(source.colour.shape[1], source.colour.shape[0]) for source in sources], progress)
    progress("Finding features")
    matcher = Matcher([source.colour for source in sources], list(zip(tracks.points, tracks.ids, strict=True)))
    notes, posed = [], given.checked(sources, matcher)
    if not posed and any(source.world_from_camera is not None for source in sources):
        notes.append("The given poses contradict the features that the pictures share, so they were set aside.")
        sources = [replace(source, world_from_camera=None) for source in sources]
    if not preset:
        found = [posed] if posed else find_poses(sources, matcher, progress)
        return Estimate([with_depth(sparse, sources, progress) for sparse in found], notes)

    learned = da3.estimate(sources, preset, progress)
    progress("Checking the poses against matched features")
    trusted = list(posed.group) if posed else []
    groups = [part for group in learned.groups for part in through_depth.split(group, sources, matcher, trusted)]
    return replace(learned, groups=groups, notes=notes + learned.notes)
