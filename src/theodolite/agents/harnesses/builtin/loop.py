"""The loop: the model calls the toolkit and sees its readings and pictures, until it calls `answer`."""

import json
import re
from dataclasses import asdict, replace
from typing import Any

from theodolite.agents.harnesses.builtin.endpoint import Endpoint, Message, Reply, ToolCall
from theodolite.agents.harnesses.builtin.tools import read_tool_call, tool_schemas
from theodolite.agents.instruction import instruction, prompt
from theodolite.agents.pictures import data_url
from theodolite.agents.run import Run
from theodolite.agents.settings import Settings
from theodolite.errors import InputError, TheoError
from theodolite.toolkit.calls import to_argv
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.table import COMMANDS

_KEY_FRAMES = 4  # shown large at the start, besides the contact sheet
_MOST_ROW_CHARACTERS = 4000


class Builtin:
    def __init__(self, question: Question, settings: Settings) -> None:
        if settings.max_steps < 1:
            raise InputError("bad_arguments", "The model needs at least one step.", "Raise the limit on steps.")
        self._endpoint = Endpoint(settings)
        self._max_steps = settings.max_steps

    def solve(self, run: Run) -> None:
        opening = [*_key_frames(run), _text(f"Question: {run.question.text}")]
        messages: list[Message] = [{"role": "system", "content": instruction()}, {"role": "user", "content": opening}]
        reminded = False
        for steps_left in reversed(range(self._max_steps)):
            reply = self._endpoint.complete(messages, tool_schemas())
            _record(run, reply)
            messages += [reply.message, *_carry_out(run, reply.tool_calls, is_last=not steps_left)]
            if run.answered:
                return
            if not reply.tool_calls and reminded:
                raise _no_answer("stopped without calling `answer`, even when reminded", reply, run)
            if steps_left and (not reply.tool_calls or steps_left == 1):
                note = prompt("last_step" if steps_left == 1 else "reminder")
                run.trajectory.add("note", text=note)
                messages.append({"role": "user", "content": note})
                reminded = True
        raise _no_answer(f"gave no answer in {self._max_steps} steps", reply, run)


def _key_frames(run: Run) -> list[Message]:
    try:
        sheet = run.call(["frames"])
    except TheoError as error:  # a scene of imported boxes has no frames, and can still be measured
        return [_text(f"There are no pictures: {error.message}")]
    parts = [_text(sheet.conclusion), *_pictures(sheet)]
    if views := list(sheet.about.get("key_frames", ()))[:_KEY_FRAMES]:
        large = run.call(to_argv(COMMANDS["frames"], {"view": views}))
        parts += [_text(large.conclusion), *_pictures(large)]
    return parts


def _carry_out(run: Run, calls: list[ToolCall], *, is_last: bool) -> list[Message]:
    """A reply to each call, then their pictures: most servers take pictures only from the user."""
    replies: list[Message] = []
    pictures: list[Message] = []
    for call in calls:
        try:
            reading = _execute(run, call, is_last)
        except TheoError as error:
            told = f"Error ({error.code}): {error}"
        else:
            if reading is None:
                break
            told = _tell(reading)
            if reading.images:
                pictures += [_text(f"From {reading.command} [{reading.id}]:"), *_pictures(reading)]
        replies.append({"role": "tool", "tool_call_id": call.id, "content": told})
    return replies + [{"role": "user", "content": pictures}] * bool(pictures)


def _execute(run: Run, call: ToolCall, is_last: bool) -> Reading | None:
    """The call's reading; None once an answer is accepted."""
    calls_before = run.trajectory.usage.calls
    try:
        command, values = read_tool_call(call.name, call.arguments)
        argv = to_argv(command, values)
        if command.name != "answer":
            return run.call(argv)
        cited = re.findall(r"\w+", str(values.get("from", "")))  # a list of ids, or one string of them
        value, override = str(values.get("value", "")), values.get("override")
        try:
            run.answer(value, cited, override)
        except TheoError as error:
            if not is_last or error.code != "objection":
                raise
            run.answer(value, cited, "the model had no step left to reply to the objection")
    except TheoError as error:
        if run.trajectory.usage.calls == calls_before:  # it never reached the toolkit, so nothing has recorded it
            run.trajectory.add("note", text=str(error))
        raise
    return None


def _tell(reading: Reading) -> str:
    """The reading as the command line prints it, with its numbers in place of the pictures' paths."""
    rows = json.dumps(reading.rows, ensure_ascii=False, separators=(",", ":"))
    lines = [str(replace(reading, images=[]))]
    if reading.rows and len(rows) <= _MOST_ROW_CHARACTERS:
        lines.append(f"Rows: {rows}")
    if reading.images:
        lines.append("Its pictures follow.")
    return "\n".join(lines)


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _pictures(reading: Reading) -> list[Message]:
    urls = map(data_url, reading.images)
    return [{"type": "image_url", "image_url": {"url": url}} if url else _text("(A picture is lost.)") for url in urls]


def _record(run: Run, reply: Reply) -> None:
    usage = run.trajectory.usage
    usage.model_calls += 1
    usage.input_tokens += reply.input_tokens
    usage.output_tokens += reply.output_tokens
    tokens = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
    run.trajectory.add("model", text=reply.text, tool_calls=[asdict(call) for call in reply.tool_calls], **tokens)


def _no_answer(what: str, last: Reply, run: Run) -> TheoError:
    words = f" Its last words: {last.text.strip()[:300]!r}" if last.text.strip() else ""
    hint = f"Check that the endpoint supports tool calls. Every step is in {run.trajectory.path}"
    return TheoError("no_answer", f"The model {what}.{words}", hint)
