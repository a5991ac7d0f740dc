"""The failures that a user is told about. Each has a code, a cause and the next call to make."""


class TheoError(Exception):
    """Something went wrong that is neither the call's fault nor the evidence's."""

    exit_code = 1

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\nNext: {self.hint}" if self.hint else self.message

    def to_json(self) -> dict[str, dict[str, str]]:
        return {"error": {"code": self.code, "message": self.message, "hint": self.hint}}


class Outage(TheoError):
    """A server is down or overloaded, and the same call may work later."""


class InputError(TheoError):
    """The call or an input file is wrong."""

    exit_code = 2


class EvidenceError(TheoError):
    """The call is sound, but what was seen cannot support an answer."""

    exit_code = 3
