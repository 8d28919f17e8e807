"""Commands that show or change the program's state."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from stepdown.cli import report
from stepdown.cli.repl import stopping, wording
from stepdown.cli.repl.table import command, expand, number
from stepdown.debugger import Line, Refusal, Shown
from stepdown.debugger.showing import FORMATS
from stepdown.source.text import Source
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.cli.repl.shell import Shell

GROUP, CHANGING = "looking", "changing things"

LISTED_LINES = 10
BACKTRACE_FRAMES, DRAWN_FRAMES = 40, 8
MAX_EXAMINED = 1 << 16
NEARBY_INSTRUCTIONS, MAX_DISASSEMBLED = 16, 2000
SIZES = {"b": 8, "h": 16, "w": 0, "g": 64}  # 0 is the machine's word

_ASSIGNMENT = re.compile(r"(?:var(?:iable)?\s+)?([^=\"']+?)\s*([-+*/%&|^]|<<|>>)?(?<![!=])=(?!=)\s*(.+)")


def _format(text: str) -> tuple[str, str]:
    """What follows a leading `/`, and the rest."""
    match = re.fullmatch(r"(?:/(\w*))?\s*(.*)", text, re.DOTALL)
    assert match
    return match[1] or "", match[2]


def _value(shell: Shell, text: str) -> str:
    format, expression = _format(text)
    return f"{expression} = {shell.session.evaluate(expression, shell.level, format).text}"


@command(GROUP, "print [/FORMAT] EXPRESSION", "p")
def print_value(shell: Shell, text: str) -> None:
    """Show a value. Formats are x, d, u, o, t (binary), c, f, a (address) and s."""
    expression = _format(text)[1]
    if _assignment(expression):
        shown = _assign(shell, expression)
        shell.say(f"{shown.name} = {shown.text}")
    elif re.fullmatch(r"(?!sizeof\b)\w+\s*\(.*\)", expression):
        call(shell, expression)
    else:
        shell.say(_value(shell, text))


@command(GROUP, 'printf "FORMAT", VALUE...')
def printf(shell: Shell, text: str) -> None:
    """Show values as C's printf would."""
    shell.console.write(shell.session.format(text, shell.level))


@command(GROUP, "whatis EXPRESSION", "ptype")
def whatis(shell: Shell, text: str) -> None:
    """Show a value's type."""
    shown = shell.session.evaluate(text, shell.level)
    members = "".join(f" {each.type} {each.name};" for each in shown.children if each.name[:1] != "[")
    shell.say(shown.type + (members and f" {{{members} }}"))


class Examination(NamedTuple):
    """Where `x` left off."""

    address: int | None = None
    length: int = 1
    format: str = "x"
    size: str = "w"


@command(GROUP, "x [/COUNT FORMAT SIZE] ADDRESS", repeats=True)
def examine(shell: Shell, text: str) -> None:
    """Show memory, as in `x/8dw list`. Formats are print's, and i (instruction). Sizes are b, h, w and g."""
    (letters, expression), last, session = _format(text), shell.examined, shell.session
    digits = re.sub(r"\D.*", "", letters)
    last = last._replace(length=number(digits, 1) if text else last.length)
    for letter in letters[len(digits) :]:
        if letter not in (*SIZES, *FORMATS, "i"):
            raise Refusal(f"`{letter}` is neither a format nor a size", "see `help x`")
        last = last._replace(size=letter) if letter in SIZES else last._replace(format=letter)
    address = session.address_of(expression, shell.level) if expression else last.address
    if address is None or last.length > MAX_EXAMINED:
        raise Refusal(f"`x` needs an address, and a count of at most {MAX_EXAMINED:,}")
    if last.format == "i":
        address = _disassemble(shell, address, lambda count, _: count < last.length)
    else:
        bits = 8 if last.format == "c" else SIZES[last.size]
        values = islice(session.memory(address, bits, last.format), last.length)
        across = 1 if last.format in "sa" else 8 if bits == 8 else 4
        while row := list(islice(values, across)):
            shell.say(f"{session.symbols.describe(address)}:  " + "  ".join(each.text for each in row))
            address += sum(each.size for each in row)
    shell.examined = last._replace(address=address)


def _disassemble(
    shell: Shell, address: int, goes_on: Callable[[int, int], bool], *, lines: bool = False
) -> int:
    session, count, last = shell.session, 0, None
    here = session.inspector.viewpoint(shell.level).pc
    while goes_on(count, address) and session.process.memory.region_at(address):
        line = session.symbols.line_at(address) if lines else None
        if line and line != last:
            shell.say(wording.source_line(line))
        text, address = wording.instruction(session, address, "=>" * (address == here))
        shell.say(text)
        count, last = count + 1, line
    return address


@command(GROUP, "disassemble [PLACE]", "disas")
def disassemble(shell: Shell, text: str) -> None:
    """Show instructions under their source lines."""
    symbols = shell.session.symbols
    address = shell.session.breakpoints.locate(_format(text)[1], shell.level)[0]
    if routine := symbols.routine_at(address):
        _disassemble(
            shell, routine.start, lambda count, at: at < routine.end and count < MAX_DISASSEMBLED, lines=True
        )
    else:
        has_source = symbols.line_at(address) is not None

        def goes_on(count: int, at: int) -> bool:
            return count < NEARBY_INSTRUCTIONS and (symbols.line_at(at) is not None) == has_source

        _disassemble(shell, address, goes_on, lines=True)


@command(GROUP, "list [PLACE|FIRST,LAST]", "l", repeats=True)
def list_source(shell: Shell, text: str) -> None:
    """Show source around a place, or go on from the last listing."""
    session, (place, _, end) = shell.session, text.partition(",")
    here = session.symbols.line_at(session.inspector.viewpoint(shell.level).pc)
    if shell.listed and not text:
        source, first = shell.listed
    else:
        breakpoints = session.breakpoints
        line = breakpoints.line_named(place.strip(), shell.level)
        line = line or session.symbols.line_at(breakpoints.locate(place, shell.level)[0])
        if line is None:
            raise Refusal("there is no source for that code", "`disassemble` shows its instructions")
        source, first = line.source, max(1, line.number - (0 if end else LISTED_LINES // 2))
    last = min(number(end.strip(), first + LISTED_LINES - 1), _length(source))
    if first > last:
        raise Refusal(f"{source.name} has {_length(source)} lines")
    for each in (Line(source, at) for at in range(first, last + 1)):
        shell.say(wording.source_line(each, "=> " if each == here else "   "))
    shell.listed = Line(source, last + 1)


def _length(source: Source) -> int:
    return len(source.lines) - (not source.lines[-1])


@command(GROUP, "backtrace [COUNT]", "bt", "where")
def backtrace(shell: Shell, text: str) -> None:
    """List the calls that have not returned, innermost first."""
    frames = shell.session.backtrace(0, number(text, BACKTRACE_FRAMES))
    for each in frames:
        shell.say(wording.frame(shell.session, each))
    _say_how_many_more(shell, len(frames))


@command(GROUP, "stack [COUNT]")
def stack(shell: Shell, text: str) -> None:
    """Draw the stack, from the selected frame outwards."""
    frames = shell.session.stack(shell.level, number(text, DRAWN_FRAMES))
    _say_how_many_more(shell, shell.level + len(frames))
    for line in wording.stack(shell.session, frames):
        shell.say(line)


def _say_how_many_more(shell: Shell, shown: int) -> None:
    if more := shell.session.frame_count - shown:
        shell.say(f"({more:,} more frame{'s' * (more > 1)})")


@command(GROUP, "frame [LEVEL]", "f")
def frame(shell: Shell, text: str) -> None:
    """Select a frame, whose variables and registers are then the ones meant."""
    _select(shell, number(text, shell.level))


@command(GROUP, "up [COUNT]", repeats=True)
def up(shell: Shell, text: str) -> None:
    """Select the caller's frame."""
    _select(shell, shell.level + number(text, 1))


@command(GROUP, "down [COUNT]", repeats=True)
def down(shell: Shell, text: str) -> None:
    """Select the callee's frame."""
    _select(shell, shell.level - number(text, 1))


def _select(shell: Shell, level: int) -> None:
    shell.level, shell.listed = shell.session.inspector.activation(level).level, None
    shell.show_position()


@command(GROUP, "display [/FORMAT] EXPRESSION")
def display(shell: Shell, text: str) -> None:
    """Show a value at every stop."""
    if text:
        _value(shell, text)
        shell.displays[max(shell.displays, default=0) + 1] = text
    for each in list(shell.displays.items())[-bool(text) :]:
        show_display(shell, *each)


def show_display(shell: Shell, label: int, text: str) -> None:
    """Nothing, where it is out of scope."""
    try:
        shell.say(f"{label}: {_value(shell, text)}")
    except Refusal:
        return


@command(GROUP, "undisplay [NUMBER...]")
def undisplay(shell: Shell, text: str) -> None:
    """Stop showing these values, or all."""
    for each in [*map(number, text.split())] or [*shell.displays]:
        shell.displays.pop(each, None)


def _registers(
    shell: Shell, text: str, groups: tuple[str, ...] | None = ("general", "status")
) -> Iterator[str]:
    session = shell.session
    if text:
        values = [session.evaluate(f"${name.lstrip('$')}", shell.level) for name in text.split()]
    else:
        grouped = session.registers(shell.level)
        values = [each for group in groups or grouped for each in grouped.get(group, ())]
    texts = [f"{each.name:<{max(len(other.name) for other in values)}}  {each.text}" for each in values]
    half = (len(texts) + 1) // 2 if len(texts) > 16 else len(texts)
    width = max(map(len, texts[:half]), default=0)
    for index in range(half):
        yield "    ".join([texts[index].ljust(width), *texts[half + index : half + index + 1]]).rstrip()


def _variables(shell: Shell, text: str, *, are_arguments: bool) -> Iterator[str]:
    [frame] = shell.session.backtrace(shell.level, 1)
    values = frame.arguments if are_arguments else frame.locals
    yield from [f"{each.name} = {each.text}" for each in values] or ["There are none."]


def _frame(shell: Shell, text: str) -> Iterator[str]:
    return wording.stack(shell.session, shell.session.stack(shell.level, 1))


def _breakpoints(shell: Shell, text: str) -> Iterator[str]:
    for each in shell.session.breakpoints:
        facts = ["disabled"] * (not each.is_enabled) + [f"hit {each.hits:,} time{'s' * (each.hits != 1)}"]
        facts += [f"to be ignored {each.ignore:,} more"] * bool(each.ignore)
        yield f"{stopping.describe(shell, each)}; {', '.join(facts)}"
    yield from [] if [*shell.session.breakpoints] else ["There are none."]


def _record(shell: Shell, text: str) -> Iterator[str]:
    yield f"This is step {shell.session.steps:,}. The run has been as far as step {shell.session.furthest:,}."


def _displays(shell: Shell, text: str) -> Iterator[str]:
    yield from [f"{label}: {each}" for label, each in shell.displays.items()] or ["There are none."]


def _reports(shell: Shell, text: str) -> Iterator[str]:
    for step, diagnostic in shell.session.findings:
        yield f"At step {step:,}:"
        report.diagnostic(diagnostic)
    yield from [] if shell.session.findings else ["The checker has reported nothing."]


def _screens(shell: Shell, text: str) -> Iterator[str]:
    process = shell.session.process
    for name, screen in process.system.screens(process).items():
        yield f"{name}:" if isinstance(screen, str) else f"{name}: {screen.width} by {screen.height} pixels"
        yield from map(wording.clean, screen.rstrip().splitlines()) if isinstance(screen, str) else ()


TOPICS: dict[str, Callable[[Shell, str], Iterator[str]]] = {
    "registers": _registers,
    "all-registers": partial(_registers, groups=None),
    "float": partial(_registers, groups=("float",)),
    "args": partial(_variables, are_arguments=True),
    "locals": partial(_variables, are_arguments=False),
    "frame": _frame,
    "breakpoints": _breakpoints,
    "watchpoints": _breakpoints,
    "record": _record,
    "display": _displays,
    "checks": _reports,
    "screens": _screens,
}
_SHORT_TOPICS = {"r": "registers", "re": "registers", "f": "frame"}


@command(GROUP, "info TOPIC", "i")
def info(shell: Shell, text: str) -> None:
    """Show registers, locals, args, breakpoints and more. The rest are all-registers, float, frame, record
    (the step number), display, checks and screens."""
    word, _, rest = text.partition(" ")
    for line in TOPICS[_SHORT_TOPICS.get(word) or expand(word, TOPICS, "topic", "help info")](shell, rest):
        shell.say(line)


def _assignment(text: str) -> tuple[str, str] | None:
    match = _ASSIGNMENT.fullmatch(text)
    if match is None or match[1].endswith(("<", ">")):
        return None
    return match[1], f"({match[1]}) {match[2]} ({match[3]})" if match[2] else match[3]


def _assign(shell: Shell, text: str) -> Shown:
    parts = _assignment(text)
    if parts is None:
        raise Refusal("expected `set LOCATION = VALUE`", "as in `set $t0 = 5` or `set list[2] = 0x10`")
    return shell.session.set(*parts, shell.level)


@command(CHANGING, "set LOCATION = VALUE")
def set_value(shell: Shell, text: str) -> None:
    """Change a register, a variable or memory. What had happened after this step is forgotten."""
    if not re.fullmatch(r"(pagination|confirm) o(n|ff)|(height|width) \w+", text):  # gdb scripts start so
        _assign(shell, text)


@command(CHANGING, "call NAME(ARGUMENT, ...)")
def call(shell: Shell, text: str) -> None:
    """Call a routine by the machine's convention. When it returns, the registers are put back."""
    shell.move(partial(shell.session.call, text, shell.level))


@command(CHANGING, "jump PLACE", "j")
def jump(shell: Shell, text: str) -> None:
    """Go on from somewhere else."""
    shell.session.set("$pc", shell.session.breakpoints.locate(text, shell.level)[0])
    shell.move(shell.session.run)
