/** The program being worked on: its files, which are the editor's tabs, and its settings. */

import { batch, computed, effect, signal } from "@preact/signals";
import { EXAMPLES, type Example } from "../examples";
import type { Choices, Entry, Folder, Machine, Program, Role } from "../protocol";
import { call, connection, Refusal } from "../transport";
import { Document } from "./document";
import { showPane } from "./layout";
import { recall, remember } from "./storage";
import { attempt } from "./tasks";

const WATCH_INTERVAL = 1000;

/** A binary file has no document. */
export interface Tab {
  path: string;
  role: Role;
  document: Document | null;
}

interface Arrangement {
  files: { path: string; role: Role }[];
  choices: Choices;
}

export const folder = signal<Folder | null>(null);
export const machines = signal<Machine[]>([]);
export const example = signal<Example | null>(null);
export const tabs = signal<Tab[]>([]);
export const activePath = signal("");
export const choices = signal<Choices>({});

export const activeTab = computed(() => tabs.value.find((tab) => tab.path === activePath.value));

/** It changes only when another program is opened. */
export const mainTab = computed(() => tabs.value[0]);
export const hasC = computed(() =>
  tabs.value.some(({ path, role }) => role !== "open" && /\.c$/i.test(path)),
);

export const program = computed<Program>(() => ({
  files: tabs.value.map(({ path, role, document }) => ({ path, role, text: document?.text.value })),
  choices: choices.value,
  isExample: example.value !== null,
}));

/** Opening or closing a file that is not linked, such as a header, changes nothing. */
export function isSameProgram(one: Program, other: Program) {
  const isCovered = (files: Program["files"], by: Program["files"]) =>
    files.every(({ path, role, text }) => {
      const twin = by.find((each) => each.path === path);
      return twin ? twin.role === role && twin.text === text : role === "open";
    });
  return (
    one.choices === other.choices && isCovered(one.files, other.files) && isCovered(other.files, one.files)
  );
}

const documents = new Map<string, Document>();
const keyOf = (what: string) => `${what}.${folder.value?.path}`;
const kindOf = (path: string) => folder.value?.files.find((each) => each.path === path)?.kind;
const usualRole = (kind?: Entry["kind"]): Role =>
  kind === "source" || kind === "binary" ? "linked" : "open";

export async function openWorkspace() {
  await refreshFolder();
  machines.value = await call("machines");
  const last = recall<{ start: string | null; file?: string; example?: string }>(keyOf("last"));
  const start = folder.value?.start ?? null;
  const resumed = last?.start === start ? last : null;
  const sources = folder.value?.files.filter((each) => each.kind === "source") ?? [];
  const file = resumed ? resumed.file : (start ?? (sources.length === 1 ? sources[0]?.path : undefined));
  try {
    if (file) await openProgram(file);
  } finally {
    const chosen = EXAMPLES.find((each) => each.title === resumed?.example) ?? EXAMPLES[0];
    if (!tabs.value.length) openExample(chosen, false);
    keepArrangement();
  }
}

function keepArrangement() {
  effect(() => {
    const file = example.value ? undefined : tabs.value[0]?.path;
    const files = tabs.value.map(({ path, role }) => ({ path, role }));
    remember(keyOf("last"), { start: folder.value?.start, file, example: example.value?.title });
    if (file) remember(keyOf(`program.${file}`), { files, choices: choices.value });
  });
}

export async function refreshFolder() {
  folder.value = await call("folder");
}

async function tabFor(path: string, role: Role): Promise<Tab> {
  if (kindOf(path) === "binary") return { path, role, document: null };
  const document = documents.get(path) ?? (await Document.open(folder.value?.path ?? "", path));
  documents.set(path, document);
  return { path, role, document };
}

function show(opened: Tab[], chosen: Choices, from: Example | null) {
  batch(() => {
    example.value = from;
    tabs.value = opened;
    choices.value = chosen;
    activePath.value = opened[0]?.path ?? "";
  });
}

/** Open a file with whatever was open beside it last time. */
export async function openProgram(path: string) {
  const { files, choices } = recall<Arrangement>(keyOf(`program.${path}`)) ?? { files: [], choices: {} };
  const others = files.filter((each) => each.path !== path && kindOf(each.path));
  const wanted = [{ path, role: usualRole(kindOf(path) ?? "source") }, ...others];
  show(await Promise.all(wanted.map((each) => tabFor(each.path, each.role))), choices, null);
}

export function openExample(chosen: Example, unfolds = true) {
  const opened = chosen.files.map(([path, text, role = "linked"]) => {
    return { path, role, document: Document.ofExample(chosen.title, path, text) };
  });
  show(opened, chosen.choices ?? {}, chosen);
  if (unfolds) chosen.panes?.forEach(showPane);
}

export async function addFile(path: string, role = usualRole(kindOf(path))) {
  if (!tabs.value.some((tab) => tab.path === path)) {
    if (example.value) return;
    const tab = await tabFor(path, role);
    tabs.value = [...tabs.value.filter((each) => each.path !== path), tab];
  }
  activePath.value = path;
}

/** A program takes the place of the open one. Anything else, such as a header, opens beside it. */
export function openFile(path: string) {
  const isBeside = usualRole(kindOf(path)) === "open" || tabs.value.some((tab) => tab.path === path);
  return isBeside && !example.value ? addFile(path) : openProgram(path);
}

export function closeFile(path: string) {
  batch(() => {
    tabs.value = tabs.value.filter((tab) => tab.path !== path);
    if (activePath.value === path) activePath.value = tabs.value[0]?.path ?? "";
  });
}

export function setRole(path: string, role: Role) {
  tabs.value = tabs.value.map((tab) => (tab.path === path ? { ...tab, role } : tab));
}

export function choose(changes: Choices) {
  choices.value = { ...choices.value, ...changes };
}

export async function createFile(path: string, text: string) {
  if ((await call("save", { folder: folder.value?.path ?? "", path, text, version: null })) === null) {
    throw new Refusal(`There is already a file called ${path}.`);
  }
  await refreshFolder();
}

/** Copy the open example into a folder, and carry on there. */
export async function saveExample(subfolder: string) {
  const prefix = subfolder.replace(/\\/g, "/").replace(/([^/])$/, "$1/");
  const copies = tabs.value.map((tab) => ({ ...tab, path: prefix + tab.path }));
  for (const { path, document } of copies) await createFile(path, document?.text.value ?? "");
  show(await Promise.all(copies.map(({ path, role }) => tabFor(path, role))), choices.value, null);
}

export function synchronise() {
  if (connection.value !== "open") return attempt(call("machines")); // to notice when the server is back
  for (const each of documents.values()) {
    if (!each.isSaved.value || tabs.value.some((tab) => tab.document === each)) each.synchronise();
  }
}

setInterval(synchronise, WATCH_INTERVAL);
