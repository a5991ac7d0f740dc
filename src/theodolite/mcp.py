"""The table of commands as an MCP server."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

import theodolite
from theodolite.agents.instruction import skill_instruction
from theodolite.agents.pictures import data_url
from theodolite.errors import TheoError
from theodolite.toolkit.calls import Toolkit, find_command, to_argv
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.schemas import given_values, input_schema
from theodolite.toolkit.table import COMMANDS

# An exception's exit status and text, as the command line gives them. The second argument asks for JSON.
Failure = Callable[[Exception, bool], tuple[int, str]]

_OPENING = (
    "Each `theo` command below is a tool here, and a flag is the argument of the same name. There is one scene, "
    "pictures come with the reply, and files are best named by absolute paths. If this text is cut short, the tool "
    "`guide` gives all of it.\n\n"
)
_GUIDE = types.Tool(  # clients cut a server's instructions short, or leave them out
    name="guide",
    description="How to name things, choose an observer and a sense, and judge a reading. Read it once, first.",
    input_schema={"type": "object", "properties": {}},
)


def serve(toolkit: Toolkit, failure: Failure, as_json: bool) -> None:
    """Returns when the client closes stdin. The toolkit is called on several threads at once."""
    guide = _OPENING + skill_instruction()

    async def list_tools(*_: Any) -> types.ListToolsResult:
        tools = [
            types.Tool(name=name, description=f"{one.help} As in: theo {one.example}", input_schema=input_schema(one))
            for name, one in COMMANDS.items()
        ]
        return types.ListToolsResult(tools=[_GUIDE, *tools])

    async def call_tool(_: ServerRequestContext[Any], asked: types.CallToolRequestParams) -> types.CallToolResult:
        if asked.name == _GUIDE.name:
            return types.CallToolResult(content=[_text(guide)])
        # A search that outlasts the client's patience goes on, so that the same call is quick the next time.
        work = partial(_call, toolkit, failure, as_json, asked.name, asked.arguments or {})
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)

    async def run() -> None:
        async with stdio_server() as (received, sent):
            await server.run(received, sent, server.create_initialization_options())

    server = Server(
        "theodolite",
        version=str(theodolite.__version__),
        instructions=guide,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    anyio.run(run)


def _call(toolkit: Toolkit, failure: Failure, as_json: bool, name: str, values: dict[str, Any]) -> types.CallToolResult:
    try:
        command = find_command(name, COMMANDS)
        reading = toolkit(to_argv(command, given_values(command, values)))
        pictures = _pictures(reading)
    except Exception as error:
        facts = json.loads(failure(error, True)[1])
        return types.CallToolResult(
            content=[_text(failure(error, as_json)[1])], structured_content=_sendable(facts), is_error=True
        )
    text = _text(json.dumps(reading.to_json()) if as_json else str(reading))
    if pictures:  # some clients show a model nothing else of a reply that has structured content
        return types.CallToolResult(content=[text, *pictures])
    return types.CallToolResult(content=[text], structured_content=_sendable(reading.to_json()))


def _pictures(reading: Reading) -> list[types.ImageContent]:
    pictures = []
    for path in reading.images:
        if not (url := data_url(path)):
            raise TheoError("system", f"The picture {path} could not be read.", "The same call again.")
        kind, _, content = url.removeprefix("data:").partition(";base64,")
        pictures.append(types.ImageContent(mime_type=kind, data=content))
    return pictures


def _text(text: str) -> types.TextContent:
    return types.TextContent(text=_sendable(text))


def _sendable(value: Any) -> Any:
    """A file's name need not be UTF-8, and the SDK stops at one that is not."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
