/** The tabs, which are the program's files, and the editor under them. */

import { ask, dialog } from "../chrome/Dialog";
import { Button, Prose } from "../chrome/widgets";
import type { Document } from "../state/document";
import { attempt } from "../state/tasks";
import * as workspace from "../state/workspace";
import { Editor } from "./Editor";

const ROLE_BADGES = { linked: "", shared: "shared", open: "not linked" };

export function SourcePane() {
  const active = workspace.activeTab.value;
  return (
    <section class="pane source" aria-label="Source">
      <header>
        <nav class="tabs files" aria-label="The program's files">
          {workspace.tabs.value.map((tab, index) => (
            <FileTab key={tab.path} tab={tab} canClose={index > 0 && !workspace.example.value} />
          ))}
        </nav>
        {!workspace.example.value && (
          <Button icon="plus" label="Add a file to this program" onClick={() => (dialog.value = "add")} />
        )}
        <span class="spacer" />
        {workspace.example.value && <ExampleActions />}
      </header>
      {active?.document?.hasConflict.value && <Conflict file={active.document} />}
      {active?.document?.problem.value && (
        <div class="banner" role="alert">
          <span>
            <Prose text={active.document.problem.value} />
          </span>
        </div>
      )}
      {active?.document ? (
        <Editor file={active.document} isSource={active.role !== "open"} />
      ) : (
        active && <p class="empty">This file is binary. The Object and Loaded panes show what is in it.</p>
      )}
    </section>
  );
}

function FileTab({ tab: { path, role, document }, canClose }: { tab: workspace.Tab; canClose: boolean }) {
  return (
    <span class="tab" aria-current={path === workspace.activePath.value}>
      <button title={path} onClick={() => (workspace.activePath.value = path)}>
        {path.split("/").at(-1)}
        {ROLE_BADGES[role] && <span class="badge">{ROLE_BADGES[role]}</span>}
        {document?.isSaved.value === false && <span class="unsaved" role="img" aria-label="not saved" />}
      </button>
      {canClose && <Button icon="close" label={`Close ${path}`} onClick={() => workspace.closeFile(path)} />}
    </span>
  );
}

function ExampleActions() {
  const files = workspace.tabs.value.flatMap((tab) => tab.document ?? []);
  async function save() {
    const hint = "An example lives in this browser until you copy it. Name a folder inside the opened one.";
    const folder = await ask("Copy the example to", hint, files[0]?.path.split(".")[0]);
    if (folder !== null) await workspace.saveExample(folder.trim());
  }
  return (
    <>
      {files.some((each) => !each.isSaved.value) && (
        <button class="quiet" onClick={() => files.forEach((each) => each.edit(each.original ?? ""))}>
          Revert
        </button>
      )}
      <button class="quiet" onClick={() => attempt(save())}>
        Save a copy
      </button>
    </>
  );
}

function Conflict({ file }: { file: Document }) {
  async function keepBoth() {
    const time = new Date().toTimeString().slice(0, 8).replaceAll(":", "");
    await workspace.createFile(file.path.replace(/(\.[^./]*)?$/, `-mine-${time}$1`), file.text.value);
    await file.useTheirs();
  }
  return (
    <div class="banner" role="alert">
      <span>Another program changed {file.path} while you had unsaved edits.</span>
      <button onClick={() => attempt(keepBoth())}>Keep both</button>
      <button onClick={() => attempt(file.useMine())}>Use mine</button>
      <button onClick={() => attempt(file.useTheirs())}>Use theirs</button>
    </div>
  );
}
