"""Open a test in the debugger, set up exactly as the grader ran it."""

from __future__ import annotations

from stepdown.debugger import Session
from stepdown.grader.arranging import arrange, fill, private_files, provoke, starting_label
from stepdown.grader.building import Builder
from stepdown.grader.guest import Guest
from stepdown.grader.spec import Spec, Test
from stepdown.grader.submissions import Submission


def debug_test(spec: Spec, submission: Submission, test: Test, *, seconds: float | None = None) -> Session:
    """A session that stands at the test's first instruction. Raises `BuildError` and `Refusal`."""
    stage = Builder(spec, submission).stage(test)

    def set_up(session: Session) -> None:
        guest = Guest(stage, session.process)
        if test.fill is not None:
            with session.editing():
                fill(guest, test)
        if label := starting_label(stage, test):
            _run_to(session, stage.address(label), test.max_steps)
        if test.is_routine or test.data or test.set or test.preserves:
            with session.editing():
                arguments = arrange(guest, test)
                provoke(guest, test)
            if test.call:
                session.begin_call(stage.address(test.call), arguments)

    return Session(
        stage.built,
        stdin=test.stdin,
        files=lambda: private_files(test, submission.files),
        seconds=seconds,
        seed=test.seed,
        memory_limit=test.max_memory,
        on_start=set_up,
    )


def _run_to(session: Session, address: int, most: int) -> None:
    mark = session.breakpoints.add(address)
    event = session.run()
    while event.reason in ("running", "report") and session.steps < most:
        event = session.resume() if event.reason == "running" else session.run()
    session.breakpoints.delete(mark.number)
