"""The pictures that let a reader check an answer: the map, and the masks of the things that were measured."""

import re
from contextlib import suppress

from theodolite.agents.trajectory import Trajectory
from theodolite.errors import TheoError
from theodolite.toolkit.calls import Toolkit
from theodolite.toolkit.reading import Reading

MOST_OVERLAYS = 4


def readings(trajectory: Trajectory) -> list[Reading]:
    return [Reading(**step["reading"]) for step in trajectory.steps if "reading" in step]


def grounds(trajectory: Trajectory) -> list[Reading]:
    return [reading for reading in readings(trajectory) if reading.id in trajectory.rests_on]


def draw_figures(trajectory: Trajectory, toolkit: Toolkit) -> list[Reading]:
    """The map first. They are drawn after the episode, so they are none of its steps and add nothing to its cost."""
    if trajectory.answer is None or "tools" in trajectory.without:
        return []

    def drawn(*argv: str) -> list[Reading]:
        with suppress(TheoError):  # plain photos have no map, and boxes no frames
            return [toolkit(argv)]
        return []

    known = {row["of"]: row["frames"] for listing in drawn("list-instance") for row in listing.rows}
    subjects = list(dict.fromkeys(name for reading in grounds(trajectory) for name in _subjects(reading, list(known))))
    calls = [step for step in trajectory.steps if "reading" in step and step["argv"][0] != "answer"]
    maps = [Reading(**step["reading"]) for step in calls[-1:] if step["argv"] == ["bev"]] or drawn("bev")
    mapped = {row["of"] for reading in maps for row in reading.rows}
    if elsewhere := [known[name][0] for name in subjects if known.get(name) and name not in mapped]:
        maps = drawn("bev", "--frame", str(elsewhere[0]))  # of the group of frames that was measured
    return maps + [overlay for name in subjects[:MOST_OVERLAYS] for overlay in drawn("frames", "--of", name)]


def _subjects(reading: Reading, instances: list[str]) -> list[str]:
    """What was counted, or else what the conclusion names. None of these starts a search."""
    if reading.command == "count":
        return [row["of"] for row in reading.rows if row["count"]]
    names = [re.escape(name) for name in sorted(instances, key=len, reverse=True)]
    spot = r"f\d+:[\d.]+%?(?:,[\d.]+%?)+(?<!\.)"
    return re.findall(rf"(?<!\w)(?:{'|'.join([*names, spot])})(?!\w)", reading.conclusion)
