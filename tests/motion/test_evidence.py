"""What must not pass for motion, and what the views cannot tell."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from motion import scanned
from pytest import approx

from theodolite import EvidenceError
from theodolite.geometry.poses import rigid
from theodolite.perception.motion import video
from theodolite.scene.doubt import Trust
from theodolite.synthetic.moves import slide


def tag(scene, oracle, thing=1):
    return scene.segment(name="it", box=oracle.box(thing, 1)).rows[0]["motion"]


@pytest.mark.parametrize(("bad", "off"), [({3}, 0.4), ({5}, 0.4), ({4, 5}, 0.12)])
def test_wrong_poses_move_nothing(fresh, jumped, with_frames, bad, off):
    def shifted(_, number, frame):
        wrong = rigid(np.eye(3), np.array([off * (number in bad), 0, 0]))
        return replace(frame, world_from_camera=wrong @ frame.world_from_camera)

    with_frames(fresh, shifted)
    assert tag(fresh, jumped[1]) in (("static",) if bad == {3} else ("static", None))


@pytest.mark.parametrize(("lost", "trust"), [({3}, Trust()), ({5}, Trust()), ({3, 4, 5}, Trust(roughness=0.01))])
def test_depth_that_loses_a_thing_does_not_move_it(fresh, jumped, with_frames, lost, trust):
    def without_it(draft, number, frame):
        depth, mask = draft.blobs.array(frame.depth), cv2.dilate(np.uint8(jumped[1].ids[number] == 1), np.ones((3, 3)))
        depth = np.where(mask * (number in lost), depth.max(), depth)
        return replace(frame, depth=draft.blobs.add_array(depth), trust=trust)

    with_frames(fresh, without_it)
    assert tag(fresh, jumped[1]) in (("static", None) if lost == {5} else ("static",))


def test_one_frame_cannot_tell(fresh, jumped, with_frames):
    with_frames(fresh, lambda _, number, frame: frame if number == 1 else replace(frame, depth=None))
    assert tag(fresh, jumped[1]) is None
    with pytest.raises(EvidenceError, match="cannot tell"):
        fresh.motion(of="it")


def test_two_frames_are_enough(fresh, jumped, with_frames):
    with_frames(fresh, lambda _, number, frame: frame if number in (1, 4) else replace(frame, depth=None))
    row = fresh.motion(of=[jumped[1].box(0, 1), jumped[1].box(0, 4)]).rows[0]
    assert [row["distance_m"], row["turn_deg"]] == [approx(0.95, abs=0.06), approx(-40, abs=6)]
    assert tag(fresh, jumped[1], 0) == "moving"


def test_a_round_thing_is_tracked_through_a_video_with_no_turn(room, tmp_path, with_frames, monkeypatch):
    scene, oracle = scanned(slide(room, 2, np.array([-0.72, -0.96, 0]), 60, 1, 4), tmp_path, 240)
    with_frames(scene, lambda _, number, frame: replace(frame, time_s=number / 2))
    tracked = []

    class Tracker:
        def track(self, pictures, mask):
            for picture in pictures[1:]:
                tracked.append(picture.key)
                yield oracle.by_key[picture.key] == 2

    monkeypatch.setattr(video, "chosen_tracker", Tracker)
    with oracle.installed():
        assert tag(scene, oracle) == "static" and not tracked
        scene.segment(name="drum", box=oracle.box(2, 0))
    row = scene.motion(of="drum").rows[0]
    assert len(tracked) >= 3 and row["turn_deg"] is None and row["image_rotation_deg"] is None
    assert [row["path_m"], row["speed_mps"]] == approx([1.2, 0.8], abs=0.1)
    assert row["moved"] == [{"from_frame": 1, "to_frame": 4, "from_s": 0.5, "to_s": 2.0}]
