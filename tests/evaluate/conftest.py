import json

import pytest

from theodolite.cli.client import main
from theodolite.evaluate import worker


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(worker, "FIRST_WAIT_S", 0.01)


@pytest.fixture
def theo(capsys):
    """Gives what --json prints, with the exit status as `exit`."""

    def run(*argv):
        status = main([*map(str, argv), "--json"])
        return json.loads(capsys.readouterr().out) | {"exit": status}

    return run
