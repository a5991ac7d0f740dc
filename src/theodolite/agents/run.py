"""What a harness works with: the question, and a toolkit whose every call is recorded."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from theodolite.agents.trajectory import Trajectory
from theodolite.errors import TheoError
from theodolite.toolkit.calls import Toolkit, to_argv
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.table import COMMANDS

OnCall = Callable[[Sequence[str], Reading | TheoError], None]


class Run:
    def __init__(
        self, question: Question, toolkit: Toolkit, trajectory: Trajectory, on_call: OnCall, scene: Path
    ) -> None:
        self.question = question
        self.trajectory = trajectory
        self.scene = scene  # the folder that the toolkit works on
        self.readings: list[Reading] = []
        self._toolkit = toolkit
        self._on_call = on_call

    @property
    def answered(self) -> bool:
        return self.trajectory.answer is not None

    def call(self, argv: Sequence[str], by: str = "episode") -> Reading:
        started = time.monotonic()
        try:
            reading = self._toolkit(argv)
        except TheoError as error:
            self._record(argv, error, started, by)
            raise
        self.readings.append(reading)
        self._record(argv, reading, started, by)
        return reading

    def warn(self, warning: str) -> None:
        if warning not in self.trajectory.warnings:
            self.trajectory.warnings.append(warning)

    def answer(
        self,
        value: str,
        cited: Sequence[str] = (),
        override: str | None = None,
        conclusion: str = "",
        by: str = "episode",
    ) -> Reading:
        """Ends the episode, unless the value has the wrong form or the toolkit objects: both raise TheoError."""
        answer = self.question.answer_from(value)
        name, *flags = to_argv(COMMANDS["answer"], {"from": list(cited), "override": override})
        # The value goes first, where it cannot be taken for one more reading.
        text = str(answer)
        recorded = self.call([name, *flags, "--", text] if text.startswith("-") else [name, text, *flags], by)
        rests_on = cited or [str(recorded.about.get("checked_against"))]
        grounds = [reading for reading in self.readings if reading.id in rests_on]
        check = next((row["check"] for row in recorded.rows), "unchecked")
        stands = check == "agrees" or not override
        if not conclusion:
            conclusion = " ".join(reading.conclusion for reading in [recorded, *grounds * stands])
        built = [reading for reading in self.readings if reading.command == "recon"]
        for reading in (*built, *grounds, recorded):
            for warning in reading.warnings:
                self.warn(warning)
        self.trajectory.answer, self.trajectory.conclusion = answer, conclusion
        self.trajectory.rests_on = [reading.id for reading in grounds if stands and check != "insisted"]
        self.trajectory.save()
        return recorded

    def _record(self, argv: Sequence[str], result: Reading | TheoError, started: float, by: str) -> None:
        told = result.to_json() if isinstance(result, TheoError) else {"reading": result.to_json()}
        self.trajectory.usage.calls += 1
        self.trajectory.usage.agent_calls += by == "agent"
        self.trajectory.add("call", argv=list(argv), seconds=round(time.monotonic() - started, 3), by=by, **told)
        self._on_call(argv, result)
