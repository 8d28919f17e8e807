"""Writes a graph as one LLVM function: its entries, edges, calls, returns and ways out.

`%left` is the budget less what the current node has paid in advance. Ways out that write back the
same registers share a block, so a check costs a branch and a constant.
"""

from __future__ import annotations

from stepdown.engine.native import abi, runtime
from stepdown.engine.native.body import BodyWriter
from stepdown.engine.native.graph import Graph, Node, Run
from stepdown.engine.native.profile import TARGET_SLOTS, Profile
from stepdown.engine.native.proofs import is_proven
from stepdown.engine.native.registers import RegisterFile
from stepdown.engine.native.text import Pen, pointer
from stepdown.isa.values import Register

MAX_WEIGHT = 1 << 20


def write_module(
    graphs: list[Graph], target: abi.Target, registers: tuple[Register, ...], profile: Profile
) -> str:
    writers = [_FunctionWriter(graph, target, registers, profile) for graph in graphs]
    functions = [writer.write() for writer in writers]
    prints = sorted({kind for writer in writers for kind in writer.body.prints})
    routines = [runtime.print_routine(kind, target) for kind in prints]
    return "\n".join([*functions, *routines, runtime.NO_CODE_FUNCTION, abi.METADATA])


def _weights(*counts: int) -> str:
    scale = max(1, max(counts) // MAX_WEIGHT)
    return f'!prof !{{!"branch_weights", {", ".join(f"i32 {count // scale + 1}" for count in counts)}}}'


class _FunctionWriter:
    def __init__(
        self, graph: Graph, target: abi.Target, registers: tuple[Register, ...], profile: Profile
    ) -> None:
        self.graph = graph
        self.target = target
        self.profile = profile
        self.pen = Pen()
        self.registers = RegisterFile(self.pen, registers, graph.is_optimised)
        self.body = BodyWriter(self.pen, graph, target, self.registers, self._exit_if)
        self._at_jump = (0, 0)
        self.ways_out: dict[tuple[str, int], list[str]] = {}  # by kind and dirty registers: the phi's inputs

    def write(self) -> str:
        graph, pen = self.graph, self.pen
        pen.write(
            f"define {abi.CONVENTION} {abi.RESULT} @{graph.name}(ptr %base, i64 %pc, i64 %budget) nounwind {{"
        )
        self._entries()
        for node in graph.nodes:
            self._node(node)
        for (kind, dirty), sources in self.ways_out.items():
            pen.start(f"%{kind}{dirty:x}")
            pc = pen.let(f"phi i64 {', '.join(sources)}")
            self.registers.held = self.registers.dirty = dirty
            self.registers.match(0, 0)
            if kind == "exit":
                pen.give(pc, self._left())
            else:
                result = self._call("musttail call", self._function_at(pc), pc, self._left())
                pen.write(f"ret {abi.RESULT} {result}")
        return "\n".join([*pen.lines, "}"])

    def _entries(self) -> None:
        graph, pen = self.graph, self.pen
        pen.start("%start")
        pen.write("%left = alloca i64")
        used = 0
        for node in graph.nodes:
            used |= node.run.reads | node.run.writes
        self.registers.declare(used)
        pen.write("store i64 %budget, ptr %left")
        if any(node.makes_call for node in graph.nodes):
            # Returning with `pc` unchanged unwinds to the dispatcher, which calls again on an empty stack.
            stack = pen.let(f"ptrtoint ptr {pen.let('call ptr @llvm.stacksave()')} to i64")
            self._exit_if(pen.let(f"icmp ult i64 {stack}, {pen.load_control(abi.STACK_LIMIT)}"), "%pc")
        first, *others = graph.entries
        if graph.is_optimised:
            is_first = pen.let(f"icmp eq i64 %pc, {first.run.address}")
            pen.write(f"br i1 {is_first}, label {first.label}.entry, label %others, {_weights(20, 0)}")
            pen.start("%others")
            cases = " ".join(f"i64 {node.run.address}, label {node.label}.entry" for node in others)
            pen.write(f"switch i64 %pc, label %no_entry [{cases}]")
        else:
            is_spent = pen.let(f"icmp slt i64 %budget, {graph.steps}")
            self._exit_if(is_spent, pen.let(f"or i64 %pc, {abi.exit_code(abi.SPENT, 0, 0)}"))
            self._search(graph.entries)
        pen.start("%no_entry")
        self._way_out("exit", pen.let(f"or i64 %pc, {abi.exit_code(abi.NO_CODE, 0, 0)}"))
        for node in graph.entries if graph.is_optimised else ():
            pen.start(f"{node.label}.entry")
            self._resume(node)

    def _search(self, entries: list[Node]) -> None:
        """A binary search for `pc`. Without optimisation, LLVM makes a slow `switch` and takes long to."""
        pen, middle = self.pen, len(entries) // 2
        if not middle:
            is_here = pen.let(f"icmp eq i64 %pc, {entries[0].run.address}")
            pen.write(f"br i1 {is_here}, label {entries[0].label}, label %no_entry")
            return
        is_below, below, above = (
            pen.let(f"icmp ult i64 %pc, {entries[middle].run.address}"),
            pen.name(),
            pen.name(),
        )
        pen.write(f"br i1 {is_below}, label {below}, label {above}")
        for label, half in (below, entries[:middle]), (above, entries[middle:]):
            pen.start(label)
            self._search(half)

    def _resume(self, node: Node) -> None:
        """Go to `node` with the registers in the control block and nothing paid in advance."""
        pen, address = self.pen, node.run.address
        self.registers.held = self.registers.dirty = 0
        if self.graph.is_optimised:
            self._pay(node, 0)
            self.registers.match(node.held, node.dirty)
            self.body.establish(node.assumed, node)
            pen.write(f"br label {node.label}")
            return
        # Leaving is how a loop that is already running moves to its optimised version.
        is_current = pen.let(f"icmp eq ptr {self._table_entry(address)}, @{self.graph.name}")
        is_paid = pen.let(f"icmp sge i64 {self._left()}, {self.graph.steps}")
        may_stay = pen.let(f"and i1 {is_current}, {is_paid}")
        pen.write(f"br i1 {may_stay}, label {node.label}, label {self._join('leave', str(address))}")

    def _pay(self, node: Node, refund: int) -> None:
        left = self._adjust(refund - node.need)
        if node.tests_budget:
            is_spent = self.pen.let(f"icmp slt i64 {left or self._left()}, 0")
            self._exit_if(is_spent, abi.exit_code(abi.SPENT, node.run.address, node.need))

    def _node(self, node: Node) -> None:
        pen, run = self.pen, node.run
        pen.start(node.label)
        self.registers.held, self.registers.dirty = node.held, node.dirty
        if not self.graph.is_optimised:
            self._adjust(-run.steps)
        if not run.is_two_way:
            self._count(run, is_taken=run.jump is not None)
        when, target = self.body.write(node)
        self._at_jump = self.registers.held, self.registers.dirty
        if run.is_dead_end:
            pen.write("unreachable")
        elif run.jump is None:
            self._edge(node, run.end, node.after)
        elif not run.falls_through:
            self._jump(node, target)
        else:
            taken, passed = f"{node.label}.taken", f"{node.label}.passed"
            weights = f", {_weights(node.taken, node.passed)}" if self.graph.is_optimised else ""
            pen.write(f"br i1 {when}, label {taken}, label {passed}{weights}")
            at_branch = self._at_jump
            self._start_arm(taken, run, is_taken=True)
            if run.may_skip_last:
                target = self.body.unit(run.last)[1]
                self._at_jump = self.registers.held, self.registers.dirty
            self._count(run, is_taken=True)
            self._jump(node, target)
            self._at_jump = at_branch
            self._start_arm(passed, run, is_taken=False)
            self._adjust(run.may_skip_last * (run.last.steps - 1))
            self._count(run, is_taken=False)
            self._edge(node, run.end, node.after)

    def _start_arm(self, label: str, run: Run, *, is_taken: bool) -> None:
        """A flag that decided the branch is a constant on each arm, so the host need not compute it."""
        self.pen.start(label)
        self.registers.held, self.registers.dirty = self._at_jump
        if self.graph.is_optimised and run.deciding_flag:
            slot, value_when_taken = run.deciding_flag
            self.registers.set(slot, str(value_when_taken ^ (not is_taken)))

    def _jump(self, node: Node, target: str) -> None:
        pen, jump = self.pen, node.run.jump
        assert jump
        address = jump.target.known
        if address is not None and (address in node.targets or jump.kind == "jump"):
            self._edge(node, address, node.targets.get(address))
            return
        pc = pen.resize(target, jump.target.width, 64) if address is None else str(address)
        if node.targets:
            cases = " ".join(
                f"i{jump.target.width} {each}, label {node.label}.to{each}" for each in node.targets
            )
            weights = _weights(0, *(node.weights[each] for each in node.targets))
            pen.write(
                f"switch i{jump.target.width} {target}, label {node.label}.elsewhere [{cases}], {weights}"
            )
            for each, successor in node.targets.items():
                self._start_arm(f"{node.label}.to{each}", node.run, is_taken=True)
                self._edge(node, each, successor)
            self._start_arm(f"{node.label}.elsewhere", node.run, is_taken=True)
        if address is None and jump.kind != "return" and (jump.kind == "jump" or not self.graph.is_optimised):
            self._note_target(node, pc)
        self._settle(node, is_sure=address is not None and self.profile.is_compiled(address))
        if jump.kind == "call":
            self._guest_call(node, pc)
        elif jump.kind == "return" and self.graph.is_optimised:
            self.registers.match(0, 0)
            pen.give(pc, self._left())
        else:
            self._way_out("exit" if jump.kind == "return" else "leave", pc)

    def _guest_call(self, node: Node, pc: str) -> None:
        pen, run, graph = self.pen, node.run, self.graph
        self.registers.match(0, 0)
        is_recursive = graph.is_optimised and pc == str(graph.entries[0].run.address)
        result = self._call(
            "call", f"@{graph.name}" if is_recursive else self._function_at(pc), pc, self._left()
        )
        back = pen.let(f"extractvalue {abi.RESULT} {result}, 0")
        pen.write(f"store i64 {pen.let(f'extractvalue {abi.RESULT} {result}, 1')}, ptr %left")
        self._exit_if(pen.let(f"icmp ne i64 {back}, {run.end}"), back)
        if node.after:
            self._resume(node.after)
        else:
            self._way_out("leave", str(run.end))

    def _edge(self, node: Node, address: int, successor: Node | None) -> None:
        pen = self.pen
        if successor is None:
            self._settle(node, is_sure=self.profile.is_compiled(address))
            self._way_out("leave", str(address))
            return
        if self.graph.is_optimised:
            self.registers.match(successor.held, successor.dirty)
            self._pay(successor, node.need - node.run.steps)
            self.body.establish(
                [each for each in successor.assumed if not is_proven(each, node.proven)], successor
            )
        if self.graph.is_optimised or address > node.run.address:
            pen.write(f"br label {successor.label}")
        else:
            self._resume(successor)

    def _settle(self, node: Node, *, is_sure: bool) -> None:
        """Before control leaves the function. Unless it is sure to find code, say where it came from."""
        self._adjust(node.need - node.run.steps)
        if not is_sure:
            self.pen.store_control(abi.CAME_FROM, node.run.last.address, 32)

    # Ways out

    def _exit_if(self, condition: str, code: int | str) -> None:
        onward, weights = self.pen.name(), f", {abi.UNLIKELY}" if self.graph.is_optimised else ""
        self.pen.write(f"br i1 {condition}, label {self._join('exit', str(code))}, label {onward}{weights}")
        self.pen.start(onward)

    def _way_out(self, kind: str, pc: str) -> None:
        self.pen.write(f"br label {self._join(kind, pc)}")

    def _join(self, kind: str, pc: str) -> str:
        """An `exit` returns `pc`. A `leave` goes on there, in whichever function has it."""
        self.ways_out.setdefault((kind, self.registers.dirty), []).append(f"[{pc}, {self.pen.block}]")
        return f"%{kind}{self.registers.dirty:x}"

    # Calls between functions

    def _table_entry(self, address: int) -> str:
        return self.pen.let(
            f"load ptr, ptr {pointer(self.target.table + 8 * self.target.table_index(address))}"
        )

    def _function_at(self, pc: str) -> str:
        pen = self.pen
        found = self._table_entry(int(pc)) if pc.isdigit() else pen.look_up(self.target, pc)
        if pc.isdigit() and self.profile.is_compiled(int(pc)):
            return found
        return pen.let(f"select i1 {pen.let(f'icmp eq ptr {found}, null')}, ptr @no_code, ptr {found}")

    def _call(self, how: str, function: str, pc: str, budget: str) -> str:
        return self.pen.let(
            f"{how} {abi.CONVENTION} {abi.RESULT} {function}(ptr %base, i64 {pc}, i64 {budget})"
        )

    # The budget and the profile

    def _left(self) -> str:
        return self.pen.let("load i64, ptr %left")

    def _adjust(self, change: int) -> str | None:
        if not change:
            return None
        left = self.pen.let(f"add i64 {self._left()}, {change}")
        self.pen.write(f"store i64 {left}, ptr %left")
        return left

    def _count(self, run: Run, *, is_taken: bool) -> None:
        if not self.graph.is_optimised:
            pen = self.pen
            place = pen.let(f"inttoptr i64 {self.profile.counter(run, is_taken=is_taken)} to ptr")
            pen.write(f"store i64 {pen.let('add i64 1, ' + pen.let(f'load i64, ptr {place}'))}, ptr {place}")

    def _note_target(self, node: Node, pc: str) -> None:
        pen = self.pen
        index = pen.let(f"and i64 {pen.let(f'lshr i64 {pc}, {self.target.align_bits}')}, {TARGET_SLOTS - 1}")
        place = pen.let(
            f"getelementptr i32, ptr {pointer(self.profile.targets_table(node.run))}, i64 {index}"
        )
        pen.write(f"store i32 {pen.resize(pc, 64, 32)}, ptr {place}")
