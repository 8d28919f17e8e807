"""The pseudo-instructions: what each is written as, and the instructions that it stands for.

Sizes and encodings are MARS's, because graders compare its instruction counts and dumps. A form
marked `[gnu spim]` applies only in those modes and is what those tools do instead, which matters
in a delay slot. The first form that fits is taken, after the real instructions of that name.

An operand's name says what fits it (see `expansion.HOLES`); a name used twice must be the same register.
An expansion may use other pseudo-instructions, and the operators in `expansion.OPERATORS`.
`at= x` puts x in the assembler's own register, $at; no source line can spell it. A form of `name!`
takes the place of the real instruction `name` where the source writes that.
"""

from __future__ import annotations

import re

from stepdown.tuples import NamedTuple

ALL = "mars spim gnu"
SHORT = "[gnu spim]"


class Pseudo(NamedTuple):
    """`tools` are those that take this form. It applies in any of its `modes`, or always if it has none."""

    syntax: str
    expansion: str
    summary: str
    tools: str
    modes: str

    @property
    def shown(self) -> str:
        """The syntax for readers, who need not tell one size of number from another."""
        mnemonic, _, operands = self.syntax.partition(" ")
        return f"{mnemonic.removesuffix('!')} {_plain(operands)}".strip()

    @property
    def shown_expansion(self) -> str:
        return _plain(self.expansion.replace("at=", "li $at,"), keep="0")


def _plain(text: str, keep: str = "") -> str:
    return re.sub(r"%?\w+", lambda name: keep if name[0] == keep else _SHOWN.get(name[0], name[0]), text)


_SHOWN = {
    **dict.fromkeys(("0", "u5", "s16", "u16", "short", "negatable", "round", "number", "any"), "imm"),
    "place": "label",
    "name": "label",
    "symbol": "label",
    "own": "rt",
    "numbered": "$N",
}

PSEUDOS: dict[str, list[Pseudo]] = {}


def parse(form: str, summary: str, tools: str = ALL) -> Pseudo:
    modes, _, rule = form.rpartition("] ")
    syntax, _, expansion = rule.partition(" => ")
    return Pseudo(syntax, expansion, summary, tools, modes[1:])


def pseudo(summary: str, *forms: str, tools: str = ALL) -> None:
    for form in forms:
        row = parse(form, summary, tools)
        PSEUDOS.setdefault(row.syntax.partition(" ")[0], []).append(row)


# Numbers and addresses

# GNU as gives these one word even for an address, of which it keeps the low half. Any 16 bits will do.
_WITH_IMMEDIATE = ("addi", "addiu", "slti", "sltiu", "andi", "ori", "xori")
NEVER_LONGER = (*_WITH_IMMEDIATE, "li", "lui")
for op in _WITH_IMMEDIATE:
    forms = [f"[gnu] {op} rd, rs, symbol => {op} rd, rs, %lo(symbol)"]
    if op.startswith(("add", "slt")):
        forms.append(f"[gnu] {op} rd, rs, u16 => {op} rd, rs, %lo(u16)")
    pseudo("Use the low 16 bits of the last operand.", *forms, tools="gnu")
pseudo(
    "Use the low 16 bits of an address.",
    "[gnu] li rd, symbol => addiu rd, $zero, %lo(symbol)",
    "[gnu] lui rd, symbol => lui rd, %lo(symbol)",
    tools="gnu",
)

pseudo(
    "Put a number in $at.",
    "at= s16 => addi $at, $zero, s16",
    "at= imm => lui $at, %upper(imm); ori $at, $at, %lower(imm)",
)
pseudo(
    "Load a number into `rd`.",
    "li rd, s16 => addiu rd, $zero, s16",
    "li rd, u16 => ori rd, $zero, u16",
    "[gnu] li rd, short => addiu rd, $zero, short",
    f"{SHORT} li rd, round => lui rd, %upper(round)",
    "[gnu] li rd, imm => lui rd, %upper(imm); ori rd, rd, %lower(imm)",
    "li rd, imm => lui $at, %upper(imm); ori rd, $at, %lower(imm)",
)
pseudo(
    "Load an address into `rd`, not what is stored there.",
    f"{SHORT} la rd, short(base) => addiu rd, base, short",
    "la rd, (base) => addi rd, base, 0",
    "la rd, number => li rd, number",
    "[pic] la rd, place => lw rd, %got(place)($gp); addiu rd, rd, %got_lo(place)",
    "[gnu] la rd, label => lui rd, %hi(label); addiu rd, rd, %lo(label)",
    "[compact] la rd, name => addi rd, $zero, %short(name)",
    "la rd, label => lui $at, %upper(label); ori rd, $at, %lower(label)",
    "[gnu] la rd, label(rd) => la $at, label; addu rd, $at, rd",
    "[gnu] la rd, label(base) => la rd, label; addu rd, rd, base",
    "[compact] la rd, name(base) => addi rd, base, %short(name)",
    "la rd, u16(base) => ori $at, $zero, u16; add rd, base, $at",
    "la rd, label(base) => at= %far(label); add rd, base, $at",
)
pseudo("Copy `rs` to `rd`.", "[gnu] move rd, rs => or rd, rs, $zero", "move rd, rs => addu rd, $zero, rs")
pseudo("Copy `rs` to `rd`.", "copy rd, rs => move rd, rs", tools="")

# Arithmetic and logic

pseudo("Negate `rs`; trap on overflow.", "neg rd, rs => sub rd, $zero, rs")
pseudo("Negate `rs`.", "negu rd, rs => subu rd, $zero, rs")
pseudo("Flip every bit of `rs`.", "not rd, rs => nor rd, rs, $zero")
pseudo("Take the absolute value of `rs`.", "abs rd, rs => sra $at, rs, 31; xor rd, $at, rs; subu rd, rd, $at")
pseudo(
    "Add a number; trap on overflow.",
    "add rd, rs, s16 => addi rd, rs, s16",
    "add rd, rs, imm => at= imm; add rd, rs, $at",
)
pseudo("Add a number; trap on overflow.", "addi rd, rs, imm => at= imm; add rd, rs, $at", tools="mars")
pseudo(
    "Add a number.",
    f"{SHORT} addu rd, rs, short => addiu rd, rs, short",
    "addu rd, rs, imm => at= %far(imm); addu rd, rs, $at",
)
pseudo("Add a number.", "addiu rd, rs, imm => at= imm; addu rd, rs, $at", tools="mars")
pseudo(
    "Subtract a number; trap on overflow.",
    f"{SHORT} sub rd, rs, negatable => addi rd, rs, %neg(negatable)",
    "sub rd, rs, imm => at= imm; sub rd, rs, $at",
)
pseudo(
    "Subtract a number.",
    f"{SHORT} subu rd, rs, negatable => addiu rd, rs, %neg(negatable)",
    "subu rd, rs, imm => at= %far(imm); subu rd, rs, $at",
)
pseudo("Subtract a number; trap on overflow.", "subi rd, rs, imm => sub rd, rs, imm", tools="mars")
pseudo("Subtract a number.", "subiu rd, rs, imm => subu rd, rs, imm", tools="mars")
pseudo("Add one.", "incr rd => addi rd, rd, 1", tools="")
pseudo("Subtract one.", "decr rd => addi rd, rd, -1", tools="")
pseudo("Keep the low 8 bits.", "zeb rd, rs => andi rd, rs, 255", tools="")
pseudo("Keep the low 16 bits.", "zeh rd, rs => andi rd, rs, 65535", tools="")
pseudo("Load a negative number into the upper half.", "lui rd, s16 => lui rd, %lower(s16)", tools="")

for op in ("and", "or", "xor"):
    summary = f"Bitwise {op.upper()} with a number."
    pseudo(
        summary,
        f"{op} rd, rs, u16 => {op}i rd, rs, u16",
        f"{op} rd, u16 => {op}i rd, rd, u16",
        f"{op}i rd, u16 => {op}i rd, rd, u16",
    )
    pseudo(
        summary,
        f"{op}i rd, rs, imm => at= %far(imm); {op} rd, rs, $at",
        f"{op}i rd, imm => {op}i rd, rd, imm",
        tools="mars",
    )
    pseudo(
        summary,
        f"[gnu] {op} rd, rs, symbol => at= symbol; {op} rd, rs, $at",
        f"{op} rd, rs, imm => {op}i rd, rs, imm",
        tools="spim gnu",
    )
pseudo(
    "Bitwise NOR with a number.",
    "nor rd, rs, imm => or rd, rs, imm; nor rd, rd, $zero",
    tools="spim gnu",
)

for op in ("sll", "srl", "sra", "rotr"):
    pseudo("Shift by the amount in `rt`.", f"{op} rd, rs, rt => {op}v rd, rs, rt", tools="spim gnu")
for op in ("sll", "srl", "sra"):
    pseudo("Shift by a number.", f"{op}v rd, rs, u5 => {op} rd, rs, u5", tools="spim")
pseudo(
    "Rotate left: the bits that fall off come back on the right.",
    "rol rd, rs, rt => subu $at, $zero, rt; srlv $at, rs, $at; sllv rd, rs, rt; or rd, rd, $at",
    "[gnu] rol rd, rs, u5 => rotr rd, rs, %rest(u5)",
    "rol rd, rs, u5 => srl $at, rs, %rest(u5); sll rd, rs, u5; or rd, rd, $at",
)
pseudo(
    "Rotate right: the bits that fall off come back on the left.",
    "[gnu] ror rd, rs, rt => rotrv rd, rs, rt",
    "[gnu] ror rd, rs, u5 => rotr rd, rs, u5",
    "ror rd, rs, rt => subu $at, $zero, rt; sllv $at, rs, $at; srlv rd, rs, rt; or rd, rd, $at",
    "ror rd, rs, u5 => sll $at, rs, %rest(u5); srl rd, rs, u5; or rd, rd, $at",
)

# Multiplying and dividing

pseudo("Multiply by a number.", "mul rd, rs, imm => at= imm; mul rd, rs, $at")
pseudo(
    "Multiply as unsigned numbers, keeping the low 32 bits.",
    "mulu rd, rs, rt => multu rs, rt; mflo rd",
    "mulu rd, rs, imm => at= imm; mulu rd, rs, $at",
    tools="mars",
)
pseudo(
    "Multiply; break if the product does not fit 32 bits.",
    "mulo rd, rs, rt => mult rs, rt; mfhi $at; mflo rd; sra rd, rd, 31; "
    "beq $at, rd, %over(1); break; mflo rd",
    "mulo rd, rs, imm => at= imm; mulo rd, rs, $at",
)
pseudo(
    "Multiply as unsigned numbers; break if the product does not fit 32 bits.",
    "mulou rd, rs, rt => multu rs, rt; mfhi $at; beq $at, $zero, %over(1); break; mflo rd",
    "mulou rd, rs, imm => at= imm; mulou rd, rs, $at",
)
for op, divide, fetch, summary in (
    ("div", "div", "mflo", "Divide, rounding toward zero"),
    ("divu", "divu", "mflo", "Divide as unsigned numbers"),
    ("rem", "div", "mfhi", "Take the remainder, with the sign of `rs`"),
    ("remu", "divu", "mfhi", "Take the remainder of unsigned numbers"),
):
    pseudo(
        f"{summary}; break if the divisor is zero.",
        f"[gnu spim default] {op} $zero, rs, rt => {divide} rs, rt",
        f"{op} rd, rs, rt => bne rt, $zero, %over(1); break; {divide} rs, rt; {fetch} rd",
        f"{op} rd, rs, imm => at= imm; {divide} rs, $at; {fetch} rd",
    )
for op, meant in (("mod", "rem"), ("modu", "remu")):
    pseudo(f"The same as `{meant}`.", f"{op} rd, rs, any => {meant} rd, rs, any", tools="")

# Comparing

for op, relation, expansion in (
    ("seq", "equals", "subu rd, rs, rt; ori $at, $zero, 1; sltu rd, rd, $at"),
    ("sne", "differs from", "subu rd, rs, rt; sltu rd, $zero, rd"),
    ("sgt", "is greater than", "slt rd, rt, rs"),
    ("sgtu", "is, unsigned, greater than", "sltu rd, rt, rs"),
    ("sge", "is at least", "slt rd, rs, rt; ori $at, $zero, 1; subu rd, $at, rd"),
    ("sgeu", "is, unsigned, at least", "sltu rd, rs, rt; ori $at, $zero, 1; subu rd, $at, rd"),
    ("sle", "is at most", "slt rd, rt, rs; ori $at, $zero, 1; subu rd, $at, rd"),
    ("sleu", "is, unsigned, at most", "sltu rd, rt, rs; ori $at, $zero, 1; subu rd, $at, rd"),
):
    pseudo(
        f"Set `rd` to 1 if `rs` {relation} the last operand, and to 0 if not.",
        f"{op} rd, rs, rt => {expansion}",
        f"{op} rd, rs, imm => at= imm; {op} rd, rs, $at",
    )
for op, immediate in (("slt", "slti"), ("sltu", "sltiu")):
    summary = "Set `rd` to 1 if `rs` is less than a number, and to 0 if not."
    pseudo(
        summary,
        f"{op} rd, rs, short => {immediate} rd, rs, short",
        f"{op} rd, rs, imm => at= imm; {op} rd, rs, $at",
        tools="spim gnu",
    )
    pseudo(summary, f"{immediate} rd, rs, imm => at= imm; {op} rd, rs, $at", tools="")

# Branches and jumps

pseudo("Branch, always.", "[gnu] b label => beq $zero, $zero, label", "b label => bgez $zero, label")
pseudo("Call a procedure that is near.", "bal label => bgezal $zero, label", tools="spim gnu")
pseudo("Jump to the address in `rs`.", "j rs => jr rs", tools="spim gnu")
pseudo("Jump to a label.", "jr name => j name", tools="spim")
pseudo("Call a label.", "jalr name => jal name", tools="spim")
pseudo("Call the address in `rs`.", "jal rs => jalr rs", "jal rd, rs => jalr rd, rs", tools="spim gnu")
pseudo(
    "Call a procedure from position-independent code.",
    "[restoring] jal! place => la $t9, place; jalr $t9; lw $gp, %saved_gp(0)($sp)",
    "[pic] jal! place => la $t9, place; jalr $t9",
)
pseudo("Stop, with a code.", "[mars] break! u16 => break %code_high(u16), %code_low(u16)")
pseudo("Jump in position-independent code.", "[pic] j! place => b place")

for op, relation in (("beq", "equals"), ("bne", "differs from")):
    for likely, tools in (("", ALL), ("l", "gnu")):
        branch = op + likely
        pseudo(
            f"Branch if `rs` {relation} zero.",
            f"{op}z{likely} rs, label => {branch} rs, $zero, label",
            tools=tools,
        )
        pseudo(
            f"Branch if `rs` {relation} a number.",
            f"{SHORT} {branch} rs, 0, label => {branch} rs, $zero, label",
            f"{branch} rs, imm, label => at= imm; {branch} $at, rs, label",
            tools="spim gnu" if likely else ALL,
        )
# MARS's own forms of these go wrong at the ends of the range, so other dialects get sound ones.
pseudo(
    "Branch if `rs` is at most a number.",
    "[mars] ble rs, s16, label => addi $at, rs, -1; slti $at, $at, s16; bne $at, $zero, label",
    "[mars] ble rs, imm, label => at= %far(imm+1); blt rs, $at, label",
)
pseudo(
    "Branch if `rs` is greater than a number.",
    "[mars] bgt rs, s16, label => at= s16; bgt rs, $at, label",
    "[mars] bgt rs, imm, label => at= %far(imm+1); bge rs, $at, label",
)
for op, relation, compared, branch in (
    ("blt", "less than", "rs, rt", "bne"),
    ("bge", "at least", "rs, rt", "beq"),
    ("bgt", "greater than", "rt, rs", "bne"),
    ("ble", "at most", "rt, rs", "beq"),
):
    for u, manner in (("", ""), ("u", ", unsigned,")):
        signed = [f"[gnu] {op} rs, {zero}, label => {op}z rs, label" for zero in ("0", "$zero")]
        direct = f"{op}{u} rs, s16, label => slti{u} $at, rs, s16; {branch} $at, $zero, label"
        pseudo(
            f"Branch if `rs` is{manner} {relation} the second operand.",
            *([] if u else signed),
            f"{op}{u} rs, rt, label => slt{u} $at, {compared}; {branch} $at, $zero, label",
            *([direct] if compared == "rs, rt" else []),
            f"{op}{u} rs, imm, label => at= imm; {op}{u} rs, $at, label",
        )
        pseudo(
            f"Like `{op}{u}`, but the delay slot runs only if the branch is taken.",
            f"{op}{u}l rs, rt, label => slt{u} $at, {compared}; {branch}l $at, $zero, label",
            f"{op}{u}l rs, imm, label => at= imm; {op}{u}l rs, $at, label",
            tools="gnu",
        )

for op in ("teq", "tne", "tge", "tgeu", "tlt", "tltu"):
    pseudo(
        "Trap on a comparison with a number.",
        f"{op} rs, s16 => {op[:3]}i{op[3:]} rs, s16",
        f"{op} rs, number => at= number; {op} rs, $at",
        tools="gnu",
    )

# Memory. Every real load and store also takes these forms, with `{op}` for its name and first operand.

ADDRESSING = (
    "{op}, s16 => {op}, s16($zero)",
    "[compact] {op}, name => {op}, %short(name)($zero)",
    "[compact] {op}, name(base) => {op}, %short(name)(base)",
    "[pic] {op}, place => lw $at, %got(place)($gp); {op}, %got_lo(place)($at)",
    "[pic] {op}, place(base) => lw $at, %got(place)($gp); addu $at, $at, base; {op}, %got_lo(place)($at)",
    "{op}, label => lui $at, %hi(label); {op}, %lo(label)($at)",
    "{op}, label(base) => lui $at, %hi(label); addu $at, $at, base; {op}, %lo(label)($at)",
)
INTEGER_ADDRESSING = (
    ADDRESSING[0],
    "[mars default] {op}, u16 => ori $at, $zero, u16; {op}, 0($at)",
    "[mars default] {op}, u16(base) => ori $at, $zero, u16; addu $at, $at, base; {op}, 0($at)",
    *ADDRESSING[1:],
)
for op in ("lb", "lbu", "lh", "lhu", "lw", "ll"):
    pseudo(
        "Load from a label, building its address in the same register.",
        f"[fixed] {op} own, place => lui own, %hi(place); {op} own, %lo(place)(own)",
    )

for op, real, summary in (
    ("l.s", "lwc1", "Load a float."),
    ("l.d", "ldc1", "Load a double."),
    ("s.s", "swc1", "Store a float."),
    ("s.d", "sdc1", "Store a double."),
):
    pseudo(
        summary,
        f"{op} fs, (base) => {real} fs, (base)",
        f"{op} fs, s16(base) => {real} fs, %far(s16)(base)",
        f"{op} fs, address => {real} fs, address",
    )


def in_two_parts(op: str, summary: str, little: str, big: str, step: int) -> None:
    """An access of `{0}`, the address, and `{1}`, which is `step` bytes on and may not fit 16 bits."""
    for mode, expansion in (("[big] ", big), ("", little)):
        pseudo(
            summary,
            f"{mode}{op} rt, (base) => " + expansion.format("0(base)", f"{step}(base)"),
            f"{mode}{op} rt, s16(base) => " + expansion.format("s16(base)", f"%far(s16+{step})(base)"),
            f"{mode}{op} rt, address => " + expansion.format("%far(address)", f"%far(address+{step})"),
        )


# Loading into the base register must not spoil it for the second part.
pseudo(
    "Load a word from any address, aligned or not.",
    "ulw own, label(own) => la $at, label(own); ulw own, ($at)",
)
pseudo(
    "Load `rt` and the register after it from two words.",
    "ld rt, label(rt) => lw %next(rt), label+4(rt); lw rt, label(rt)",
)
for op, load in (("ulh", "lb"), ("ulhu", "lbu")):
    summary = f"Load a{'n unsigned' if op == 'ulhu' else ''} halfword from any address, aligned or not."
    pseudo(summary, f"{op} own, label(own) => la $at, label(own); {op} own, ($at)")
    join = "sll rt, rt, 8; or rt, rt, $at"
    in_two_parts(
        op,
        summary,
        f"{load} rt, {{1}}; lbu $at, {{0}}; {join}",
        f"{load} rt, {{0}}; lbu $at, {{1}}; {join}",
        1,
    )
for op, left, right, verb in (
    ("ulw", "lwl", "lwr", "Load a word from"),
    ("usw", "swl", "swr", "Store a word at"),
):
    little, big = f"{left} rt, {{1}}; {right} rt, {{0}}", f"{left} rt, {{0}}; {right} rt, {{1}}"
    in_two_parts(op, f"{verb} any address, aligned or not.", little, big, 3)
right, left = (f"{a} $at, rt, 24; {b} rt, rt, 8; or rt, rt, $at" for a, b in (("sll", "srl"), ("srl", "sll")))
in_two_parts(
    "ush",
    "Store a halfword at any address, aligned or not.",
    f"sb rt, {{0}}; {right}; sb rt, {{1}}; {left}",
    f"sb rt, {{1}}; {right}; sb rt, {{0}}; {left}",
    1,
)
for op, word, summary in (
    ("ld", "lw", "Load `rt` and the register after it from two words."),
    ("sd", "sw", "Store `rt` and the register after it in two words."),
):
    both = f"{word} rt, {{0}}; {word} %next(rt), {{1}}"
    in_two_parts(op, summary, both, both, 4)

pseudo("Push `rs` on the stack.", "push rs => addiu $sp, $sp, -4; sw rs, ($sp)", tools="")
pseudo("Pop the top of the stack into `rd`.", "pop rd => lw rd, ($sp); addiu $sp, $sp, 4", tools="")
pseudo("Start a stack frame, saving $fp.", "begin => push $fp; addu $fp, $zero, $sp", tools="")
pseudo("Drop the frame that `begin` started.", "end => addiu $sp, $fp, 4; lw $fp, ($fp)", tools="")

# Floating point

pseudo(
    "Copy a double to two registers.",
    "mfc1.d rt, fs => mfc1 rt, fs; mfc1 %next(rt), %next(fs)",
    tools="mars spim",
)
pseudo(
    "Copy two registers to a double.",
    "mtc1.d rt, fs => mtc1 rt, fs; mtc1 %next(rt), %next(fs)",
    tools="mars spim",
)
pseudo(
    "Load a float that is written out.",
    "li.s fs, real => li $at, %single(real); mtc1 $at, fs",
    tools="spim gnu",
)
pseudo("Load the bits of a float.", "li.s rd, real => li rd, %single(real)", tools="gnu")
pseudo(
    "Load a double that is written out.",
    "li.d fs, real => li $at, %double_low(real); mtc1 $at, fs; "
    "li $at, %double_high(real); mtc1 $at, %next(fs)",
    tools="spim gnu",
)
for size in "sd":
    truncate = f"trunc.w.{size} fd, fs"
    pseudo("Truncate; MIPS I needed `rt` as scratch.", f"{truncate}, rt => {truncate}", tools="gnu")

for op in ("mfc1", "mtc1", "mfc1.d", "mtc1.d"):
    form = f"{op} rt, numbered => {op} rt, %float(numbered)"
    pseudo("The same, with `$N` for `$fN`.", form, tools="spim" if op.endswith(".d") else "spim gnu")
for op in ("lwc1", "swc1", "ldc1", "sdc1"):
    form = f"{op} numbered, address => {op} %float(numbered), address"
    pseudo("The same, with `$N` for `$fN`.", form, tools="spim gnu")

# mipsy takes a number for the first source too.

for op in (
    *("add", "addu", "sub", "subu", "mul", "and", "or", "xor", "nor", "div", "rem"),
    *("slt", "sltu", "sle", "sleu", "sgt", "sgtu", "sge", "sgeu", "seq", "sne"),
):
    pseudo("The same, with a number first.", f"{op} rd, number, rt => at= number; {op} rd, $at, rt", tools="")

# Leaving out the first source means that it is the destination too.

for tools, names in (
    ("spim gnu", "add addu addi addiu sub subu and or xor nor slt sltu slti sltiu sllv srlv srav"),
    ("gnu", "mul mulo mulou rem remu sll srl sra rol ror rotr movn movz seq sne sge sgeu sgt sgtu sle sleu"),
    ("", "subi subiu"),
):
    for op in names.split():
        summary = f"Short for `{op} rd, rd, ...`."
        pseudo(summary, f"{op} rd, rt => {op} rd, rd, rt", tools="gnu")
        pseudo(summary, f"{op} rd, any => {op} rd, rd, any", tools=tools)
for op in ("div", "divu"):
    pseudo(f"Short for `{op} rd, rd, ...`.", f"[gnu] {op}! rd, any => {op} rd, rd, any", tools="gnu")
for op in (f"{name}.{size}" for name in ("add", "sub", "mul", "div") for size in "sd"):
    pseudo(f"Short for `{op} fd, fd, fs`.", f"{op} fd, fs => {op} fd, fd, fs", tools="gnu")
for op in ("neg", "negu", "not", "abs", "seb", "seh", "wsbh"):
    pseudo(f"Short for `{op} rd, rd`.", f"{op} rd => {op} rd, rd", tools="gnu")

# Position-independent code finds its data through $gp. Other code ignores these directives.

pseudo(
    "Work out $gp from this procedure's address in `rs`.",
    "[pic] .cpload rs => lui $gp, %hi(_gp_disp); addiu $gp, $gp, %lo(_gp_disp); addu $gp, $gp, rs",
    ".cpload rs => ",
)
pseudo(
    "Save $gp, to be restored after each `jal`.",
    "[pic] .cprestore imm => sw $gp, imm($sp)",
    ".cprestore imm => ",
)
pseudo("Add $gp to an entry of a jump table.", "[pic] .cpadd rs => addu rs, rs, $gp", ".cpadd rs => ")
