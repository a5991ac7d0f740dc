"""Episodes of the kernel harness with a scripted model."""

import json
from dataclasses import dataclass

from agents.fakes import HOW_HIGH, KEY, model_server, says


def cell(code):
    return says(f"I will run this.\n```python\n{code}\n```")


def call(tool, **args):
    return says(f"Next:\n{json.dumps({'tool': tool, 'args': args})}")


@dataclass
class Played:
    outcome: object
    requests: list
    record: dict

    @property
    def cells(self):
        return [step for step in self.record["steps"] if step["kind"] == "cell"]

    @property
    def told(self):
        return [step["output"] for step in self.cells]

    @property
    def purposes(self):
        return [step["purpose"] for step in self.record["steps"] if step["kind"] == "model"]


def play(scene, *script, question=HOW_HIGH, **settings):
    """An entry that is text is a cell."""
    with model_server(*(cell(entry) if isinstance(entry, str) else entry for entry in script)) as (url, requests):
        settings = {"max_steps": 50, "max_failures": 50} | settings
        outcome = scene.ask(question, harness="kernel", model="scripted", base_url=url, api_key=KEY, **settings)
    return Played(outcome, requests, json.loads(outcome.trajectory.read_text()))
