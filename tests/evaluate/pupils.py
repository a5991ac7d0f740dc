"""A scripted model that knows its answers by the question, and small files of questions for it."""

import io
import json
import re
from contextlib import contextmanager

from agents.fakes import calls, model_server, says
from PIL import Image


def picture(shade, kind="PNG"):
    Image.new("RGB", (64, 48), (shade % 256, shade // 256 * 40, 90)).save(content := io.BytesIO(), kind)
    return content.getvalue()


def question_in(request):
    parts = request["messages"][1]["content"]
    return next(part["text"] for part in parts if part.get("text", "").startswith("Question: "))[10:]


def number_in(request):
    return int(re.search(r"Riddle (\d+)", question_in(request))[1])


def reply(request, words):
    return calls(("answer", {"value": words})) if request.get("tools") else says(words)


@contextmanager
def pupil(answer):
    """`answer` takes a request, and gives words, or an entry for `model_server`. Yields flags and the requests."""

    def respond(request):
        return reply(request, said) if isinstance(said := answer(request), str) else said

    with model_server(respond) as (url, requests):
        yield ["--model", "scripted", "--base-url", url], requests


def riddles(folder, count, scenes=2):
    """The key is always A."""
    for scene in range(scenes):
        (folder / f"left_{scene}.png").write_bytes(picture(scene))
    rows = (
        {
            "id": f"q{number}",
            "question": f"Riddle {number}?",
            "options": ["this", "that"],
            "answer": "A",
            "inputs": [f"left_{number % scenes}.png"],
            "category": "odd" if number % 2 else "even",
        }
        for number in range(count)
    )
    return write_lines(folder / "riddles.jsonl", rows)


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
