"""Bearings run clockwise from north. Worked by hand on the plan in `stage.py`."""

import pytest
from pytest import approx
from toolkit.stage import refusal, row


@pytest.mark.parametrize(
    ("fact", "bearing", "direction"),
    [
        ("--start sofa --end tv --orientation north", 45, "north-east"),
        ("--start sofa --end tv --orientation east", 135, "south-east"),
        ("--start sofa --end plant --orientation N", 135, "south-east"),
        ("--start tv --end sofa --orientation southwest", 90, "east"),
        ("--start lamp --end tv --end-plane --orientation west", 315, "north-west"),
        ("--start 'tv|plane' --end lamp --orientation west", 135, "south-east"),
        ("--start tv --start-plane --end chair_2 --orientation south", 45, "north-east"),
        ("--start chair_2 --end wall_1 --orientation south", 225, "south-west"),
        ("--start camplane:f1 --end lamp --orientation north", 135, "south-east"),
        ("--start lamp --end 'camera:f0|plane' --orientation north", 225, "south-west"),
        ("--heading camera:f1=south", 315, "north-west"),
        ("--heading camera:f2=north", 45, "north-east"),
        ("--heading wall_1=north", 225, "south-west"),
    ],
)
def test_each_kind_of_fact(scene, fact, bearing, direction):
    scene.run(f"compass {fact}")
    found = row(scene, "compass --query 'sofa->lamp'")
    assert (found["bearing_deg"], found["direction"], found["margin_deg"]) == (bearing, direction, 22.5)


def test_queries_and_headings(scene):
    queries = "'sofa->chair_2' 'lamp->camplane:f0' 'lamp->camera:f0' --heading-of camera:f1"
    rows = scene.run(f"compass --start sofa --end tv --orientation north --query {queries}").rows
    assert [found["bearing_deg"] for found in rows] == approx([108.43, 180, 198.43, 270])
    assert (rows[0]["direction"], rows[0]["cardinal"], rows[0]["quadrant"]) == ("east", "east", "south-east")
    assert [near["direction"] for near in rows[0]["nearest"][:3]] == ["east", "south-east", "north-east"]


def test_a_new_fact_says_what_it_replaces(scene):
    scene.run("compass --heading camera:f0=north")
    assert "turns north by 90°" in str(scene.run("compass --heading camera:f1=north"))


def test_a_point_within_the_error_of_a_plane_is_on_no_certain_side(scene):
    scene.run("add-instance --name mark --at plant --heading-of camera:f0 --step forward:5mm")
    found = row(scene, "compass --heading camera:f0=north --query 'sofa|plane->mark'")
    assert found["plus_minus"]["bearing_deg"] == 180


@pytest.mark.parametrize(
    ("call", "code"),
    [
        ("--query 'sofa->tv'", "no_north"),
        ("--start sofa --end tv", "bad_arguments"),
        ("--heading camera:f0=north --end-plane", "bad_arguments"),
        ("--heading sofa=north", "no_facing"),
        ("--start 'sofa|plane' --end wall_1 --orientation north", "two_planes"),
        ("--start sofa --end 'plant|plane' --orientation north", "no_plane"),
        ("--heading camera:f0=north --query 'sofa|plane->plant'", "no_direction"),
    ],
)
def test_refusals(scene, call, code):
    assert refusal(scene, f"compass {call}").code == code
