"""Command lines from a person, with editing, completion and history."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from stepdown.cli.repl import looking, table
from stepdown.cli.repl.shell import PROMPT, Shell
from stepdown.debugger import Refusal
from stepdown.toolchain import cache


class Names(Completer):
    def __init__(self, shell: Shell) -> None:
        self.shell = shell

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        first, space, rest = document.text_before_cursor.lstrip().partition(" ")
        start = re.split(r"[^\w$]", rest)[-1] if space else first
        with suppress(Refusal):
            names = self._after(first, rest[: len(rest) - len(start)]) if space else [*table.COMMANDS]
            for name in sorted({each for each in names if each.lower().startswith(start.lower())}):
                summary = None if space else table.COMMANDS[name].summary.partition(". ")[0]
                yield Completion(name, -len(start), display_meta=summary)

    def _after(self, command: str, before: str) -> list[str]:
        session, name = self.shell.session, table.find(command.partition("/")[0]).name
        if name in ("info", "help") and not before:
            return [*(looking.TOPICS if name == "info" else table.COMMANDS)]
        evaluator = session.inspector.present(session.inspector.viewpoint(self.shell.level))
        if record := re.search(r"(\w(?:[\w.\[\]]|->)*?)(?:\.|->)$", before):
            type = evaluator.item(evaluator.parse(record[1])).type
            return [each.name for each in (type.target or type).fields]
        return evaluator.scope.names()


def typed_lines(shell: Shell) -> Iterator[str]:
    """Until Ctrl-D. Ctrl-C drops the line."""
    prompt = PromptSession[str](
        PROMPT,
        completer=Names(shell),
        complete_while_typing=False,
        history=_history(),
        auto_suggest=AutoSuggestFromHistory(),
        reserve_space_for_menu=4,
    )
    while True:
        shell.console.end_line()
        try:
            yield prompt.prompt(rprompt=f"step {shell.session.steps:,}")
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _history() -> History:
    path = os.path.join(cache.folder(), "debug-history")
    try:
        os.makedirs(cache.folder(), exist_ok=True)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600))
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)
