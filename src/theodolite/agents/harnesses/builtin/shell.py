"""The two tools that the model has only in a sandbox: a shell, and a look at a picture that it made there."""

from base64 import b64encode
from contextlib import ExitStack
from functools import cached_property
from io import BytesIO
from typing import Any

from PIL import Image

from theodolite.agents.harnesses.led import Brief
from theodolite.agents.model.dialect import Part, Picture
from theodolite.agents.opening import pictures_of
from theodolite.agents.sandbox.workspace import Workspace, workspace
from theodolite.errors import InputError
from theodolite.toolkit.declare import Arg, Command
from theodolite.toolkit.reading import Reading

_COMMAND_S = 120.0  # not counting the toolkit's time
_MOST_CHARACTERS = 25_000  # Linux takes 128 kB in one argument
_MOST_OUTPUT_BYTES, _MOST_PICTURE_BYTES = 12_000, 4 << 20

_SHELL = Command(
    "shell",
    "Run bash in the workspace, which has frames/, theo, and python with NumPy and Pillow. There is no network. "
    "Only files in the workspace last from one call to the next. Pictures that theo draws are shown to you.",
    "",
    (Arg("command", "TEXT", "the command line", required=True),),
    "shell ls frames",
)
_SHOW = Command(
    "show",
    "See a PNG or JPEG file of the workspace.",
    "",
    (Arg("path", "PATH", "the file", required=True),),
    "show frames/f0.jpg",
)
SHELL_TOOLS = {tool.name: tool for tool in (_SHELL, _SHOW)}


class Shell:
    def __init__(self, brief: Brief, stack: ExitStack) -> None:
        self._brief, self._stack = brief, stack

    def use(self, tool: Command, values: dict[str, Any]) -> tuple[str, list[Part]]:
        text = values.get(name := tool.args[0].name)
        if (
            not isinstance(text, str)
            or "\0" in text
            or len(text := text.encode(errors="replace").decode()) > _MOST_CHARACTERS
        ):
            message = f"{tool.name} takes `{name}`: one text of at most {_MOST_CHARACTERS:,} characters."
            raise InputError("bad_arguments", message, f"Call it again, as for `{tool.example}`.")
        return self._run(text) if tool is _SHELL else self._show(text)

    def _run(self, command: str) -> tuple[str, list[Part]]:
        told, before = self._brief.gate.told, len(self._brief.gate.told)
        status, output = self._finished(["bash", "-c", command], _MOST_OUTPUT_BYTES)
        ending = f"It was ended after {_COMMAND_S:g} s." if status is None else f"Exit status {status}."
        readings = [result for _, result in told[before:] if isinstance(result, Reading)]
        text = f"{output.decode(errors='replace').rstrip()}\n{ending}".strip()
        return text, [picture for reading in readings for picture in pictures_of(reading)]

    def _show(self, path: str) -> tuple[str, list[Part]]:
        """The file is read inside the sandbox, so a link leads nowhere that the shell could not go."""
        status, content = self._finished(["cat", "--", path], _MOST_PICTURE_BYTES)
        try:
            with Image.open(BytesIO(content), formats=("PNG", "JPEG")) as image:
                image.load()
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            cause = content.decode(errors="replace").strip()[:300] if status else "It is no PNG or JPEG of under 4 MB"
            raise InputError("bad_image", f"{path} cannot be shown. {cause}.", "shell ls") from None
        url = f"data:image/{'png' if image.format == 'PNG' else 'jpeg'};base64,{b64encode(content).decode()}"
        return f"{path} is {image.width} by {image.height} pixels.", [Picture(url)]

    def _finished(self, argv: list[str], most_bytes: int) -> tuple[int | None, bytes]:
        run, budget = self._brief.run, self._brief.budget
        with self._workspace.start(argv, most_bytes=most_bytes) as process:
            status = process.attend(lambda: run.answered or process.seconds > _COMMAND_S or budget.left("seconds") <= 0)
        return status, process.output

    @cached_property
    def _workspace(self) -> Workspace:
        """Made on first use, since most episodes need none."""
        return self._stack.enter_context(workspace(self._brief.run, self._brief.gate, confined=True))
