"""One thread runs the networks. Calls that came while it was busy are taken together."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from theodolite.perception.remote import Entry, serving

MOST_TOGETHER = 8


@dataclass
class _Call:
    entry: Entry
    arguments: Sequence[Any]
    result: Future[Any] = field(default_factory=Future)


class Batcher:
    def __init__(self) -> None:
        self.calls: dict[bytes, _Call] = {}  # waiting or running, the oldest first
        self._changed = threading.Condition()
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, digest: bytes, entry: Entry, arguments: Sequence[Any]) -> Future[Any]:
        """Calls with one digest, as from episodes on the same frames, share one pass."""
        with self._changed:
            self._changed.notify()
            return self.calls.setdefault(digest, _Call(entry, arguments)).result

    def _work(self) -> None:
        serving.set(True)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.calls)
                entry = next(iter(self.calls.values())).entry
                alike = [digest for digest, call in self.calls.items() if call.entry is entry]
                batch = {digest: self.calls[digest] for digest in alike[: MOST_TOGETHER if entry.together else 1]}
            _run(entry, list(batch.values()))
            with self._changed:
                self.calls = {digest: call for digest, call in self.calls.items() if digest not in batch}


def _run(entry: Entry, calls: list[_Call]) -> None:
    """A batch that fails is run again one at a time: one call may be bad, or memory short."""
    try:
        arguments = [call.arguments for call in calls]
        results = entry.together(arguments) if entry.together and calls[1:] else [entry.function(*arguments[0])]
    except Exception as error:
        if not calls[1:]:
            return calls[0].result.set_exception(error)
        for call in calls:
            _run(entry, [call])
        return None
    for call, result in zip(calls, results, strict=True):
        call.result.set_result(result)
    return None
