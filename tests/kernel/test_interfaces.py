"""Reading a reply as a cell, and the instruction. No kernel is started."""

import ast
import inspect
import json

import pytest

from theodolite import Scene
from theodolite.agents.harnesses.kernel.interfaces import json_call, python_block
from theodolite.agents.harnesses.kernel.offer import Offer
from theodolite.errors import InputError


@pytest.mark.parametrize(
    "reply",
    [
        "```python\nif a:\n    b\n```",
        "So:\r\n```Python \r\nif a:\r\n    b\r\n```\r\nDone.",
        "1. Run\n   ```py\n   if a:\n       b\n   ```",
        "Here: ```python\nif a:\n    b```",
        "```\nif a:\n    b\n```",
        "<think>\n```python\ndraft\n```\n</think>\n```python\nif a:\n    b\n```\n```text\n3\n```",
    ],
)
def test_the_block_is_found_however_it_is_set(reply):
    assert python_block(reply, 1) == "if a:\n    b"


@pytest.mark.parametrize("reply", ["", "B", "```python\nx = 1", "```python\n\n```", "```python\na\n```\n" * 2])
def test_no_block_or_several_run_nothing(reply):
    with pytest.raises(InputError, match="nothing was run"):
        python_block(reply, 1)


def test_a_call_keeps_text_as_text_and_follows_references():
    args = {"a": "$result_1[0].box", "b": ["$frames[2]", None, True], "c": "'); print('é $5"}
    code = json_call(f"So ```json\n{json.dumps({'args': args, 'tool': 'vlm.ask'})}\n```", 4)
    assert ast.unparse(ast.parse(code)) == (
        "result_4 = vlm.ask(**{'a': result_1[0].box, 'b': [frames[2], None, True], 'c': \"'); print('é $5\"})\nresult_4"
    )


@pytest.mark.parametrize(
    "told",
    [
        {"tool": "print", "args": {}},
        {"tool": "np.add", "args": {}},
        {"tool": "tools._link", "args": {}},
        {"tool": "show\n", "args": {}},
        {"tool": "show", "args": [1]},
        {"tool": "show", "args": {"picture": "$result_1 * 2"}},
        {"tool": "show", "args": {"picture": "$result_1.mean()"}},
        {"tool": "show", "args": {"picture": "$result_1.__class__"}},
        {"action": "show"},
    ],
)
def test_a_call_cannot_be_code(told):
    with pytest.raises(InputError):
        json_call(json.dumps(told), 1)


def test_the_instruction_teaches_only_what_is_offered():
    whole, baseline = Offer((), True).manual(), Offer((), False).manual()
    assert "scene.distance(a='sofa', b=['tv', 'chair'])" in whole and "scene.answer" not in whole
    assert "`tools.track_box(frame, box)`" in baseline and "scene." not in baseline.replace("of the scene", "")
    unaided = Offer(("model-perception",), True).manual()
    assert not any(name in unaided for name in ("segment_box", "track_points", "vlm.locate", "scene.drop"))
    assert "tools." not in Offer(("tools",), True).manual()
    for line in (line for line in whole.splitlines() if line.startswith("scene.")):
        example = ast.parse(line).body[0].value
        inspect.signature(getattr(Scene, example.func.attr)).bind(
            0, *example.args, **{k.arg: 0 for k in example.keywords}
        )
