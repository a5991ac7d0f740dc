"""A toolkit with fixed readings, and a model server that plays back a script."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agents.protocols import RUN, VIEW, spoken

from theodolite.errors import InputError
from theodolite.toolkit.reading import Reading

KEY = "dummy-key-0123456789"
QUESTION = "How far is the sofa from the tv, in cm?"
HOW_HIGH = "How high is the top of the TV, in cm?"  # 180, in the scene of toolkit/stage.py
SIZES = {
    "sofa": {"length_m": 2.0, "width_m": 0.9, "height_m": 0.8, "longest_m": 2.0},
    "tv": {"length_m": 1.2, "width_m": 0.1, "height_m": 0.7, "longest_m": 1.2},
    "table": {"length_m": 1.5, "width_m": 0.85, "height_m": 0.72, "longest_m": 1.5},
    "lamp": {"length_m": 0.4, "width_m": 0.3, "height_m": 1.6, "longest_m": 1.6},
}
BOTTOMS = {"tv": 1.0}
GAPS = {"sofa": 2.4, "tv": 2.5, "table": 0.6, "lamp": 3.0, "chair": 1.0}
FIRST_FRAMES = {"sofa": 5, "tv": 0, "table": 9, "lamp": 2}
SIDE = {
    "angle_deg": -120.0,
    "left_or_right": "left",
    "three_way": "left",
    "quadrant": "back-left",
    "direction": "back-left",
    "front_or_behind": "behind",
    "above_or_below": "above",
}
ROOM = {"area_m2": 20.0, "length_m": 5.0, "width_m": 4.0, "ceiling_m": 2.6}


class FakeToolkit:
    """`changes` maps a label to fields that replace its own; `failures` a command to errors raised in turn."""

    def __init__(self, folder, changes=None, failures=None):
        self.folder, self.changes, self.failures = folder, changes or {}, failures or {}
        self.calls = []

    def __call__(self, argv):
        self.calls.append(list(argv))
        command = argv[0]
        if self.failures.get(command):
            raise self.failures[command].pop(0)
        reading = Reading(f"The {command} reading.", command=command, id=f"r{len(self.calls)}")
        targets = [argv[i + 1] for i, word in enumerate(argv) if word in ("--of", "--b")]
        if command in ("frames", "bev"):
            views = [argv[i + 1] for i, word in enumerate(argv) if word == "--view"]
            reading.images = [self.picture(f"{command}{view}") for view in views or [""]]
            reading.about = {"key_frames": [7, 2, 5, 0, 9]}
        elif command == "room":
            reading.rows = [ROOM | self.changes.get("room", {})]
        elif "--each" in argv:
            reading.rows = [{"of": f"chair_{n}", "gap_m": gap} for n, gap in ((2, 1.0), (1, 1.5), (3, 2.0))]
        else:
            reading.rows = [self.row(command, target.lower().split()[-1]) for target in targets]
        return reading

    def picture(self, name):
        path = self.folder / f"{name}.png"
        path.write_bytes(f"picture of {name}".encode())
        return str(path)

    def row(self, command, label):
        if command == "count":
            return {"of": label, "count": 0 if label == "piano" else 3}
        if label not in GAPS:
            raise InputError("unknown_name", f"There is no {label}.", "theo list-instance")
        size, bottom = SIZES.get(label, SIZES["table"]), BOTTOMS.get(label, 0.0)
        height = size["height_m"]
        fields = {
            "size": size,
            "elevation": {"top_m": bottom + height, "centre_m": bottom + height / 2, "bottom_m": bottom},
            "distance": {"gap_m": GAPS[label], "centre_m": GAPS[label] + (1.0 if label == "sofa" else 0.6)},
            "order": {"first_frame": FIRST_FRAMES.get(label)},
            "side": SIDE,
        }[command]
        return {"of": f"{label}_1", **fields, **self.changes.get(label, {})}


def says(text):
    return {"role": "assistant", "content": text}


def calls(*named_arguments, **extra):
    """A reply that calls tools, each given as (name, arguments)."""
    tool_calls = [
        {
            "id": f"call-{name}-{number}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
            **extra,
        }
        for number, (name, arguments) in enumerate(named_arguments)
    ]
    return {"role": "assistant", "content": None, "tool_calls": tool_calls}


def runs(command):
    """A call of the agent's shell, whatever that is called."""
    return calls((RUN, command))


def views(path=""):
    """A look at a picture; by default at the last that `theo` drew."""
    return calls((VIEW, path))


def cut_off(text):
    return says(text) | {"cut_off": True}


@contextmanager
def model_server(*script):
    """Serves each entry in turn, the last for ever, in the protocol asked for. Yields its URL and requests.

    An entry is a message, (status, body), or a function from the request to one of those.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            told = {"path": self.path, "authorization": self.headers["Authorization"]}
            requests.append(request | told | {"x-api-key": self.headers["x-api-key"]})
            entry = script[min(len(requests), len(script)) - 1]
            entry = entry(requests[-1]) if callable(entry) else entry
            status, body = (200, spoken(entry, requests[-1], len(requests))) if isinstance(entry, dict) else entry
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
            thread.join()
