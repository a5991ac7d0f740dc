"""The episode's end of `theo` in a workspace. All that comes from there is a list of words."""

import json
import socket
from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from theodolite.agents.gate import Gate, in_words
from theodolite.agents.sandbox.process import InTurn
from theodolite.errors import TheoError
from theodolite.toolkit.calls import find_command, parser_for

_MOST_BYTES = 1 << 16


class Desk:
    def __init__(self, gate: Gate, pictures: Path) -> None:
        """`pictures` is the folder for them, as the agent names it."""
        self._gate, self._pictures = gate, pictures

    def serve(self, connection: socket.socket, in_turn: InTurn) -> None:
        with connection.makefile("rb") as lines, suppress(ValueError, RecursionError):
            argv = json.loads(lines.readline(_MOST_BYTES))
            if isinstance(argv, list) and all(isinstance(word, str) for word in argv):
                connection.sendall(json.dumps(in_turn(lambda: self._reply(argv))).encode())

    def _reply(self, argv: list[str]) -> dict[str, Any]:
        options = argv[: argv.index("--")] if "--" in argv else argv
        as_json = "--json" in options
        argv = [word for word in options if word != "--json"] + argv[len(options) :]
        try:
            if argv[:1] in ([], ["help"]) or {"-h", "--help"} & set(options):
                return _told(self._help([word for word in argv if word not in ("help", "-h", "--help")]))
            reading = self._gate.call(argv)
        except TheoError as error:
            text = json.dumps(error.to_json()) if as_json else in_words(error)
            return _told(text) | {"status": error.exit_code, "to_stderr": not as_json}
        sources = {str(self._pictures / path.name): path for path in map(Path, reading.images) if path.is_file()}
        lines = [in_words(reading), *(f"Picture: {name}" for name in sources)]
        text = json.dumps(replace(reading, images=list(sources)).to_json()) if as_json else "\n".join(lines)
        return _told(text) | {
            "pictures": {name: b64encode(path.read_bytes()).decode() for name, path in sources.items()}
        }

    def _help(self, words: list[str]) -> str:
        commands = self._gate.commands
        if words:
            return parser_for(find_command(words[0], commands)).format_help().rstrip()
        listing = (f"  {command.name:14}{command.help}" for command in commands.values())
        return "\n".join(["usage: theo COMMAND [ARGUMENT ...] [--json]", "", *listing])


def _told(text: str) -> dict[str, Any]:
    return {"status": 0, "text": text, "to_stderr": False, "pictures": {}}
