/** CodeMirror, kept in step with one document. Each document keeps its view, and so its undo history. */

import { acceptCompletion, autocompletion, completionKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { bracketMatching, getIndentUnit, indentOnInput } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Compartment, countColumn, EditorState, type Text } from "@codemirror/state";
import { drawSelection, EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { effect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic, LineKey } from "../protocol";
import type { Document } from "../state/document";
import { panes } from "../state/layout";
import { currentLines, problems } from "../state/running";
import { bands, destination, lineKey, lit, parseKey, select, selection } from "../state/selection";
import { highlighting, languageOf } from "./languages";
import { type LineMark, margin, movedBreakpoints, setBreakpoints, setLineMarks } from "./margin";

const MAX_SELECTED_LINES = 500;

const language = new Compartment();
const views = new WeakMap<Document, { view: EditorView; text: string }>();

/** Assembly is written in columns, so Tab goes to the next one rather than indenting the line. */
function tab(view: EditorView) {
  const { state } = view;
  const { head, empty } = state.selection.main;
  if (!empty) return indentMore(view);
  const width = getIndentUnit(state);
  const column = countColumn(state.sliceDoc(state.doc.lineAt(head).from, head), state.tabSize);
  view.dispatch(state.replaceSelection(" ".repeat(width - (column % width))));
  return true;
}

function create(file: Document) {
  const view = new EditorView({
    doc: file.text.peek(),
    extensions: [
      language.of([]),
      highlighting,
      margin(file),
      history(),
      drawSelection(),
      highlightSpecialChars(),
      indentOnInput(),
      bracketMatching(),
      autocompletion({ icons: false, defaultKeymap: false }),
      EditorState.tabSize.of(8),
      EditorView.contentAttributes.of({ "aria-label": `Source of ${file.path}` }),
      keymap.of([
        { key: "Tab", run: (view) => acceptCompletion(view) || tab(view), shift: indentLess },
        // Enter always ends the line: `$t1` must not become `$t10` on the way out.
        ...completionKeymap.filter(({ key }) => key !== "Enter"),
        ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
        ...historyKeymap,
        ...searchKeymap,
      ]),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) {
          file.edit((held.text = state.doc.toString()));
          if (file.breakpoints.peek().size) file.breakpoints.value = movedBreakpoints(view);
        }
        if (!selectionSet) return;
        const { from, to } = state.selection.main;
        const first = state.doc.lineAt(from).number;
        const length = Math.min(state.doc.lineAt(to).number - first + 1, MAX_SELECTED_LINES);
        const lines = Array.from({ length }, (_, index) => lineKey(file.path, first + index));
        select(lines, "editor");
      }),
    ],
  });
  const held = { view, text: file.text.peek() };
  views.set(file, held);
  return held;
}

/** The toolchain counts characters where JavaScript counts UTF-16 units. */
function positionOf(text: Text, line: number, column: number) {
  const found = text.line(Math.min(line, text.lines));
  return found.from + [...found.text].slice(0, column - 1).join("").length;
}

function underlines(path: string, text: Text, diagnostics: Diagnostic[]) {
  return diagnostics.flatMap(({ severity, message, help, labels }) =>
    labels.flatMap((label, index) => {
      if (label.file !== path) return [];
      const said = index ? [label.text || message] : [message, label.text, help];
      const from = positionOf(text, label.line, label.column);
      return {
        from,
        to: Math.max(from, positionOf(text, label.end_line, label.end_column)),
        severity: index || severity === "note" ? ("info" as const) : severity,
        message: said.filter(Boolean).join("\n"),
      };
    }),
  );
}

/** The one change that turns `old` into `text`, so that the cursor and breakpoints stay where they can. */
function difference(old: string, text: string) {
  const most = Math.min(old.length, text.length);
  let from = 0;
  let back = 0;
  while (from < most && old[from] === text[from]) from++;
  while (back < most - from && old.at(-1 - back) === text.at(-1 - back)) back++;
  return { from, to: old.length - back, insert: text.slice(from, text.length - back) };
}

/** Each of these redraws one aspect of the view whenever the signals that it reads change. */
function follow(file: Document, isSource: boolean, held: { view: EditorView; text: string }) {
  const { view } = held;
  const own = (keys: Iterable<LineKey>) =>
    [...keys].map(parseKey).flatMap((each) => (each.file === file.path ? [each.line] : []));
  const reveal = (line: number | undefined) => {
    const at = line && positionOf(view.state.doc, line, 1);
    if (at !== undefined)
      view.dispatch({ effects: EditorView.scrollIntoView(at, { xMargin: 60, yMargin: 60 }) });
  };
  return [
    () => view.dispatch({ effects: language.reconfigure(languageOf(file.path, isSource)) }),
    () => file.text.value !== held.text && view.dispatch({ changes: difference(held.text, file.text.value) }),
    () => view.dispatch({ effects: setBreakpoints.of(file.breakpoints.value) }),
    () => view.dispatch(setDiagnostics(view.state, underlines(file.path, view.state.doc, problems.value))),
    () => {
      const colours = panes.value.includes("assembly") ? [...bands.value] : [];
      const marks: LineMark[] = [
        ...colours.flatMap(([key, band]) => own([key]).map((line) => ({ line, className: `band-${band}` }))),
        ...own(lit.value).map((line) => ({ line, className: "lit" })),
        ...own(currentLines.value.split("\n")).map((line) => ({ line, className: "current" })),
        ...problems.value.flatMap(({ severity, message, labels: [first] }) =>
          first?.file === file.path
            ? [{ line: first.line, className: `has-${severity}`, remark: message }]
            : [],
        ),
      ];
      view.dispatch({ effects: setLineMarks.of(marks) });
    },
    () => selection.value.from !== "editor" && reveal(own(lit.peek())[0]),
    () => reveal(own(currentLines.value.split("\n"))[0]),
    () => {
      if (destination.value?.file !== file.path) return;
      const anchor = positionOf(view.state.doc, destination.value.line, destination.value.column);
      destination.value = null;
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
      view.focus();
    },
  ].map((redraw) => effect(() => void redraw()));
}

export function Editor({ file, isSource }: { file: Document; isSource: boolean }) {
  const home = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const held = views.get(file) ?? create(file);
    home.current?.replaceChildren(held.view.dom);
    const stops = follow(file, isSource, held);
    return () => stops.forEach((stop) => stop());
  }, [file, isSource]);
  return <div class="editor" ref={home} />;
}
