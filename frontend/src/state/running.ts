/**
 * Drives the debugger. A run is a series of short requests, each for one slice of it.
 *
 * So the program can never outrun the page, and Pause is only a matter of not asking again.
 */

import { batch, computed, effect, signal } from "@preact/signals";
import type { Breakpoint, Move, Place, Screen, Snapshot, Stream, TestChoice, View } from "../protocol";
import { call, connection } from "../transport";
import { built, isUpToDate } from "./building";
import { format, leftDock, panes, rightDock, showPane } from "./layout";
import { showFileOf } from "./selection";
import { remembered } from "./storage";
import { attempt, coalesced, notice, sleep } from "./tasks";
import { isSameProgram, mainTab, program, tabs } from "./workspace";

/** Instructions a second; null is as fast as the engine goes. */
export const SPEEDS = [1, 3, 10, 30, 100, 1e3, 1e4, 1e5, 1e6, null];
const LEGIBLE_SPEED = 100;
const PACED_SLICES = 30; // a second

export const speed = signal<number | null>(null);
export const byLine = remembered("byLine", true);
export const checks = remembered("checks", false);
export const memoryAddress = signal("");
export const memoryColumns = signal(4);
export const inBytes = signal(false);
export const watches = signal<string[]>([]);
export const addressBreakpoints = signal(new Set<number>());

export const snapshot = signal<Snapshot | null>(null);
export const transcript = signal<[Stream, string][]>([]);
export const screens = signal<Screen[]>([]);
export const test = signal<TestChoice | null>(null);
/** A test is built with its spec's files, so it may run where the program alone, without a `main`, cannot. */
export const isBroken = computed(() => built.value?.isBuilt === false && !test.value);
/** Whether the user has set the program going, as opposed to its being loaded for the panes to show. */
export const hasBegun = signal(false);
const moving = signal<Move | null>(null);
/** A step that is over at once does not count, or the toolbar would flicker. */
export const isMoving = computed(
  () =>
    moving.value === "continue" ||
    (moving.value !== null && /running|waiting/.test(snapshot.value?.status ?? "")),
);
export const isWaiting = computed(() => isMoving.value && snapshot.value?.status === "waiting");
export const isPolling = computed(
  () => isMoving.value && snapshot.value?.status === "running" && snapshot.value.isPolling,
);

const view = computed<View>(() => ({
  panes: [...panes.value, rightDock.value ?? ""],
  format: format.value,
  memory: memoryAddress.value,
  columns: memoryColumns.value,
  inBytes: inBytes.value,
  watches: watches.value,
}));

const breakpoints = computed<Breakpoint[]>(() => [
  ...tabs.value.flatMap(({ path, document }) =>
    [...(document?.breakpoints.value ?? [])].map(([line, condition]) => ({ file: path, line, condition })),
  ),
  ...[...addressBreakpoints.value].map((address) => ({ address })),
]);

let typed = { input: "", endsInput: false };
let wake = () => {};
const woken = () => new Promise<void>((resolve) => (wake = resolve));
let isLoaded = false;
/** Each command takes a new turn, which ends the move before it. */
let turn = 0;
let queue: Promise<unknown> = Promise.resolve();

function inOrder<T>(work: () => Promise<T>): Promise<T> {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

function show(next: Snapshot) {
  batch(() => {
    snapshot.value = next;
    if (next.console && hasBegun.value) transcript.value = next.console;
    if (next.screens) screens.value = next.screens;
  });
}

async function load(isBuilt = false) {
  const asked = { program: program.value, checks: checks.value, test: test.value, view: view.value };
  isLoaded = false;
  const first = await call("start", { ...asked, isBuilt });
  isLoaded =
    isSameProgram(asked.program, program.value) && asked.checks === checks.value && asked.test === test.value;
  typed = { input: "", endsInput: false };
  show(first);
  await sendBreakpoints();
}

async function sendBreakpoints() {
  const problems = await call("breakpoints", { breakpoints: breakpoints.value });
  if (problems.length && hasBegun.value) notice.value = problems.join("\n");
}

export function pause() {
  turn++;
  wake();
  moving.value = null;
}

function begin() {
  if (!hasBegun.value) transcript.value = [];
  hasBegun.value = true;
  notice.value = "";
  if (leftDock.value === "problems") leftDock.value = "console";
}

export function move(kind: Move) {
  if (isBroken.value && isUpToDate.value) {
    leftDock.value = "problems";
    return;
  }
  const isLong = kind === "continue" || kind === "reverse";
  if (!isLong && !hasBegun.value && !panes.value.length) showPane("registers");
  begin();
  if (isLong || isMoving.value) {
    turn++;
    wake();
  }
  const mine = turn;
  attempt(inOrder(() => (mine === turn ? carryOut(kind, mine) : Promise.resolve())));
}

async function carryOut(kind: Move, mine: number) {
  moving.value = kind;
  try {
    const hasEnded = snapshot.value?.status === "ended" && kind === "continue";
    if (!isLoaded || hasEnded) await load();
    for (let move: Move | null = kind; mine === turn; move = kind === "continue" ? kind : null) {
      const rate = kind === "continue" ? speed.value : null;
      const steps = rate && Math.ceil(rate / PACED_SLICES);
      const due = performance.now() + (rate && steps ? (1000 * steps) / rate : 0);
      const asked = { move, byLine: byLine.value, steps, view: view.value, ...typed };
      typed = { input: "", endsInput: false };
      const next = await call("move", asked);
      show(next);
      if (next.status === "paused" || next.status === "ended") return;
      if (next.status === "waiting") await waitForInput(mine);
      else if (rate && mine === turn) await Promise.race([woken(), sleep(due - performance.now())]);
    }
    if (isLoaded) show(await call("look", { view: view.value }));
  } finally {
    moving.value = null;
  }
}

async function waitForInput(mine: number) {
  leftDock.value = "console";
  while (mine === turn && !typed.input && !typed.endsInput) {
    const seen = view.value;
    await woken();
    if (seen !== view.value) show(await call("look", { view: view.value }));
  }
}

export function type(input: string, endsInput = false) {
  typed = { input: typed.input + input, endsInput };
  if (isWaiting.value) wake();
}

export function runOrPause() {
  if (isMoving.value) pause();
  else move("continue");
}

function unload() {
  pause();
  isLoaded = false;
  hasBegun.value = false;
}

export function reset() {
  unload();
  transcript.value = [];
  refresh();
}

export function openTest(chosen: TestChoice | null) {
  test.value = chosen;
  reset();
  if (!chosen) return;
  begin();
  leftDock.value = "console";
  showPane("registers");
  refresh();
}

let sought = 0;
const seekLatest = coalesced(() =>
  inOrder(async () => show(await call("seek", { step: sought, view: view.value }))),
);

export function seek(step: number) {
  pause();
  sought = step;
  seekLatest();
}

export function setValue(place: Place, value: string) {
  pause();
  begin();
  return inOrder(async () => show(await call("set", { place, value, view: view.value })));
}

export function lastWrite(place: Place) {
  pause();
  return inOrder(() => call("last_write", { place }));
}

export function toggleAddressBreakpoint(address: number) {
  const next = new Set(addressBreakpoints.value);
  if (!next.delete(address)) next.add(address);
  addressBreakpoints.value = next;
}

const NEED_A_PROCESS = ["load", "registers", "stack", "screens", "memory", "watches"];

/** A program that is only being typed need not load. */
function tellIfBegun(problem: Error) {
  if (hasBegun.value) throw problem;
}

/** The machine's panes show the program as loaded, even before it runs. */
const refresh = coalesced(() =>
  inOrder(async () => {
    if (isLoaded) show(await call("look", { view: view.value }));
    else if (!view.value.panes.some((each) => NEED_A_PROCESS.includes(each))) snapshot.value = null;
    // Until the program builds again, which brings us back here, they show the last that did.
    else if (!isBroken.value && isUpToDate.value) await load(true).catch(tellIfBegun);
  }),
);

let lastProgram = program.value;
program.subscribe((next) => {
  const isSame = isSameProgram(lastProgram, next);
  lastProgram = next;
  if (isSame) return;
  unload();
  addressBreakpoints.value = new Set();
});
mainTab.subscribe(() => {
  transcript.value = screens.value = watches.value = [];
  snapshot.value = test.value = null;
  memoryAddress.value = "";
});
checks.subscribe(reset);
connection.subscribe((now) => now !== "open" && unload());
built.subscribe(() => {
  if (!hasBegun.value) isLoaded = false; // a file that it includes may have changed
  if (!isLoaded) refresh();
});
view.subscribe(() => (isWaiting.value ? wake() : !isMoving.value && refresh()));

const updateBreakpoints = coalesced(sendBreakpoints);
effect(() => {
  if (breakpoints.value && isLoaded) updateBreakpoints();
});

/** What is wrong with the program: the build's messages, then the run's. */
export const problems = computed(() => [...(built.value?.diagnostics ?? []), ...runProblems.value]);

// Every slice brings a new list. Only one that differs should redraw the editor.
const runProblemsText = computed(() => JSON.stringify((hasBegun.value && snapshot.value?.diagnostics) || []));
export const runProblems = computed(() => JSON.parse(runProblemsText.value) as Snapshot["diagnostics"]);

/** The lines that are to run next, unless they are flying past. */
export const currentLines = computed(() => {
  const now = snapshot.value;
  const isBlur = isMoving.value && !isWaiting.value && (speed.value ?? Infinity) > LEGIBLE_SPEED;
  return hasBegun.value && now && !isBlur ? now.lines.join("\n") : "";
});

currentLines.subscribe((lines) => showFileOf(lines.split("\n")));
