"""Everything that `theo` prints: replies on stdout; failures and progress on stderr."""

import io
import os
import sys

from theodolite.errors import TheoError

_ERASE_LINE = "\r\x1b[K"
_progress_shown = False


class OutputLost(BaseException):
    """Stdout takes no more. Like an interrupt, it passes every handler on its way to `main`."""

    def __init__(self, error: OSError) -> None:
        super().__init__(error.strerror)
        self.by_reader = isinstance(error, ConnectionError)


def prepare() -> None:
    """Lets "±" and odd file names through, whatever the terminal's encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def debugging() -> bool:
    return os.environ.get("THEO_DEBUG", "0") not in ("", "0")


def say(text: str) -> None:
    progress("")
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # else Python flushes again at exit, aloud
        raise OutputLost(error) from error


def complain(text: str) -> None:
    progress("")
    _to_stderr(text + "\n")


def progress(text: str) -> None:
    """Shows one passing line, if stderr is a terminal. An empty text clears it."""
    global _progress_shown
    if not (text or _progress_shown) or not (sys.stderr and sys.stderr.isatty()):
        return
    from shutil import get_terminal_size

    _progress_shown = bool(text)
    _to_stderr(_ERASE_LINE + " ".join(text.split())[: get_terminal_size().columns - 1])


def failure(error: Exception, as_json: bool, debug: bool = False) -> tuple[int, str]:
    """The exit status and the text for any exception."""
    told = error if isinstance(error, TheoError) else _unexpected(error, debug)
    return told.exit_code, to_json(told.to_json()) if as_json else f"Error: {told}"


def to_json(value: object) -> str:
    import json

    return json.dumps(value)


def _unexpected(error: Exception, debug: bool) -> TheoError:
    if debug:
        from traceback import format_exception

        return TheoError("internal", "".join(format_exception(error)).rstrip())
    if isinstance(error, OSError) and error.strerror:
        where = f" ({error.filename})" if error.filename else ""
        return TheoError("system", f"{error.strerror}{where}.", "Check the path, its permissions and the free space.")
    cause = " ".join(str(error).split())[:300]
    return TheoError("internal", f"Unexpected {type(error).__name__}: {cause} (THEO_DEBUG=1 shows where)")


def _to_stderr(text: str) -> None:
    if not sys.stderr:
        return
    try:
        print(text, end="", file=sys.stderr, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
