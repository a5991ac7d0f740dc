"""`theo mcp` as a process, driven by the SDK's own client."""

import json
import os
import sys
from base64 import b64decode
from contextlib import contextmanager
from io import BytesIO

import pytest
from anyio.from_thread import start_blocking_portal
from cli.rooms import write_boxes
from located import SECRET, write_photos
from PIL import Image

from theodolite.toolkit.table import COMMANDS

mcp = pytest.importorskip("mcp")


@contextmanager
def served(theo, *flags, mode="auto"):
    """The client, and a function that runs one of its calls."""
    theo.caches.add(theo.environment["THEO_CACHE"])
    arguments = ["-m", "theodolite", "mcp", *flags]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=theo.environment, cwd=theo.folder)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(server, mode=mode)) as client:
        yield client, portal.call


def test_the_tools_are_the_commands_and_reply_as_they_do(theo):
    with served(theo, "--scene", "my room") as (client, run):
        tools = {tool.name: tool for tool in run(client.list_tools).tools}
        assert set(tools) >= {"guide", *COMMANDS}
        for name, command in COMMANDS.items():
            assert set(tools[name].input_schema["properties"]) == {arg.name.rstrip("_") for arg in command.args}
        assert tools["recon"].input_schema["properties"]["inputs"]["type"] == "array"
        assert "Which observer" in client.instructions == run(client.call_tool, "guide").content[0].text

        run(client.call_tool, "import", {"file": write_boxes(theo.folder).name})
        result = run(client.call_tool, "distance", {"a": "sofa", "b": ["tv"], "each": "false", "known": ""})
        typed = ("distance", "--a", "sofa", "--b", "tv", "--scene", "my room")
        assert result.content[0].text.replace("[r2]", "[r3]") == theo(*typed).stdout.strip()
        assert result.structured_content == theo.json(*typed) | {"id": "r2"}

        result = run(client.call_tool, "bev")
        words, picture = result.content
        drawn = Image.open(words.text.rpartition("Picture: ")[2])
        inline = Image.open(BytesIO(b64decode(picture.data)))
        assert (inline.size, inline.get_format_mimetype()) == (drawn.size, picture.mime_type)
        assert result.structured_content is None

        for values, flags in (({"of": "chair"}, ["--of", "chair"]), ({}, [])):
            result, typed = run(client.call_tool, "size", values), ("size", *flags, "--scene", "my room")
            assert result.is_error and result.content[0].text == theo(*typed).stderr.strip()
            assert result.structured_content == json.loads(theo(*typed, "--json").stdout)
        for name, values in (("ask", {}), ("room", {"scene": "other"}), ("size", {"of": ["tv", "--scene", "other"]})):
            assert run(client.call_tool, name, values).is_error
    assert not (theo.folder / "other").exists()


def test_an_older_client_gets_photos_without_their_metadata(theo):
    folder = write_photos(theo.folder / "photos")
    (folder / "0.jpg").rename(folder / os.fsdecode(b"caf\xe9.jpg"))
    theo.environment |= {"THEO_RESIDENT": "0", "HF_HUB_OFFLINE": "1"}
    with served(theo, "--json", mode="legacy") as (client, run):
        built = run(client.call_tool, "recon", {"inputs": ["photos"], "backend": "sfm"})
        shown = run(client.call_tool, "frames", {"view": [0]})
    assert json.loads(built.content[0].text)["rows"][0]["width"] == 96
    picture = b64decode(shown.content[1].data)
    assert not Image.open(BytesIO(picture)).getexif()
    assert SECRET.encode() not in picture + (built.model_dump_json() + shown.model_dump_json()).encode()
