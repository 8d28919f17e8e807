/** Builds the program after every edit, and keeps what the stages made of it. */

import { batch, computed, effect, signal } from "@preact/signals";
import type { Built, Failed, Program, Stages, Vocabulary } from "../protocol";
import { call, connection } from "../transport";
import { panes, STAGES } from "./layout";
import { attempt, coalesced } from "./tasks";
import { mainTab, program } from "./workspace";

/** The latest build, whether or not it worked. */
export const built = signal<Built | Failed | null>(null);
/** The latest that worked. Its panes stay, dimmed, while a line is half typed. */
export const lastGood = signal<Built | null>(null);
export const stages = signal<Stages>({ tables: {}, merge: null });
export const vocabulary = signal<Vocabulary>({ comment: "#", words: [] });

const builtFrom = signal<Program | null>(null);
/** Whether the very text that is in the editor is known not to build. */
export const isBroken = computed(() => built.value?.isBuilt === false && builtFrom.value === program.value);

export const machineName = computed(() => built.value?.machine ?? lastGood.value?.machine ?? null);
const openStages = computed(() => STAGES.filter((each) => panes.value.includes(each)));

export const rebuild = coalesced(async () => {
  const [asked, main] = [program.value, mainTab.value];
  const result = await call("build", { program: asked, stages: openStages.value });
  if (main !== mainTab.value) return;
  batch(() => {
    builtFrom.value = asked;
    built.value = result;
    if (result.isBuilt) lastGood.value = stages.value = result;
  });
});

const fetchStages = coalesced(async () => {
  stages.value = await call("stages", { stages: openStages.value });
});

// A file that the program includes may have been changed in another window.
addEventListener("focus", () => built.value && rebuild());

mainTab.subscribe(() => {
  built.value = lastGood.value = null;
  stages.value = { tables: {}, merge: null };
});

effect(() => {
  if (program.value.files.length && connection.value === "open") rebuild();
});

effect(() => {
  if (lastGood.value && openStages.value.some((each) => !stages.peek().tables[each])) fetchStages();
});

effect(() => {
  const machine = machineName.value;
  if (machine) attempt(call("vocabulary", { machine }).then((words) => (vocabulary.value = words)));
});
