"""The places where networks run. Each runs here, or on the `theo serve` that $THEO_SERVER names."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from threading import RLock
from typing import Any, ParamSpec, TypeVar

from theodolite.errors import TheoError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Together = Callable[[Sequence[Any]], Sequence[Any]]  # from several calls' arguments to their results


class Refused(TheoError):
    """The server cannot be used as it has been named, and waiting will not help."""


@dataclass(frozen=True)
class Entry:
    function: Callable[..., Any]
    heavy: bool
    together: Together | None


SERVED: dict[str, Entry] = {}
serving = ContextVar("serving", default=False)  # true in the server's own threads
_device = RLock()  # episodes in threads take turns, so that they need the memory of one


def served(
    *, heavy: bool = True, together: Together | None = None
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """For a function whose arguments, all positional, and result are arrays, plain values or of `kinds.KINDS`.

    It belongs under the content cache, and its module in `serve.MODULES`. One that is not `heavy` waits for no other.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        SERVED[name] = Entry(function, heavy, together)

        @wraps(function)
        def here_or_there(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            if (address := os.environ.get("THEO_SERVER")) and not serving.get():
                from theodolite.perception.remote.client import call

                result: Result = call(address, name, arguments, **keywords)
                return result
            with _device if heavy else nullcontext():
                return function(*arguments, **keywords)

        return here_or_there

    return decorate
