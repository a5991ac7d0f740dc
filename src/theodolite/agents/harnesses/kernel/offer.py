"""Which objects the kernel has in an episode, and the instruction that describes just those."""

import inspect
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from string import Template
from typing import Any

from theodolite.agents.ablations import offered
from theodolite.agents.harnesses.kernel.inside.helpers import Geometry
from theodolite.agents.harnesses.kernel.inside.tools import Tools, Vlm
from theodolite.agents.harnesses.kernel.inside.world import World
from theodolite.agents.harnesses.kernel.perceiving import metadata
from theodolite.agents.instruction import guide, prompt
from theodolite.scene.state import SceneState
from theodolite.toolkit.declare import Command
from theodolite.toolkit.methods import python_name

_POINTING = {"tools.segment_box", "tools.segment_points", "tools.track_box", "tools.track_points", "vlm.locate"}


@dataclass(frozen=True)
class Offer:
    without: Collection[str]
    readouts: bool

    @property
    def objects(self) -> list[str]:
        return [] if "tools" in self.without else ["tools", "vlm", "geometry", *["scene"] * self.readouts]

    @property
    def pointing(self) -> bool:
        return "model-perception" not in self.without

    def has(self, name: str) -> bool:
        return name.partition(".")[0] in self.objects and (self.pointing or name not in _POINTING)

    def setup(self, state: SceneState) -> dict[str, Any]:
        """What a kernel is told as it starts."""
        return {"objects": self.objects, "without": list(self.without), "metadata": metadata(state)}

    def manual(self) -> str:
        """What the kernel has. The planner is told the same."""
        parts = [prompt("kernel/basics")]
        if self.objects:
            classes = {"tools": Tools, "vlm": Vlm, "geometry": Geometry, "world": World}
            methods = {name: self._methods(name, kind) for name, kind in classes.items()}
            parts.append(Template(prompt("kernel/perception")).substitute(methods))
        if not self.has("scene"):
            return "\n\n".join([*parts, "# The answer", prompt("kernel/answer")])
        commands = (command for command in offered(self.without).values() if command.name != "answer")
        answer = f"{prompt('kernel/answer')} {prompt('kernel/scene_answer')}"
        scene = guide(prompt("kernel/scene"), answer, "\n".join(map(_in_python, commands)), self.without)
        return "\n\n".join([*parts, scene.replace("in a shell, `--help`", "`help(scene.side)`")])

    def _methods(self, owner: str, kind: type) -> str:
        lines = []
        for name, method in vars(kind).items():
            if not name.startswith("_") and (kind is World or self.has(f"{owner}.{name}")):
                _, *parameters = inspect.signature(method).parameters.values()
                takes = ", ".join(str(one.replace(annotation=one.empty)) for one in parameters)
                lines.append(f"- `{owner}.{name}({takes})`: {' '.join(method.__doc__.split())}")
        return "\n".join(lines)


def _in_python(command: Command) -> str:
    """The command's example, as a call of its method."""
    words, name = shlex.split(command.example)[1:], ""
    given: dict[str, list[str]] = {}
    for word in words:
        if word.startswith("--"):
            given.setdefault(name := python_name(word[2:]), [])
        else:
            given.setdefault(name, []).append(word)
    values = {name: texts[0] if len(texts) == 1 else texts or True for name, texts in given.items()}
    arguments = (f"{name}={value!r}".removeprefix("=") for name, value in values.items())
    return f"scene.{python_name(command.name)}({', '.join(arguments)})"
