"""Hold a finished trial against its test. Each check gives a line for each thing that is wrong."""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.engine.describe import name_of
from stepdown.engine.system import Picture
from stepdown.grader.comparing import difference, shown
from stepdown.grader.spec import Test
from stepdown.grader.strays import first_stray_write
from stepdown.grader.trial import Trial
from stepdown.grader.values import Number, Place, Value
from stepdown.source.diagnostics import Diagnostic

MAX_CALLS_SHOWN = 8

_ENDINGS = {
    "exit": "exit",
    "return": "return",
    "stop": "be still running",
    "input-ended": "wait for more input",
    "fault": "stop with a fault",
    "step-limit": "run for ever",
    "limit": "reach a limit",
}


def summary(diagnostic: Diagnostic) -> str:
    return f"{diagnostic.span}: {diagnostic.message}" if diagnostic.span else diagnostic.message


def ending_problem(trial: Trial) -> str:
    test = trial.test
    usual = "return" if test.is_routine else "exit"
    allowed = test.ends or (("stop",) if test.stop_at else (usual, "stop"))
    if trial.ending in allowed:
        return ""
    if trial.stop.diagnostic:
        return summary(trial.stop.diagnostic)
    who = f"`{test.call}`" if test.call else "the handler" if test.handler else "the program"
    did = {"exit": "ends the program" if test.is_routine else "exits", "return": "returns"}
    wanted = f"get to `{test.stop_at}`" if test.stop_at and allowed[0] == "stop" else _ENDINGS[allowed[0]]
    return f"{who} {did.get(trial.ending, 'is still running')}, but should {wanted}"


def state_problems(trial: Trial) -> Iterator[str]:
    for check in (_values, _kept, _calls, _screen, _manners):
        yield from filter(None, check(trial, trial.test))


def picture_of(trial: Trial) -> Picture | None:
    screens = trial.process.system.screens(trial.process).values()
    return next((each for each in screens if isinstance(each, Picture)), None)


def _difference(trial: Trial, place: Place, expected: Value, actual: Value | None, when: str = "") -> str:
    if actual is None:
        return f"`{trial.test.call}` leaves no result where the calling convention has it"
    if place.kind == "view" and isinstance(expected, Number) and isinstance(actual, Number):
        names = dict(enumerate(trial.guest.view(place.name).names))
        if actual != expected and actual.value in names and expected.value in names:
            return f"{when}{place.text} is {names[actual.value]}; expected {names[expected.value]}"
    return difference(when + place.text, expected, actual, trial.guest, trial.test.tolerance)


def _values(trial: Trial, test: Test) -> Iterator[str]:
    if test.status is not None and trial.ending == "exit" and trial.stop.status & 0xFF != test.status:
        yield f"the exit status is {trial.stop.status & 0xFF}; expected {test.status}"
    for place, value, _ in test.expect:
        yield _difference(trial, place, value, trial.observe(place, value))


def _kept(trial: Trial, test: Test) -> Iterator[str]:
    process, convention = trial.process, trial.stage.convention
    for place, before in zip(test.preserves, trial.kept, strict=True):
        if (after := trial.guest.observe(place, before)) != before:
            yield f"{place.text} is not preserved: it was {shown(before)} and is now {shown(after)}"
    if not (test.keeps_convention and trial.ending == "return"):
        return
    answers = {each.place.name for each in test.expect if each.place.kind == "register"}
    saved = (each for each in convention.callee_saved if each.name not in answers)
    if changed := [each.name for each in saved if process[each] != trial.first_registers[each.slot]]:
        yield f"{', '.join(changed)} must be as the caller left {'them' if len(changed) > 1 else 'it'}"
    if stack := convention.stack_pointer:
        moved = process[stack] - trial.first_stack
        pushed = process.architecture.word_units * (-1 if convention.stack_grows_down else 1)
        may_push = test.call and convention.result_on_stack and not convention.results
        if moved and not (may_push and moved == pushed):
            yield f"the stack is not left as it was found: {stack.name} has moved by {moved:+}"


def _calls(trial: Trial, test: Test) -> Iterator[str]:
    for callee, least, most in test.call_counts:
        count = trial.counts[callee]
        if count < least or (most is not None and count > most):
            bound = least if least == most else f"at least {least}" if count < least else f"at most {most}"
            over = "at least " * (callee not in trial.counting)
            yield f"{_callee(callee)} is called {over}{count:,} time{'s' * (count != 1)}; expected {bound}"
    wanted, made = [each.callee for each in test.calls], trial.calls
    if [each.callee for each in made] != wanted:
        yield f"the calls made are {_sequence([each.callee for each in made])}; expected {_sequence(wanted)}"
        return
    for number, (expected, actual) in enumerate(zip(test.calls, made, strict=True), 1):
        when = f"at call {number}, to {_callee(actual.callee)}, "
        for index, pair in enumerate(zip(expected.arguments, actual.arguments, strict=True), 1):
            yield difference(f"{when}argument {index}", *pair, trial.guest, test.tolerance)
        for (place, value, _), held in zip(expected.state, actual.state, strict=True):
            yield _difference(trial, place, value, held, when)


def _callee(callee: str | int) -> str:
    return f"`{callee}`" if isinstance(callee, str) else f"trap {callee:#04x}"


def _sequence(callees: list[str | int]) -> str:
    more = f" and {len(callees) - MAX_CALLS_SHOWN:,} more" * (len(callees) > MAX_CALLS_SHOWN)
    return (", ".join(map(_callee, callees[:MAX_CALLS_SHOWN])) or "none") + more


def _screen(trial: Trial, test: Test) -> Iterator[str]:
    if not (test.pixels or test.picture):
        return
    if not (actual := picture_of(trial)):
        yield "the machine has no graphic screen; the spec's [options] must switch it on"
        return
    points = list(test.pixels)
    if isinstance(wanted := test.picture, Picture) and wanted.pixels != actual.pixels:
        scale = wanted.width // actual.width  # a saved screen may have been enlarged
        if (wanted.width, wanted.height) != (scale * actual.width, scale * actual.height):
            yield f"the screen is {actual.width}x{actual.height}, not {wanted.width}x{wanted.height}"
            return
        grid = ((x, y) for y in range(actual.height) for x in range(actual.width))
        points += ((x, y, _colour(wanted, scale * x, scale * y) or 0) for x, y in grid)
    if wrong := [(x, y, colour) for x, y, colour in points if _colour(actual, x, y) != colour]:
        (x, y, colour), more = wrong[0], f" ({len(wrong):,} pixels differ)" * (len(wrong) > 1)
        found = _colour(actual, x, y)
        state = "off the screen" if found is None else f"#{found:06x}"
        yield f"pixel {x},{y} is {state}; expected #{colour:06x}{more}"


def _colour(picture: Picture, x: int, y: int) -> int | None:
    start = 3 * (y * picture.width + x)
    return (
        int.from_bytes(picture.pixels[start : start + 3])
        if x < picture.width and y < picture.height
        else None
    )


def _manners(trial: Trial, test: Test) -> Iterator[str]:
    """After `_values`, which notes the memory that the test looks at."""
    host = trial.process.host
    if test.reads_all_input and (unread := len(host.input[host.position :].rstrip())):
        yield f"{unread:,} byte{'s' * (unread > 1)} of the input went unread"
    if test.no_stray_writes and (address := first_stray_write(trial)) is not None:
        yield f"the program changes memory at {name_of(trial.process, address)}, which it should leave alone"
    if test.no_warnings:
        said = [*(each for module in trial.stage.students for each in module.diagnostics), *host.warnings]
        yield from (f"warning: {summary(each)}" for each in said if each.severity == "warning")
    if test.check:
        yield from map(summary, trial.reports)
