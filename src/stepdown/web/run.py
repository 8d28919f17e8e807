"""One run under the debugger. The page asks for it a slice at a time, and gets the state after each."""

from __future__ import annotations

import time
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from itertools import islice

from stepdown.debugger import Event, Refusal, Session
from stepdown.engine.describe import placement_of
from stepdown.engine.system import Picture
from stepdown.source.diagnostics import Diagnostic
from stepdown.source.render import as_json
from stepdown.web import console
from stepdown.web.loading import Loading
from stepdown.web.messages import Answer, Fields, line_key, lines_of, refusal
from stepdown.web.values import Place, Values

SLICE_SECONDS = 0.025
MAX_COLUMNS = 32
MAX_LIBRARY_DEPTH = 16

FORMATS = {"hex": "x", "decimal": "d", "unsigned": "u", "character": "c", "float": "f"}

_ENDINGS = ("exited", "fault", "limit", "input-ended")
_MESSAGES = {
    "breakpoint": "Stopped at a breakpoint",
    "report": "Stopped by the checker",
    "start": "At the start",
    "returned": "The routine has returned",
    "fault": "Stopped by a fault",
    "limit": "Stopped at a limit",
    "input-ended": "The input has run out",
}


class Run:
    def __init__(self, session: Session, keyboard: console.Keyboard) -> None:
        self.session = session
        self.keyboard = keyboard
        self.loading = Loading(session.process)
        self.values = Values(session, self.loading.is_absent)
        keyboard.host = host = session.process.host
        if isinstance(host, console.RestingHost):
            host.end_slice = session.process.interrupt
        self._event = Event("start")
        self._notices: list[Diagnostic] = []
        self._sent: Answer = {}
        self._is_fresh = True
        self._unfinished: tuple[str | None, int | None] | None = None  # a move, and its pace

    # Moving

    def move(self, asked: Fields) -> None:
        """For one slice of time. `continue` goes on with the one before, unless anything has changed."""
        self.keyboard.waiting += (asked.optional("input", str) or "").encode(errors="replace")
        self.keyboard.has_ended |= asked.flag("endsInput")
        name, steps = asked.optional("move", str), asked.optional("steps", int)
        is_same = name == "continue" and self._unfinished == (name, steps)
        motion = self._motion(None if is_same else name, asked.flag("byLine"), steps)
        deadline = time.monotonic() + SLICE_SECONDS
        self.values.move_on()
        if name in ("continue", None) and self._sleeps_past(deadline):
            self._event = Event("running")
            return
        event = motion()
        while event.reason == "running" and not self._sleeps_past(deadline) and time.monotonic() < deadline:
            event = self.session.resume()
        self._unfinished = (name, steps) if event.reason in ("running", "waiting") else None
        self._event = Event("running") if name == "continue" and event.reason == "stepped" else event
        self._is_fresh = False

    def _motion(self, name: str | None, by_line: bool, steps: int | None) -> Callable[[], Event]:
        session = self.session
        step = session.step if by_line else session.step_instruction
        starts_on_breakpoint = any(session.process.pc in each.addresses for each in session.breakpoints)
        onward = partial(session.step_instruction, steps) if steps else session.proceed
        motions: dict[str | None, Callable[[], Event]] = {
            None: session.resume,
            "continue": session.run if self._is_fresh and starts_on_breakpoint else onward,
            "into": step,
            "over": partial(step, over=True),
            "out": session.finish,
            "back": partial(step, reverse=True),
            "reverse": partial(session.proceed, reverse=True),
        }
        if name not in motions:
            raise refusal(f"there is no move called `{name}`")
        return motions[name]

    def _sleeps_past(self, deadline: float) -> bool:
        """Wait for a sleeping guest, but no longer than this."""
        host = self.session.process.host
        wakes_at = host.wakes_at if isinstance(host, console.RestingHost) else 0.0
        if (seconds := min(wakes_at, deadline) - time.monotonic()) > 0:
            time.sleep(seconds)
        return wakes_at > deadline

    def seek(self, step: int) -> None:
        self.values.move_on()
        self._unfinished = None
        self._event = self.session.go_to(min(step, self.session.furthest))
        while self._event.reason == "running":
            self._event = self.session.resume()

    # Changing things

    def set_breakpoints(self, wanted: list[Fields]) -> list[str]:
        """Gives what is wrong with those that cannot be set."""
        breakpoints, problems = self.session.breakpoints, []
        self._unfinished = None
        for old in breakpoints:
            breakpoints.delete(old.number)
        for each in wanted:
            address = each.optional("address", int)
            where = f"{each.get('file', str)}:{each.get('line', int)}" if address is None else address
            try:
                breakpoints.add(where, each.optional("condition", str) or "")
            except Refusal as refused:
                problems.append(f"The breakpoint at {where} is not set: {refused}.")
        return problems

    def set(self, place: Place, value: str) -> None:
        self.values.move_on()
        self._unfinished = None
        self.session.set(place.expression, value, place.level)
        self._event = Event("stepped")

    # Looking

    def last_write(self, place: Place) -> Answer:
        self._unfinished = None
        change = self.session.who(*place)
        if change is None:
            return {
                "text": "Nothing has written it since the program was loaded.",
                "step": None,
                "line": None,
            }
        symbols = self.session.symbols
        line, decoded = symbols.line_at(change.pc), self.session.process.instruction_at(change.pc)
        writer = {"edit": "You", "interrupt": "An interrupt"}.get(change.cause) or (
            f"`{decoded}` at {line or symbols.describe(change.pc)}"
        )
        text = f"{writer} made it {change.new.text}, after {change.step:,} steps. It was {change.old.text}."
        return {"text": text, "step": change.step, "line": line and line_key(*line)}

    def snapshot(self, view: Fields) -> Answer:
        session, event, panes = self.session, self._event, view.each("panes", str)
        status = "ended" if event.reason in _ENDINGS else event.reason
        status = status if status in ("ended", "running", "waiting") else "paused"
        tail = console.WHILE_RUNNING if status == "running" else console.AT_REST
        changing: Answer = {"console": console.transcript(session, self.keyboard.echoes, tail)}
        if "screens" in panes:
            changing["screens"] = session.process.system.screens(session.process)
        news = {name: now for name, now in changing.items() if self._sent.get(name) != now}
        self._sent |= news
        if isinstance(screens := news.get("screens"), dict):
            news["screens"] = [_screen(*each) for each in screens.items()]
        return {
            "status": status,
            "message": _message(event),
            "steps": session.steps,
            "furthest": session.furthest,
            "pc": session.process.pc,
            "lines": [] if event.reason == "exited" else self._lines(),
            "wantsKeys": self.keyboard.wants_keys,
            "isPolling": self.keyboard.is_polled,
            "diagnostics": list(map(as_json, self._diagnostics())),
            **news,
            **{name: draw() for name, draw in self._panes(view).items() if name in panes},
        }

    def _lines(self) -> list[str]:
        """The next line of assembly, and the user's line: inside a library, the one that called it."""
        process = self.session.process
        placement = placement_of(process, process.pc)
        callers = (each.line for each in islice(self.session.inspector.activations(), MAX_LIBRARY_DEPTH))
        line = self.session.line or next(filter(None, callers), None)
        return [*lines_of(placement and placement.span), *([line_key(*line)] if line else [])]

    def _diagnostics(self) -> list[Diagnostic]:
        session = self.session
        self._notices += session.take_notices()
        reports = {each.diagnostic: each.step for each in session.findings}
        told = dict.fromkeys([*self._notices, *reports, *self._event.diagnostics])
        return [each for each in told if reports.get(each, 0) <= session.steps]

    def _panes(self, view: Fields) -> dict[str, Callable[[], object]]:
        format = FORMATS.get(view.optional("format", str) or "", "x")
        where, columns = view.optional("memory", str) or "", view.optional("columns", int) or 1
        columns = max(1, min(columns, MAX_COLUMNS))
        return {
            "registers": partial(self.values.registers, format),
            "memory": partial(self.values.memory, where, columns, format, in_words=not view.flag("inBytes")),
            "stack": self.values.stack,
            "load": self.loading.describe,
            "watches": lambda: [self._watched(each) for each in view.each("watches", str)],
        }

    def _watched(self, expression: str) -> str:
        try:
            return self.session.evaluate(expression).text
        except Refusal as refused:
            return f"({refused})"


def _message(event: Event) -> str:
    if event.reason == "exited":
        return f"Ended with status {event.status}" if event.status else "Ended"
    problem = next((hit.problem for hit in event.hits if hit.problem), "")
    returned = f"Returned {event.value.text}" if event.value else ""
    return problem or returned or _MESSAGES.get(event.reason, "")


def _screen(name: str, screen: Picture | str) -> Answer:
    if isinstance(screen, str):
        return {"name": name, "text": screen}
    return screen._asdict() | {"name": name, "pixels": b64encode(screen.pixels).decode()}
