"""What the model is told of a cell, and the record of it."""

from pathlib import Path

from theodolite.agents.harnesses.kernel.cell import MOST_PICTURES, Cell
from theodolite.agents.harnesses.kernel.jupyter import LOST
from theodolite.agents.harnesses.kernel.services import Errands
from theodolite.agents.model.dialect import Part, Picture
from theodolite.agents.pictures import png_url
from theodolite.agents.settings import Settings
from theodolite.agents.trajectory import Trajectory
from theodolite.files import write_whole

_MOST_PICTURES_IN_ALL = 100  # each is sent again with every later request
_MOST_REMARKS = 10
_KEPT = "What it did before that line stands, and your variables are still there."
_FRESH = "The kernel is a fresh one: all your variables and imports are gone. Files in the workspace are not."


class Feedback:
    def __init__(self, trajectory: Trajectory, settings: Settings) -> None:
        self.pictures: list[Part] = []  # all that have been shown
        self._trajectory = trajectory
        long = f"The cell ran for too long (the limit is {settings.cell_seconds:g} s)"
        self._headlines = {
            "ok": "The cell ran.",
            "error": f"The cell failed. {_KEPT}",
            "interrupted": f"{long} and was interrupted. {_KEPT}",
            "stuck": f"{long} and could not be interrupted.",
            "memory": f"The cell ran out of memory (the limit is {settings.kernel_gb:g} GB). Use fewer points.",
            "died": "The kernel died while it ran the cell.",
        }

    def on(self, cell: Cell, errands: Errands, calls_left: float) -> list[Part]:
        """The text comes first."""
        drawn = [(reading.id, Path(path).read_bytes()) for reading in errands.readings for path in reading.images]
        room = min(MOST_PICTURES, _MOST_PICTURES_IN_ALL - len(self.pictures))
        offered = [*drawn, *cell.pictures]
        shown, unshown = offered[:room], cell.unshown + len(offered[room:])
        lines = [self._headlines[cell.status], cell.error, _FRESH * (cell.status in LOST)]
        lines += [f"Output:\n{cell.output}"] * bool(cell.output)
        if cell.variables and cell.status not in LOST:
            lines += ["Variables:", *cell.variables]
        remarks = [remark for remark in dict.fromkeys(errands.remarks) if remark not in cell.output]  # nor if empty
        lines += [f"Note: {remark}" for remark in remarks[:_MOST_REMARKS]]
        if unshown:
            lines.append(
                f"Not shown: {unshown}. The most is {MOST_PICTURES} a cell and {_MOST_PICTURES_IN_ALL} in all."
            )
        if errands.calls and calls_left < float("inf"):
            lines.append(f"Tool calls left: {calls_left}.")
        text, paths = "\n".join(filter(None, lines)), []
        parts: list[Part] = [text]
        for caption, png in shown:
            paths.append(self._trajectory.path.with_name("shown") / f"{len(self.pictures)}.png")
            write_whole(paths[-1], png)
            self.pictures.append(Picture(png_url(png)))
            parts += [*[caption] * bool(caption), self.pictures[-1]]
        facts = {"pictures": list(map(str, paths)), "tool_calls": errands.calls, "seconds": round(cell.seconds, 3)}
        self._trajectory.add("cell", code=cell.code, status=cell.status, output=text, **facts)
        return parts
