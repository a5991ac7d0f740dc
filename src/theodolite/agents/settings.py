"""Who answers a question, and within what limits."""

from dataclasses import dataclass, field

from theodolite.errors import InputError

CONFIGURE_A_MODEL = (
    "pass --model NAME --base-url URL (or set THEO_MODEL and THEO_BASE_URL) for any OpenAI-compatible endpoint, "
    "with its key in THEO_API_KEY"
)
KERNEL_OPTIONS = (
    *("interface", "plan", "reflect", "no_readouts"),
    *("max_failures", "max_tool_calls", "cell_seconds", "kernel_gb"),
)


@dataclass(frozen=True)
class Settings:
    harness: str | None = None  # None: builtin if there is a model, else offline
    model: str | None = None
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    max_steps: int = 20  # replies of the model
    max_seconds: float = 1800.0  # from when the scene is ready
    max_tokens: int = 1_000_000  # input and output, over all requests
    without: tuple[str, ...] = ()  # of `ablations.PARTS`
    unconfined: bool = False
    # The rest are the kernel's.
    interface: str = "code"  # or "single-pass" or "react"
    plan: bool = False
    reflect: bool = False
    no_readouts: bool = False
    max_failures: int = 5  # in a row
    max_tool_calls: int | None = None
    cell_seconds: float = 120.0  # not counting the time of its tool calls
    kernel_gb: float = 4.0

    def __post_init__(self) -> None:
        given = [name for name in KERNEL_OPTIONS if getattr(self, name) != getattr(Settings, name)]
        if given and self.harness != "kernel":
            message = f"--{given[0].replace('_', '-')} means nothing to the {self.harness_name} harness."
            raise InputError("bad_arguments", message, "Add --harness kernel, or leave it out.")

    @property
    def harness_name(self) -> str:
        return self.harness or ("builtin" if self.model else "offline")
