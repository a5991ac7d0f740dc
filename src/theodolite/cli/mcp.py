"""`theo mcp`. Its calls go to the resident process, as those of any other `theo` do."""

from collections.abc import Sequence
from functools import partial

from theodolite import extras
from theodolite.api import scene_folder
from theodolite.cli import console
from theodolite.cli.link import Link
from theodolite.cli.toolkit import toolkit_over
from theodolite.toolkit.reading import Reading


def mcp(scene: str | None, as_json: bool) -> int:
    extras.require("mcp")
    from theodolite.mcp import serve

    folder = scene_folder(scene)

    def toolkit(argv: Sequence[str]) -> Reading:
        with Link() as link:
            return toolkit_over(link, folder)(argv)

    serve(toolkit, partial(console.failure, debug=console.debugging()), as_json)
    return 0
