"""The relay against a stand-in for a coding agent, and the protocols' edges."""

import json
import sys
import time

import pytest
from agents.fakes import KEY, FakeToolkit, says
from agents.protocols import spoken

from theodolite.agents.model.messages import MESSAGES
from theodolite.agents.model.responses import RESPONSES

AGENT = """\
import json, os, subprocess, urllib.error, urllib.request

def status(path, request, key=os.environ["ANTHROPIC_API_KEY"]):
    sent = urllib.request.Request(os.environ["ANTHROPIC_BASE_URL"] + path, json.dumps(request).encode())
    sent.add_header("x-api-key", key)
    try:
        return urllib.request.urlopen(sent).status
    except urllib.error.HTTPError as error:
        return error.code

plain = {"model": "a dearer one", "messages": [{"role": "user", "content": "Hello"}]}
linked = {"type": "image", "source": {"type": "url", "url": os.environ["ANTHROPIC_BASE_URL"] + "/a.png"}}
statuses = [
    status("/v1/files", plain),
    status("/v1/messages", plain, key="another"),
    status("/v1/messages", ["no request"]),
    status("/v1/messages", plain | {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
    status("/v1/messages", {"messages": [{"role": "user", "content": [linked]}]}),
    status("/v1/messages?beta=true", plain),
]
subprocess.run(["theo", "answer", "got " + " ".join(map(str, statuses))])
"""

IMPATIENT = """\
import http.client, json, os, subprocess, time

subprocess.Popen(["theo", "room"])
while not os.path.exists("busy"):
    time.sleep(0.01)
relay = http.client.HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://"))
request = json.dumps({"messages": [{"role": "user", "content": "x" * 20_000_000}]})
relay.request("POST", "/v1/messages", request, {"x-api-key": os.environ["ANTHROPIC_API_KEY"]})
open("sent", "w").close()
subprocess.run(["theo", "answer", str(relay.getresponse().status)])
"""


@pytest.fixture
def stand_in(sandbox, monkeypatch, tmp_path):
    def install(source):
        (program := tmp_path / "agent").write_text(f"#!{sys.executable}\n{source}")
        program.chmod(0o755)
        monkeypatch.setenv("THEO_CLAUDE", str(program))

    return install


def test_it_passes_on_requests_to_the_chosen_model_and_nothing_else(play, stand_in):
    stand_in(AGENT)
    outcome, (request,) = play(says("Hello"), harness="claude", question="What was there?")
    assert outcome.answer == "got 404 401 400 400 400 200"
    assert (request["model"], request["path"], request["x-api-key"]) == ("scripted", "/v1/messages", KEY)


@pytest.mark.parametrize("dialect", [RESPONSES, MESSAGES])
def test_a_stream_reads_as_the_whole_reply_does_unless_it_breaks(dialect):
    whole, stream = (spoken(says("Déjà\u2028vu"), {"path": dialect.path, "stream": on}, 1) for on in (False, True))
    for body in (whole, json.dumps(json.loads(whole), indent=1), stream, stream.replace("\n", "\r\n"), stream.strip()):
        reply = dialect.read(body)
        assert (reply.text, reply.cut_off) == ("Déjà\u2028vu", False)
        assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens) == (100, 40, 10)
    assert dialect.read(stream[: len(stream) * 3 // 5]).cut_off


def test_a_large_request_is_taken_in_while_the_toolkit_is_busy(play, stand_in, tmp_path):
    """Codex goes on to the model while a search runs, and gives up if it cannot finish sending."""
    stand_in(IMPATIENT)
    fake, folder = FakeToolkit(tmp_path), tmp_path / "run/workspace"

    def toolkit(argv):
        if argv[0] == "room":
            (folder / "busy").touch()
            deadline = time.monotonic() + 60
            while not (folder / "sent").exists():
                assert time.monotonic() < deadline, "the request was not read"
                time.sleep(0.01)
        return fake(argv)

    outcome, requests = play(says("Hello"), harness="claude", toolkit=toolkit)
    assert (outcome.answer, len(requests)) == (200, 1)
