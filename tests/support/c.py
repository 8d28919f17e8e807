"""Helpers for the tests of the C front end and library."""

import re

import pytest

from stepdown import machines
from stepdown.compiler.frontend.translate import Preprocessing, preprocess, translate
from stepdown.compiler.model import DataModel, FloatFormat, Scalar
from stepdown.compiler.verify import verify
from stepdown.machines.mips.codegen.model import MODEL as MIPS
from stepdown.machines.settings import Settings
from stepdown.source.diagnostics import BuildError, Report
from stepdown.source.text import Source

_WORD, _SINGLE = Scalar(16, 1), FloatFormat(32, 1, 24, 128, True)
WORDS_16 = DataModel(
    "words16", "little", 16, _WORD, True, _WORD, _WORD, Scalar(32, 1), None, _WORD, _SINGLE, _SINGLE, 32767
)
_TRIPLE, _FLOAT_48 = Scalar(24, 1), FloatFormat(48, 1, 36, 1023, False)
WORDS_24 = DataModel(
    "words24",
    "big",
    24,
    Scalar(8, 1),
    False,
    _TRIPLE,
    _TRIPLE,
    Scalar(48, 1),
    None,
    _TRIPLE,
    _FLOAT_48,
    _FLOAT_48,
    1 << 20,
)


def _has_compiler(name):
    try:
        return machines.get(name).compiler_target(Settings(name)) is not None
    except BuildError:
        return False


TARGETS = [name for name in machines.names() if _has_compiler(name)]
on_every_target = pytest.mark.parametrize("machine", TARGETS)


def module_of(text, model=MIPS):
    module = translate(Source("test.c", text), model, Preprocessing(), Report())
    verify(module, model)
    return module


def diagnostics(text, model=MIPS):
    report = Report()
    try:
        verify(translate(Source("test.c", text), model, Preprocessing(), report), model)
    except BuildError as failure:
        return list(failure.diagnostics)
    return report.diagnostics


def preprocessed(text, name="test.c", **options):
    """The tokens, with one space between each two."""
    output = preprocess(Source(name, text), MIPS, Preprocessing(**options), Report())
    return spaced(re.sub(r"(?m)^# \d+ .*", "", output))


def spaced(text):
    return " ".join(re.findall(r'"(?:[^"\\]|\\.)*"|\w+|\+\+|--|\S', text))
