"""MMSI-Bench. Its `thought` is a worked solution."""

from collections.abc import Iterator

from theodolite.evaluate.benchmarks import Config
from theodolite.evaluate.data import Data
from theodolite.evaluate.items import Item

_FILE = "MMSI_Bench.parquet"


def _read(data: Data) -> Iterator[Item]:
    for row in data.parquet_rows(_FILE, pictures="images"):
        yield Item(str(row["id"]), row["question"], row["images"], row["answer"], category=row["question_type"])


CONFIGS = {"full": Config("RunsenXu/MMSI-Bench", (_FILE,), _read)}
