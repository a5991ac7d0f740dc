"""What the model is told of a cell, and what a cell cannot do. All that a cell aims at is made here."""

import socket
from io import BytesIO

import psutil
import pytest
from agents.fakes import KEY
from agents.protocols import pictures_in
from PIL import Image

from kernel.scripts import play
from theodolite.errors import TheoError

DONE = "ReturnAnswer(180)"


def test_feedback_has_the_output_the_variables_and_a_short_error(scene):
    failing = "kept = 5\ndef solve(m):\n    return np.linalg.inv(m)\nsolve(np.zeros((2, 2)))\nlost = 6"
    played = play(
        scene,
        "a, b, c = np.zeros((30, 4)), [1, 2], 'x'\nprint('hello')\nlen(frames)",
        "a[7, 1] = 1\nb.append(3)",
        failing,
        "print(kept, 'lost' in dir())",
        "x = (1 +",
        "for i in range(20_000): print(i)",
        "big = np.zeros(20_000_000)",
        "show(frames[:2], 'two')\nshow(np.full((4, 6), np.nan))\nplt.plot([1, 2])\nplt.show()",
        "show([frames[0]] * 11)",
        "ReturnAnswer(float('nan'))",
        "input()",
        "raise SystemExit",
        "ReturnAnswer(np.float32(0)); print('after')",
        kernel_gb=1,
    )
    made, changed, failed, survived, unread, long, large, _, many, nan, asks, exits, answered = played.told
    assert made.splitlines() == [
        *("The cell ran.", "Output:", "hello", "6", "Variables:"),
        *("a = float64 array (30, 4)", "b = list of 2: [1, 2]", "c = 'x'"),
    ]
    assert changed.splitlines()[2:] == ["a (changed) = float64 array (30, 4)", "b (changed) = list of 3: [1, 2, 3]"]
    assert failed.splitlines()[1:4] == [
        *("Line 4: solve(np.zeros((2, 2)))", "Line 3 in solve: return np.linalg.inv(m)"),
        "LinAlgError: Singular matrix",
    ]
    assert "kept = 5" in failed and "5 False" in survived and "No line was run" in unread
    assert len(long) < 4200 and "\n0\n1\n" in long and "\n19999" in long and "left out" in long
    assert "Warning: big takes 160 MB" in large and "Not shown: 3." in many
    shown = [Image.open(BytesIO(content)).size for content in pictures_in(played.requests[8]["messages"][-1])]
    assert len(shown) == 4 and shown[:3] == [(160, 120), (160, 120), (6, 4)]
    assert "not nan" in nan and "failed" in asks and "SystemExit" in exits
    assert (played.outcome.answer, played.record["stopped"], answered) == (0, None, "The cell ran.")
    assert played.outcome.report.read_text().count("A picture that the cell showed") == 12


def test_a_long_cell_is_interrupted_and_the_variables_survive(scene):
    played = play(
        scene, "a = 1", "b = 2\nwhile True: pass", "raise ValueError('timed out')", "a + b", DONE, cell_seconds=1
    )
    assert [cell["status"] for cell in played.cells] == ["ok", "interrupted", "error", "ok", "ok"]
    assert "the limit is 1 s" in played.told[1] and "Line 2: while True" in played.told[1]
    assert played.told[3].endswith("Output:\n3")


TOGETHER = """import subprocess, time
hog = 'import time; x = b"x" * 300_000_000; time.sleep(60)'
[subprocess.Popen(['python', '-c', hog]) for _ in range(3)]
time.sleep(60)"""


@pytest.mark.parametrize(
    ("code", "status", "words"),
    [
        ("hoard = []\nwhile True: hoard.append(bytearray(2000))", "memory", "ran out of memory (the limit is 0.6 GB)"),
        ("import ctypes; ctypes.string_at(0)", "died", "The kernel died"),
        pytest.param(TOGETHER, "memory", "ran out of memory", marks=pytest.mark.slow),
        pytest.param("np.ones(10**10)", "memory", "Unable to allocate", marks=pytest.mark.slow),
        pytest.param(
            "import signal; signal.signal(2, signal.SIG_IGN)\nwhile 1: pass",
            "stuck",
            "could not be",
            marks=pytest.mark.slow,
        ),
    ],
    ids=["memory", "crash", "children", "one array", "stuck"],
)
def test_a_lost_kernel_is_replaced_and_the_model_is_told(scene, code, status, words):
    before = set(psutil.Process().children(recursive=True))
    limits = {"kernel_gb": 0.6, "cell_seconds": 1 if status == "stuck" else 60}
    played = play(scene, "a = 1", code, "'a' in dir(), len(scene.size(of='tv').rows)", DONE, **limits)
    assert played.cells[1]["status"] == status and words in played.told[1] and "fresh one" in played.told[1]
    assert played.told[2].endswith("(False, 1)") and played.outcome.answer == 180
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.slow
def test_a_flood_of_output_loses_no_variable(scene):
    played = play(scene, "a = 1", "print('x' * 10**8)", "while True: print('x' * 500)", "a", DONE, cell_seconds=3)
    assert "left out" in played.told[1] and max(map(len, played.told)) < 4500
    assert played.told[3].endswith("Output:\n1")


def test_nothing_carries_over_and_nothing_outside_can_be_reached(scene, tmp_path, monkeypatch):
    monkeypatch.setenv("THEO_API_KEY", KEY)
    (answers := tmp_path / "answers.txt").write_text("zebra")
    leave = "secret = np.left = 1\nfor place in ('note', '/tmp/note', '/episode/home/note'): open(place, 'w').close()\n"
    first = play(scene, leave + DONE)
    places = [answers, first.outcome.trajectory, scene.folder / "scene.json", __file__, "../trajectory.json"]
    with socket.create_server(("127.0.0.1", 0)) as server:
        played = play(
            scene,
            "import glob, os\nleft = glob.glob('/episode/*/note') + glob.glob('/tmp/note')\n"
            "print(('secret' in dir(), hasattr(np, 'left'), left))",
            "print([open(path).read() for path in ('/proc/self/environ', '/proc/self/cmdline')])",
            f"import socket; socket.create_connection({server.getsockname()})",
            f"scene.run(['import', {str(answers)!r}])",
            f"os.symlink({str(answers)!r}, 'link'); np.loadtxt('link')",
            *(f"open({str(place)!r}).read()" for place in places),
            DONE,
        )
    carried, own, network, imported, linked, *reads, _ = played.told
    assert first.cells[0]["status"] == "ok" and "(False, False, [])" in carried
    assert "HOME=" in own and "left out" not in own and KEY not in own and "ConnectionRefusedError" in network
    assert "no command 'import'" in imported and all("FileNotFoundError" in told for told in [linked, *reads])
    assert played.record["confined"] is True


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"interface": "shell"}, "bad_arguments"),
        ({"interface": "single-pass", "reflect": True}, "bad_arguments"),
        ({"kernel_gb": 0.1}, "bad_arguments"),
        ({"cell_seconds": float("nan")}, "bad_arguments"),
        ({"max_tool_calls": 0}, "bad_arguments"),
        ({"harness": "builtin", "plan": True}, "bad_arguments"),
    ],
)
def test_settings_that_cannot_be_honoured_are_refused(scene, settings, code):
    with pytest.raises(TheoError) as caught:
        scene.ask("How far?", model="m", base_url="http://unused.invalid/v1", **{"harness": "kernel"} | settings)
    assert caught.value.code == code and caught.value.hint
