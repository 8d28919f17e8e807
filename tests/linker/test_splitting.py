"""Seeded programs behave alike whole, split over modules, in libraries, and at any address.

Each routine adds a word of data, which may be another module's, and goes on to the next routine.
So the result is known without running anything.
"""

import random
from typing import NamedTuple

import pytest

ROUTINES = 9


class Writer(NamedTuple):
    """How one machine says each part. `result` is printed as one character."""

    suffix: str
    module: str
    export: str
    external: str
    main: str
    routine: str
    last: str
    word: str
    addresses: range


WRITERS = {
    "mips": Writer(
        "s",
        "{declarations}.text\n{code}.data\n{data}",
        ".globl {}\n",
        "",
        "main: li $a0, 0\njal R0\nli $v0, 11\nsyscall\nli $v0, 10\nsyscall\n",
        "R{0}: lw $t0, D{1}\nadd $a0, $a0, $t0\nj R{2}\n",
        "R{0}: jr $ra\n",
        "D{}: .word {}\n",
        range(0x00400000, 0x0F000000, 4),
    ),
    "sicxe": Writer(
        "asm",
        "M{name} START 0\n{declarations}{code}{data} END\n",
        " EXTDEF {}\n",
        " EXTREF {}\n",
        " RMO L,T\n CLEAR A\n +JSUB R0\n WD #1\n RMO T,L\n RSUB\n",
        "R{0} +ADD D{1}\n +J R{2}\n",
        "R{0} RSUB\n",
        "D{} WORD {}\n",
        range(0xB0000),
    ),
    "lc3": Writer(
        "asm",
        "{declarations}.SECTION text\n{code}{data}.END\n",
        ".GLOBAL {}\n",
        ".EXTERNAL {}\n",
        "AND R0, R0, #0\nLD R1, GO\nJSRR R1\nOUT\nHALT\nGO .FILL F0\n",
        "F{0} LDI R1, P{0}\nADD R0, R0, R1\nLD R1, N{0}\nJMP R1\nP{0} .FILL D{1}\nN{0} .FILL F{2}\n",
        "F{0} RET\n",
        "D{} .FILL #{}\n",
        range(0x3000, 0xF000),
    ),
}


def split(shop, machine, seed, count):
    """Write the modules, and give their files and what the program prints."""
    writer, chance, letter = WRITERS[machine], random.Random(seed), "F" if machine == "lc3" else "R"
    values = [chance.randrange(4, 14) for _ in range(ROUTINES)]
    reads = [chance.randrange(ROUTINES) for _ in range(ROUTINES)]
    names = [*(f"{letter}{n}" for n in range(ROUTINES + 1)), *(f"D{n}" for n in range(ROUTINES))]
    lowest = min(1, count - 1)  # the first module has only the start, so the rest can be a library
    homes = {name: index % count or lowest for index, name in enumerate(chance.sample(names, len(names)))}
    for module in range(count):
        own = [name for name in names if homes[name] == module]
        code, data, used = writer.main * (module == 0), "", {f"{letter}0"} if module == 0 else set()
        for name, number in ((name, int(name[1:])) for name in own):
            if name[0] == "D":
                data += writer.word.format(number, values[number])
            elif number == ROUTINES:
                code += writer.last.format(number)
            else:
                code += writer.routine.format(number, reads[number], number + 1)
                used |= {f"D{reads[number]}", f"{letter}{number + 1}"}
        declarations = [*map(writer.export.format, own), *map(writer.external.format, sorted(used - {*own}))]
        text = writer.module.format(name=module, declarations="".join(declarations), code=code, data=data)
        (shop / f"m{module}.{writer.suffix}").write_text(text)
    return [f"m{module}.{writer.suffix}" for module in range(count)], chr(sum(values[each] for each in reads))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("machine", WRITERS)
def test_a_split_program_behaves_as_the_whole(shop, machine, seed):
    (whole,), printed = split(shop, machine, seed, 1)
    assert shop.do(f"run -m {machine} {whole}") == printed
    sources, _ = split(shop, machine, seed, 2 + seed)
    address = random.Random(seed).choice(WRITERS[machine].addresses)
    shop.do(*(f"as -m {machine} {each} -o {each}.obj" for each in sources))
    main, *rest = (f"{each}.obj" for each in sources)
    shop.do(f"ar r lib.a {' '.join(rest)}", f"ld {main} {' '.join(rest)} -o all.obj")
    shop.do(f"ld {main} lib.a --load-address {address} -o moved.obj")
    ways = [" ".join(sources), f"{main} lib.a --load-address {address}", "all.obj", "moved.obj"]
    if machine != "mips":
        shop.do(f"ld --shared {' '.join(rest)} -o lib.so", f"ld {main} lib.so -o caller.obj")
        ways += ["caller.obj", "caller.obj --bind-now"]
    if machine == "sicxe":
        ways += [f"{each} --load-address {address}" for each in ("all.obj", "caller.obj")]
    assert {way: shop.do(f"run -m {machine} {way}") for way in ways} == dict.fromkeys(ways, printed)


@pytest.mark.parametrize(
    ("source", "text"),
    [("a.asm", ".ORIG x3000\nHALT\n.END"), ("a.asm", "P START 1000\n LDA #1\n RSUB\n END P")],
)
def test_an_absolute_program_is_never_moved(shop, source, text):
    (shop / source).write_text(text)
    shop.do(f"as {source} -o a.obj")
    for command in (f"run {source} --load-address 0x4000", "run a.obj --load-address 0x4000"):
        assert "absolute program" in shop.refusal(command)
    assert "fixed address" in shop.refusal("ld --shared a.obj -o a.so")


def test_a_mips_executable_is_never_moved(shop):
    shop.do("ld total.s sum.s -o total")
    assert "absolute program" in shop.refusal("run total --load-address 0x500000")
