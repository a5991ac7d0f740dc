"""What can be told from a command line without parsing it."""


def command_first(argv: list[str]) -> list[str]:
    """Moves `--json` and `--scene DIR` from before the command's name to just after it."""
    start = 0
    while start < len(argv) and argv[start].partition("=")[0] in ("--json", "--scene"):
        start += 2 if argv[start] == "--scene" else 1
    return [*argv[start : start + 1], *argv[:start], *argv[start + 1 :]] if start < len(argv) else ["--help", *argv]


def wants_json(argv: list[str]) -> bool:
    return "--json" in _options(argv)


def wants_help(argv: list[str]) -> bool:
    """Whether the line asks about `theo` itself: its help or its version."""
    return argv[0] in ("help", "--version") or not {"-h", "--help"}.isdisjoint(_options(argv))


def _options(argv: list[str]) -> list[str]:
    return argv[: argv.index("--")] if "--" in argv else argv
