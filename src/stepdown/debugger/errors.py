"""The one exception that the debugger raises."""

from __future__ import annotations

from stepdown.source.diagnostics import Mistake, error


class Refusal(Mistake):
    """A request that cannot be carried out, such as a misspelt name. Nothing has changed."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(error("debugger", message, help=help))

    def __str__(self) -> str:
        return self.diagnostic.message
