"""Compile C with the IR checked between passes, and look at the result or run it."""

import shutil
import subprocess

import pytest
from support.running import output

from stepdown.compiler.backend.generate import generate
from stepdown.compiler.frontend.translate import Preprocessing, translate
from stepdown.compiler.optimiser.passes import Traits, optimise
from stepdown.compiler.printer import format_module
from stepdown.compiler.verify import verify_function
from stepdown.machines.mips.codegen import MipsTarget
from stepdown.source.diagnostics import Report
from stepdown.source.text import Source

GCC = "mipsel-linux-gnu-gcc"
needs_gcc = pytest.mark.skipif(not shutil.which(GCC), reason=f"{GCC} is not installed")
needs_qemu = pytest.mark.skipif(not shutil.which("qemu-mipsel"), reason="qemu-mipsel is not installed")


def module_of(text, model=MipsTarget.model):
    return translate(Source("test.c", text), model, Preprocessing(), Report())


def optimised(text, level=2):
    """The IR as text."""
    module, model = module_of(text), MipsTarget.model
    optimise(module, Traits(model, 23, True), level, lambda function: verify_function(function, model))
    return format_module(module)


def assembly(text, level=0, target=None):
    target = target or MipsTarget()
    return generate(module_of(text, target.model), target, level, verifies=True)


def instructions(text, level=0, target=None):
    """Without labels, directives or comments."""
    lines = (" ".join(each.partition("#")[0].split()) for each in assembly(text, level, target).source.lines)
    return [each for each in lines if each and each[0] != "." and each[-1] != ":"]


def run_assembly(*texts):
    return output(list(texts), "mips", dialect="gnu", engine="python")


def gcc_assembly(text, *flags):
    command = [GCC, "-w", "-S", "-fno-stack-protector", "-x", "c", "-", "-o", "-", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def under_qemu(folder, text, language):
    """Built by gcc, with its own assembler, linker and library."""
    program = folder / "program"
    subprocess.run(
        [GCC, "-w", "-static", "-x", language, "-", "-o", program], input=text, text=True, check=True
    )
    return subprocess.run(["qemu-mipsel", program], capture_output=True, text=True, check=True).stdout
