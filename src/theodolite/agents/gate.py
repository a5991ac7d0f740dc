"""What an agent may ask of the toolkit, and what it is told. Every harness with a model calls it through here."""

import json
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from theodolite.agents.ablations import offered, still_true
from theodolite.agents.limits import Budget
from theodolite.agents.run import Run
from theodolite.errors import InputError, TheoError
from theodolite.scene import store
from theodolite.scene.manifest import Manifest
from theodolite.toolkit.calls import Call, parse
from theodolite.toolkit.checking.record import value_and_citations
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.table import COMMANDS

_MOST_ROW_CHARACTERS = 4000
_PIXELS = re.compile(r":[\s\[(]*[-+.\d]+\s*%?\s*,")  # as in f3:41%,62%


class Gate:
    """None of the offered commands takes a path, and the scene cannot be chosen, so no call can name a file."""

    def __init__(self, run: Run, without: Collection[str], budget: Budget) -> None:
        self.commands = offered(without)
        self.told: list[tuple[list[str], Reading | TheoError]] = []  # each call, and its result as the agent had it
        self._run, self._without, self._budget = run, without, budget
        self._opened, self._on_trial = store.load(run.scene), False
        names = {name for frame in self._opened.state.frames for name in (frame.file, frame.file.rpartition("/")[2])}
        private = sorted({str(run.scene), *filter(None, names)}, key=len, reverse=True)
        self._private = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, private))})(?!\w)")

    def call(self, argv: Sequence[str]) -> Reading:
        """Raises TheoError. The paths of the reading's pictures are outside the workspace."""
        calls_before = self._run.trajectory.usage.calls
        try:
            reading = self._shown(self._carry_out(self._admit(argv)))
        except TheoError as error:
            if self._run.trajectory.usage.calls == calls_before:  # it never reached the toolkit, so nothing recorded it
                self._run.trajectory.add("note", text=f"theo {shlex.join(argv)}\n{error}")
            shown = type(error)(error.code, self.scrubbed(error.message), self._advice(error.hint))
            self.told.append((list(argv), shown))
            raise shown from None
        self.told.append((list(argv), reading))
        return reading

    @contextmanager
    def trial(self) -> Iterator[None]:
        """What the calls in this block do to the scene lasts just to its end, and they are not among those `told`."""
        before, told, self._on_trial = store.load(self._run.scene), len(self.told), True
        try:
            yield
        finally:
            self._on_trial = False
            del self.told[told:]
            self._put_back(before)

    def answer(
        self, value: str, cited: Sequence[str] = (), override: str | None = None, final: bool = False
    ) -> Reading:
        """If it is `final`, or the model could not reply, an objection becomes a warning."""
        if "conclusions" in self._without:  # an objection would tell the model the conclusion
            override = override or "the model was given no conclusions"
        try:
            return self._run.answer(value, cited, override, by="agent")
        except TheoError as error:
            if error.code != "objection" or not (final or self._budget.spent):
                raise
        return self._run.answer(value, cited, "the model had no step left to reply to the objection")

    def scrubbed(self, text: str) -> str:
        return self._private.sub("name withheld", text)

    def _admit(self, argv: Sequence[str]) -> Call:
        if list(argv) in (["recon"], ["recon", "--json"]) and "tools" not in self._without:
            return parse(argv, COMMANDS)  # with no input it only describes the scene
        name = argv[0].replace("_", "-") if argv else ""
        if name in COMMANDS and name not in self.commands:
            why = "it is switched off" if COMMANDS[name].for_agents else "the scene is built and the question is open"
            raise _refused(f"There is no command {name!r} in this episode: {why}.")
        call = parse(argv, self.commands)
        if call.scene is not None:
            raise _refused("The scene is already chosen here.", "The same call without --scene.")
        if "model-perception" in self._without and name != "answer" and any(map(_PIXELS.search, call.argv)):
            raise _refused("Pointing is switched off in this episode.", "Name things by their labels.")
        if name == "undo" and (store.load(self._run.scene).previous or 0) < self._opened.revision:
            raise _refused("You have made no change that could be taken back.")
        return call

    def _carry_out(self, call: Call) -> Reading:
        if call.command.name == "answer":
            value, cited = value_and_citations(call.arguments["value"], call.arguments["from_"])
            return self.answer(value, cited, call.arguments["override"])
        reading = self._run.call(call.argv, by="agent")
        if "memory" in self._without and not self._on_trial:
            self._put_back(self._opened)
        return reading

    def _put_back(self, earlier: Manifest) -> None:
        def restore(draft: store.Draft) -> None:
            draft.state, draft.previous = earlier.state, earlier.previous

        if store.load(self._run.scene).revision != earlier.revision:
            store.transact(self._run.scene, restore, lambda *_: None)

    def _shown(self, reading: Reading) -> Reading:
        """A file's name can tell when or where a photo was taken, or a benchmark's answer; so can a capture's axes."""
        worded = "conclusions" not in self._without or not reading.rows
        return replace(
            reading,
            conclusion=self.scrubbed(reading.conclusion) if worded else "",
            details=list(filter(None, map(self._advice, reading.details))) if worded else [],
            warnings=list(filter(None, map(self._advice, reading.warnings))),
            rows=[{name: value for name, value in row.items() if name != "file"} for row in reading.rows],
            about={},
        )

    def _advice(self, text: str) -> str:
        return still_true(self.scrubbed(text), self._without)


def in_words(result: Reading | TheoError) -> str:
    """As the command line prints it, with its numbers, and without the paths of its pictures."""
    if isinstance(result, TheoError):
        return f"Error ({result.code}): {result}"
    rows = json.dumps(result.rows, ensure_ascii=False, separators=(",", ":"))
    has_rows = result.rows and (len(rows) <= _MOST_ROW_CHARACTERS or not result.conclusion)
    return "\n".join([str(replace(result, images=[])).strip(), *[f"Rows: {rows}"] * bool(has_rows)])


def _refused(message: str, hint: str = "theo --help") -> InputError:
    return InputError("not_offered", message, hint)
