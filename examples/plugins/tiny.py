"""A whole machine: one accumulator, 256 words of 16 bits, and five instructions."""

import re
from functools import partial

import stepdown
from stepdown.assembler.assembly import Assembly
from stepdown.assembler.expressions import Name
from stepdown.assembler.tokens import Cursor, scan
from stepdown.engine.stops import Exit
from stepdown.isa.architecture import Architecture, Convention
from stepdown.isa.operands import Immediate
from stepdown.isa.table import InstructionSet
from stepdown.isa.values import Register
from stepdown.linker.link import Layout
from stepdown.loader.load import load_flat
from stepdown.machines.machine import Machine
from stepdown.objects.model import ObjectFile, Section
from stepdown.objects.space import Region
from stepdown.source.diagnostics import Mistake, Report, error

A = Register("A", slot=0, width=16)
INSTRUCTIONS = InstructionSet({"address": Immediate(16)})
instruction = INSTRUCTIONS.group("all")


@instruction("load {address}", "00000001 address:8")
def load(cpu, address):
    cpu[A] = cpu.load(address, 16)


@instruction("sub {address}", "00000010 address:8")
def sub(cpu, address):
    cpu[A] = cpu[A] - cpu.load(address, 16)


@instruction("jnz {address}", "00000011 address:8")
def jnz(cpu, address):
    cpu.jump(address, when=cpu[A].ne(0))


@instruction("print", "00000100 00000000")
def print_(cpu):
    cpu.print("decimal", cpu[A])


@instruction("halt", "00000101 00000000")
def halt(cpu):
    cpu.escape(stop)


def stop(process):
    raise Exit(0)


TOKEN = re.compile(r";.*|(?P<label>\w+):|(?P<number>\d{1,4}\b)|(?P<name>\S+)")


def statement(assembly, cursor):
    """statement = label ":" | number | mnemonic [name]"""
    kind, text, span = cursor.take()
    if kind == "label":
        assembly.label(Name(text, span))
    elif kind == "number":
        assembly.emit_number(int(text), 1, span)
    elif text not in INSTRUCTIONS.by_mnemonic:
        raise Mistake(error("unknown-instruction", f"there is no instruction `{text}`", span))
    else:
        (row,) = INSTRUCTIONS.by_mnemonic[text]
        operands = {field: Name(*cursor.take()[1:]) for field in row.written}
        assembly.defer(1, span, "instruction", partial(encode, assembly, row, operands))


def encode(assembly, row, operands, site):
    return row.encode(**{field: assembly.number(name) for field, name in operands.items()})


class Tiny(Machine):
    name = title = "tiny"
    convention = Convention(return_address=A)
    architecture = Architecture(
        name,
        word_bits=16,
        address_bits=16,
        unit_bytes=2,
        byte_order="big",
        page_bits=0,
        instruction_align=1,
        registers=(A,),
        instructions=INSTRUCTIONS,
        hex_form="{:02X}",
    )

    def assemble(self, sources, settings, include):
        report, modules = Report(), []
        for source in sources:
            module = ObjectFile(source.name, self.name, "big")
            module.source = source
            assembly = Assembly(module, self.architecture, Section("all", "code", address=0), report)
            cursor = Cursor(list(scan(TOKEN, source)))
            while not cursor.at_end:
                try:
                    statement(assembly, cursor)
                except Mistake as mistake:
                    report.add(mistake.diagnostic)
            modules.append(assembly.finish())
        report.raise_if_failed()
        return modules

    def layout(self, settings):
        """Nothing moves, and programs start at 0."""
        return Layout(lambda modules: {}, lambda image: 0, export_help="keep `{}` in one file")

    def load(self, image, settings):
        return load_flat(image, self.architecture, [Region("memory", 0, 256, "rwx")])


stepdown.add_machine(Tiny())
