"""The command line that confines a program, and whether this machine can run it."""

import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from theodolite.errors import InputError

# The system's programs and libraries. Not /usr as a whole: people keep their own work in /usr/local and /usr/src.
SYSTEM = (
    *("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share"),
    *("/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"),
)
# Its own namespaces, with loopback as the only network; no terminal, and no life after the process that started it.
_ISOLATION = ("--unshare-all", "--hostname", "sandbox", "--cap-drop", "ALL", "--new-session", "--die-with-parent")
_UNCONFINED = "To let it run with access to all your files and the network, add --unconfined."


def command(readable: Iterable[Path], placed: Mapping[str, Path], writable: Mapping[str, Path], cwd: str) -> list[str]:
    """What goes before the program. It sees `readable` where they are, and the others under the names given."""
    words = [shutil.which("bwrap") or "bwrap", *_ISOLATION, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for name, path in placed.items():
        words += ["--ro-bind", str(path), name]
    for name, folder in writable.items():
        words += ["--bind", str(folder), name]
    for name in SYSTEM:
        words += ["--ro-bind-try", name, name]
    shown = list(map(Path, SYSTEM))
    for path in sorted(readable):
        if not any(map(path.is_relative_to, shown)):
            is_link = path.is_symlink() and path.is_file()  # Python finds its library by following these
            words += ["--symlink", str(path.readlink()), str(path)] if is_link else ["--ro-bind", str(path), str(path)]
            shown.append(path)
    return [*words, "--remount-ro", "/", "--chdir", cwd, "--"]


def require(who: str) -> None:
    """Raises InputError if there can be no sandbox for what `who` runs."""
    if found := obstacle():
        raise InputError(
            found.code, f"{who} runs whatever the model writes. {found.message}", f"{found.hint} {_UNCONFINED}"
        )


@cache
def obstacle() -> InputError | None:
    """Why there can be no sandbox here, found by starting one."""
    if sys.platform != "linux":
        return InputError("no_sandbox", "The sandbox, bubblewrap, runs only on Linux.", "Use a Linux machine.")
    if not shutil.which("bwrap"):
        hint = "Install it: sudo apt install bubblewrap, or your system's equivalent."
        return InputError("no_sandbox", "The sandbox, bubblewrap, is not installed.", hint)
    trial = subprocess.run([*command((), {}, {}, "/"), "/bin/sh", "-c", ":"], env={}, capture_output=True)
    if trial.returncode:
        message = f"The sandbox cannot start: {' '.join(trial.stderr.decode(errors='replace').split())}."
        hint = "Allow bubblewrap to make user namespaces; a container or an AppArmor rule may forbid that."
        return InputError("no_sandbox", message, hint)
    return None
