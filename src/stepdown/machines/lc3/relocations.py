"""The three kinds of field that hold an address. Offsets count from the incremented PC."""

from stepdown.objects.model import RelocationType


def _offset(bits: int) -> RelocationType:
    lowest, highest = -(1 << bits - 1), (1 << bits - 1) - 1

    def compute(S: int, A: int, P: int) -> int:
        return S + A - (P + 1)

    def explain(S: int, A: int, P: int) -> str:
        return (
            f"this is {compute(S, A, P)} words away, and the instruction reaches {lowest} to {highest}; "
            "keep its address in a nearby `.FILL`"
        )

    formula = "S + A - (P + 1)"
    return RelocationType(
        f"PC{bits}", 1, bits, formula, compute, (lowest, highest), is_relative=True, explain=explain
    )


WORD = RelocationType("WORD", 1, 16, "S + A", lambda S, A, P: S + A)
BY_WIDTH = {each.bits: each for each in (WORD, _offset(9), _offset(11))}
