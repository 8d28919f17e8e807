"""Tidy the flow graph, and give it the forms that other passes rely on."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.ir import PURE, Block, Function, Op, Operand, Temp

MAX_COPIED = 2  # operations before a return


def simplify_blocks(function: Function) -> bool:
    """Bypass blocks that only jump and join blocks that always run together. Says if any phi went too."""
    _bypass_empty(function)
    flow.prune(function)
    sources = flow.predecessors(function.blocks)
    replacements: dict[Temp, Operand] = {}
    absorbed = set()
    is_changed = False
    for block in flow.reverse_postorder(function.blocks[0]):
        while block not in absorbed and (last := block.instructions[-1]).targets:
            target = last.targets[0]
            if any(each is not target for each in last.targets):
                break
            is_changed |= last.op is not Op.JUMP
            block.instructions[-1] = flow.jump(target, last)
            if len(sources[target]) > 1:
                break
            phis = target.phis
            replacements |= {phi.result: phi.operands[0] for phi in phis if phi.result}
            block.instructions[-1:] = target.instructions[len(phis) :]
            flow.hand_over(target, block)
            absorbed.add(target)
    function.blocks = [each for each in function.blocks if each not in absorbed]
    flow.substitute(function.instructions(), replacements)
    return is_changed or bool(replacements)


def _bypass_empty(function: Function) -> None:
    graph = flow.Graph(function)
    sources = {block: dict.fromkeys(each) for block, each in graph.predecessors.items()}
    headers = {
        each for block in graph.order for each in block.successors if graph.rank[each] <= graph.rank[block]
    }
    for block in graph.order[:0:-1]:
        if block.instructions[0].op is not Op.JUMP:
            continue
        [target] = block.successors
        # The way into a loop stays, lest the loop merge with one around it.
        if target in headers and graph.rank[target] >= graph.rank[block]:
            continue
        phis = target.phis
        for source in sources[block]:
            if source not in sources[target]:
                sources[target][source] = None
                for phi in phis:
                    phi.operands.append(flow.arriving(phi, block))
                    phi.targets.append(source)
            elif any(flow.arriving(phi, block) != flow.arriving(phi, source) for phi in phis):
                continue
            flow.retarget(source.instructions[-1], block, target)


def add_preheaders(function: Function) -> bool:
    """Give each loop one way in, from a block that goes nowhere else. Says whether there are loops."""
    graph = flow.Graph(function)
    for loop in graph.loops:
        outside = [each for each in graph.predecessors[loop.header] if each not in loop.blocks]
        if len(outside) > 1 or outside[0].instructions[-1].op is not Op.JUMP:
            function.blocks.append(flow.gather(function, outside, loop.header))
    return bool(graph.loop_of)


def soon_returns(block: Block) -> bool:
    *work, last = block.instructions[len(block.phis) :][: MAX_COPIED + 1]
    return last.op is Op.RETURN and all(each.op in PURE for each in work)


def return_from(function: Function, source: Block, ending: Block) -> Block:
    """A copy of `ending`, which soon returns, for `source` alone."""
    values = {phi.result: flow.arriving(phi, source) for phi in ending.phis if phi.result}
    return flow.copy_block(function, ending, values)


def split_returns(function: Function) -> None:
    """Return at once, rather than jump to a block that does."""
    for block in reversed(flow.reverse_postorder(function.blocks[0])):
        if block.instructions[-1].op is Op.JUMP and soon_returns(block.successors[0]):
            block.instructions[-1:] = return_from(function, block, block.successors[0]).instructions
    flow.prune(function)
