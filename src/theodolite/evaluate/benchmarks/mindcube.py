"""MindCube. Its `meta_info` and its files' names (front_, left_) give the layout away."""

from collections.abc import Iterator
from functools import partial

from theodolite.evaluate.benchmarks import Config
from theodolite.evaluate.data import Data
from theodolite.evaluate.items import Item

_ARCHIVE = "data.zip"
_SETTINGS = ("around", "rotation", "translation", "among")


def _read(file: str, data: Data) -> Iterator[Item]:
    for row in data.json_rows(f"data/raw/{file}.jsonl", _ARCHIVE):
        setting = next((setting for setting in _SETTINGS if setting in row["id"].lower()), "other")
        if setting != "translation":  # which the official score leaves out
            media = tuple(data.medium(f"data/{name}", _ARCHIVE) for name in row["images"])
            yield Item(row["id"], row["question"], media, row["gt_answer"], category=setting)


CONFIGS = {
    name: Config("MLL-Lab/MindCube", (_ARCHIVE,), partial(_read, file))
    for name, file in (("tinybench", "MindCube_tinybench"), ("full", "MindCube"))
}
