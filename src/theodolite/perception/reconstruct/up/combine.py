"""Up from all the cues together.

Built places have three square axes, which lines and surfaces reveal. No one cue says which of them is up: the largest
plane may be a wall, and the picture may be on its side. So each cue gives evidence in nats, for many possible ups, and
the answer and its interval are read from the distribution that results.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.reconstruct.floor import refine_up
from theodolite.perception.reconstruct.surfels import Surfels
from theodolite.perception.reconstruct.up import learned, square
from theodolite.perception.reconstruct.up.belief import NEAR, Belief, sphere
from theodolite.perception.reconstruct.up.clues import Clues, joined, of_surfaces
from theodolite.perception.reconstruct.up.dissent import Voice, alone
from theodolite.perception.reconstruct.up.holding import holding, may_be_turned, storage_notes, stored_turn
from theodolite.perception.reconstruct.up.layout import layout
from theodolite.perception.reconstruct.up.lines import line_clues
from theodolite.perception.reconstruct.up.looks import topness
from theodolite.perception.reconstruct.up.view import View, independent, varied

__all__ = ["Up", "View", "find_up"]

SQUARE = 0.9  # how often a place shows square axes at all
FEWEST_SURFELS = 50
WIDEST_DEG = 45.0
HINT_DEG = 12.0  # an accelerometer also feels the hand's movement
FOCAL_ERROR = 0.13  # 90% half-width, where the focal length was estimated


class Up(NamedTuple):
    direction: Array
    tilt_deg: float  # half-width of the 90% interval; 90 if up is unknown
    notes: list[str]  # where cues disagree
    turn: int = 0  # not 0 if the pictures were taken to be stored sideways or upside down


def find_up(views: Sequence[View], surface: Surfels | None, *, hint: Array | None, exact: bool, metric: bool) -> Up:
    """`hint` is an accelerometer's up; `exact` says that a sensor gave the depth, and `metric` that it is in metres."""
    rng, few = np.random.default_rng(0), varied(views, 4 if exact else 8)
    if surface is not None and len(surface.points) < FEWEST_SURFELS:
        surface = None
    lines, planes = line_clues(few, exact), _plane_clues(surface, independent(views), exact, rng)
    starts = square.guesses(lines, planes, rng)
    ups, evidence = _by_geometry(joined(lines, planes), starts, views, surface, metric, rng)
    if hint is not None:
        evidence += np.maximum(-8.0, (ups @ hint - 1) / np.radians(HINT_DEG) ** 2)
    looks = np.sqrt(independent(few)) * np.mean([topness(view.colour) for view in few], axis=0)
    # Depth shows much of what the picture's looks do, and better.
    by_turn = evidence + holding(views, ups, exact) + looks[:, None] * (1 if surface is None else 0.6)
    belief = Belief.of(ups, np.logaddexp.reduce(by_turn))
    up = belief.centre()
    tilt_deg = belief.radius_deg(up)
    near = ups @ up > NEAR
    answered = tilt_deg <= WIDEST_DEG and not (surface is not None and may_be_turned(by_turn, near))
    notes = storage_notes(by_turn, near, answered, len(views))
    if not answered:
        return Up(up, 90.0, notes)

    slack_deg = 1.0 if exact else _lens_error_deg(views, up)
    answer = Voice(up, float(np.hypot(tilt_deg, slack_deg)))
    if exact and surface is not None:
        answer = min(answer, _by_levels(surface, up), key=lambda voice: voice.within_deg)
    disputes = []
    if answer.within_deg > 1.5 and learned.installed():
        opinions, failure = learned.ask(views, up)
        notes += failure
        if opinions:
            theirs = Voice(opinions.centre(), 2 * float(np.degrees(opinions.spreads.min())))
            disputes.append((theirs.against(answer), "GeoCalib puts up {:.0f}° from where the other cues do"))
            belief = belief.sharpened(opinions.log_ratio(belief.ups), belief.ups @ up > NEAR)
            answer = Voice(up := belief.centre(), float(np.hypot(belief.radius_deg(up), slack_deg)))
    if surface is not None and (by_lines := alone(lines, starts, up)) and (by_planes := alone(planes, starts, up)):
        disputes.append((by_lines.against(by_planes), "The straight edges put up {:.0f}° from where the surfaces do"))
    notes += [f"{words.format(gap)}; the interval on up covers both." for gap, words in disputes if gap]
    if hint is not None and (gap := answer.against(Voice(hint, HINT_DEG))):
        notes.append(f"The accelerometer puts up {gap:.0f}° from where the frames do; the frames were trusted.")
    return Up(answer.up, max([answer.within_deg, *(gap for gap, _ in disputes)]), notes, stored_turn(by_turn, near))


def _plane_clues(surface: Surfels | None, views_worth: float, exact: bool, rng: np.random.Generator) -> Clues:
    normals = np.zeros((0, 3)) if surface is None else surface.normals[rng.permutation(len(surface.normals))[:300]]
    spread_deg, worth = (4, 8) if exact else (7, 5)
    return of_surfaces(normals, np.radians(spread_deg), worth * np.sqrt(views_worth))


def _by_geometry(
    clues: Clues, starts: Array, views: Sequence[View], surface: Surfels | None, metric: bool, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Possible ups and their log weights: the axes of likely frames, and any direction in case nothing is square."""
    found = square.peaks(clues, starts)
    frames, weights = square.draw(clues, found, rng)
    weights = np.repeat(weights[..., None], 6, axis=2) + np.log(SQUARE / 6)
    if surface is not None:
        positions = np.array([view.world_from_camera[:3, 3] for view in views])
        weights += np.sqrt(independent(views)) * layout(surface, positions, found.frames, metric)[:, None]
    anywhere = sphere(4000)
    ups = np.vstack([np.concatenate([frames, -frames], axis=2).reshape(-1, 3), anywhere])
    weights = np.append(weights, np.full(len(anywhere), np.log((1 - SQUARE) / len(anywhere))))
    likely = weights > weights.max() - 25
    return ups[likely], weights[likely]


def _by_levels(surface: Surfels, up: Array) -> Voice:
    for _ in range(3):  # the fit creeps, where poses are rough and it starts a degree or two off
        up, within_deg = refine_up(surface, up)
    return Voice(up, within_deg)


def _lens_error_deg(views: Sequence[View], up: Array) -> float:
    """A wrong focal length tips up towards a camera that dips; cameras that face each other cancel."""
    forwards = np.array([view.rotation[:, 2] for view in views])
    sines = (forwards @ up)[:, None]
    tip = np.linalg.norm((sines * (forwards - sines * up)).mean(axis=0))
    return float(np.hypot(1.5, np.degrees(FOCAL_ERROR * tip)))
