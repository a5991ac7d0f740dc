"""The Python interface: a scene with one method for each command in the table."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from theodolite import limits
from theodolite.errors import InputError
from theodolite.files import cache_folder
from theodolite.toolkit.calls import Call, parse
from theodolite.toolkit.methods import add_methods
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.table import COMMANDS

if TYPE_CHECKING:
    from theodolite.agents.episode import Outcome, Settings


class Scene:
    """The scene in `folder` (else $THEO_SCENE, else ./.theo). Commands run in this process.

    Each command of `theo` is a method that returns a Reading or raises a TheoError.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = scene_folder(None if folder is None else os.fspath(folder))

    def __repr__(self) -> str:
        return f"Scene({str(self.folder)!r})"

    def run(self, line: str | Sequence[str]) -> Reading:
        """Runs one command line, given as text with shell quoting or as a list of words."""
        from theodolite.toolkit.session import execute

        return execute(
            parse_for_one_scene(split_line(line) if isinstance(line, str) else line), self.folder, Path.cwd()
        )

    def ask(
        self,
        question: str,
        *,
        harness: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        max_steps: int | None = None,
        max_seconds: float | None = None,
        max_tokens: int | None = None,
        without: str | Sequence[str] = (),
        unconfined: bool = False,
        **kernel: Any,
    ) -> "Outcome":
        """Answers a question about this scene. Settings left out come from the environment, as for `theo ask`.

        The kernel harness's own flags are keywords too, such as `interface` and `plan`.
        """
        from theodolite.agents.episode import ask

        settings = episode_settings(
            harness, model, base_url, api_key, max_steps, max_seconds, max_tokens, without, unconfined, **kernel
        )
        return ask(question, self.run, settings, new_run_folder(), scene=self.folder)

    if TYPE_CHECKING:

        def __getattr__(self, command: str) -> Callable[..., Reading]: ...


def scene_folder(chosen: str | None, cwd: str = "") -> Path:
    """The folder that was chosen, else $THEO_SCENE, else .theo."""
    if chosen == "":
        raise InputError("bad_arguments", "The scene's folder is an empty string.", "Name a folder, or leave it out.")
    return Path(cwd, os.path.expanduser(chosen or os.environ.get("THEO_SCENE") or ".theo")).absolute()


def split_line(line: str) -> list[str]:
    """The words of a command line as a shell would give them, less a leading "theo" and a trailing comment."""
    if "\0" in line:
        raise InputError("bad_arguments", "The line holds a NUL character.", "Give the commands as UTF-8 text.")
    limits.CHARACTERS.check(len(line), "The line")
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace += "\u00a0\u202f"  # no-break spaces come with text copied from a page
    lexer.whitespace_split, lexer.commenters = True, ""  # shlex would also cut a word at a "#" inside it
    words = []
    try:
        while not line[lexer.instream.tell() :].lstrip().startswith("#"):  # type: ignore[attr-defined]
            if (word := lexer.get_token()) is None:
                break
            words.append(word)
    except ValueError as error:
        message = f"Cannot split {line.strip()!r} into words: {str(error).lower()}."
        raise InputError("bad_arguments", message, "Quote it as in a shell.") from error
    return words[1:] if words[:1] == ["theo"] else words


def parse_for_one_scene(argv: Sequence[str]) -> Call:
    """Parses a call whose scene is already settled, so that a model's call cannot reach into another folder."""
    call = parse(argv, COMMANDS)
    if call.scene is not None:
        raise InputError("bad_arguments", "The scene is already chosen here.", "The same call without --scene.")
    return call


def episode_settings(
    harness: str | None,
    model: str | None,
    base_url: str | None,
    api_key: str | None,
    max_steps: int | None,
    max_seconds: float | None = None,
    max_tokens: int | None = None,
    without: str | Sequence[str] = (),
    unconfined: bool = False,
    **kernel: Any,
) -> "Settings":
    """What was given, else what the environment says, else the episode's own defaults."""
    from theodolite.agents.episode import Settings

    given: dict[str, Any] = {
        "harness": harness,
        "model": model or os.environ.get("THEO_MODEL") or None,
        "base_url": base_url or os.environ.get("THEO_BASE_URL") or None,
        "api_key": api_key or os.environ.get("THEO_API_KEY") or None,
        "max_steps": max_steps,
        "max_seconds": max_seconds,
        "max_tokens": max_tokens,
        "without": (without,) if isinstance(without, str) else tuple(without),
        "unconfined": unconfined,
        **kernel,
    }
    return Settings(**{name: value for name, value in given.items() if value is not None})


def new_run_folder() -> Path:
    """A name under the cache. The episode makes the folder, unless it refuses the question."""
    return cache_folder() / "runs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"


add_methods(Scene, COMMANDS.values())
