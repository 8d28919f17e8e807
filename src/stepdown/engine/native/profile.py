"""What quick code has seen: which way each run went how often, and where computed jumps led."""

from __future__ import annotations

from array import array

from stepdown.engine.native.graph import Run

TARGET_SLOTS = 1024


class Profile:
    """Native code writes straight into the arrays here, so none of them may ever be resized.

    The guest's thread adds runs while the optimiser's reads them. A run counts as added once it has counters.
    """

    def __init__(self) -> None:
        self.runs: dict[int, Run] = {}
        self._counters: dict[int, array[int]] = {}
        self._targets: dict[int, array[int]] = {}
        self._seen: dict[int, tuple[bytes, list[int]]] = {}  # a table as last read, and all it has held

    def add(self, run: Run) -> None:
        """One that replaces another takes over its counts."""
        self.runs[run.address] = run
        if run.jump and run.jump.target.known is None and run.jump.kind != "return":
            self._targets.setdefault(run.address, array("I", bytes(4 * TARGET_SLOTS)))
        self._counters.setdefault(run.address, array("Q", (0, 0)))

    def holders(self, address: int) -> set[int]:
        """The runs that this instruction is part of."""
        return {start for start, run in self.runs.items() if start <= address < run.last.end}

    def is_compiled(self, address: int) -> bool:
        return address in self.runs

    def counter(self, run: Run, *, is_taken: bool) -> int:
        return self._counters[run.address].buffer_info()[0] + 8 * is_taken

    def targets_table(self, run: Run) -> int:
        return self._targets[run.address].buffer_info()[0]

    def count(self, address: int) -> int:
        return sum(self._counters[address])

    def counts(self) -> dict[int, int]:
        return {address: passed + taken for address, (passed, taken) in self._counters.copy().items()}

    def computed_jumps(self) -> list[int]:
        """The runs whose targets may be more each time they are asked for."""
        return [*self._targets]

    def taken(self, run: Run) -> int:
        return self._counters[run.address][1]

    def targets(self, run: Run) -> list[int]:
        """Where the run's jump is known to go. A return is not followed."""
        if run.jump is None:
            return []
        if run.jump.target.known is not None:
            return [run.jump.target.known]
        if run.address not in self._targets or run.jump.kind == "return":
            return []
        before, seen = self._seen.get(run.address, (b"", []))
        if (now := bytes(self._targets[run.address])) != before:
            seen = sorted({*seen, *self._targets[run.address]} - {0})
            self._seen[run.address] = now, seen
        return seen
