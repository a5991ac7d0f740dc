"""The calls that are timed, and `theo` as a process."""

import compileall
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from theodolite.stamp import PACKAGE

READOUTS = (
    "list-instance",
    "distance --a couch_1 --b tv_1",
    "distance --a couch_1 --b chair --each",
    "distance --a f0:40%,60% --b f1:60%,60%",
    "side --at couch_1 --facing tv_1 --of bed_1",
    "depth --view 0 --of couch_1 tv_1",
    "size --of couch_1",
    "elevation --of couch_1 tv_1",
    "count --of chair",
    "room",
    "order --of chair couch tv bed",
    "route --at couch_1 --facing tv_1 --via bed_1 cup_1",
    "route --view 0 --to camera:f4",
    "motion --of camera:f0 camera:f1",
    "compass --query couch_1->tv_1",
    "project --of couch_1 --view 0",
)
PICTURES = ("bev", "look --view 0", "frames", "frames --of chair_1")


@cache
def program() -> Path:
    """Its modules are compiled first, as installing it does."""
    compileall.compile_dir(PACKAGE, quiet=1)
    return Path(sys.executable).with_name("theo")


def theo(*argv: object, resident: bool = True) -> None:
    environment = os.environ | {"THEO_RESIDENT": str(int(resident))}
    subprocess.run([program(), *map(str, argv)], env=environment, stdout=subprocess.DEVNULL, check=True)


@contextmanager
def resident() -> Iterator[None]:
    """Ends the resident process that the calls within have started."""
    try:
        yield
    finally:
        theo("stop")
