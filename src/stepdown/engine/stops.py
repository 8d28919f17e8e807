"""The ways in which a run stops. Services raise the exceptions; `Process.run` returns a `Stop`."""

from __future__ import annotations

from typing import Literal

from stepdown.source.diagnostics import Diagnostic
from stepdown.tuples import NamedTuple

Access = Literal["load", "store", "fetch"]
PauseReason = Literal["interrupted", "waiting", "paused"]
Reason = Literal["exited", "fault", "limit", "input-ended", "budget"] | PauseReason


class Exit(Exception):
    """The guest ended by itself. `message` is the machine's own goodbye, for standard error."""

    def __init__(self, status: int = 0, message: str = "") -> None:
        self.status = status
        self.message = message


class Fault(Exception):
    """The current instruction cannot complete. The machine's system may hand it to a guest handler.

    The engine raises `bad-address`, `unaligned` and `protected`, which carry `access` and `address`,
    and `illegal-instruction`.
    """

    reason: Reason = "fault"

    def __init__(
        self, code: str, message: str, help: str = "", *, access: Access | None = None, address: int = 0
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.help = help
        self.access = access
        self.address = address


class LimitReached(Fault):
    """The guest wants more memory, output or files than it may have. No guest handler sees this."""

    reason = "limit"


class InputEnded(Fault):
    """The guest waits for input that will never come. No guest handler sees this."""

    reason = "input-ended"

    def __init__(self) -> None:
        message = "the program is waiting for more input, but its input has ended"
        super().__init__("input-ended", message, "give it more input, or make it stop at a last value")


class Pause(Exception):
    """Stop before the current instruction, which runs afresh when the process is resumed.

    So a service must change nothing until it has all the input that it needs.
    """

    def __init__(self, reason: PauseReason = "paused") -> None:
        self.reason: PauseReason = reason


class Stop(NamedTuple):
    """Why `run` returned. `status` and `message` are the guest's, if it exited."""

    reason: Reason
    status: int = 0
    message: str = ""
    diagnostic: Diagnostic | None = None
