"""Each interface on a rendered room, with the renderer's masks; and scenes with several groups or no scale."""

import re
from dataclasses import replace

import numpy as np
import pytest
from agents.protocols import pictures_in, text_in
from motion import scanned
from toolkit import stage

from kernel.scripts import call, play
from theodolite.scene.state import Scale, World
from theodolite.synthetic import furniture
from theodolite.synthetic.model import Room, place
from theodolite.synthetic.moves import slide
from theodolite.synthetic.shell import shell
from theodolite.synthetic.walk import held

QUESTION = "How high is the top of the sofa?"


def sofa(oracle):
    """Its number, a frame and a box in that, and its top."""
    number = [thing.label for thing in oracle.room.things].index("sofa")
    frame, box = oracle.box(number)[1:].split(":")
    thing = oracle.room.things[number]
    return number, int(frame), box, thing.centre[2] + thing.size[2] / 2


def test_code_on_the_published_baseline(room):
    scene, oracle = room
    (number, frame, box, top), before = sofa(oracle), stage.state_of(scene)
    played = play(
        scene,
        f"world = tools.reconstruct()\nmask = tools.segment_box({frame}, {box!r})\nshow(mask)",
        "inner = np.argwhere(mask.array)[mask.area // 2, ::-1]\n"
        f"others = tools.segment_text({frame}, 'sofa')[0], tools.segment_points({frame}, inner)\n"
        "assert all(mask.iou(other) > 0.9 for other in others)",
        f"x, y = map(int, mask.centre)\npoint = world.points({frame})[y, x]\n"
        f"assert np.allclose(world.project(point, {frame}), (x, y), atol=0.01)\n"
        f"assert np.isclose(geometry.to_camera(world.pose({frame}), point)[2], world.depth({frame})[y, x])",
        f"track = tools.track_box({frame}, mask.box)\nworld.map([track], facing={frame})\n"
        "np.savez('masks', **{str(n): mask.array for n, mask in track.items()})\nprint(len(track.carried))",
        "mask & next(other for other in track.values() if other.frame != mask.frame)",
        f"tools.segment_box({frame}, (0.1, 0.2, 0.5, 0.6))",
        "tools._link('scene', argv=['room'])",
        "ReturnAnswer(geometry.box(world.points_of(track)).top)",
        question=QUESTION,
        no_readouts=True,
    )
    assert [cell["status"] for cell in played.cells] == [*["ok"] * 4, *["error"] * 3, "ok"], played.told
    assert played.outcome.answer == pytest.approx(top, abs=0.03)
    assert "cannot be laid over" in played.told[4] and "looks like shares" in played.told[5]
    assert "switched off" in played.told[6] and "scene.size" not in text_in(played.requests[0])
    assert [len(cell["pictures"]) for cell in played.cells[:4]] == [1, 0, 0, 1]
    assert int(re.search(r"Output:\n(\d+)", played.told[3])[1]) > 0
    masks = np.load(played.outcome.trajectory.with_name("workspace") / "masks.npz")
    pairs = np.array([(masks[name], oracle.ids[int(name)] == number) for name in masks])
    assert pairs.all(axis=1).sum() > 0.85 * pairs.any(axis=1).sum()
    after = stage.state_of(scene)
    assert (after.instances, after.searched, after.last_number) == ((), before.searched, before.last_number)


def test_single_pass_with_the_scene(room):
    scene, oracle = room
    program = """reading = scene.elevation(of='sofa')
own = geometry.box(tools.reconstruct().points_of(tools.track_text('sofa')[0])).top
scene.bev()
assert abs(own - reading.rows[0]['top_m']) < 0.03
ReturnAnswer(reading.rows[0]['top_m'], reading)"""
    played = play(scene, program, question=QUESTION, interface="single-pass")
    assert played.outcome.answer == pytest.approx(sofa(oracle)[3], abs=0.03)
    assert (len(played.requests), played.record["limits"]["steps"], len(played.cells[0]["pictures"])) == (1, 1, 1)
    assert played.record["rests_on"] and [one.name for one in stage.state_of(scene).instances] == ["sofa_1"]


def test_react_even_with_no_memory(room):
    scene, oracle = room
    _, frame, box, top = sofa(oracle)
    played = play(
        scene,
        call("tools.reconstruct"),
        call("tools.segment_box", frame=frame, box=box),
        call("show", picture="$result_2"),
        call("result_1.points_of", thing="$result_2"),
        call("geometry.box", points="$result_4"),
        call("ReturnAnswer", value="$result_5.top"),
        question=QUESTION,
        interface="react",
        without="memory",
    )
    assert played.outcome.answer == pytest.approx(top, abs=0.03) and played.record["stopped"] is None
    assert len(pictures_in(played.requests[3]["messages"][-1])) == 1


@pytest.mark.slow
def test_a_thing_that_moves_is_tracked_and_has_no_one_place(tmp_path):
    chair = place("chair", furniture.chair(0.5, 0.9, (90, 60, 40), (160, 60, 50)), (1.4, 2.8, 0), 270)
    cameras = [held((1.8 + 0.1 * number, 0.3, 1.5), 90, 22, 0) for number in range(6)]
    empty = shell((4, 4), 2.5, (220, 220, 210), (190, 170, 130))
    move = slide(Room((4, 4), 2.5, [chair], cameras, empty), 0, np.array([1.0, 0, 0]), 0, 2, 3)
    scene, oracle = scanned(move, tmp_path, width=240)
    frame, box = oracle.box(move.thing)[1:].split(":")
    shift = """centres = [geometry.box(world.points_of(mask)).centre[:2] for mask in track.values()]
ReturnAnswer(np.linalg.norm(centres - centres[0], axis=1).max())"""
    tracked = f"world, track = tools.reconstruct(), tools.track_box({frame}, {box!r})\nworld.map(track)"
    with oracle.installed():
        played = play(scene, tracked, "world.points_of(track)", shift, question="How far did it move?")
    assert "moving)" in played.told[0] and played.cells[0]["pictures"] and "no one place" in played.told[1]
    assert played.outcome.answer == pytest.approx(1.0, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("without", "code", "refusal"),
    [
        ("tools", "tools.reconstruct()", "NameError"),
        ("model-perception", "tools.segment_points(0, (80, 60))", "Pointing is switched off"),
        ("model-perception", "vlm.locate(0, 'tv')", "switched off"),
    ],
)
def test_a_part_that_is_switched_off_is_refused(scene, without, code, refusal):
    played = play(scene, code, "ReturnAnswer(len(frames))", without=without)
    assert refusal in played.told[0] and played.outcome.answer == 6


@pytest.mark.slow
def test_depth_that_is_coarser_than_the_colour_comes_on_the_frames_pixels(scene):
    def enlarged(draft):
        camera = stage.CAMERA.resized(2000, 1500)
        large = stage.grey_frame(draft, 0, camera)
        first = replace(draft.state.frames[0], image=large.image, width=2000, height=1500, camera=camera)
        return replace(draft.state, frames=(first, *draft.state.frames[1:]))

    program = """world = tools.reconstruct()
x, y = world.project((0.5, -0.4, 0.4), 0).round().astype(int)  # on the front of the sofa
assert frames[0].size == (1600, 1200) == world.depth(0).shape[::-1]
ReturnAnswer(geometry.distance(world.points(0)[y, x], (0.5, -0.4, 0.4)))"""
    played = play(stage.change(scene.folder, enlarged), program, interface="single-pass")
    assert played.cells[0]["status"] == "ok" and played.outcome.answer < 0.005


def test_two_groups_are_never_one_world_and_bare_units_never_metres(scene):
    def split(draft):
        *first, fourth, fifth = draft.state.frames
        unplaced = replace(fifth, group=None, world_from_camera=None, depth=None)
        other = World(1, ground=replace(draft.state.ground, floor="unknown"), scale=Scale())
        return replace(draft.state, frames=(*first, replace(fourth, group=1), unplaced), other_worlds=(other,))

    played = play(
        stage.change(scene.folder, split),
        "tools.reconstruct()",
        "tools.reconstruct(5)",
        "first = tools.reconstruct(0)\nprint(first.unit, first.frames, first.depth(0)[0, 80])",
        "first.points(4)",
        "tools.reconstruct(4).unit, metadata['groups'][1], metadata['unplaced']",
        "ReturnAnswer(180)",
    )
    several, unplaced, first, across, second, _ = played.told
    opening = text_in(played.requests[0]["messages"][1])
    assert all(words in opening for words in ("2 groups", "f4: NO SCALE", "NOT the floor", "no pose or depth: f5"))
    assert "tools.reconstruct(0) for f0-3; tools.reconstruct(4) for f4" in several and "Nothing ties" in unplaced
    assert "m [0, 1, 2, 3]" in first and "not in this world" in across
    assert "('unknown unit', {'frames': [4], 'unit': 'unknown unit'}, [5])" in second and "not metres" in second
    assert any("no scale" in warning for warning in played.outcome.warnings)
