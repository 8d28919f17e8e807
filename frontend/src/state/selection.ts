/** What is selected, and so lit in every pane. Everything is selected by the lines that it came from. */

import { computed, signal } from "@preact/signals";
import type { LineKey } from "../protocol";
import { lastGood } from "./building";
import { attempt } from "./tasks";
import { addFile, folder, mainTab, tabs } from "./workspace";

export interface Selection {
  lines: LineKey[];
  address: number | null;
  /** The pane in which it was made, which must not scroll under the user's hand. */
  from: string;
}

const BANDS = 6;

export const selection = signal<Selection>({ lines: [], address: null, from: "" });
/** A place for the editor to put its cursor. */
export const destination = signal<{ file: string; line: number; column: number } | null>(null);

export const lineKey = (file: string, line: number): LineKey => `${file}:${line}`;

export function parseKey(key: LineKey) {
  const colon = key.lastIndexOf(":");
  return { file: key.slice(0, colon), line: Number(key.slice(colon + 1)) };
}

/** The selected lines, with the C behind them or the assembly made from them. */
export const lit = computed(() => {
  const chosen = new Set(selection.value.lines);
  const all = new Set(chosen);
  for (const [assembly, c] of Object.entries(lastGood.value?.origins ?? {})) {
    if (chosen.has(c)) all.add(assembly);
    if (chosen.has(assembly)) all.add(c);
  }
  return all;
});

/** A colour for each line of C that made code, which its counterparts share. */
export const bands = computed(() => {
  const origins = Object.entries(lastGood.value?.origins ?? {});
  const colours = new Map([...new Set(origins.map(([, c]) => c))].map((c, index) => [c, index % BANDS]));
  for (const [assembly, c] of origins) colours.set(assembly, colours.get(c) ?? 0);
  return colours;
});

mainTab.subscribe(() => (selection.value = { lines: [], address: null, from: "" }));

export function select(lines: LineKey[], from: string, address: number | null = null) {
  selection.value = { lines, address, from };
  if (from !== "editor") showFileOf([...lit.value]);
}

/** Bring forward the user's file that holds one of these lines, opening it if need be. */
export function showFileOf(lines: LineKey[]) {
  const files = new Set(lines.map((key) => parseKey(key).file));
  const own = [...tabs.peek(), ...(folder.peek()?.files ?? [])].find((each) => files.has(each.path));
  if (own) attempt(addFile(own.path, "open"));
}

export function goTo(file: string, line: number, column = 1) {
  attempt(addFile(file, "open").then(() => (destination.value = { file, line, column })));
}
