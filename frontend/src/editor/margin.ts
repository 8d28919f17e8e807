/** What the editor draws beside and behind lines: breakpoints, counterparts and the line that runs next. */

import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  gutter,
  GutterMarker,
  keymap,
  lineNumbers,
  WidgetType,
} from "@codemirror/view";
import type { BlockInfo } from "@codemirror/view";
import { ask } from "../chrome/Dialog";
import type { Document } from "../state/document";
import { attempt } from "../state/tasks";

export interface LineMark {
  line: number;
  className: string;
  /** Shown after the end of the line. */
  remark?: string;
}

export const setLineMarks = StateEffect.define<LineMark[]>();
export const setBreakpoints = StateEffect.define<Map<number, string>>();

class Remark extends WidgetType {
  constructor(readonly text: string) {
    super();
  }

  override eq(other: Remark) {
    return other.text === this.text;
  }

  toDOM() {
    return Object.assign(document.createElement("span"), { className: "remark", textContent: this.text });
  }
}

function decorations(marks: LineMark[], text: Text) {
  const ranges = marks
    .filter(({ line }) => line <= text.lines)
    .flatMap(({ line, className, remark }) => [
      Decoration.line({ class: className }).range(text.line(line).from),
      ...(remark
        ? [Decoration.widget({ widget: new Remark(remark), side: 1 }).range(text.line(line).to)]
        : []),
    ]);
  return Decoration.set(ranges, true);
}

const lineMarks = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const given = effects.findLast((each) => each.is(setLineMarks));
    return given ? decorations(given.value, newDoc) : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

class Dot extends GutterMarker {
  constructor(readonly condition: string) {
    super();
  }

  override toDOM() {
    const className = this.condition ? "breakpoint conditional" : "breakpoint";
    return Object.assign(document.createElement("span"), { className, title: this.condition });
  }
}

/** Breakpoints are kept by position here, so that they move with their lines. */
const dots = StateField.define<RangeSet<Dot>>({
  create: () => RangeSet.of<Dot>([]),
  update(set, { effects, changes, newDoc }) {
    const given = effects.findLast((each) => each.is(setBreakpoints));
    if (!given) return set.map(changes);
    const kept = [...given.value].filter(([line]) => line <= newDoc.lines);
    return RangeSet.of(
      kept.map(([line, condition]) => new Dot(condition).range(newDoc.line(line).from)),
      true,
    );
  },
});

export function movedBreakpoints({ state }: EditorView) {
  const lines = new Map<number, string>();
  state.field(dots).between(0, state.doc.length, (from, _, dot) => {
    lines.set(state.doc.lineAt(from).number, dot.condition);
  });
  return lines;
}

export function margin(file: Document): Extension {
  async function askCondition(line: number) {
    const hint = "A C expression over registers, labels and variables, such as $t0 == 5 or i > 2.";
    const condition = await ask(`Stop at line ${line} only if`, hint, file.breakpoints.value.get(line));
    if (condition !== null) file.setBreakpoint(line, condition);
  }
  const onLine = (act: (line: number) => unknown) => (view: EditorView, block?: BlockInfo) => {
    act(view.state.doc.lineAt(block?.from ?? view.state.selection.main.head).number);
    return true;
  };
  const toggle = onLine((line) => file.toggleBreakpoint(line));
  const condition = onLine((line) => attempt(askCondition(line)));
  const domEventHandlers = { click: toggle, contextmenu: condition };
  return [
    lineMarks,
    dots,
    gutter({
      class: "breakpoints",
      markers: (view) => view.state.field(dots),
      renderEmptyElements: true,
      domEventHandlers,
    }),
    lineNumbers({ domEventHandlers }),
    keymap.of([{ key: "F9", run: toggle, shift: condition }]),
  ];
}
