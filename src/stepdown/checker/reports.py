"""From what a check found to a diagnostic: both places, the call stack, and each mistake only once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from itertools import groupby, islice

from stepdown.checker.atlas import Atlas
from stepdown.checker.shadow import Run
from stepdown.engine import calls
from stepdown.isa.values import Register
from stepdown.source.diagnostics import Diagnostic, Label, error
from stepdown.tuples import NamedTuple

MAX_REPORTS = 20
MAX_FRAMES_SHOWN = 8
MAX_FRAMES_READ = 10_000
DERAILING = ("return-address", "stack-pointer", "runs-into-data")  # after these, control goes anywhere


class Mark(NamedTuple):
    """An instruction, and what to say under it."""

    address: int
    text: str


class Finding(NamedTuple):
    """`hurt` is where the mistake showed, and `guilty` where it was made, if that is somewhere else."""

    check: str
    message: str
    hurt: Mark
    guilty: Mark | None = None
    help: str = ""
    others: tuple[Mark | Label, ...] = ()
    registers: tuple[Register, ...] = ()  # those that it spoilt
    subject: Hashable = None  # what makes two findings the same mistake, if not the guilty line


class Reported(NamedTuple):
    step: int
    finding: Finding
    diagnostic: Diagnostic


class Reporter:
    def __init__(self, atlas: Atlas, on_report: Callable[[int, Diagnostic], object] | None) -> None:
        self.atlas = atlas
        self.reported: list[Reported] = []
        self.knows_outermost = True  # the call stack goes back to the start of the run
        self._on_report = on_report
        self._seen: set[Hashable] = set()

    def reset(self) -> None:
        self.reported, self._seen = [], set()

    def has_reported(self, *checks: str) -> bool:
        return any(each.finding.check in checks for each in self.reported)

    def has_blamed(self, address: int) -> bool:
        return any(each.finding.hurt.address == address for each in self.reported)

    def report(self, process: Run, step: int, finding: Finding) -> None:
        """Handlers keep conventions of their own, so nothing is reported while one runs."""
        frames = islice(calls.frames(process), MAX_FRAMES_READ)
        if len(self.reported) >= MAX_REPORTS or any(each.is_handler for each in frames):
            return
        placement = self.atlas.placement(finding.hurt.address)
        if placement and placement.content != "instruction" and self.has_reported("runs-into-data"):
            return  # what data does when it is run is part of that mistake
        hurt = self.in_users_code(process, finding.hurt)
        cause = finding.guilty and self.atlas.span(finding.guilty.address)
        guilty = (
            finding.guilty if finding.guilty and cause not in (None, self.atlas.span(hurt.address)) else hurt
        )
        key = finding.check, finding.subject or self.atlas.span(guilty.address) or guilty.address
        if key not in self._seen:
            self._seen.add(key)
            diagnostic = self._diagnostic(process, finding, hurt, guilty)
            self.reported.append(Reported(step, finding, diagnostic))
            if self._on_report:
                self._on_report(step, diagnostic)

    def _diagnostic(self, process: Run, finding: Finding, hurt: Mark, guilty: Mark) -> Diagnostic:
        span, cause = self.atlas.span(hurt.address), self.atlas.span(guilty.address)
        diagnostic = error(finding.check, finding.message, span, hurt.text, finding.help)
        for other in dict.fromkeys((guilty, *finding.others)):
            if isinstance(other, Label):
                diagnostic = diagnostic.also(*other)
            elif other != hurt:
                diagnostic = diagnostic.also(self.atlas.span(other.address), other.text)
        if cause and cause != span:
            diagnostic = diagnostic.noting(f"the cause is at {cause}")
        return diagnostic.noting(*self.call_stack(process, finding.hurt.address))

    def in_users_code(self, process: Run, mark: Mark) -> Mark:
        """A mark inside a library moves out to the user's call."""
        if self.atlas.is_users(mark.address):
            return mark
        for frame in islice(calls.frames(process), MAX_FRAMES_READ):
            if self.atlas.is_users(frame.call_site):
                name = self.atlas.procedure_name(frame.entry, frame.entry)
                return Mark(frame.call_site, f"inside `{name}`: {mark.text}" if name else mark.text)
        return mark

    def procedure(self, process: Run, address: int, level: int = 0) -> str:
        """The words for the procedure that is `level` calls out from the innermost, and is at `address`."""
        frame = next(islice(calls.frames(process), level, None), None)
        name = self.atlas.procedure_name(address, frame.entry if frame else self._start(process))
        if name:
            return f"`{name}`"
        return "the procedure" if frame or not self.knows_outermost else "the main program"

    def _start(self, process: Run) -> int:
        return process.program.space.entry if self.knows_outermost else -1

    def call_stack(self, process: Run, address: int) -> list[str]:
        """A note, unless it would say nothing. Innermost first, with a run of equal frames on one line."""
        lines: list[str] = []
        for line, run in groupby(islice(self._frames(process, address), MAX_FRAMES_READ)):
            count = sum(1 for _ in run)
            more = " or more" * (count >= MAX_FRAMES_READ - 1)
            lines.append(
                f"{'called from' if lines else 'in'} {line}" + f" ({count:,}{more} times)" * (count > 1)
            )
        if len(lines) > MAX_FRAMES_SHOWN:
            lines[MAX_FRAMES_SHOWN - 2 : -1] = ["..."]
        return ["\n".join(lines)] if lines else []

    def _frames(self, process: Run, address: int) -> Iterator[str]:
        """A library's calls to itself are left out."""
        describe, atlas, has_calls = cache(partial(self._frame, process)), self.atlas, False
        is_inner = cache(lambda *places: all(atlas.origin(each) == "library" for each in places))
        for frame in calls.frames(process):
            if not is_inner(address, frame.call_site):
                yield describe(address, frame.entry)
            address, has_calls = frame.call_site, True
        start = self._start(process)
        if atlas.is_users(address) and (has_calls or atlas.procedure_name(address, start)):
            yield describe(address, start)

    def _frame(self, process: Run, address: int, entry: int) -> str:
        name, span = self.atlas.procedure_name(address, entry), self.atlas.span(address)
        if name and self.atlas.origin(address) == "library":
            return name
        return f"{name or 'the code'} at {span or process.architecture.hex(address)}"
