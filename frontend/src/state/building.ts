/** Builds the program after every edit, and keeps what the stages made of it. */

import { batch, computed, effect, signal } from "@preact/signals";
import type { Built, Failed, Program, Stages, Vocabulary } from "../protocol";
import { call, connection } from "../transport";
import { panes, STAGES } from "./layout";
import { attempt, coalesced } from "./tasks";
import { mainTab, program } from "./workspace";

const NO_STAGES: Stages = { tables: {}, merge: null };

/** The latest build, whether or not it worked. */
export const built = signal<Built | Failed | null>(null);
/** The latest that worked. Its panes stay, dimmed, while a line is half typed. */
export const lastGood = signal<Built | null>(null);
export const stages = signal(NO_STAGES);
export const vocabulary = signal<Vocabulary>({ comment: "#", words: [] });

const builtFrom = signal<Program | null>(null);
/** Whether `built` is of the very text that is in the editor. */
export const isUpToDate = computed(() => builtFrom.value === program.value);

export const machineName = computed(() => built.value?.machine ?? lastGood.value?.machine ?? null);
const openStages = computed(() => STAGES.filter((each) => panes.value.includes(each)));

export const rebuild = coalesced(async () => {
  const [asked, main] = [program.value, mainTab.value];
  const result = await call("build", { program: asked });
  if (main !== mainTab.value) return;
  batch(() => {
    builtFrom.value = asked;
    built.value = result;
    if (result.isBuilt) lastGood.value = result;
  });
});

/** The build that `stages` shows. */
let drawn: Built | null = null;

/** A long program's tables take as long as its build, so none are made while the typing goes on. */
const fetchStages = coalesced(async () => {
  const of = lastGood.value;
  const kept = of === drawn ? stages.value : NO_STAGES;
  const wanted = openStages.value.filter((each) => !kept.tables[each]);
  if (!of || !isUpToDate.value) return;
  const fresh = wanted.length ? await call("stages", { stages: wanted }) : NO_STAGES;
  if (of !== lastGood.value || (of === drawn && !wanted.length)) return;
  drawn = of;
  stages.value = { tables: { ...kept.tables, ...fresh.tables }, merge: fresh.merge ?? kept.merge };
});

// A file that the program includes may have been changed in another window.
addEventListener("focus", () => built.value && rebuild());

mainTab.subscribe(() => {
  built.value = lastGood.value = null;
  stages.value = NO_STAGES;
});

effect(() => {
  if (program.value.files.length && connection.value === "open") rebuild();
});

effect(() => {
  if (built.value && openStages.value) fetchStages();
});

effect(() => {
  const machine = machineName.value;
  if (machine) attempt(call("vocabulary", { machine }).then((words) => (vocabulary.value = words)));
});
