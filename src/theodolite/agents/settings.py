"""Who answers a question, and within what limits."""

from dataclasses import dataclass, field

CONFIGURE_A_MODEL = (
    "pass --model NAME --base-url URL (or set THEO_MODEL and THEO_BASE_URL) for any OpenAI-compatible endpoint, "
    "with its key in THEO_API_KEY"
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

    @property
    def harness_name(self) -> str:
        return self.harness or ("builtin" if self.model else "offline")
