import re

import pytest

from theodolite.agents.ablations import offered
from theodolite.agents.instruction import instruction, skill_instruction
from theodolite.api import split_line
from theodolite.toolkit.calls import parse
from theodolite.toolkit.table import COMMANDS

SETTINGS = [(), ("memory",), ("model-perception",), ("conclusions",), ("memory", "model-perception", "conclusions")]


@pytest.mark.parametrize("without", SETTINGS)
def test_it_is_short_and_teaches_all_that_is_offered_and_nothing_else(without):
    text, commands = instruction(without), offered(without)
    flags = {arg.flag for command in commands.values() for arg in command.args}
    examples = [parse(split_line(line), commands) for line in text.splitlines() if line.startswith("theo ")]
    assert len(text) <= 8000
    assert set(re.findall(r"--[a-z-]+", text)) <= flags | {"--help"}
    assert set(re.findall(r"`([a-z-]+)", text)) & COMMANDS.keys() <= commands.keys()
    assert [example.command.name for example in examples] == list(commands)


def test_the_calls_in_its_prose_can_be_made():
    lines = re.findall(r"`((?:size|segment|frames) --[^`]+)`", instruction().replace("--view N", "--view 0"))
    assert len(lines) >= 5
    for line in lines:
        assert parse(split_line(line), offered()).command.name == line.split()[0]


def test_the_skill_builds_the_scene_and_has_no_episode():
    text = skill_instruction()
    assert len(text) <= 8000 and "\ntheo recon " in text
    assert "`answer`" not in text and "theo answer" not in text and "$" not in text
