"""A pen for LLVM's textual IR, which is several times faster to write than `llvmlite.ir` objects."""

from __future__ import annotations

from stepdown.engine.native import abi


class Pen:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.write = self.lines.append
        self.block = ""
        self._count = 0

    def name(self) -> str:
        self._count += 1
        return f"%v{self._count}"

    def let(self, instruction: str) -> str:
        self._count += 1
        name = f"%v{self._count}"
        self.write(f"{name} = {instruction}")
        return name

    def start(self, label: str) -> None:
        self.block = label
        self.write(f"{label[1:]}:")

    def resize(self, value: str, width: int, wanted: int) -> str:
        if width == wanted:
            return value
        return self.let(f"{'zext' if wanted > width else 'trunc'} i{width} {value} to i{wanted}")

    def offset(self, pointer: str, distance: int | str) -> str:
        return self.let(f"getelementptr i8, ptr {pointer}, i64 {distance}") if distance != 0 else pointer

    def load_control(self, place: int, width: int = 64) -> str:
        return self.let(f"load i{width}, ptr {self.offset('%base', place)}, align 4")

    def store_control(self, place: int, value: str | int, width: int = 64) -> None:
        self.write(f"store i{width} {value}, ptr {self.offset('%base', place)}, align 4")

    def give(self, pc: str, budget: str) -> None:
        half = self.let(f"insertvalue {abi.RESULT} poison, i64 {pc}, 0")
        self.write(f"ret {abi.RESULT} {self.let(f'insertvalue {abi.RESULT} {half}, i64 {budget}, 1')}")

    def look_up(self, target: abi.Target, pc: str) -> str:
        """The function for a guest address, or null."""
        index = self.let(
            f"and i64 {self.let(f'lshr i64 {pc}, {target.align_bits}')}, {(1 << abi.TABLE_BITS) - 1}"
        )
        return self.let(
            f"load ptr, ptr {self.let(f'getelementptr ptr, ptr {pointer(target.table)}, i64 {index}')}"
        )


def pointer(address: int) -> str:
    return f"inttoptr (i64 {address} to ptr)"
