"""Where batches run: in threads here, which share one copy of the models, or on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from theodolite import extras
from theodolite.errors import InputError, TheoError
from theodolite.evaluate.worker import Batch, Job, answer_batch

Failures = dict[str, str]
Futures = list[Future[Failures]]
_CONNECT_S = 15


@contextmanager
def in_threads(job: Job, batches: Sequence[Batch], threads: int) -> Iterator[Futures]:
    """An executor's threads would hold up Ctrl-C until their episodes ended."""
    futures: Futures = [Future() for _ in batches]
    queue: SimpleQueue[int] = SimpleQueue()

    def work() -> None:
        with suppress(Empty):
            while job.wanted:
                number = queue.get_nowait()
                if _settle(futures[number], answer_batch, job, batches[number]).exception():
                    return

    for number in range(len(batches)):
        queue.put(number)
    for _ in range(threads):
        Thread(target=work, daemon=True).start()
    yield futures


@contextmanager
def on_cluster(job: Job, batches: Sequence[Batch], address: str) -> Iterator[Futures]:
    """Dask gives the batch of a worker that dies to another, which skips the questions that have an answer."""
    extras.require("cluster")
    from distributed import Client, KilledWorker

    logging.getLogger("distributed").setLevel(logging.CRITICAL)

    def result(batch: Batch, task: Any) -> Failures:
        try:
            return dict(task.result())
        except KilledWorker:
            return dict.fromkeys(batch.questions, "Every worker that took its scene died, perhaps for lack of memory.")
        except TheoError:
            raise
        except Exception as error:
            message = f"The cluster at {address} failed: {type(error).__name__}: {error}"
            raise TheoError("cluster", message, "Check that it is up, and has this same Theodolite.") from error

    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        message = f"No Dask scheduler answers at {address}: {error}"
        raise TheoError("cluster", message, "Start one, and give its address as tcp://HOST:PORT.") from error
    with client:
        futures: Futures = [Future() for _ in batches]
        keys = [f"scene-{job.token}-{number}" for number in range(len(batches))]
        tasks = client.map(_on_worker, [job] * len(batches), batches, key=keys)
        for task, batch, future in zip(tasks, batches, futures, strict=True):
            task.add_done_callback(partial(_settle, future, result, batch))
        yield futures


def _on_worker(job: Job, batch: Batch) -> Failures:
    """Subclasses of the errors need not survive pickling."""
    try:
        return answer_batch(job, batch)
    except TheoError as error:
        raise (InputError if error.exit_code == 2 else TheoError)(error.code, error.message, error.hint) from None


def _settle(future: Future[Failures], work: Callable[..., Failures], *arguments: Any) -> Future[Failures]:
    try:
        future.set_result(work(*arguments))
    except BaseException as error:
        future.set_exception(error)
    return future
