"""One question, from the first call to the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from theodolite.agents.figures import draw_figures
from theodolite.agents.harnesses import load_harness
from theodolite.agents.report import render_report
from theodolite.agents.run import OnCall, Run
from theodolite.agents.settings import Settings
from theodolite.agents.trajectory import Trajectory, Usage
from theodolite.errors import TheoError
from theodolite.files import write_whole
from theodolite.toolkit.calls import Toolkit, to_argv
from theodolite.toolkit.checking.question import Answer, Question
from theodolite.toolkit.table import COMMANDS

__all__ = ["Outcome", "Settings", "ask"]


@dataclass(frozen=True)
class Outcome:
    answer: Answer  # a number in the unit asked (metres if none), an option's letter, or a few words
    conclusion: str
    report: Path
    trajectory: Path
    usage: Usage
    warnings: list[str]
    images: list[str]

    def to_json(self) -> dict[str, Any]:
        paths = {"report": str(self.report), "trajectory": str(self.trajectory)}
        return vars(self) | paths | {"usage": self.usage.to_json()}


def ask(
    question: str,
    toolkit: Toolkit,
    settings: Settings,
    run_folder: Path,
    *,
    scene: Path | None = None,
    recon: Sequence[str] = (),
    on_call: OnCall = lambda argv, result: None,
    figures: bool = True,
) -> Outcome:
    """Answers the question on the toolkit's scene, which the `recon` call builds first if there is one.

    `scene` is that scene's folder, if it is not `scene` in `run_folder`.
    Without `figures`, the report has only the pictures that the episode itself drew.
    A question or settings that the harness cannot take raise before any call is made or any file is written.
    A later failure raises too, and leaves the trajectory and the report in `run_folder`.
    """
    asked = Question.read(question)
    harness = load_harness(settings.harness_name)(asked, settings)
    folder = run_folder.absolute()
    trajectory = Trajectory(folder / "trajectory.json", asked.text, settings.harness_name, settings.model)
    report = folder / "report.html"
    run = Run(asked, toolkit, trajectory, on_call, scene or folder / "scene")
    try:
        trajectory.save()
        try:
            if recon:
                run.call(recon)
            run.call(to_argv(COMMANDS["question"], {"text": asked.text}))
            harness.solve(run)
            if trajectory.answer is None:
                raise TheoError("no_answer", f"The {trajectory.harness} harness ended with no answer.", f"See {report}")
        except TheoError as error:
            trajectory.error = error.to_json()["error"]
            raise
        except KeyboardInterrupt:
            trajectory.error = {"code": "interrupted", "message": "The episode was interrupted.", "hint": ""}
            raise
        finally:
            trajectory.save()
            drawn = draw_figures(trajectory, toolkit, run.scene) if figures else []
            write_whole(report, render_report(trajectory, drawn).encode(errors="replace"))
    except BrokenPipeError:  # from on_call: the caller's output, not the run's folder
        raise
    except OSError as error:
        message = f"The run in {folder} failed: {error.strerror or error}."
        raise TheoError("system", message, "Check the disk's free space and the folder's permissions.") from error
    images = list(dict.fromkeys(image for reading in run.readings for image in reading.images))
    return Outcome(
        trajectory.answer, trajectory.conclusion, report, trajectory.path, trajectory.usage, trajectory.warnings, images
    )
