"""The debugger's data as lines of text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stepdown.debugger import Change, Event, Hit, Line, Session, StackFrame
from stepdown.source.render import printable

MAX_LINE_LENGTH = 240
MAX_VALUE_LENGTH = 56  # in the drawn stack and in a frame's arguments

_NEWS = {
    "start": "This is the start of the run.",
    "interrupted": "Interrupted.",
    "waiting": "The program is waiting for input. Give it a line with `input TEXT`.",
    "fault": "The program cannot go on from here. `who` and `reverse-step` lead back to the cause.",
}
_KINDS = {"change": "watchpoint", "read": "read watchpoint", "access": "access watchpoint"}


def kind(hit: Hit) -> str:
    watch = hit.breakpoint.watch
    return _KINDS[watch.trigger] if watch else "temporary " * hit.breakpoint.is_temporary + "breakpoint"


def news(session: Session, event: Event) -> Iterator[str]:
    for hit in event.hits:
        title = f"{kind(hit).capitalize()} {hit.breakpoint.number}"
        yield (
            f"{title}: {change(session, hit.change)}"
            if hit.change
            else f"{title}, at step {session.steps:,}."
        )
        if hit.problem:
            yield f"Its condition cannot be worked out: {hit.problem}."
    if event.reason == "exited":
        yield f"The program exited with status {event.status}, at step {session.steps:,}."
    elif event.reason in _NEWS:
        yield _NEWS[event.reason]


def change(session: Session, change: Change) -> str:
    old, new = change.old.text, change.new.text
    what = f"{change.new.name} = {new}" + (f", was {old}" if old != new else "")
    if change.cause != "instruction":
        return f"{what}\n  by an {change.cause} at step {change.step + 1:,}"
    line, decoded = session.symbols.line_at(change.pc), session.process.instruction_at(change.pc)
    where = (
        f"{line}: {clean(line.text).strip()}" if line else f"{session.symbols.describe(change.pc)}: {decoded}"
    )
    return f"{what}\n  by the instruction at step {change.step:,}, {where}"


def frame(session: Session, frame: StackFrame, *, numbered: bool = True) -> str:
    name = f"{frame.name} <handler>" if frame.is_handler else frame.name
    if session.symbols.routine_at(frame.pc) and frame.line:
        name += f" ({', '.join(f'{each.name}={_short(each.text)}' for each in frame.arguments)})"
    place = frame.line or session.symbols.describe(frame.pc)
    return f"#{frame.level:<2} " * numbered + f"{name} at {place}"


def clean(text: str) -> str:
    """A source file cannot send the terminal control codes."""
    return printable(text[:MAX_LINE_LENGTH].expandtabs())


def source_line(line: Line, mark: str = "") -> str:
    return f"{mark}{line.number:<6}{clean(line.text)}".rstrip()


def instruction(session: Session, address: int, mark: str = "") -> tuple[str, int]:
    """Its line, and the next instruction's address."""
    decoded, architecture = session.process.instruction_at(address), session.process.architecture
    size = decoded.size if decoded else architecture.instruction_align
    effects = session.symbols.effects_at(address)
    target = effects.jump.target.known if effects and effects.jump else None
    label = "" if target is None else session.symbols.label_at(target)
    text = f"{decoded or '(not an instruction)'}{label and f' <{label}>'}"
    return f"{mark:<3}{session.symbols.describe(address)}:  {text}", address + size


def stack(session: Session, frames: Sequence[StackFrame]) -> Iterator[str]:
    """High addresses are at the top, so the stack grows down the page."""
    process, convention = session.process, session.convention
    cells = [cell.value for each in frames for cell in each.cells]
    names = max((len(each.name) for each in cells), default=0)
    values = max((len(_short(each.text)) for each in cells), default=0)
    margin = " " * len(process.architecture.hex(0))
    rule = f"{margin} +-{'-' * names}-+-{'-' * values}-+"
    pointers = [each for each in (convention.stack_pointer, convention.frame_pointer) if each]
    for each in reversed(frames):
        yield f"{rule} {frame(session, each)}" if cells else frame(session, each)
        for _, value in each.cells:
            start, target = value.address or 0, value.target
            notes = [f"<- {one.name}" for one in pointers if start <= process[one] < start + value.size]
            pointees = (other for other in cells if other.name and other.address == target is not None)
            notes += [f"-> {other.name}" for other in pointees]
            row = f"| {value.name:<{names}} | {_short(value.text):<{values}} |"
            yield " ".join([process.architecture.hex(start), row, *notes])
    if cells:
        yield rule


def _short(text: str) -> str:
    return text if len(text) <= MAX_VALUE_LENGTH else f"{text[: MAX_VALUE_LENGTH - 3]}..."
