import pytest
from agents.fakes import HOW_HIGH, KEY, QUESTION, FakeToolkit, model_server
from toolkit import stage

from theodolite.agents.episode import Settings, ask
from theodolite.agents.sandbox import bubblewrap
from theodolite.errors import TheoError


@pytest.fixture(autouse=True)
def nothing_of_the_developers(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("THEO_OPENHANDS", "THEO_CODEX", "THEO_CLAUDE"):
        monkeypatch.setenv(name, "not-installed")


@pytest.fixture
def sandbox():
    if obstacle := bubblewrap.obstacle():
        pytest.skip(f"{obstacle.message} {obstacle.hint}")


@pytest.fixture
def scene(tmp_path):
    return stage.scanned(tmp_path / "scene")


@pytest.fixture
def play(tmp_path):
    """Runs an episode on a script. Gives its outcome or its error, and the requests that the server got."""

    def run(*script, question=QUESTION, toolkit=None, key=KEY, **more):
        with model_server(*script) as (url, requests):
            settings = Settings(model="scripted", base_url=url, api_key=key, **more)
            toolkit = toolkit or FakeToolkit(tmp_path)
            try:
                return ask(question, toolkit, settings, tmp_path / "run", scene=tmp_path / "scene"), requests
            except TheoError as error:
                return error, requests

    return run


@pytest.fixture
def play_real(play, scene):
    """The same with the toolkit itself."""
    return lambda *script, question=HOW_HIGH, **more: play(*script, question=question, toolkit=scene.run, **more)
