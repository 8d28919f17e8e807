"""Random C programs that have no undefined behaviour, whatever the widths of the types.

Expressions have no side effects, so their order does not matter. Arithmetic that could overflow is
done unsigned, divisors and shift counts are masked into range, subscripts stay in bounds, floats
stay small, and every loop and recursion is counted. A program prints a hash of its variables.
"""

import random
from typing import NamedTuple

LENGTH = 8  # of every array
STEP_BUDGET = 1500  # statements that one call may execute

NARROW = ["signed char", "unsigned char", "short", "unsigned short"]
FLOATS = ["float", "double"]
NUMBERS = [0, 1, 2, 3, 4, 5, 7, 8, 10, 15, 16, 31, 100, 127, 128, 255, 256, 1000, 32767]
LONG_NUMBERS = [32768, 65535, 65536, 0x7FFFFF, 0x800000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]

PRELUDE = """\
#include <stdarg.h>
int putchar(int);
#define WIDTH(type) (sizeof(type) * __CHAR_BIT__)
static unsigned long hash;
static void mix(unsigned long x) { hash = (hash + hash + hash ^ x) + (hash > x); }
static void show(void)
{
    for (unsigned long rest = hash; rest != 0; rest >>= 4)
        putchar("0123456789abcdef"[rest & 15]);
    putchar('\\n');
}
"""


class Variable(NamedTuple):
    text: str
    type: str


class Callee(NamedTuple):
    name: str
    result: str
    parameters: list[str]
    steps: int
    is_recursive: bool


def program(seed, functions=4, statements=8, floats=True, long_long=True):
    return _Writer(seed, floats, long_long).program(functions, statements)


class _Writer:
    def __init__(self, seed, floats, long_long):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.bases = ["int"] * 5 + ["long"] + ["long long"] * long_long
        self.types = [*self.bases, *(f"unsigned {each}" for each in self.bases), *NARROW, *FLOATS * floats]
        self.members = {}  # of each structure
        self.variables = []
        self.arrays = []
        self.counters = []  # of the loops around us: between 0 and LENGTH - 1, and never assigned
        self.callees = []
        self.names = 0
        self.steps = 0
        self.result = "int"

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def chance(self, probability):
        return self.random.random() < probability

    def program(self, functions, statements):
        lines = [PRELUDE, self.structure(), self.structure()]
        for _ in range(8):
            lines.append(self.pick(["", "static "]) + self.declaration(is_global=True))
        lines.append(self.variadic())
        lines += [self.function(statements) for _ in range(functions)]
        body = [f"{self.call(each)} {self.mix_all()} show();" for each in self.callees]
        return "\n".join([*lines, "int main(void)\n{", *body, "return 0;\n}\n"])

    def structure(self):
        type, members, lines = f"struct {self.name('s')}", [], []
        for _ in range(self.random.randint(1, 5)):
            member = Variable(self.name("m"), self.pick(self.types))
            is_field = member.type == "unsigned int" and self.chance(0.6)
            lines.append(f"{member.type} {member.text}{f' : {self.random.randint(1, 14)}' * is_field};")
            members.append(member._replace(type="unsigned short") if is_field else member)
        self.members[type] = members
        return f"{type} {{ {' '.join(lines)} }};"

    def declare(self, variable):
        self.variables.append(variable)
        self.variables += [
            Variable(f"{variable.text}.{m}", t) for m, t in self.members.get(variable.type, [])
        ]

    def declaration(self, is_global=False):
        def initial(type):
            if type in self.members:
                return "{" + ", ".join(initial(each.type) for each in self.members[type]) + "}"
            return str(self.random.randint(-99, 99)) if is_global else self.value(type, 1)

        name, type = self.name("v"), self.pick([*self.types, *self.members])
        if type not in self.members and self.chance(0.35):
            if not is_global and self.arrays and self.chance(0.6):
                other = self.pick(self.arrays)
                self.arrays.append(Variable(name, other.type))
                return f"{other.type} *{name} = {other.text};"
            values = ", ".join(initial(type) for _ in range(self.random.randint(1, LENGTH)))
            self.arrays.append(Variable(name, type))
            return f"{type} {name}[{LENGTH}] = {{{values}}};"
        value = initial(type)
        if type in self.types and not is_global and self.chance(0.15):
            self.variables.append(Variable(f"(*{name})", type))
            others = [each.text for each in self.variables[:-1] if each.type == type and "." not in each.text]
            return f"{type} *{name} = &{self.pick(others) if others else f'({type}){{{value}}}'};"
        self.declare(Variable(name, type))
        return f"{type} {name} = {value};"

    def variadic(self):
        self.extras = [self.pick([*self.bases, *{"double"} & set(self.types)]) for _ in range(4)]
        reads = " ".join(f"mix((long)va_arg(list, {each}));" for each in self.extras)
        return f"void mix_many(int n, ...) {{ va_list list; va_start(list, n); {reads} va_end(list); }}"

    def function(self, statements):
        scope = len(self.variables), len(self.arrays)
        name, self.result, self.steps = self.name("f"), self.pick([*self.types, *self.members]), 0
        types = [self.pick([*self.types, *self.members]) for _ in range(self.pick([0, 1, 2, 2, 3, 4, 7]))]
        parameters = [Variable(self.name("p"), each) for each in types]
        for each in parameters:
            self.declare(each)
        is_recursive = self.result in ("int", "unsigned int") and self.chance(0.7)
        body = [self.declaration() for _ in range(self.pick([0, 1, 2, 3, 5, 12]))]
        body += [
            self.statement(3, 4 if is_recursive else 1) for _ in range(self.random.randint(1, statements))
        ]
        body.append(self.mix_all(scope))
        if is_recursive:
            call = f"{name}({', '.join(['depth - 1', *(self.value(each, 1) for each in types)])})"
            combined = self.pick([call, f"last + {call}", f"last * {call}"])
            body.append(f"unsigned last = {self.integer(1)}; if (depth > 0) return {combined};")
        body.append(f"return {self.value(self.result, 2)};")
        del self.variables[scope[0] :], self.arrays[scope[1] :]
        self.callees.append(Callee(name, self.result, types, self.steps, is_recursive))
        head = ", ".join(["int depth"] * is_recursive + [f"{t} {n}" for n, t in parameters]) or "void"
        return f"{self.pick(['', 'static '])}{self.result} {name}({head})\n{{\n" + "\n".join(body) + "\n}"

    def mix_all(self, scope=(0, 0)):
        scalars = [each for each in self.variables[scope[0] :] if each.type not in self.members]
        lines = [self.mix(each) for each in scalars if not scope[0] or self.chance(0.5)]
        for name, type in self.arrays[scope[1] :]:
            lines.append(f"for (int k = 0; k < {LENGTH}; k++) {self.mix(Variable(f'{name}[k]', type))}")
        return "\n".join(lines)

    def mix(self, variable):
        if variable.type in FLOATS:
            return f"mix((long)({variable.text} * 16));"
        return f"mix({variable.text}{f' ^ {variable.text} >> 32' * ('long long' in variable.type)});"

    def call(self, callee):
        arguments = ["3"] * callee.is_recursive + [self.value(each, 1) for each in callee.parameters]
        result = Variable("result", callee.result)
        parts = [Variable(f"result.{m}", t) for m, t in self.members.get(callee.result, [])] or [result]
        call = f"{callee.name}({', '.join(arguments)})"
        return f"{{ {result.type} result = {call}; {' '.join(map(self.mix, parts))} }}"

    # Statements. `repeats` is how often the loops around one may run it.

    def statement(self, depth, repeats):
        self.steps += repeats
        kinds = [self.assignment] * 6 + [self.calling, self.leaving]
        kinds += [self.choice, self.choice, self.loop, self.loop, self.switch, self.skip] if depth else []
        return self.pick(kinds)(depth - 1, repeats)

    def block(self, depth, repeats):
        scope = len(self.variables), len(self.arrays)
        lines = [self.declaration()] if self.chance(0.2) else []
        lines += [self.statement(depth, repeats) for _ in range(self.random.randint(1, 3))]
        del self.variables[scope[0] :], self.arrays[scope[1] :]
        return "{\n" + "\n".join(lines) + "\n}"

    def assignment(self, depth, repeats):
        text, type = self.place()
        if type.startswith("unsigned") and type not in NARROW and self.chance(0.4):
            return f"{text} {self.pick('+-*^|&')}= ({type}){self.integer(1)};"
        return f"{text} = {self.value(type, self.random.randint(0, 3))};"

    def calling(self, depth, repeats):
        affordable = [each for each in self.callees if self.steps + each.steps * repeats < STEP_BUDGET]
        if affordable and self.chance(0.8):
            callee = self.pick(affordable)
            self.steps += (callee.steps + 20) * repeats
            return self.call(callee)
        return f"mix_many(0, {', '.join(f'({each}){self.value(each, 1)}' for each in self.extras)});"

    def leaving(self, depth, repeats):
        ways = ["break", "continue"] if self.counters else []
        return f"if ({self.condition(1)}) {self.pick([*ways * 2, f'return {self.value(self.result, 1)}'])};"

    def choice(self, depth, repeats):
        otherwise = f" else {self.block(depth, repeats)}" if self.chance(0.5) else ""
        return f"if ({self.condition(2)}) {self.block(depth, repeats)}{otherwise}"

    def skip(self, depth, repeats):
        label = self.name("skip")
        return f"if ({self.condition(1)}) goto {label};\n{self.block(depth, repeats)}\n{label}: ;"

    def loop(self, depth, repeats):
        if self.steps + repeats * LENGTH * 4 > STEP_BUDGET:
            return self.assignment(depth, repeats)
        i = self.name("i")
        low, high = (self.pick([str(fixed), f"(int)({self.integer(1)} & 7)"]) for fixed in (0, LENGTH - 1))
        self.counters.append(i)
        body = self.block(depth, repeats * LENGTH)
        self.counters.pop()
        return self.pick(
            [
                f"for (int {i} = {low}, end = {high}; {i} < end; {i}++) {body}",
                f"for (int {i} = {low}, end = {high}; {i} <= end; {i} += {self.pick('1123')}) {body}",
                f"for (int {i} = {high}, end = {low}; {i} {self.pick(['>', '>='])} end; {i}--) {body}",
                f"for ({self.pick(['unsigned', 'char', 'long'])} {i} = {low}; {i} < {LENGTH}; {i}++) {body}",
                f"for (int {i} = 0; {i} != {LENGTH}; {i} += {self.pick('124')}) {body}",
                f"{{ int {i} = {high}; while ({i}-- > 0 && {self.condition(1)}) {body} }}",
                f"{{ int {i} = {low}; do {body} while (++{i} < {LENGTH}); }}",
            ]
        )

    def switch(self, depth, repeats):
        labels = [
            f"case {each}" for each in self.random.sample(range(-4, self.pick([6, 28])), self.pick([2, 5, 7]))
        ]
        labels[self.random.randrange(len(labels))] = self.pick(["default", "case 1000"])
        arms = [f"{each}: {self.statement(0, repeats)} {'break;' * self.chance(0.7)}" for each in labels]
        return (
            f"switch (({self.pick(self.bases)})({self.integer(1)} & 15) - 4) {{\n" + "\n".join(arms) + "\n}"
        )

    # Expressions

    def place(self):
        if self.arrays and self.chance(0.5 if self.counters else 0.15):
            name, type = self.pick(self.arrays)
            return Variable(f"{name}[{self.subscript()}]", type)
        return self.pick(self.variables[-self.pick([4, 12, 1000]) :] or [Variable("hash", "unsigned long")])

    def subscript(self):
        if self.counters and self.chance(0.8):
            i = self.pick(self.counters[-2:])
            return self.pick([i, i, i, f"{LENGTH - 1} - {i}", f"({i} + 1) & 7", f"{i} / 2 + 1"])
        return self.pick([str(self.random.randrange(LENGTH)), f"{self.integer(0)} & 7"])

    def value(self, type, depth):
        if type in self.members:
            alike = [each.text for each in self.variables if each.type == type]
            fields = ", ".join(self.value(each.type, 0) for each in self.members[type])
            return self.pick([*alike, f"({type}){{{fields}}}"])
        return self.real(depth) if type in FLOATS else self.integer(depth)

    def real(self, depth):
        """Never beyond 1024 either way."""
        if depth == 0:
            text, type = self.place()
            return (
                text
                if type in FLOATS
                else self.pick([f"({self.pick(FLOATS)})({self.integer(0)} % 1000)", "2.5", "-0.75f"])
            )
        a, b = self.real(depth - 1), self.real(depth - 1)
        return self.pick(
            [
                f"(({a} {self.pick('+-')} {b}) * 0.5f)",
                f"({a} * {b} / 1024)",
                f"(- {a})",
                f"({a} / (1 + ({self.integer(0)} & 7)))",
            ]
        )

    def condition(self, depth):
        if depth and self.chance(0.3):
            first = self.pick(["", "!"]) + self.condition(depth - 1)
            return f"({first} {self.pick(['&&', '||'])} {self.condition(depth - 1)})"
        operand = self.real if "float" in self.types and self.chance(0.1) else self.integer
        return f"({operand(depth)} {self.pick(['<', '<=', '>', '>=', '==', '!='])} {operand(0)})"

    def number(self):
        if self.chance(0.15):
            return f"{self.pick(LONG_NUMBERS)}ul"
        return f"({self.pick(['', '', '-'])}{self.pick(NUMBERS)})"

    def integer(self, depth):
        if depth == 0:
            if self.counters and self.chance(0.2):
                return self.pick(self.counters)
            text, type = self.place()
            if type in self.members or self.chance(0.2):
                return self.number()
            return f"(int){text}" if type in FLOATS else text
        base = self.pick(self.bases)
        type, unsigned = self.pick([base, f"unsigned {base}"]), f"unsigned {base}"
        a, b = self.integer(depth - 1), self.integer(self.random.randrange(depth))
        count = self.pick([f"(unsigned){b} % WIDTH({base})", f"{self.random.randrange(96)} % WIDTH({base})"])
        divisor = self.pick(
            [
                f"(({b} & 1023) + 1)",
                f"({unsigned}){b} / 2 | 1",
                self.pick(NUMBERS[1:]),
                -self.pick(NUMBERS[2:]),
            ]
        )
        forms = [f"({type})(({unsigned}){a} {sign} ({unsigned}){b})" for sign in "++--*"]
        forms += [
            f"({a} {self.pick('&|^')} {b})",
            f"({a} {self.pick('&|^')} {self.number()})",
            f"({type})(({unsigned}){a} << {count})",
            f"(({type}){a} >> {count})",
            f"(({type}){a} {self.pick('/%')} ({type})({divisor}))",
            f"({type}){self.pick('-~!')}({unsigned}){a}",
            f"({self.pick(NARROW)}){a}",
        ]
        if self.chance(0.15):
            return self.pick([self.condition(0), f"({self.condition(0)} ? {a} : {b})"])
        return self.pick(forms)
