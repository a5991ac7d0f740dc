"""The episode's end of the kernel's objects. All that comes from there is JSON, and all that goes back is data."""

import json
import math
import re
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np

from theodolite.agents.harnesses.kernel import perceiving, subquestions
from theodolite.agents.harnesses.kernel.offer import Offer
from theodolite.agents.harnesses.kernel.perceiving import Parcel
from theodolite.agents.harnesses.led import Brief
from theodolite.agents.limits import Stop
from theodolite.agents.model.endpoint import Rejected
from theodolite.agents.sandbox.process import InTurn
from theodolite.errors import InputError, TheoError
from theodolite.toolkit.calls import to_argv
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.table import COMMANDS

_MOST_BYTES = 128 << 20  # of a request: 32 pictures
_MOST_ANSWER_CHARACTERS = 300
_CALL = re.compile(r"(?<=\.) [^.]*\btheo .*", re.DOTALL)  # the end of a message, from where it names a command
_ONE_PLACE = "The Track {label!r} is of a thing that moved but was found in only one place, so it shows no path."
_POINTED = "pointed"
_POINT_AT_IT = "In a frame that has depth, find it by eye or by vlm.locate. Then call tools.segment_box."


@dataclass(frozen=True)
class Proposal:
    value: str
    cited: Sequence[str]


@dataclass
class Errands:
    """What one cell had done outside."""

    calls: int = 0
    remarks: list[str] = field(default_factory=list)  # told to the model whether or not the cell prints anything
    readings: list[Reading] = field(default_factory=list)
    proposal: Proposal | None = None


class Services:
    def __init__(self, brief: Brief, offer: Offer, most_calls: int | None) -> None:
        self.errands = Errands()
        self.calls_left = math.inf if most_calls is None else most_calls
        self.refused = False  # a call came when none was left
        self.unscaled = False  # geometry with no scale has been handed out
        self._brief, self._offer = brief, offer
        self._tools: dict[str, tuple[str, Callable[..., Parcel]]] = {  # by request, with the object that makes it
            "scene": ("scene", self._scene),
            "reconstruct": ("tools", self._reconstruct),
            "segment": ("tools", self._segment),
            "ask": ("vlm", lambda pictures, words: (subquestions.ask(brief.model, pictures, words), {})),
            "locate": ("vlm.locate", lambda pictures, words: (subquestions.locate(brief.model, pictures, words), {})),
        }

    def serve(self, connection: socket.socket, in_turn: InTurn) -> None:
        with connection.makefile("rb") as lines:
            reply, arrays = in_turn(partial(self._reply, lines.readline(_MOST_BYTES)))
        packed = BytesIO()
        if arrays:
            np.savez(packed, allow_pickle=False, **arrays)
        connection.sendall(json.dumps(reply).encode() + b"\n")
        if arrays:
            connection.sendall(packed.getbuffer())

    def _reply(self, line: bytes) -> Parcel:
        try:
            value, arrays = self._carry_out(**json.loads(line))
            return {"value": value}, arrays
        except Stop as stop:  # of a sub-question. If it is one of the episode's limits, the next step meets it too.
            error = TheoError("limit", f"The model {stop.told}.")
        except TheoError as failure:
            if failure.code.startswith("model_") and not isinstance(failure, Rejected):
                raise  # the endpoint has failed, which is no fault of the cell's
            error = TheoError(failure.code, self._brief.gate.scrubbed(failure.message), failure.hint)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as failure:
            error = InputError("bad_arguments", f"The arguments are not of the kind that this call takes: {failure}")
        return error.to_json(), {}

    def _carry_out(self, request: str, arguments: dict[str, Any]) -> Parcel:
        if request == "answer":
            self._answer(**arguments)
            return None, {}
        name, tool = self._tools[request]
        if not self._offer.has(name):
            raise InputError("not_offered", f"`{name}` is switched off in this episode.")
        if self.calls_left <= 0:
            self.refused = True
            raise TheoError("limit", "No tool call is left.")
        self.calls_left -= 1
        self.errands.calls += 1
        return tool(**arguments)

    def _answer(self, value: Any, cited: list[str]) -> None:
        """Only its form is checked here, so that the cell fails at that line. The first in a cell is the one."""
        if isinstance(value, bool):
            value = "yes" if value else "no"
        is_number = isinstance(value, int | float) and abs(value) < 1e15
        if not (is_number or (isinstance(value, str) and len(value) <= _MOST_ANSWER_CHARACTERS)):
            message = f"An answer is one number, a letter or a few words, not {str(value)[:80]}."
            raise InputError("bad_answer", message)
        text = np.format_float_positional(value, 6, fractional=False, trim="-") if isinstance(value, float) else value
        self._brief.run.question.answer_from(str(text))
        if unknown := set(cited) - {reading.id for reading in self._brief.run.readings}:
            raise InputError("bad_answer", f"There is no reading {str(unknown.pop())[:80]!r}.")
        self.errands.proposal = self.errands.proposal or Proposal(str(text), cited)

    def _scene(self, argv: list[str]) -> Parcel:
        if not isinstance(argv, list) or not all(isinstance(word, str) for word in argv) or argv[:1] == ["answer"]:
            raise InputError("bad_arguments", "`scene` has a method for each command, and ReturnAnswer answers.")
        reading = self._brief.gate.call(argv)
        self.errands.readings.append(reading)
        self.errands.remarks += reading.warnings
        return vars(replace(reading, images=[])), {}

    def _reconstruct(self, frame: int | None) -> Parcel:
        told, arrays = perceiving.world(self._brief.run.scene, frame)
        self.errands.remarks += [f"A world of {told['description']}."] * (told["unit"] != "m")
        self.unscaled |= told["unit"] != "m"
        return told, arrays

    def _segment(
        self, frame: int | None = None, text: str = "", box: str = "", points: Sequence[str] = (), follow: bool = False
    ) -> Parcel:
        """The scene is put back afterwards, so a mask's only home is the kernel."""
        if (box or points) and not self._offer.pointing:
            raise InputError("not_offered", "Pointing is switched off in this episode.", "Use tools.segment_text.")
        if box or points:
            cue = {"name": _POINTED, "box": box and f"f{frame}:{box}", "point": [f"f{frame}:{at}" for at in points]}
        else:
            cue = {"prompt": text.replace("@", " ") + ("" if frame is None else f"@f{frame}")}
        gate, argv = self._brief.gate, to_argv(COMMANDS["segment"], {k: v for k, v in cue.items() if v})
        with gate.trial():
            try:
                reading = gate.call(argv)
            except TheoError as error:  # its hint is a call of the scene's
                raise TheoError(error.code, _CALL.sub("", error.message), _POINT_AT_IT * self._offer.pointing) from None
            remarks = [*reading.warnings, reading.conclusion * bool(text)]
            self.errands.remarks += remarks if self._offer.has("scene") else [_CALL.sub("", one) for one in remarks]
            names = [row["of"] for row in reading.rows]
            found, arrays = perceiving.masks(self._brief.run.scene, names, None if follow else frame)
        self.errands.remarks += [_ONE_PLACE.format(**one) for one in found if follow and one["places"] == 1]
        return found, arrays
