"""Places the access checks of an optimised function, so that few of them run.

Page flags never change while native code runs, so a claim holds for as long as its register does.
A check is left out where its claim is proven on every way in. One that is made also takes in what
the code ahead is likely to want of the same pointer, and a loop's invariant claims are checked on
the edges into it:

    loop:  lw  $t0, 0($a0)      one check for writing 0..8($a0) serves both the load
           beq $t0, $zero, out  and the store; and the frame is checked before the loop
           sw  $t0, 4($a0)
           lw  $a0, 16($sp)
           j   loop

An edge into a loop checks whatever it cannot prove, so a poor guess here costs only time.
"""

from __future__ import annotations

from stepdown.engine.memory import READ
from stepdown.engine.native.claims import Claim
from stepdown.engine.native.graph import Graph, Node
from stepdown.isa.effects import registers_read

Chances = dict[Claim, float]
"""How likely each claim is to be needed before its register changes."""

LIKELY, REMOTE = 1 / 2, 1 / 32
MOST_WANTED = 12


def is_proven(claim: Claim, proofs: list[Claim]) -> bool:
    return any(proof.covers(claim) for proof in proofs)


def place_checks(graph: Graph) -> None:
    """Set each node's `assumed`, `checks` and `proven`."""
    ahead = _look_ahead(graph)
    arrivals = graph.arrivals()
    place = {node: index for index, node in enumerate(graph.nodes)}
    turns = {
        head: [(source, count) for source, count in arrivals[head] if place[source] >= place[head]]
        for head in graph.loop_heads
    }
    for head, back in turns.items():
        entering = 1 - sum(count for _, count in back) / max(1, head.count)
        head.assumed = _hoisted(head, ahead[head], max(2 * entering, REMOTE))
    is_settled = False
    while not is_settled:
        for node in graph.nodes:
            if node not in turns:
                ways = [source.proven for source, _ in arrivals[node] if not node.tests_budget]
                found = dict.fromkeys(claim for way in ways for claim in way)
                node.assumed = [claim for claim in found if all(is_proven(claim, way) for way in ways)]
            _check(node, ahead[node])
        is_settled = True
        for head, back in turns.items():
            kept = [claim for claim in head.assumed if _lasts(claim, back)]
            is_settled &= kept == head.assumed
            head.assumed = kept


def _look_ahead(graph: Graph) -> dict[Node, Chances]:
    """What each node and those after it want, in the node's own terms. It does not look round a loop."""
    ahead: dict[Node, Chances] = {}
    for node in reversed(graph.nodes):
        run, chances = node.run, dict.fromkeys(node.run.accesses.groups, 1.0)
        # A pointer that is tested may be null on the other arm.
        tested = registers_read(run.jump.when) if run.jump else set()
        for successor, count in node.edges():
            share = min(1, count / max(1, node.count))
            for claim, chance in ahead.get(successor, {}).items():
                if (
                    not isinstance(claim.root, tuple)
                    and claim.root not in tested
                    and chance * share >= REMOTE
                ):
                    claim = run.accesses.seen_from_start(claim)
                    chances[claim] = min(1, chances.get(claim, 0) + chance * share)
        ahead[node] = dict(sorted(chances.items(), key=lambda item: -item[1])[:MOST_WANTED])
    return ahead


def _widened(claim: Claim, chances: Chances, reach: int) -> Claim:
    """Asking to read more is nearly free of risk. Asking to write is done only for a likely store."""
    for other, chance in chances.items():
        if other.bit <= claim.bit or chance >= LIKELY:
            claim = claim.joined(other, reach) or claim
    return claim


def _hoisted(head: Node, chances: Chances, least: float) -> list[Claim]:
    claims: list[Claim] = []
    worthwhile = {
        claim: 1.0
        for claim, chance in chances.items()
        if chance >= least and (isinstance(claim.root, int) or (claim.root is None and claim.bit != READ))
    }
    for claim in worthwhile:
        if not is_proven(claim, claims):
            claims.append(_widened(claim, worthwhile, head.run.accesses.reach))
    return claims


def _check(node: Node, chances: Chances) -> None:
    accesses, proofs = node.run.accesses, list(node.assumed)
    node.checks = []
    for group in accesses.groups:
        proof = next((each for each in proofs if each.covers(group)), None)
        node.checks.append((proof or _widened(group, chances, accesses.reach), proof is None))
        proofs += [node.checks[-1][0]] * (proof is None)
    kept = [] if node.run.may_skip_last else proofs[-MOST_WANTED:]  # its two arms would differ
    node.proven = [*dict.fromkeys(accesses.seen_from_end(kept))]


def _lasts(claim: Claim, back: list[tuple[Node, int]]) -> bool:
    """Whether most turns of a loop come round with the claim still proven."""
    return sum(count if is_proven(claim, source.proven) else -count for source, count in back) > 0
