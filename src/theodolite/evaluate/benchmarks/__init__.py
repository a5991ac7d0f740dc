"""The public benchmarks. To add one, write a module here that defines CONFIGS: its file's name is its name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from theodolite.errors import InputError
from theodolite.evaluate.data import Data
from theodolite.evaluate.items import Item
from theodolite.toolkit.wording import listed

NAMES = tuple(module.name.replace("_", "-") for module in iter_modules(__path__))


@dataclass(frozen=True)
class Config:
    repository: str  # on the hub
    files: tuple[str, ...]  # patterns of those that are needed
    read: Callable[[Data], Iterable[Item]]  # in the files' order. A field that it does not copy reaches no agent.
    max_frames: int | None = None  # unless the user gives another

    def items(self, folder: Path | None) -> list[Item]:
        data = Data(folder) if folder else Data.from_hub(self.repository, self.files)
        try:
            return list(self.read(data))
        except (LookupError, TypeError, AttributeError) as error:
            cause = f"a row has no field {error}" if isinstance(error, KeyError) else str(error)
            message = f"The files in {data.folder} are not as in {self.repository}: {cause}."
            raise InputError("bad_data", message, "Use the benchmark's files unchanged.") from error


def find_config(benchmark: str, name: str | None) -> tuple[str, Config]:
    """The first is the usual one."""
    configs: dict[str, Config] = import_module(f"{__name__}.{benchmark.replace('-', '_')}").CONFIGS
    if (name := name or next(iter(configs))) not in configs:
        raise InputError("bad_arguments", f"{benchmark} has no config {name!r}.", f"Use {listed(configs, 'or')}.")
    return name, configs[name]
