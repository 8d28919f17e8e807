"""The front end's entry points. Each adds warnings to a `Report`, and raises `BuildError` on errors."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from stepdown.compiler import ir
from stepdown.compiler.frontend.checker import Unit, check
from stepdown.compiler.frontend.headers import without_unused_prototypes
from stepdown.compiler.frontend.lowering.module import lower_module
from stepdown.compiler.frontend.parser import parse
from stepdown.compiler.frontend.preprocessor import Preprocessor, as_text
from stepdown.compiler.frontend.tokens import Token
from stepdown.compiler.frontend.types import Types
from stepdown.compiler.model import DataModel
from stepdown.source.diagnostics import Mistake, Report, error
from stepdown.source.files import Includer, includer
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple

_RECURSION_LIMIT = 20_000  # room for an `else if` chain or a sum of a few thousand parts


class Preprocessing(NamedTuple):
    defines: tuple[tuple[str, str | None], ...] = ()  # `-D` names and values; None is `-U`
    include_folders: tuple[str, ...] = ()
    include: Includer = includer()


def preprocess(source: Source, model: DataModel, options: Preprocessing, report: Report) -> str:
    with _stage(source, report):
        return as_text(_tokens(source, Types(model), options, report))


def analyze(source: Source, model: DataModel, options: Preprocessing, report: Report) -> Unit:
    types = Types(model)
    with _stage(source, report):
        tokens, unseen_names = without_unused_prototypes(_tokens(source, types, options, report))
        return check(source.name, parse(tokens, report), types, unseen_names, report)


def lower(unit: Unit, report: Report, only: Collection[str] | None = None) -> ir.Module:
    with _stage(Source(unit.name, ""), report):
        return lower_module(unit, report, only)


def translate(source: Source, model: DataModel, options: Preprocessing, report: Report) -> ir.Module:
    return lower(analyze(source, model, options, report), report)


def _tokens(source: Source, types: Types, options: Preprocessing, report: Report) -> list[Token]:
    tokens = Preprocessor(types, options.include, options.include_folders, report).run(
        source, options.defines
    )
    report.raise_if_failed()
    return tokens


@contextmanager
def _stage(source: Source, report: Report) -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield
    except Mistake as mistake:
        report.add(mistake.diagnostic)
    except RecursionError:
        message = "a statement, expression or type in this file is thousands of levels deep"
        report.add(error("too-deep", message, Span(source, 0, 0), help="split it into smaller ones"))
    finally:
        sys.setrecursionlimit(limit)
    report.raise_if_failed()
