/** What the page and `stepdown.web.workbench` say to each other. All of it is plain JSON. */

/** A line of a file, as `name:number`. Rows that share one are counterparts. */
export type LineKey = string;

/** Whether a file is linked into the program, made into a shared library, or only open. */
export type Role = "linked" | "shared" | "open";
export type Stage = "assembly" | "pass1" | "pass2" | "object" | "link" | "load" | "loaded";
export type Format = "hex" | "decimal" | "unsigned" | "character" | "float";
export type Move = "continue" | "into" | "over" | "out" | "back" | "reverse";
export type OptionValue = boolean | number | string;

/** What the user has chosen. Whatever is left out, the project file decides. */
export interface Choices {
  machine?: string;
  dialect?: string;
  optimise?: number;
  strict?: boolean;
  delay_slots?: boolean;
  boot?: boolean;
  demand_paging?: boolean;
  bind_now?: boolean;
  load_address?: string;
  arguments?: string;
  devices?: string;
  options?: Record<string, OptionValue>;
}

export interface Program {
  files: { path: string; role: Role; text?: string }[];
  choices: Choices;
  isExample: boolean;
}

export interface Machine {
  name: string;
  title: string;
  dialects: string[];
  options: { name: string; default: OptionValue; help: string; choices: string[] }[];
}

export interface Entry {
  path: string;
  kind: "source" | "binary" | "spec" | "text";
}

export interface Folder {
  path: string;
  name: string;
  files: Entry[];
  isComplete: boolean;
  start: string | null;
}

export interface Word {
  name: string;
  kind: "instruction" | "directive" | "register";
  forms: string[];
  help: string;
}

export interface Vocabulary {
  comment: string;
  words: Word[];
}

export interface Label {
  file: string;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  text: string;
}

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  code: string;
  message: string;
  labels: Label[];
  notes: string[];
  help: string;
}

export type CellKind = "address" | "code" | "assembly" | "name" | "text" | "note" | "after";

export interface Row {
  cells: string[];
  lines: LineKey[];
  /** Where the instruction on this row is loaded, if there is one. */
  address: number | null;
}

export interface Table {
  title: string;
  columns: [name: string, kind: CellKind][];
  rows: Row[];
}

export interface Merge {
  modules: string[];
  sections: { name: string; module: number; address: string; size: string }[];
}

export interface Stages {
  tables: Partial<Record<Stage, Table[]>>;
  merge: Merge | null;
}

export interface Failed {
  isBuilt: false;
  machine: string | null;
  diagnostics: Diagnostic[];
}

export interface Built {
  isBuilt: true;
  machine: string;
  dialect: string | null;
  /** The settings in force, with the project file's. */
  settings: Choices;
  diagnostics: Diagnostic[];
  /** For each line of compiled assembly, the line of C behind it. */
  origins: Record<LineKey, LineKey>;
  labels: Record<string, string>;
}

export interface Explanation {
  address: string;
  text: string;
  word: string;
  format: string;
  fields: { name: string; bits: string; meaning: string }[];
  working: string[];
  notes: string[];
}

/** Something that holds a value. */
export interface Place {
  expression: string;
  level: number;
}

export interface Held {
  name: string;
  text: string;
  place: Place;
  isChanged: boolean;
}

export interface Slot extends Held, Extent {
  address: string;
  /** The registers that point here. */
  marks: string[];
  pointsAt: number | null;
}

export interface Frame {
  title: string;
  line: LineKey | null;
  slots: Slot[];
}

export interface Memory {
  landmarks: [name: string, address: string][];
  rows: { address: string; label: string; cells: (Held | null)[]; text: string }[];
  previous: string;
  next: string;
  problem: string;
}

export interface Extent {
  start: number;
  end: number;
}

export interface Loading {
  steps: (Extent & { title: string; detail: string; extent: string })[];
  regions: (Extent & {
    name: string;
    extent: string;
    permissions: string;
    /** The index of the step that brings it. */
    since: number;
    contents: { name: string; since: number }[];
    pages: string[];
  })[];
  slots: { symbol: string; place: string; value: string; provider: string | null }[];
  hasPages: boolean;
  isPaged: boolean;
}

export type Screen = { name: string } & (
  { text: string } | { width: number; height: number; scale: number; pixels: string }
);

export type Stream = "output" | "input" | "note";

/** Which parts of the machine the page is showing. */
export interface View {
  panes: string[];
  format: Format;
  memory: string;
  columns: number;
  inBytes: boolean;
  watches: string[];
}

/** The run as it stands. `console` and `screens` are left out unless they have changed. */
export interface Snapshot {
  status: "running" | "waiting" | "paused" | "ended";
  message: string;
  steps: number;
  furthest: number;
  pc: number;
  lines: LineKey[];
  wantsKeys: boolean;
  /** Whether it is asking a device for input in a loop, as opposed to waiting for it. */
  isPolling: boolean;
  diagnostics: Diagnostic[];
  console?: [Stream, string][];
  screens?: Screen[];
  registers?: { group: string; registers: Held[] }[];
  stack?: Frame[];
  memory?: Memory;
  load?: Loading;
  watches?: string[];
}

export type Breakpoint = { file: string; line: number; condition: string } | { address: number };

export interface LastWrite {
  text: string;
  step: number | null;
  line: LineKey | null;
}

export interface Graded {
  diagnostics: Diagnostic[];
  score: string;
  tests: {
    name: string;
    isPassed: boolean;
    canOpen: boolean;
    points: string;
    details: [title: string, text: string][];
  }[];
}

export interface TestChoice {
  spec: string;
  name: string;
}

export interface FileName {
  folder: string;
  path: string;
}

interface Typed {
  input: string;
  endsInput: boolean;
}

export interface Methods {
  folder: () => Folder;
  machines: () => Machine[];
  vocabulary: (asked: { machine: string }) => Vocabulary;
  read: (asked: FileName) => { text: string; version: string };
  version: (asked: FileName) => string | null;
  /** The new version, or null if the file on disk is no longer the given one. */
  save: (asked: FileName & { text: string; version: string | null }) => string | null;
  build: (asked: { program: Program }) => Built | Failed;
  stages: (asked: { stages: Stage[] }) => Stages;
  explain: (asked: { isNext: boolean; address: number | null; lines: LineKey[] }) => Explanation[];
  grade: (asked: { program: Program; spec: string }) => Graded;
  /** With `isBuilt`, the last build is of this very program, and will do. */
  start: (asked: {
    program: Program;
    isBuilt: boolean;
    checks: boolean;
    test: TestChoice | null;
    view: View;
  }) => Snapshot;
  breakpoints: (asked: { breakpoints: Breakpoint[] }) => string[];
  /** Without a `move`, the last one goes on. */
  move: (asked: Typed & { move: Move | null; byLine: boolean; steps: number | null; view: View }) => Snapshot;
  seek: (asked: { step: number; view: View }) => Snapshot;
  look: (asked: { view: View }) => Snapshot;
  set: (asked: { place: Place; value: string; view: View }) => Snapshot;
  last_write: (asked: { place: Place }) => LastWrite;
  interrupt: () => null;
}
