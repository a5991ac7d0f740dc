"""A real vision model, served here by `transformers serve`. It is far too small to call tools, or to measure."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import closing

import pytest
from PIL import Image, ImageDraw

from theodolite import Scene

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
SERVING = ("accelerate", "fastapi", "num2words", "python-multipart", "uvicorn")

pytestmark = [pytest.mark.slow, pytest.mark.models]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The model's name there, and the server's URL."""
    for package in SERVING:
        pytest.importorskip(package.replace("-", "_"), reason=f"To serve the model: pip install {' '.join(SERVING)}")
    from huggingface_hub import snapshot_download

    # Cutting each picture into tiles would make a reply ten times slower.
    folder = tmp_path_factory.mktemp("model")
    for file in os.scandir(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "*.safetensors"])):
        if file.name == "preprocessor_config.json":
            with open(file) as stock:
                (folder / file.name).write_text(json.dumps(json.load(stock) | {"do_image_splitting": False}))
        else:
            (folder / file.name).symlink_to(file.path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(folder), "--device", "cpu"]
    serve += ["--dtype", "float32", "--host", address[0], "--port", str(address[1])]
    with subprocess.Popen(serve, env=os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}) as server:
        try:
            _wait_for(address, server)
            yield str(folder), f"http://{address[0]}:{address[1]}/v1"
        finally:
            server.kill()


def _wait_for(address, server):
    deadline = time.monotonic() + 300
    while server.poll() is None and time.monotonic() < deadline:
        with closing(socket.socket()) as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.5)
    pytest.fail("The model's server did not start.")


@pytest.mark.parametrize("colour", ["red", "green", "blue"])
def test_its_answer_follows_the_picture(served, tmp_path, colour):
    picture = Image.new("RGB", (512, 512), "white")
    ImageDraw.Draw(picture).ellipse((96, 96, 416, 416), colour)
    picture.save(tmp_path / "photo.png")
    (scene := Scene(tmp_path / "scene")).recon(tmp_path / "photo.png", backend="sfm")
    question = "What colour is the circle?"  # given options, it takes the last whatever it sees
    outcome = scene.ask(question, model=served[0], base_url=served[1], without="tools")
    print([step["text"] for step in json.loads(outcome.trajectory.read_text())["steps"] if step["kind"] == "model"])
    assert outcome.answer.lower() == colour
    assert outcome.usage.input_tokens > 64  # what one picture takes
