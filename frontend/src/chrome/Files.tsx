/** The dialogs that choose what to work on: the user's files, and the examples. */

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { EXAMPLES } from "../examples";
import type { Entry, Role } from "../protocol";
import { attempt } from "../state/tasks";
import * as workspace from "../state/workspace";
import { ask, closeDialog, Dialog } from "./Dialog";
import { Empty, Select } from "./widgets";

const MAX_SHOWN = 200;
const ROLES: [Role, string][] = [
  ["linked", "Linked in"],
  ["shared", "Shared library"],
  ["open", "Open, not linked"],
];

type Opener = (path: string) => Promise<void>;

async function newFile(open: Opener) {
  const path = (await ask("New file", "Name it NAME.s or NAME.asm for assembly, or NAME.c for C."))?.trim();
  if (!path) return;
  closeDialog();
  await workspace.createFile(path, "");
  await open(path);
}

export function Files() {
  return (
    <FileList
      title={`Files in ${workspace.folder.value?.name}`}
      open={workspace.openFile}
      hint="Click a file to open it as a program. Add others to link them with it."
    />
  );
}

export function AddFile() {
  return (
    <FileList
      title="Add a file to this program"
      open={workspace.addFile}
      hint="A source or object file is linked in. Any other is only opened."
    />
  );
}

function FileList({ title, hint, open }: { title: string; hint: string; open: Opener }) {
  const filter = useSignal("");
  useEffect(() => attempt(workspace.refreshFolder()), []);
  const folder = workspace.folder.value;
  const matches = folder?.files.filter(({ path }) => path.toLowerCase().includes(filter.value.toLowerCase()));
  return (
    <Dialog title={title}>
      <div class="line">
        <input
          type="search"
          aria-label="Find a file"
          placeholder="Find a file"
          onInput={({ currentTarget }) => (filter.value = currentTarget.value)}
          autofocus
        />
        <button onClick={() => attempt(newFile(open))}>New file</button>
      </div>
      <ul class="file-list">
        {matches?.slice(0, MAX_SHOWN).map((each) => (
          <File key={each.path} {...each} open={open} />
        ))}
      </ul>
      {!matches?.length && <Empty>No files here. Make a new one, or save a copy of an example.</Empty>}
      <p class="muted">
        {hint}
        {!folder?.isComplete && " This folder has more files than can be listed: open a smaller one."}
      </p>
    </Dialog>
  );
}

function File({ path, kind, open }: Entry & { open: Opener }) {
  const hasProgram = !workspace.example.value;
  const index = hasProgram ? workspace.tabs.value.findIndex((each) => each.path === path) : -1;
  const tab = workspace.tabs.value[index];
  const isProgram = kind === "source" || kind === "binary";
  function pick() {
    closeDialog();
    attempt(open(path));
  }
  return (
    <li>
      <button class="quiet path" onClick={pick}>
        {path}
      </button>
      {index === 0 && <span class="badge">main file</span>}
      {index > 0 && tab && isProgram && (
        <Select
          label={`Role of ${path}`}
          value={tab.role}
          options={ROLES}
          onChange={(role) => workspace.setRole(path, role)}
        />
      )}
      {hasProgram && !tab && isProgram && (
        <button aria-label={`Add ${path} to the program`} onClick={() => attempt(workspace.addFile(path))}>
          Add
        </button>
      )}
    </li>
  );
}

export function Examples() {
  return (
    <Dialog title="Examples">
      <div class="examples">
        {[...new Set(EXAMPLES.map((each) => each.group))].map((group) => (
          <section aria-label={group}>
            <h3>{group}</h3>
            {EXAMPLES.filter((each) => each.group === group).map((each) => (
              <button
                class="quiet"
                aria-current={each === workspace.example.value}
                onClick={() => {
                  closeDialog();
                  workspace.openExample(each);
                }}
              >
                {each.title}
                <small>{each.files.map(([path]) => path).join(" ")}</small>
              </button>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
