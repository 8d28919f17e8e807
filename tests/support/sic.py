"""Short SIC and SIC/XE programs for tests. ` / ` separates lines, and `NAME:` is a label."""

from support import running

from stepdown import Settings, Source, machines
from stepdown.machines.sic.formats.writer import write


def text(program):
    lines = program.split(" / ") if "\n" not in program else program.split("\n")
    return "".join(
        f"{line.replace(':', '', 1) if ':' in line.partition(' ')[0] else ' ' + line}\n" for line in lines
    )


def modules(program, machine="sicxe", **settings):
    source = program if isinstance(program, Source) else Source("test.asm", text(program))
    return machines.get(machine).assemble([source], Settings(machine=machine, **settings), None)


def code(program, machine="sicxe", **settings):
    """The first section's bytes, in hexadecimal."""
    return modules(program, machine, **settings)[0].sections[0].data.hex().upper()


def records(program, machine="sicxe", style="plain", **settings):
    made = write(modules(program, machine, options={"records": style}, **settings), style)
    return [line.rstrip() for line in made.decode().splitlines()]


def warnings(program, machine="sicxe", **settings):
    return [
        each.code
        for each in modules(program, machine, **settings)[0].diagnostics
        if each.severity == "warning"
    ]


def run(program, machine="sicxe", **options):
    return running.run(text(program), machine, **{"dialect": "book", **options})


def register(result, name):
    return result.process[result.process.architecture.register(name)]


def word(result, label, width=24):
    return result.process.peek(result.process.program.image.find(label).address, width)
