"""The pictures that let a reader check an answer: the map, and the masks of the things that were measured."""

import re
from contextlib import suppress
from pathlib import Path

from theodolite.agents.trajectory import Trajectory
from theodolite.errors import TheoError
from theodolite.scene.state import SceneState
from theodolite.scene.store import load
from theodolite.toolkit.calls import Toolkit
from theodolite.toolkit.reading import Reading

MOST_OVERLAYS = 4


def readings(trajectory: Trajectory) -> list[Reading]:
    return [Reading(**step["reading"]) for step in trajectory.steps if "reading" in step]


def argv_of(trajectory: Trajectory, reading: Reading) -> list[str]:
    return next(step["argv"] for step in trajectory.steps if step.get("reading", {}).get("id") == reading.id)


def grounds(trajectory: Trajectory) -> list[Reading]:
    return [reading for reading in readings(trajectory) if reading.id in trajectory.rests_on]


def draw_figures(trajectory: Trajectory, toolkit: Toolkit, scene: Path) -> list[Reading]:
    """The map first. They are drawn after the episode, so they are none of its steps and add nothing to its cost."""
    if trajectory.answer is None or "tools" in trajectory.without or not (stored := load(scene)).revision:
        return []

    def drawn(*argv: str) -> list[Reading]:
        with suppress(TheoError):  # frames with no place have no map, and boxes no masks
            return [toolkit(argv)]
        return []

    state, rests_on = stored.state, grounds(trajectory) or list(filter(_measures, reversed(readings(trajectory))))
    subjects = list(dict.fromkeys(name for reading in rests_on for name in _subjects(reading, state)))
    last = [reading for reading in readings(trajectory) if reading.command != "answer"][-1]
    if frame := _frame_apart(subjects, state):
        maps = drawn("bev", "--frame", frame)
    else:
        maps = [last] if argv_of(trajectory, last) == ["bev"] else drawn("bev")
    pictured = [name for name in subjects if not name.startswith("camera:")][:MOST_OVERLAYS]
    return maps + [overlay for name in pictured for overlay in drawn("frames", "--of", name)]


def _measures(reading: Reading) -> bool:
    return any("plus_minus" in row or "count" in row for row in reading.rows)


def _subjects(reading: Reading, state: SceneState) -> list[str]:
    """What was counted, or else what the conclusion names. None of these starts a search."""
    if reading.command == "count":
        return [row["of"] for row in reading.rows if row["count"]]
    names = sorted((re.escape(instance.name) for instance in state.instances), key=len, reverse=True)
    places = r"camera:f\d+", r"(?<!:)f\d+:[\d.]+%?(?:,[\d.]+%?)+(?<!\.)"
    return re.findall(rf"(?<!\w)(?:{'|'.join([*places, *names])})(?!\w)", reading.conclusion)


def _frame_apart(subjects: list[str], state: SceneState) -> str | None:
    """A frame of the group that was measured, unless that is the largest, which the usual map shows."""
    for name in subjects[:1]:
        instance, number = state.find(name), re.match(r"(?:camera:f|f(?=\d+:))(\d+)", name)
        if group := instance.group if instance else state.frames[int(number[1])].group if number else 0:
            return str([frame.group for frame in state.frames].index(group))
    return None
