/** Which panes are unfolded, and how the page looks. */

import { computed, effect, signal } from "@preact/signals";
import type { Format, Stage } from "../protocol";
import { remembered } from "./storage";

export type Pane = Stage | "registers" | "stack" | "screens";

/** In order from left to right. `width` is the least that a pane needs, in rem. */
export const PANES: Record<Pane, { title: string; hint: string; width: number }> = {
  assembly: { title: "Assembly", hint: "What the compiler wrote", width: 19 },
  pass1: { title: "Pass 1", hint: "The location counter and the symbol table", width: 20 },
  pass2: { title: "Pass 2", hint: "Machine code, with holes for the linker", width: 21 },
  object: { title: "Object", hint: "What is in each object file", width: 22 },
  link: { title: "Link", hint: "Sections merge, and the holes are patched", width: 25 },
  load: { title: "Load", hint: "The address space, one step at a time", width: 25 },
  loaded: { title: "Loaded", hint: "The program as it lies in memory", width: 22 },
  registers: { title: "Registers", hint: "Click a value to change it", width: 16 },
  stack: { title: "Stack", hint: "Frames, slots and pointers", width: 20 },
  screens: { title: "Screen", hint: "Click it, and keys go to the program", width: 24 },
};
export const STAGES: Stage[] = ["assembly", "pass1", "pass2", "object", "link", "load", "loaded"];
export const MACHINE_PANES: Pane[] = ["registers", "stack", "screens"];
const EDITOR_WIDTH = { least: 20, usual: 28 };
const DOUBLE_DOCK_WIDTH = 52;

export const theme = remembered<"light" | "dark" | null>("theme", null);
export const format = remembered<Format>("format", "hex");
export const leftDock = signal<"console" | "problems" | "tests">("console");
export const rightDock = remembered<"instruction" | "memory" | "watches" | null>("dock", null);

/** The most recently opened is last. */
const unfolded = remembered<Pane[]>("panes", []);
export const panes = computed(() => [...STAGES, ...MACHINE_PANES].filter((p) => unfolded.value.includes(p)));

export const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/** If there is no room for it, the panes that have been open longest fold away. */
export function showPane(pane: Pane) {
  const next = [...unfolded.value.filter((each) => each !== pane), pane];
  const needed = () => next.reduce((sum, each) => sum + PANES[each].width, EDITOR_WIDTH.least) * rem();
  while (next.length > 1 && needed() > innerWidth) next.shift();
  unfolded.value = next;
}

/** The dock runs under the editor and as few panes as give it room. The rest have the whole height. */
export function splitAtDock(shown: Pane[]) {
  const widthOf = (some: Pane[]) => some.reduce((sum, each) => sum + PANES[each].width, EDITOR_WIDTH.usual);
  const share = rightDock.value ? (DOUBLE_DOCK_WIDTH * rem()) / innerWidth : 0;
  const overDock = shown.filter((_, index) => widthOf(shown.slice(0, index)) < share * widthOf(shown));
  return { overDock, width: widthOf(overDock) };
}

export function togglePane(pane: Pane) {
  if (unfolded.value.includes(pane)) unfolded.value = unfolded.value.filter((each) => each !== pane);
  else showPane(pane);
}

export function toggleTheme() {
  const isDark = theme.value ? theme.value === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  theme.value = isDark ? "light" : "dark";
}

effect(() => {
  document.documentElement.style.colorScheme = theme.value ?? "";
});
