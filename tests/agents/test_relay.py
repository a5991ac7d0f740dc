"""The relay against a stand-in for a coding agent, and the protocols' edges."""

import json
import sys

import pytest
from agents.fakes import KEY, says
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


def test_it_passes_on_requests_to_the_chosen_model_and_nothing_else(play, sandbox, monkeypatch, tmp_path):
    (program := tmp_path / "agent").write_text(f"#!{sys.executable}\n{AGENT}")
    program.chmod(0o755)
    monkeypatch.setenv("THEO_CLAUDE", str(program))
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
