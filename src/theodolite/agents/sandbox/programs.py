"""The least that a sandbox must be shown of an installed program for it to run."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_WHERE = "import json, sys; print(json.dumps([sys.prefix, sys.base_prefix, sys.path]))"


@dataclass(frozen=True)
class Program:
    argv: tuple[str, ...]
    needs: tuple[Path, ...]


@cache
def python(interpreter: str) -> Program:
    """With its libraries, but no project that it has installed in place, nor the rest of the folder that holds it."""
    told = subprocess.run([interpreter, "-I", "-c", _WHERE], capture_output=True, check=True, env={}).stdout
    prefix, base_prefix, import_path = json.loads(told)
    links = [Path(interpreter)]
    while links[-1].is_symlink():
        links.append(Path(os.path.normpath(links[-1].parent / links[-1].readlink())))
    libraries = [Path(base_prefix, "lib"), links[-1].parents[1] / "lib", Path(prefix, "pyvenv.cfg")]
    libraries += [Path(folder) for folder in import_path if folder.endswith("-packages")]
    return Program((interpreter,), (*links, *filter(Path.exists, libraries)))


def executable(path: str) -> Program:
    """A native program, or a script that npm installed. Such a package has its native part beside it or inside it."""
    real = Path(path).resolve()
    package = next((folder for folder in real.parents if folder.parent.name == "node_modules"), real)
    if real.suffix != ".js":
        return Program((str(real),), (package, *real.parent.glob(f"{real.name}-*")))  # as in codex-code-mode-host
    node = Path(shutil.which("node") or "node").resolve(strict=True)
    return Program((str(node), str(real)), (node, *node.parents[1].glob("lib/*.so*"), package))
