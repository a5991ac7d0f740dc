"""`theo batch`: many commands through one connection."""

import io
import sys

from theodolite.api import scene_folder, split_line
from theodolite.cli import console
from theodolite.cli.link import Link
from theodolite.cli.words import command_first, wants_json
from theodolite.errors import TheoError


def batch(scene: str | None, as_json: bool) -> int:
    """Each reply, a failure too, goes to stdout before the next line is read. Returns the first failure's status."""
    folder = str(scene_folder(scene))
    first_failure = 0
    with Link() as link:
        for line in io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "surrogateescape") if sys.stdin else ():
            try:
                if not (words := split_line(line.rstrip("\n"))):
                    continue
                status, text = link.reply(command_first(words), folder, as_json or wants_json(words))
            except TheoError as error:
                status, text = console.failure(error, as_json)
            console.say(text)
            first_failure = first_failure or status
    return first_failure
