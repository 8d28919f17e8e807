"""A plug-in changes its process for good, so each test starts its own. The manual runs the examples."""

import subprocess
import sys

import pytest
from support.running import cli

CALL_100 = "main: li $v0, 100\nsyscall\nli $v0, 10\nsyscall\n"
FREE = "111111" + "0" * 21
EXTEND = "import stepdown\nmachine = stepdown.extend({!r})\n"


def run(folder, plugin, program):
    (folder / "more.py").write_text(plugin)
    (folder / "p.asm").write_text(program)
    command = [sys.executable, "-m", "stepdown", "run", "p.asm", "--plugin", "more.py"]
    return subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("machine", "program"),
    [
        ("mips", CALL_100),
        ("lc3", ".ORIG x3000\nTRAP x64\nHALT\n.END\n"),
        ("sicxe", "P START 0\n +LDA #1\n SVC 9\nHALT J HALT\n END P\n"),
    ],
)
def test_a_service_can_be_added_to_each_machine(tmp_path, machine, program):
    number = 9 if machine == "sicxe" else 100
    plugin = EXTEND.format(machine) + f"machine.service({number})(lambda process: process.host.write(b'hi'))"
    done = run(tmp_path, plugin, program)
    assert (done.stdout, done.returncode) == ("hi", 0), done.stderr


@pytest.mark.parametrize(
    ("line", "status", "says"),
    [
        ("def broken(:", 65, "SyntaxError"),
        ("machine.instruction('x', '0000')(print)", 65, "4 bits"),
        (f"machine.instruction('x {{a}}', '{FREE} a:5')(print)", 65, "no field 'a'; the fields are"),
        (f"machine.instruction('x {{rs}}', '{FREE} rd:5')(print)", 65, "the syntax has `rs`"),
        (f"machine.instruction('x {{rd}}', '{FREE} rd:5')(lambda cpu: 0)", 65, "argument 'rd'"),
        ("machine.service(100)(lambda process: 1 // 0)", 70, "ZeroDivisionError"),
    ],
)
def test_a_failure_is_reported_at_the_plug_ins_line(tmp_path, line, status, says):
    done = run(tmp_path, EXTEND.format("mips") + line, CALL_100)
    assert done.returncode == status
    assert "more.py:3:1" in done.stderr and says in done.stderr


def test_a_slip_in_a_meaning_is_reported_at_its_line(tmp_path):
    meaning = "def x(cpu, rd):\n    if cpu[rd] == 0:\n        cpu[rd] = 1\n"
    plugin = EXTEND.format("mips") + f"@machine.instruction('x {{rd}}', '{FREE} rd:5')\n{meaning}"
    done = run(tmp_path, plugin, "main: x $t0\nli $v0, 10\nsyscall\n")
    assert "more.py:5:5" in done.stderr and "a.eq(b)" in done.stderr


def test_a_project_file_cannot_name_one(tmp_path):
    (tmp_path / "more.py").write_text("open('ran', 'w')")
    (tmp_path / "stepdown.toml").write_text('version = 1\nplugin = "more.py"\n')
    (tmp_path / "p.s").write_text(CALL_100)
    assert "unknown-key" in cli("run", "p.s", cwd=tmp_path).err
    assert not (tmp_path / "ran").exists()


DOUBLER = """
@machine.port(0x20)
class Doubler(stepdown.System):
    held = 0

    def load(self, process, number, width):
        return 2 * self.held

    def store(self, process, number, width, value):
        self.held = value
"""


def test_a_numbered_device_can_be_added_to_sic(tmp_path):
    program = "P START 0\n LDA #33\nW TD #32\n JEQ W\n WD #32\n RD #32\n WD #1\n RSUB\n END P\n"
    done = run(tmp_path, EXTEND.format("sicxe") + DOUBLER, program)
    assert (done.stdout, done.returncode) == ("B", 0), done.stderr
    assert "no numbered devices" in run(tmp_path, EXTEND.format("mips") + DOUBLER, CALL_100).stderr
