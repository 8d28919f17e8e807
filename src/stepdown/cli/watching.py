"""`run --check`, `--profile`, and traces of steps and writes. A plain run does not import this."""

from __future__ import annotations

import argparse
import io
from typing import TYPE_CHECKING

from stepdown import Build, BuildError, Diagnostic, Host, Result, Status
from stepdown.checker.profile import Profiler
from stepdown.checker.shadow import Run
from stepdown.checker.tracing import Step, TraceFormat, traced
from stepdown.cli import report
from stepdown.cli.console import drive
from stepdown.cli.outputs import write_outputs
from stepdown.engine.stops import LimitReached, Stop
from stepdown.objects.tables import format_tables
from stepdown.source.diagnostics import error, note
from stepdown.source.suggest import did_you_mean
from stepdown.toolchain.project import cycle_names

if TYPE_CHECKING:
    from stepdown.checker.checker import Checker

MAX_TRACE_BYTES = 256 << 20


class Watchers:
    """`program` has all the instrumentation that was asked for."""

    def __init__(self, built: Build, asked: argparse.Namespace, host: Host) -> None:
        self._built, self._asked, self._host = built, asked, host
        self.program = built.program
        self.checker: Checker | None = None
        self._profiler: Profiler | None = None
        self._trace = io.BytesIO()
        self._format = _trace_format(asked)
        if asked.check:
            from stepdown.checker.checker import Checker

            self.checker = Checker(built, self._on_report)
            self.program = self.checker.instrument(self.program)
            if not self.checker.has_source:
                report.diagnostic(note("no-source", "without the source, only endless loops can be found"))
        if any(self._format):
            self.program = traced(built, self.program, self._on_step)
        if asked.profile or asked.cycles:
            _check_cycle_names(built)
            self._profiler = Profiler(built)
            self.program = self._profiler.instrument(self.program)

    def run_checked(self, checker: Checker, process: Run) -> Result:
        from stepdown.checker.postmortem import located

        asked = self._asked
        checker.attach(process)
        result = drive(process, asked.max_steps, asked.speed, lambda steps: checker.run(process, steps))
        reason = result.stop.reason
        if asked.speed:
            checker.examine(process, result.stop)
        if checker.reports and reason == "exited":
            return Result(process, result.stop._replace(status=Status.CHECK_FAILED))
        if reason == "budget" and process.steps != asked.max_steps:  # it was stopped in an endless loop
            return Result(process, Stop("exited", Status.CHECK_FAILED))
        return located(result, checker.reporter)

    def finish(self, process: Run, inputs: list[str]) -> None:
        if self._asked.trace_file:
            write_outputs({self._asked.trace_file: self._trace.getvalue()}, inputs)
        if self._profiler:
            profile = self._profiler.profile(process)
            report.remark(format_tables(profile.tables()).rstrip("\n"), profile=profile.as_json())

    def _on_report(self, step: int, diagnostic: Diagnostic) -> None:
        self._host.flush()
        report.diagnostic(diagnostic)

    def _on_step(self, step: Step) -> None:
        for line in self._format.lines(step, self._built.machine.architecture):
            if not self._asked.trace_file:
                self._host.flush()
                report.remark(line)
            elif self._trace.tell() < MAX_TRACE_BYTES:
                self._trace.write(f"{line}\n".encode(errors="replace"))
            else:
                message = f"the trace has reached its limit of {MAX_TRACE_BYTES >> 20} MiB"
                raise LimitReached("trace-limit", message, "use --max-steps")


def _trace_format(asked: argparse.Namespace) -> TraceFormat:
    """Giving a format asks for its lines too."""
    given = TraceFormat(asked.step_format, asked.register_format, asked.memory_format)
    has_writes = "writes" in asked.trace or bool(given.register or given.memory)
    wanted = ("steps" in asked.trace, has_writes, has_writes)
    return TraceFormat(
        *(
            usual * is_wanted if own is None else own
            for own, usual, is_wanted in zip(given, TraceFormat(), wanted, strict=True)
        )
    )


def _check_cycle_names(built: Build) -> None:
    known = cycle_names(built.machine.architecture)
    for name in built.settings.cycles:
        if name not in known:
            kinds = ", ".join(dict.fromkeys(row.group for row in built.machine.architecture.instructions))
            help = did_you_mean(name, known) or f"the kinds are {kinds}; `other` stands for the rest"
            raise BuildError(
                error("unknown-instruction", f"`{name}` is no instruction or kind of instruction", help=help)
            )
