"""Poses that the files give for colour frames, checked against the matches."""

from collections.abc import Sequence

import numpy as np

from theodolite.geometry.poses import rigid
from theodolite.perception.reconstruct.estimate import Placement, Source
from theodolite.perception.reconstruct.matching import check
from theodolite.perception.reconstruct.matching.graph import Matcher
from theodolite.perception.reconstruct.sfm.lenses import guess_lenses
from theodolite.perception.reconstruct.sfm.mapper import Mapper
from theodolite.perception.reconstruct.sfm.poses import Sparse, sparse_of
from theodolite.perception.reconstruct.sfm.sightings import chain
from theodolite.scene.doubt import Trust

GIVEN = Trust(turn_deg=1.0, stretch=0.015)


def checked(sources: Sequence[Source], matcher: Matcher) -> Sparse | None:
    """The posed frames in a unit of about their spread, less any whose matches object. None if many do."""
    poses = {i: source.world_from_camera for i, source in enumerate(sources) if source.world_from_camera is not None}
    if not poses:
        return None
    lenses = guess_lenses(sources, matcher)
    links = {pair: link for pair, link in matcher.links(lenses.cameras).items() if {*pair} <= poses.keys()}
    votes = check.epipolar_votes(matcher, links, lenses.cameras, poses, 3.0)
    balance = dict.fromkeys(poses, 0)
    for pair, vote in votes.items():
        for frame in pair:
            balance[frame] += vote.agree - vote.differ
    sound = [frame for frame in poses if balance[frame] >= 0]
    if len(sound) < 2 / 3 * len(poses):
        return None
    mapper = Mapper(
        matcher, lenses, links, chain(matcher.pixels, [0 * p[:, 0] for p in matcher.pixels], lenses.cameras, links)
    )
    centres = np.array([poses[frame][:3, 3] for frame in sound])
    spread = float(np.linalg.norm(centres.std(axis=0))) or 1.0
    for frame, centre in zip(sound, (centres - centres.mean(axis=0)) / spread, strict=True):
        mapper.place(frame, rigid(poses[frame][:3, :3], centre))
    return sparse_of(mapper, {i: Placement(lenses.cameras[i], mapper.pose(i), None, GIVEN) for i in sound})
