"""One job on many items, on every core. NumPy, OpenCV and Pillow release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
_libraries = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[object]:
    """For small matrices, or beside other threads, BLAS's own threads cost more than they give."""
    return _libraries().limit(limits=1, user_api="blas")


def in_threads(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with one_blas_thread(), ThreadPoolExecutor(min(16, os.cpu_count() or 1)) as pool:
        return list(pool.map(job, items))
