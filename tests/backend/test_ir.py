import pytest
from support.backend import module_of

from stepdown.compiler import flow
from stepdown.compiler.ir import Block, Constant, Instruction, Op, Type
from stepdown.compiler.printer import format_module
from stepdown.compiler.verify import verify
from stepdown.machines.mips.codegen.model import MODEL

TWICE = "int twice(int x) { return x + x; }"


def test_the_printer_shows_what_the_module_docstring_promises():
    assert format_module(module_of(TWICE)).splitlines() == [
        "function @twice(%0:i32)",
        "entry.0:",
        "    store [x], %0",
        "    %1:i32 = load [x]",
        "    %2:i32 = load [x]",
        "    %3:i32 = add %1, %2",
        "    return %3",
    ]


# Each breaks the five instructions above.
FAULTS = [
    (lambda code: code.pop(), "does not end with its only terminator"),
    (lambda code: code.insert(0, code[-1]), "does not end with its only terminator"),
    (lambda code: code.insert(1, code.pop(3)), "%1 is used where its definition may not have run"),
    (lambda code: code.insert(1, code[1]), "%1 is assigned twice"),
    (lambda code: code[3].operands.pop(), "`add i32` for %3 has the wrong types"),
    (lambda code: code[3].operands.__setitem__(1, Constant(1, Type(8))), "`add i32, i8` for %3"),
    (lambda code: code[3].operands.__setitem__(1, Constant(-1, Type(32))), "-1 is not an unsigned i32"),
    (lambda code: setattr(code[3], "op", Op.FADD), "`fadd i32, i32` for %3"),
    (lambda code: setattr(code[3], "op", Op.PHI), "is not at its start"),
    (
        lambda code: code.__setitem__(4, Instruction(Op.JUMP, None, [], None, [Block("x")])),
        "out of the function",
    ),
]


@pytest.mark.parametrize(("damage", "message"), FAULTS)
def test_the_verifier_names_each_fault(damage, message):
    module = module_of(TWICE)
    verify(module, MODEL)
    damage(module.functions[0].blocks[0].instructions)
    with pytest.raises(AssertionError, match=message):
        verify(module, MODEL)


def test_the_two_zeros_are_different_constants():
    double = Type(64, True)
    assert len({Constant(0.0, double), Constant(-0.0, double), Constant(0.0, double)}) == 2


def test_loops_nest_and_dominators_follow_the_paths():
    [function] = module_of(
        "void f(int n) { while (n--) for (int i = 0; i < n; i++) if (i & 1) n--; }"
    ).functions
    graph = flow.Graph(function)
    inner, outer = graph.loops
    assert (inner.parent, inner.depth, outer.parent, outer.depth) == (outer, 2, None, 1)
    assert set(inner.blocks) < set(outer.blocks)
    for block in graph.order:
        # By definition, a block dominates whatever cannot be reached without it.
        around = flow.reverse_postorder(
            graph.order[0], lambda each, cut=block: [] if each is cut else each.successors
        )
        assert {each for each in graph.order if graph.dominates(block, each)} == {
            block,
            *set(graph.order) - set(around),
        }
