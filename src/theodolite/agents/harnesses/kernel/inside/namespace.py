"""The names that a fresh kernel has."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import scipy

from theodolite.agents.ablations import offered
from theodolite.agents.harnesses.kernel.inside.helpers import Geometry
from theodolite.agents.harnesses.kernel.inside.link import Link
from theodolite.agents.harnesses.kernel.inside.pictures import Frames, show
from theodolite.agents.harnesses.kernel.inside.tools import Tools, Vlm
from theodolite.errors import TheoError
from theodolite.toolkit.methods import add_methods
from theodolite.toolkit.reading import Reading


class Answered(BaseException):
    """Ends the cell, as `return` ends a function."""


class Told(Reading):
    def __repr__(self) -> str:
        return f"{self}\nRows: {self.rows}".strip()


class Pyplot:
    """Importing it takes longer than all the rest of the start, and most episodes draw nothing."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("matplotlib.pyplot"), name)


def namespace(setup: dict[str, Any]) -> dict[str, Any]:
    link, frames = Link(setup["address"]), Frames(Path("frames").absolute(), setup["metadata"]["frames"])

    class Scene:
        def run(self, argv: Sequence[str]) -> Reading:
            return Told(**link("scene", argv=argv)[0])

    def return_answer(value: Any, readings: Any = ()) -> NoReturn:
        cited = readings if isinstance(readings, list | tuple) else [readings]
        link("answer", value=value, cited=[getattr(reading, "id", reading) for reading in cited])
        raise Answered

    add_methods(Scene, (command for command in offered(setup["without"]).values() if command.name != "answer"))
    given = {"tools": Tools(link, frames), "vlm": Vlm(link, frames), "geometry": Geometry(), "scene": Scene()}
    return {name: given[name] for name in setup["objects"]} | {
        "frames": frames,
        "metadata": setup["metadata"],
        "show": show,
        "ReturnAnswer": return_answer,
        "np": np,
        "scipy": scipy,
        "plt": Pyplot(),
        "TheoError": TheoError,
    }
