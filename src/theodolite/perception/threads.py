"""One job on many items, on every core. NumPy, OpenCV and Pillow release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
_libraries = cache(ThreadpoolController)


def in_threads(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """BLAS keeps to one thread meanwhile, since its own would only fight with these."""
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(min(16, os.cpu_count() or 1)) as pool:
        return list(pool.map(job, items))
