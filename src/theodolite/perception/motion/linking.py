"""Which of a class's detections are of things that moved, and which of those are of the same thing."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from theodolite.perception.motion import looks
from theodolite.perception.motion.beyond import beyond
from theodolite.perception.motion.chase import chased
from theodolite.perception.motion.spells import Spell, may_follow, spells_of
from theodolite.perception.motion.still import pixels_on
from theodolite.perception.motion.tagging import tag
from theodolite.perception.motion.witness import testimony
from theodolite.perception.objects import search
from theodolite.perception.objects.associate import Group, grouped
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch
from theodolite.perception.objects.sightings import Sightings
from theodolite.perception.segment.scores import SURE_SCORE

DETOUR_M = 0.5  # a sliver of a thing is off its middle


def objects(frames: Frames, sightings: Sightings, known: Sequence[Group]) -> list[Group]:
    """The views of each object. Those that moved are found first, and the search for the rest never sees them."""
    tracks = _tracks(frames, {patch: one.score for patch, one in sightings.found.items()}, known, sightings.kind)
    sightings.found = {patch: one for patch, one in sightings.found.items() if not _is_taken(frames, patch, tracks)}
    standing = [group for group in known if not any({*group} & {*track} for track in tracks)]
    groups = search.objects(frames, sightings, standing, tracks)
    return [group for group in groups if 2 * sum(_is_taken(frames, p, tracks) for p in group) <= len(group)] + tracks


def _tracks(frames: Frames, scores: Mapping[Patch, float], known: Sequence[Group], kind: str) -> list[Group]:
    patches = [*(patch for group in known for patch in group), *scores]
    if not any(testimony(frames, patch).unsettled for patch in patches):
        return []
    tracks = [group for group in known if tag(frames, group) == "moving"]
    free = [[patch] for patch in scores if not _is_taken(frames, patch, tracks)]
    groups = grouped(start, kind) if (start := [*(group for group in known if group not in tracks), *free]) else []
    spells = [spell for group in groups for spell in spells_of(frames, group)]
    for chain in sorted(_chains(frames, [spell for spell in spells if spell.unsettled]), key=len, reverse=True):
        if len(chain) < 3 and all(scores.get(patch, 1.0) < SURE_SCORE for patch in chain):
            continue
        if not _host(frames, chain, tracks):
            chain = chased(frames, chain, kind, [patch for track in tracks for patch in track])
        for track in tracks:  # a glimpse of a known mover must not be taken for where another thing went
            strays = [p for p in chain if testimony(frames, p).unsettled and _is_on_its_way(frames, p, track)]
            track += strays
            chain = [patch for patch in chain if patch not in strays]
        if not chain:
            continue
        if host := _host(frames, chain, tracks):  # it is a stretch of a track that was found before
            shown = {number for spell in spells_of(frames, host) for number in spell.shown}
            tracks[tracks.index(host)] = host + [patch for patch in chain if patch.frame not in shown]
        else:
            own = spells_of(frames, chain)
            rest = [s for s in spells if not s.unsettled and not _is_taken(frames, s.patches[0], [*tracks, chain])]
            whole = chain + beyond(frames, own, rest, 1) + beyond(frames, own, rest, -1)
            tracks += [whole] * (tag(frames, whole) == "moving")
    return tracks


def _chains(frames: Frames, spells: Sequence[Spell]) -> list[Group]:
    """Gives each spell at most one successor, so that the steps are short and between things that look alike."""
    from scipy.optimize import linear_sum_assignment

    worth = np.zeros((len(spells),) * 2)
    middles = [spell.middle for spell in spells]
    for (i, j), _ in np.ndenumerate(worth):
        if may_follow(spells[i], spells[j]):
            wait = max(0, spells[j].shown[0] - spells[i].shown[-1]) / len(frames.numbers)
            step = np.linalg.norm(middles[j] - middles[i])
            worth[i, j] = looks.likeness(frames, spells[i].patches, spells[j].patches) / (1 + step + 4 * wait)
    successor = {i: j for i, j in zip(*linear_sum_assignment(worth, maximize=True), strict=True) if worth[i, j]}
    chains = []
    for at in sorted({*range(len(spells))} - {*successor.values()}):
        chains.append(list(spells[at].patches))
        while at in successor:
            at = successor[at]
            chains[-1] += spells[at].patches
    return chains


def _host(frames: Frames, chain: Group, tracks: Sequence[Group]) -> Group | None:
    return next((track for track in tracks if any(_is_taken(frames, patch, [track]) for patch in chain)), None)


def _is_on_its_way(frames: Frames, patch: Patch, track: Group) -> bool:
    """Whether it falls between two of the track's spells, in time and in place."""
    middle = patch.points.mean(axis=0)[:2]
    for before, after in pairwise(spells_of(frames, track)):
        if before.shown[-1] < patch.frame < after.shown[0]:
            start, end = before.middle[:2], after.middle[:2]
            return math.dist(start, middle) + math.dist(middle, end) < math.dist(start, end) + DETOUR_M
    return False


def _is_taken(frames: Frames, patch: Patch, tracks: Sequence[Group]) -> bool:
    for spell in (spell for track in tracks for spell in spells_of(frames, track) if patch.frame in spell.shown):
        own = [other.mask for other in spell.patches if other.frame == patch.frame]
        mask = own[0] if own else pixels_on(patch.view, pooled(spell.patches, 2000))
        if (mask & patch.mask).sum() > 0.5 * min(mask.sum(), patch.mask.sum()):
            return True
    return False
