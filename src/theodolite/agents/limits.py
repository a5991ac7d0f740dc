"""How much an agent may still do."""

import time

from theodolite.agents.settings import Settings
from theodolite.agents.trajectory import Usage
from theodolite.errors import InputError


class Stop(Exception):
    """Ends the agent's work but not the episode, which goes on to the last call."""

    def __init__(self, why: str, told: str) -> None:
        super().__init__(told)
        self.why = why  # the trajectory's `stopped`
        self.told = told  # what follows "The model"


def limits_of(settings: Settings) -> dict[str, float]:
    limits = {"steps": settings.max_steps, "seconds": settings.max_seconds, "tokens": settings.max_tokens}
    if not all(0 < limit < 1e12 for limit in limits.values()):
        message = "The model needs at least one step, and limits above 0 on its time and tokens."
        raise InputError("bad_arguments", message, "Raise --max-steps, --max-seconds or --max-tokens.")
    return limits


class Budget:
    """Its clock starts when it is made."""

    def __init__(self, settings: Settings, usage: Usage) -> None:
        self.limits = limits_of(settings)
        self.asides = 0  # replies that were no steps: a plan, a review, the answer to a sub-question
        self._usage = usage
        self._started = time.monotonic()

    def left(self, what: str) -> float:
        used = {"steps": self._usage.model_calls - self.asides, "tokens": self._usage.tokens}
        return self.limits[what] - used.get(what, time.monotonic() - self._started)

    @property
    def spent(self) -> bool:
        return any(self.left(what) <= 0 for what in self.limits)

    def check(self, *which: str) -> None:
        """Raises Stop if one of these limits, or with none named any limit, has been reached."""
        for what in which or self.limits:
            if self.left(what) <= 0:
                raise self.stop(what)

    def stop(self, what: str) -> Stop:
        return Stop(what, f"gave no answer in {self.limits[what]:,.10g} {what} (see --max-{what})")
