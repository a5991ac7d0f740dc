"""Which of a class's detections are of things that moved, and which of those are of the same thing."""

from collections.abc import Mapping, Sequence

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import upright_box
from theodolite.geometry.poses import unit
from theodolite.perception.motion import looks
from theodolite.perception.motion.chase import chased
from theodolite.perception.motion.spells import Spell, may_follow, spells_of, tag
from theodolite.perception.motion.still import pixels_on
from theodolite.perception.motion.witness import testimony
from theodolite.perception.objects import search
from theodolite.perception.objects.associate import Group, grouped
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch

CLOSE_BY_M = 2.0
ON_COURSE = 0.85  # a cosine


def objects(frames: Frames, sightings: search.Sightings, known: Sequence[Group]) -> list[Group]:
    """The views of each object. Those that moved are found first, and the search for the rest never sees them."""
    tracks = _tracks(frames, sightings.scores, known, sightings.kind)
    sightings.scores = {
        patch: score for patch, score in sightings.scores.items() if not _is_taken(frames, patch, tracks)
    }
    standing = [group for group in known if not any({*group} & {*track} for track in tracks)]
    groups = search.objects(frames, sightings, standing)  # which may look in further frames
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
        if len(chain) < 3 and all(scores.get(patch, 1.0) < search.SURE_SCORE for patch in chain):
            continue
        if not _host(frames, chain, tracks):
            chain = chased(frames, chain, kind, [patch for track in tracks for patch in track])
        if host := _host(frames, chain, tracks):  # it is a stretch of a track that was found before
            shown = {number for spell in spells_of(frames, host) for number in spell.shown}
            tracks[tracks.index(host)] = host + [patch for patch in chain if patch.frame not in shown]
        elif tag(frames, chain) == "moving":
            own = spells_of(frames, chain)
            rest = [s for s in spells if not s.unsettled and not _is_taken(frames, s.patches[0], [*tracks, chain])]
            tracks.append(chain + _beyond(frames, own, rest, 1) + _beyond(frames, own, rest, -1))
    return tracks


def _chains(frames: Frames, spells: Sequence[Spell]) -> list[Group]:
    """Gives each spell at most one successor, so that the steps are short and between things that look alike."""
    from scipy.optimize import linear_sum_assignment

    worth = np.zeros((len(spells),) * 2)
    middles = list(map(_middle, spells))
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


def _beyond(frames: Frames, track: Sequence[Spell], others: Sequence[Spell], sense: int) -> Group:
    """The one like thing that the track's end (or with a `sense` of -1, its start) went to, though no frame saw that
    place empty. It is first seen as the thing leaves, and close by; or later, and straight ahead of it.
    """
    *before, end = track[::sense]
    last, patches = end.shown[::sense][-1], [patch for spell in track for patch in spell.patches]
    left_by = min(((number - last) * sense for number in end.gone if (number - last) * sense > 0), default=0)
    pace = np.zeros(2)
    if len(before) > 1 and max(len(end.shown), len(before[-1].shown)) <= 2:
        pace = (_middle(end) - _middle(before[-2]))[:2] / abs(last - before[-2].shown[::sense][-1])
    found, place = [], upright_box(pooled(end.patches, 400))
    for other in others:
        # Where the two overlap, the thing's own surface seems to show the other still there.
        overlap = place.distance(_middle(other)) < 0.05
        seen = [patch.frame for patch in other.patches] if overlap else other.shown
        wait, way = (seen[::sense][0] - last) * sense, (_middle(other) - _middle(end))[:2]
        at_once = left_by > 0 and wait <= left_by + 1 and np.linalg.norm(way) < CLOSE_BY_M
        ahead = unit(way) @ unit(pace) > ON_COURSE and np.linalg.norm(way) < 1.5 * wait * np.linalg.norm(pace)
        if wait > 0 and (at_once or ahead) and looks.likeness(frames, patches, other.patches):
            found.append(other)
    return found[0].patches if len(found) == 1 else []


def _middle(spell: Spell) -> Array:
    return np.percentile(pooled(spell.patches, 400), [2, 98], axis=0).mean(axis=0)


def _host(frames: Frames, chain: Group, tracks: Sequence[Group]) -> Group | None:
    return next((track for track in tracks if any(_is_taken(frames, patch, [track]) for patch in chain)), None)


def _is_taken(frames: Frames, patch: Patch, tracks: Sequence[Group]) -> bool:
    for spell in (spell for track in tracks for spell in spells_of(frames, track) if patch.frame in spell.shown):
        own = [other.mask for other in spell.patches if other.frame == patch.frame]
        mask = own[0] if own else pixels_on(patch.view, pooled(spell.patches, 2000))
        if (mask & patch.mask).sum() > 0.5 * min(mask.sum(), patch.mask.sum()):
            return True
    return False
