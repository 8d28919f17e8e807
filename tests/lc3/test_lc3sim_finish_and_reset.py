"""Two commands of the lc3sim that came with the book, as its source has them."""

from support.lc3 import program
from support.running import cli


def answers(tmp_path, *commands):
    (tmp_path / "p.asm").write_text(program("JSR SUB | HALT | SUB ADD R2, R2, #5 | RET"))
    cli("lc3as", "p.asm", cwd=tmp_path)
    return cli("lc3sim", "p", stdin="\n".join(commands), cwd=tmp_path).out.split("(lc3sim) ")[1:]


def test_finish_stops_after_the_return_or_else_at_the_halt(tmp_path):
    _, returned, halted, _ = answers(tmp_path, "step", "fin", "finish")
    assert returned.startswith("PC=x3001 IR=xC1C0") and "R2=x0005" in returned
    assert "--- halting the LC-3 ---" in halted


def test_reset_clears_the_machine_and_loads_the_file_again(tmp_path):
    *_, reset, registers, _ = answers(tmp_path, "continue", "reset", "printregs")
    assert reset.endswith('Loaded "p.sym" and set PC to x3000\n')
    assert registers.startswith("PC=x3000") and "R2=x0000" in registers
