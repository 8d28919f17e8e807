/** The page: three bars, the editor with its unfolded panes, and the dock below. */

import { Fragment, render } from "preact";
import { Stairs, Timeline, Toolbar } from "./chrome/Bars";
import { Help, onKeyDown } from "./chrome/commands";
import { dialog, Question } from "./chrome/Dialog";
import { AddFile, Examples, Files } from "./chrome/Files";
import { Settings } from "./chrome/Settings";
import { Splitter } from "./chrome/Splitter";
import { Button, Prose } from "./chrome/widgets";
import { SourcePane } from "./editor/SourcePane";
import { Dock } from "./panes/Dock";
import { Column } from "./panes/Column";
import { ValueMenu } from "./panes/Value";
import { type Pane, panes, splitAtDock } from "./state/layout";
import { attempt, notice } from "./state/tasks";
import { activePath, folder, hasC, openWorkspace } from "./state/workspace";
import "./styles/index.css";
import { connection } from "./transport";

const DIALOGS = { files: Files, add: AddFile, examples: Examples, settings: Settings, help: Help };
const TROUBLES = {
  lost: "The workbench has stopped. Run `stepdown web` again; your edits are kept in this browser until then.",
  unauthorised: "This page needs a key. Open the address that `stepdown web` printed; your edits are kept.",
};

function Messages() {
  return (
    <>
      {connection.value !== "open" && (
        <div class="banner" role="alert">
          <span>
            <Prose text={TROUBLES[connection.value]} />
          </span>
        </div>
      )}
      {notice.value && (
        <div class="toast" role="alert">
          <span>
            <Prose text={notice.value} />
          </span>
          <Button icon="close" label="Dismiss" onClick={() => (notice.value = "")} />
        </div>
      )}
    </>
  );
}

function Columns({ of }: { of: Pane[] }) {
  return of.map((each) => (
    <Fragment key={each}>
      <Splitter />
      <Column pane={each} />
    </Fragment>
  ));
}

function Panes() {
  const shown = panes.value.filter((each) => each !== "assembly" || hasC.value);
  const { overDock, width } = splitAtDock(shown);
  return (
    <main>
      <div
        class="over-dock"
        key="over-dock"
        style={{ flexGrow: width, minWidth: `${15 * (overDock.length + 1)}rem` }}
      >
        <div class="columns">
          <SourcePane />
          <Columns of={overDock} />
        </div>
        <Splitter isBetweenRows />
        <Dock />
      </div>
      <Columns of={shown.slice(overDock.length)} />
    </main>
  );
}

function Page() {
  const Open = dialog.value && DIALOGS[dialog.value];
  return (
    <>
      <Toolbar />
      <Stairs />
      <Messages />
      <Panes />
      <Timeline />
      <ValueMenu />
      {Open && <Open />}
      <Question />
    </>
  );
}

activePath.subscribe((path) => (document.title = path ? `${path} – stepdown` : "stepdown"));
addEventListener("keydown", onKeyDown);
render(<Page />, document.body);
connection.subscribe((now) => now === "open" && !folder.value && attempt(openWorkspace()));
