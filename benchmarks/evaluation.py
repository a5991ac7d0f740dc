"""The cost of `theo eval` itself, and how often its intervals hold the truth.

python benchmarks/evaluation.py overhead [--items 100 1000] [FLAGS OF EVAL]
python benchmarks/evaluation.py coverage
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from PIL import Image

from theodolite.evaluate.averages import estimate
from theodolite.synthetic.render import render
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import scan_camera

SCENES = 10


class Instant(BaseHTTPRequestHandler):
    def do_POST(self):
        has_tools = b'"tools"' in self.rfile.read(int(self.headers["Content-Length"]))
        call = {"id": "1", "type": "function", "function": {"name": "answer", "arguments": '{"value": "A"}'}}
        message = {"role": "assistant", "content": "Answer: A", "tool_calls": [call] * has_tools}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_):
        pass


def overhead(counts, flags):
    """Whole runs of the command, start-up included, on pairs of 640 x 480 photos whose scenes are already built."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Instant)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as name:
        folder, room = Path(name), demo_room()
        for number, pose in enumerate(room.cameras[: SCENES + 1]):
            Image.fromarray(render(room, pose, scan_camera(640)).colour).save(folder / f"{number}.jpg", quality=90)

        def run(count):
            row = {"question": "Which is nearer?", "options": ["the sofa", "the TV"], "answer": "A"}
            pairs = ([f"{number % SCENES}.jpg", f"{number % SCENES + 1}.jpg"] for number in range(count))
            (folder / "q.jsonl").write_text("\n".join(json.dumps(row | {"inputs": pair}) for pair in pairs))
            argv = [sys.executable, "-m", "theodolite", "eval", "q.jsonl", "--out", f"run{count}", "--json", *flags]
            argv += ["--patience", "0"]
            argv += [
                "--backend",
                "sfm",
                "--model",
                "instant",
                "--base-url",
                f"http://127.0.0.1:{server.server_port}/v1",
            ]
            environment = os.environ | {"THEO_CACHE": str(folder / "cache"), "HF_HUB_OFFLINE": "1"}
            started, before = time.monotonic(), cpu_seconds()
            told = subprocess.run(argv, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout
            assert json.loads(told)["n"] == count
            size = sum(path.lstat().st_size for path in (folder / f"run{count}").rglob("*"))
            return (cpu_seconds() - before) / count, (time.monotonic() - started) / count, size / count / 1e6

        run(SCENES)
        for count in counts:
            print(
                f"{count:5} items: " + "{:.3f} CPU s, {:.3f} s and {:.2f} MB an episode".format(*run(count)), flush=True
            )


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def coverage(trials=400):
    """Each scene has its own chance of a right answer, drawn from Beta(3, 2), so the true score is 60."""
    draw = np.random.default_rng(0)
    for scenes, each in ((10, 1), (30, 1), (200, 1), (5, 20), (20, 10), (100, 10)):
        items = [{"task": "", "category": "", "scene": str(scene)} for scene in range(scenes) for _ in range(each)]
        held = 0
        for _ in range(trials):
            low, high = estimate(
                items, 100.0 * (draw.random(len(items)) < draw.beta(3, 2, scenes).repeat(each))
            ).interval
            held += low <= 60 <= high
        print(f"{scenes:3} scenes of {each:2} questions: {held / trials:.0%} of {trials} intervals hold the truth")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["overhead", "coverage"])
    parser.add_argument("--items", type=int, nargs="+", default=[100, 1000])
    asked, for_eval = parser.parse_known_args()
    overhead(asked.items, for_eval) if asked.what == "overhead" else coverage()
