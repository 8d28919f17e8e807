"""Turn each `switch` into a binary search that ends at single cases or, for dense ones, jump tables."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.backend.target import Target
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import Block, Constant, Function, Instruction, Op, Operand

MIN_TABLE_CASES = 4
MAX_ENTRIES_PER_CASE = 4
MAX_TESTS_IN_A_ROW = 3

Cluster = dict[int, Block]  # cases by ascending signed value


def lower_switches(function: Function, target: Target) -> None:
    blocks = []
    for block in function.blocks:
        blocks.append(block)
        if block.instructions[-1].op is Op.SWITCH:
            blocks += _Search(function, target).replace_switch(block)
    function.blocks = blocks


class _Search(Builder):
    def __init__(self, function: Function, target: Target) -> None:
        super().__init__(function, target.model)
        self.has_tables = target.has(Op.JUMP_TABLE, None, self.word_type)
        self.blocks: list[Block] = []

    def replace_switch(self, block: Block) -> list[Block]:
        """Gives the new blocks."""
        # A block in between spares the phis from knowing which of the tests leads to them.
        edges = [
            flow.gather(self.function, [block], each) for each in dict.fromkeys(block.successors) if each.phis
        ]
        switch = block.instructions.pop()
        self.instructions, self.span = block.instructions, switch.span
        value, *numbers = switch.operands
        default, *targets = switch.targets
        cases = {
            number.signed: each
            for number, each in zip(numbers, targets, strict=True)
            if isinstance(number, Constant)
        }
        self._search(value, self._clusters(cases), default)
        return self.blocks + edges

    def _clusters(self, cases: Cluster) -> list[Cluster]:
        runs: list[list[int]] = []
        for number in sorted(cases):
            if runs and number - runs[-1][0] < MAX_ENTRIES_PER_CASE * (len(runs[-1]) + 1):
                runs[-1].append(number)
            else:
                runs.append([number])
        clusters = []
        for run in runs:
            is_table = self.has_tables and len(run) >= MIN_TABLE_CASES
            clusters += (
                [{each: cases[each] for each in run}] if is_table else [{each: cases[each]} for each in run]
            )
        return clusters

    def _search(self, value: Operand, clusters: list[Cluster], default: Block) -> None:
        if len(clusters) > MAX_TESTS_IN_A_ROW:
            middle = len(clusters) // 2
            low, high = Block("switch"), Block("switch")
            self._end(Op.BRANCH, self.compute(Op.SLT, value, min(clusters[middle])), [low, high])
            for block, half in (low, clusters[:middle]), (high, clusters[middle:]):
                self._start(block)
                self._search(value, half, default)
            return
        if not clusters:
            self._end(Op.JUMP, None, [default])
        for cluster in clusters:
            otherwise = default if cluster is clusters[-1] else Block("switch")
            self._test(value, cluster, default, otherwise)
            if otherwise is not default:
                self._start(otherwise)

    def _test(self, value: Operand, cluster: Cluster, default: Block, otherwise: Block) -> None:
        numbers = range(min(cluster), max(cluster) + 1)
        if len(cluster) == 1:
            self._end(Op.BRANCH, self.compute(Op.EQ, value, numbers[0]), [cluster[numbers[0]], otherwise])
            return
        index, table = self.compute(Op.SUB, value, numbers[0]), Block("switch")
        self._end(Op.BRANCH, self.compute(Op.ULT, index, len(numbers)), [table, otherwise])
        self._start(table)
        self._end(
            Op.JUMP_TABLE,
            self.resize(index, self.word_type),
            [cluster.get(each, default) for each in numbers],
        )

    def _start(self, block: Block) -> None:
        self.blocks.append(block)
        self.restart(block)

    def _end(self, op: Op, operand: Operand | None, targets: list[Block]) -> None:
        self.append(Instruction(op, None, [operand] if operand else [], self.span, targets))
