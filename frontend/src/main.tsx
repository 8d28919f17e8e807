/** The page: three bars, the editor with its unfolded panes, and the dock below. */

import { Fragment, render } from "preact";
import { Stairs, Timeline, Toolbar } from "./chrome/Bars";
import { Help, onKeyDown } from "./chrome/commands";
import { dialog, Question } from "./chrome/Dialog";
import { Examples, Files } from "./chrome/Files";
import { Settings } from "./chrome/Settings";
import { Splitter } from "./chrome/Splitter";
import { Button, Prose } from "./chrome/widgets";
import { SourcePane } from "./editor/SourcePane";
import { Dock } from "./panes/Dock";
import { Column } from "./panes/Column";
import { ValueMenu } from "./panes/Value";
import { panes } from "./state/layout";
import { attempt, notice } from "./state/tasks";
import { activePath, hasC, openWorkspace } from "./state/workspace";
import "./styles/index.css";
import { connection } from "./transport";

const DIALOGS = { files: Files, examples: Examples, settings: Settings, help: Help };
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

function Page() {
  const Open = dialog.value && DIALOGS[dialog.value];
  return (
    <>
      <Toolbar />
      <Stairs />
      <Messages />
      <main>
        <div class="columns">
          <SourcePane />
          {panes.value
            .filter((each) => each !== "assembly" || hasC.value)
            .map((each) => (
              <Fragment key={each}>
                <Splitter />
                <Column pane={each} />
              </Fragment>
            ))}
        </div>
        <Splitter isBetweenRows />
        <Dock />
      </main>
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
attempt(openWorkspace());
