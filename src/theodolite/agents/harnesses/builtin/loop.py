"""The loop: the model calls tools and sees what they give, until it answers or stops."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from theodolite.agents.gate import in_words
from theodolite.agents.harnesses.builtin.shell import SHELL_TOOLS, Shell
from theodolite.agents.harnesses.builtin.tools import read_tool_call, to_command_line, tool_schemas
from theodolite.agents.harnesses.led import Brief, Led, Turn
from theodolite.agents.model.chat import CHAT
from theodolite.agents.model.dialect import Json, Part, ToolCall
from theodolite.agents.opening import pictures_of
from theodolite.agents.sandbox import bubblewrap
from theodolite.errors import TheoError


class Builtin(Led):
    dialect = CHAT

    @contextmanager
    def agent(self, brief: Brief) -> Iterator[Turn]:
        unaided = "tools" in self.settings.without
        with ExitStack() as stack:
            has_shell = not (unaided or self.settings.unconfined or bubblewrap.obstacle())
            brief.run.trajectory.confined = has_shell or None
            yield _Conversation(brief, Shell(brief, stack) if has_shell else None, unaided).turn


class _Conversation:
    def __init__(self, brief: Brief, shell: Shell | None, unaided: bool) -> None:
        self._brief, self._shell = brief, shell
        self._tools = brief.gate.commands | (SHELL_TOOLS if shell else {})
        self._messages: list[Json] = [{"role": "system", "content": brief.instruction}]
        self._offer = {} if unaided else {"tools": tool_schemas(self._tools.values())}

    def turn(self, parts: Sequence[Part]) -> str:
        self._messages.append({"role": "user", "content": parts[0] if len(parts) == 1 else CHAT.content(parts)})
        while True:
            reply = self._brief.model.send({"messages": self._messages, **self._offer})
            self._messages += [reply.message, *self._carry_out(reply.tool_calls)]
            if self._brief.run.answered or not reply.tool_calls:
                return reply.text

    def _carry_out(self, calls: list[ToolCall]) -> list[Json]:
        """A reply to each call, then their pictures: most servers take pictures only from the user."""
        replies: list[Json] = []
        pictures: list[Part] = []
        for call in calls:
            self._brief.budget.check("seconds")
            text, own = self._execute(call)
            if self._brief.run.answered:
                break
            replies.append(
                {"role": "tool", "tool_call_id": call.id, "content": text + "\nPictures follow." * bool(own)}
            )
            pictures += [f"From {call.name}:", *own] * bool(own)
        return replies + [{"role": "user", "content": CHAT.content(pictures)}] * bool(pictures)

    def _execute(self, call: ToolCall) -> tuple[str, list[Part]]:
        try:
            tool, values = read_tool_call(call, self._tools)
            if self._shell and tool.name in SHELL_TOOLS:
                return self._shell.use(tool, values)
            argv = to_command_line(tool, values)
        except TheoError as error:
            self._brief.run.trajectory.add("note", text=str(error))
            return in_words(error), []
        try:
            reading = self._brief.gate.call(argv)
        except TheoError as error:
            return in_words(error), []
        return in_words(reading), pictures_of(reading)
