"""Where this user's resident process for this cache listens, and what it must have been started from."""

import os
import stat
import sys

from theodolite.stamp import digest, source_stamp

_LONGEST_BASE = 50  # bytes; a socket's whole path may have about 100

# Variables that can change what a command does. The resident process gets these, and is replaced if they differ.
_DECISIVE = (
    *("THEO_", "HF_", "HUGGINGFACE_", "TRANSFORMERS_", "TORCH", "PYTORCH_", "CUDA_", "NVIDIA_", "HIP_", "ROCR_"),
    *("OMP_", "MKL_", "OPENBLAS_", "KMP_", "OPENCV_", "LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "HOME", "XDG_CACHE_HOME"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
)
# It gets these too, as they were when it started. It gets nothing else, and so no language model's key.
_INCIDENTAL = (
    *("THEO_IDLE_S", "PATH", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG", "LC_"),
    *("PYTHONUTF8", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"),
)
_CLIENTS_OWN = (
    *("THEO_SCENE", "THEO_MODEL", "THEO_BASE_URL", "THEO_DEBUG", "THEO_RESIDENT", "THEO_VENV", "THEO_TEST_DATA"),
    *("THEO_OPENHANDS", "THEO_CODEX", "THEO_CLAUDE", "THEO_TEST_AGENTS", "HOMEBREW_"),
)
# These are made absolute, since it runs in another folder.
_PATHS = ("THEO_CACHE", "THEO_WEIGHTS", "THEO_PI3_MOS", "HF_HOME", "HF_HUB_CACHE", "TORCH_HOME", "PYTHONPATH")


def socket_path() -> str:
    """Raises OSError unless the socket's folder is the user's alone."""
    base = os.environ.get("XDG_RUNTIME_DIR", "")
    if not (os.path.isabs(base) and len(os.fsencode(base)) <= _LONGEST_BASE and os.access(base, os.W_OK)):
        base = "/tmp"
    folder = os.path.join(base, f"theodolite-{os.getuid()}")
    os.makedirs(folder, 0o700, exist_ok=True)
    found = os.lstat(folder)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    # Finding the default cache folder takes a slow import, so what decides it stands in for it.
    chosen = os.environ.get("THEO_CACHE")
    cache = _absolute(chosen) if chosen else (os.environ.get("HOME"), os.environ.get("XDG_CACHE_HOME"))
    return os.path.join(folder, f"{digest(cache)}.sock")


def environment() -> dict[str, str]:
    """The resident process's environment."""
    passed = {}
    for name, value in os.environ.items():
        upper = name.upper()
        if upper.startswith(_DECISIVE + _INCIDENTAL) and not upper.startswith(_CLIENTS_OWN) and "API_KEY" not in upper:
            parts = value.split(os.pathsep) if name == "PYTHONPATH" else [value]
            passed[name] = os.pathsep.join(map(_absolute, parts)) if value and name in _PATHS else value
    return passed


def fingerprint() -> str:
    """Changes with the package's files, the interpreter, its libraries, and the settings that decide results."""
    settings = sorted(item for item in environment().items() if not item[0].startswith(_INCIDENTAL))
    libraries = [os.stat(path).st_mtime_ns for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    umask = os.umask(0o077)
    os.umask(umask)
    return digest((source_stamp(), sys.prefix, sys.version, libraries, settings, umask))


def _absolute(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))
