"""The shape of a function: order, dominators and loops, and the edits that keep phis in step with it.

Nothing here recurses, because one function may have tens of thousands of blocks.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from stepdown.compiler.ir import Block, Function, Instruction, Op, Operand, Temp

# Only this many levels of a nest count as loops, from the inside. Those around them hardly matter to speed,
# and would each have every pass go through all that they hold.
MAX_NEST = 8


def predecessors(blocks: list[Block]) -> dict[Block, list[Block]]:
    """Each predecessor once, however many of its edges arrive."""
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for target in block.successors:
            sources = found[target]
            if not sources or sources[-1] is not block:
                sources.append(block)
    return found


def reverse_postorder(entry: Block, successors: Callable[[Block], list[Block]] | None = None) -> list[Block]:
    """The reachable blocks, each before its successors (loops aside), and first successors first."""
    successors = successors or (lambda block: block.instructions[-1].targets)
    order = []
    seen = {entry}
    stack = [(entry, reversed(successors(entry)))]
    while stack:
        for target in stack[-1][1]:
            if target not in seen:
                seen.add(target)
                stack.append((target, reversed(successors(target))))
                break
        else:
            order.append(stack.pop()[0])
    return order[::-1]


class Loop:
    """`blocks` includes those of inner loops, in reverse postorder. A latch goes back to the header."""

    def __init__(self, header: Block, latches: list[Block]) -> None:
        self.header = header
        self.latches = latches
        self.blocks: dict[Block, None] = {}
        self.parent: Loop | None = None
        self.depth = 1
        self.height = 1  # of the tallest nest that it holds, counting itself

    def outwards(self) -> Iterator[Loop]:
        loop: Loop | None = self
        while loop:
            yield loop
            loop = loop.parent

    def instructions(self) -> list[Instruction]:
        return [each for block in self.blocks for each in block.instructions]

    def exits(self) -> list[Block]:
        """The blocks from which control can leave."""
        return [block for block in self.blocks if any(each not in self.blocks for each in block.successors)]


class Graph:
    """A snapshot of the reachable blocks. Each analysis is worked out when first asked for."""

    def __init__(self, function: Function) -> None:
        self.order = reverse_postorder(function.blocks[0])
        self.rank = {block: index for index, block in enumerate(self.order)}
        self.predecessors = predecessors(self.order)

    @cached_property
    def dominator(self) -> dict[Block, Block]:
        """Immediate dominators, by Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm"."""
        rank, parent = self.rank, {self.order[0]: self.order[0]}
        changed = True
        while changed:
            changed = False
            for block in self.order[1:]:
                # Latest first, so that the walks up a long `else if` chain stay short.
                best, *others = (each for each in reversed(self.predecessors[block]) if each in parent)
                for other in others:
                    while best is not other:
                        if rank[best] > rank[other]:
                            best = parent[best]
                        else:
                            other = parent[other]
                changed |= parent.get(block) is not best
                parent[block] = best
        return parent

    @cached_property
    def _subtrees(self) -> dict[Block, range]:
        """The preorder numbers of all that each block dominates."""
        sizes = dict.fromkeys(self.order, 1)
        for block in self.order[:0:-1]:
            sizes[self.dominator[block]] += sizes[block]
        subtrees = {self.order[0]: range(len(sizes))}
        taken = dict.fromkeys(self.order, 1)
        for block in self.order[1:]:
            parent = self.dominator[block]
            start = subtrees[parent].start + taken[parent]
            subtrees[block] = range(start, start + sizes[block])
            taken[parent] += sizes[block]
        return subtrees

    def dominates(self, first: Block, second: Block) -> bool:
        return self._subtrees[second].start in self._subtrees[first]

    def preorder(self) -> list[Block]:
        """Down the dominator tree, so that what a block dominates comes straight after it."""
        return sorted(self.order, key=lambda block: self._subtrees[block].start)

    @cached_property
    def loop_of(self) -> dict[Block, Loop]:
        """The innermost natural loop of each block that is in one."""
        innermost: dict[Block, Loop] = {}
        for header in reversed(self.order):
            later = [each for each in self.predecessors[header] if self.rank[each] >= self.rank[header]]
            if not (work := [each for each in later if self.dominates(header, each)]):
                continue
            loop = innermost[header] = Loop(header, work[:])
            while work:
                block = work.pop()
                if block not in innermost:
                    innermost[block] = loop
                    work += self.predecessors[block]
                    continue
                *_, inner = innermost[block].outwards()
                if inner is not loop:
                    inner.parent, loop.height = loop, max(loop.height, inner.height + 1)
                    work += self.predecessors[inner.header]
        innermost = {block: loop for block, loop in innermost.items() if loop.height <= MAX_NEST}
        for loop in innermost.values():
            if loop.parent and loop.parent.height > MAX_NEST:
                loop.parent = None
        for block in self.order:
            if block in innermost:
                for depth, loop in enumerate(innermost[block].outwards(), 1):
                    loop.blocks[block] = None
                    innermost[block].depth = depth
        return innermost

    @property
    def loops(self) -> list[Loop]:
        """Inner loops before the loops that hold them."""
        return [loop for block, loop in self.loop_of.items() if loop.header is block]

    def is_header(self, block: Block) -> bool:
        """Of any natural loop, however much it holds."""
        return any(self.dominates(block, each) for each in self.predecessors[block])

    def depth(self, block: Block) -> int:
        return self.loop_of[block].depth if block in self.loop_of else 0

    def preheader(self, loop: Loop) -> Block:
        """The last block that always runs before the loop is entered."""
        return self.dominator[loop.header]


def jump(target: Block, like: Instruction) -> Instruction:
    return Instruction(Op.JUMP, None, [], like.span, [target])


def arriving(phi: Instruction, source: Block) -> Operand:
    return phi.operands[phi.targets.index(source)]


def retarget(instruction: Instruction, old: Block, new: Block) -> None:
    instruction.targets = [new if each is old else each for each in instruction.targets]


def hand_over(old: Block, new: Block) -> None:
    """Tell the phis of `new`'s successors that it has taken the place of `old`."""
    for target in set(new.successors):
        for phi in target.phis:
            phi.targets[phi.targets.index(old)] = new


def gather(function: Function, sources: list[Block], target: Block) -> Block:
    """Lead the edges from `sources` to `target` through one new block, which the caller must list."""
    block = Block(target.hint)
    moved = set(sources)
    for phi in target.phis:
        assert phi.result
        values = dict(zip(phi.targets, phi.operands, strict=True))
        operands = [values[each] for each in sources]
        if len(set(operands)) > 1:
            merged = function.new_temp(phi.result.type)
            block.instructions.append(Instruction(Op.PHI, merged, operands, phi.span, sources[:]))
            operands = [merged]
        phi.targets = [*(each for each in values if each not in moved), block]
        phi.operands = [*(values[each] for each in phi.targets[:-1]), operands[0]]
    for source in sources:
        retarget(source.instructions[-1], target, block)
    block.instructions.append(jump(target, sources[0].instructions[-1]))
    return block


def copy_block(function: Function, block: Block, values: dict[Temp, Operand]) -> Block:
    """A copy without phis. `values` says what they stand for, and gains the copy's other results."""
    twin = Block(block.hint)
    for each in block.instructions[len(block.phis) :]:
        operands = [values.get(old, old) if isinstance(old, Temp) else old for old in each.operands]
        result = None
        if each.result:
            result = values[each.result] = function.new_temp(each.result.type)
        twin.instructions.append(each.copy(result, operands))
    return twin


def prune(function: Function) -> None:
    """Drop the blocks that cannot be reached, and the values that phis expect along vanished edges."""
    reachable = set(reverse_postorder(function.blocks[0]))
    function.blocks = [block for block in function.blocks if block in reachable]
    for block, sources in predecessors(function.blocks).items():
        for phi in block.phis:
            if len(phi.targets) != len(sources):
                values = dict(zip(phi.targets, phi.operands, strict=True))
                phi.targets, phi.operands = sources[:], [values[each] for each in sources]


def resolve(operand: Operand, replacements: Mapping[Temp, Operand]) -> Operand:
    while isinstance(operand, Temp) and operand in replacements:
        operand = replacements[operand]
    return operand


def substitute(instructions: Iterable[Instruction], replacements: Mapping[Temp, Operand]) -> None:
    if replacements:
        for instruction in instructions:
            instruction.operands = [resolve(each, replacements) for each in instruction.operands]


def definitions(function: Function) -> dict[Operand, Instruction]:
    return {each.result: each for each in function.instructions() if each.result}


def homes(blocks: Iterable[Block]) -> dict[Operand, Block]:
    """The block that defines each temp."""
    return {each.result: block for block in blocks for each in block.instructions if each.result}


def use_counts(function: Function) -> Counter[Temp]:
    return Counter(
        operand for each in function.instructions() for operand in each.operands if isinstance(operand, Temp)
    )
