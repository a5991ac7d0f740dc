"""A benchmark's native files, in a folder or from the hub. Zip files need not be unpacked."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from theodolite.errors import InputError, TheoError
from theodolite.evaluate import parquet
from theodolite.evaluate.items import Embedded, Medium, archive

Row = dict[str, Any]


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def from_hub(cls, repository: str, files: Sequence[str]) -> "Data":
        from huggingface_hub import snapshot_download

        try:
            return cls(Path(snapshot_download(repository, repo_type="dataset", allow_patterns=list(files))))
        except Exception as error:  # the disk's, the HTTP library's or the transfer library's, with no common base
            cause = str(error).strip().partition("\n")[0][:200]
            hint = f"Get it with `hf download {repository} --repo-type dataset --local-dir DIR`, and pass --data DIR."
            raise TheoError("no_data", f"{repository} could not be downloaded: {cause}", hint) from error

    def medium(self, name: str, packed_in: str = "") -> Medium:
        """The file, unpacked or not, with or without its first folder. One that is missing has a path to nowhere."""
        names = [name, *PurePosixPath(name).as_posix().split("/", 1)[1:]]
        if (self.folder / name).exists():
            return Medium(name, self.folder / name)
        if packed_in and (packed := self.folder / packed_in).is_file():
            for member in names:
                with suppress(KeyError):
                    return Medium(name, packed, archive(packed).getinfo(member).filename)
        shorter = self.folder / names[-1]
        return Medium(name, shorter if shorter.exists() else self.folder / name)

    def json_rows(self, name: str, packed_in: str = "") -> list[Row]:
        """From a JSON list, or from JSON lines."""
        file = self.medium(name, packed_in)
        if not file.path.is_file():
            raise self._lacks(name)
        try:
            text = file.read().decode("utf-8-sig")
            rows: list[Row] = (
                [json.loads(line) for line in text.split("\n") if line.strip()]
                if name.endswith(".jsonl")
                else json.loads(text)
            )
        except ValueError as error:
            raise InputError(
                "bad_data", f"{name} in {self.folder} is damaged: {error}.", "Download it again."
            ) from error
        return rows

    def parquet_rows(self, pattern: str, pictures: str = "") -> Iterator[Row]:
        """The column of pictures is left on disk."""
        paths = sorted(self.folder.glob(pattern)) or sorted(self.folder.glob(PurePosixPath(pattern).name))
        if not paths:
            raise self._lacks(pattern)
        for path in paths:
            for number, row in enumerate(parquet.rows(path, without=pictures)):
                yield row | {pictures: Embedded(path, pictures, number)}

    def _lacks(self, name: str) -> InputError:
        hint = "Give --data the folder of the benchmark's own files, or leave it out to download them."
        return InputError("missing_file", f"{self.folder} has no {name}.", hint)
