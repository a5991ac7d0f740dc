"""The kernel's episode: what it needs, how it opens, and how it is ended if the model does not end it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from theodolite.agents import availability
from theodolite.agents.harnesses.kernel import perceiving
from theodolite.agents.harnesses.kernel.interfaces import INTERFACES
from theodolite.agents.harnesses.kernel.offer import Offer
from theodolite.agents.harnesses.kernel.services import Services
from theodolite.agents.harnesses.led import Brief, Led, Turn, last_call
from theodolite.agents.instruction import prompt
from theodolite.agents.limits import Stop
from theodolite.agents.model.chat import CHAT
from theodolite.agents.model.dialect import Part
from theodolite.agents.opening import opening
from theodolite.agents.run import Run
from theodolite.agents.sandbox import bubblewrap
from theodolite.agents.sandbox.workspace import workspace
from theodolite.agents.settings import KERNEL_OPTIONS, Settings
from theodolite.errors import InputError, TheoError
from theodolite.scene import store
from theodolite.toolkit.checking.question import Question

_LEAST_GB = 0.5
_NO_SCALE = (
    "The model computed with geometry that has no scale, so a length in this answer is its own estimate. "
    "If you know one length, state it first: theo distance --a X --b Y --known 2.5m"
)


class KernelHarness(Led):
    dialect = CHAT
    unsupported = "No reading is known to support the answer: it rests on the model's own code or eyes. See the report."

    def __init__(self, question: Question, settings: Settings) -> None:
        super().__init__(question, settings)
        _check(settings)
        if settings.interface == "single-pass":
            self.settings = replace(self.settings, max_steps=1)
        self._offer = Offer(self.settings.without, not settings.no_readouts)

    def first_parts(self, run: Run) -> list[Part]:
        """A model that has no readouts is shown the frames themselves, and nothing that the scene remembers."""
        pictures = opening(run, self.settings.without if self._offer.has("scene") else ["tools"])
        worlds = perceiving.geometry_in_words(store.load(run.scene).state) if self._offer.objects else ""
        return [*pictures, *[worlds] * bool(worlds)]

    def last_step(self) -> str:
        return prompt("kernel/last_step")

    @contextmanager
    def agent(self, brief: Brief) -> Iterator[Turn]:
        from theodolite.agents.harnesses.kernel.jupyter import Kernel  # these need the extra
        from theodolite.agents.harnesses.kernel.loop import Loop

        run, settings, offer = brief.run, self.settings, self._offer
        run.trajectory.confined = confined = not settings.unconfined
        run.trajectory.options = {name: getattr(settings, name) for name in KERNEL_OPTIONS}
        self._services = Services(brief, offer, settings.max_tool_calls)
        setup = offer.setup(store.load(run.scene).state)
        with (
            workspace(run, brief.gate, confined=confined, service=self._services.serve) as place,
            closing(Kernel(place, setup, int(settings.kernel_gb * 1e9))) as kernel,
        ):
            self._loop = Loop(brief, settings, offer, self._services, kernel)
            yield self._loop.turn

    def force_ending(self, brief: Brief, shown: list[Part], stop: Stop) -> None:
        if self._loop.sent_back:
            proposal, why = self._loop.sent_back[-1]
            self._loop.submit(proposal, final=True)
            brief.run.warn(f"This answer was sent back, and the episode ended before the model gave another. {why}")
        else:
            last_call(brief, [*shown, *self._loop.evidence], stop, "Check that the model can write Python.")

    def solve(self, run: Run) -> None:
        super().solve(run)
        if self._services.unscaled and not run.trajectory.rests_on:
            run.warn(_NO_SCALE)


def _check(settings: Settings) -> None:
    if settings.interface not in INTERFACES:
        message = f"There is no interface {settings.interface!r}. The interfaces are {', '.join(INTERFACES)}."
        raise InputError("bad_arguments", message, "--interface code")
    if settings.interface == "single-pass" and settings.reflect:
        message = "With one step, an answer cannot be sent back."
        raise InputError("bad_arguments", message, "Leave out --reflect, or use --interface code.")
    counts = settings.max_failures, 1 if settings.max_tool_calls is None else settings.max_tool_calls
    if not (min(counts) >= 1 and 0 < settings.cell_seconds < 1e12 and _LEAST_GB <= settings.kernel_gb < 1e6):
        message = f"The kernel needs at least {_LEAST_GB} GB, and limits above 0 on its time, failures and tool calls."
        raise InputError("bad_arguments", message, "Check --kernel-gb, --cell-seconds and the other limits.")
    if not (packages := availability.kernel()).available:
        raise TheoError("missing_extra", packages.detail, packages.hint)
    if not settings.unconfined:
        bubblewrap.require("The kernel")
