/** Every command once: the toolbar, the keyboard and the help all read this table. */

import { rebuild } from "../state/building";
import { MACHINE_PANES, STAGES, togglePane } from "../state/layout";
import { move, reset, runOrPause } from "../state/running";
import { synchronise } from "../state/workspace";
import { Dialog, dialog } from "./Dialog";

export const COMMANDS = {
  run: { label: "Run or pause", shortcut: "Control+Enter", onClick: runOrPause },
  into: { label: "Step", shortcut: "F7", onClick: () => move("into") },
  over: { label: "Step over", shortcut: "F8", onClick: () => move("over") },
  out: { label: "Step out", shortcut: "Shift+F8", onClick: () => move("out") },
  back: { label: "Step back", shortcut: "Shift+F7", onClick: () => move("back") },
  reverse: { label: "Run backwards", shortcut: "Control+Shift+Enter", onClick: () => move("reverse") },
  reset: { label: "Stop and reset", shortcut: "F4", onClick: reset },
  files: { label: "Files", shortcut: "Control+O", onClick: () => (dialog.value = "files") },
  save: {
    label: "Save and build now",
    shortcut: "Control+S",
    onClick: () => {
      synchronise();
      rebuild();
    },
  },
  help: { label: "Help", shortcut: "F1", onClick: () => (dialog.value = "help") },
};

const OTHER_KEYS = [
  ["Set or clear a breakpoint", "F9"],
  ["Give a breakpoint a condition", "Shift+F9"],
  ["Fold or unfold a pane", "Alt+1…0"],
  ["Accept a completion", "Tab"],
  ["Comment out", "Control+/"],
  ["Find and replace", "Control+F"],
  ["Leave the editor", "Esc+Tab"],
  ["End the program's input", "Control+D"],
];

export function onKeyDown(event: KeyboardEvent) {
  if (document.querySelector("dialog[open]")) return;
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const held = [
    (event.ctrlKey || event.metaKey) && "Control",
    event.altKey && "Alt",
    event.shiftKey && "Shift",
  ];
  const pressed = [...held, key].filter(Boolean).join("+");
  const command = Object.values(COMMANDS).find((each) => each.shortcut === pressed);
  // By `key`, not `code`: on some keyboards Alt+3 is the only way to type `#`.
  const pane = /^Alt\+\d$/.test(pressed) && [...STAGES, ...MACHINE_PANES].at(Number(key) - 1);
  if (command) command.onClick();
  else if (pane) togglePane(pane);
  else return;
  event.preventDefault();
}

export function Help() {
  const keys = [...Object.values(COMMANDS).map(({ label, shortcut }) => [label, shortcut]), ...OTHER_KEYS];
  return (
    <Dialog title="Help">
      <ul class="tips">
        <li>Unfold a stage in the bar under the toolbar. Select anything, and its counterparts light up.</li>
        <li>Click a line number for a breakpoint, or right-click it for a condition.</li>
        <li>Click any value to change it, or to ask who wrote it.</li>
        <li>Drag the slider at the bottom to any moment of the run.</li>
        <li>Your files are saved as you type.</li>
      </ul>
      <dl class="keys">
        {keys.map(([label, shortcut]) => (
          <div>
            <dt>{label}</dt>
            <dd>
              {shortcut?.split("+").map((each) => (
                <kbd>{each.replace("Control", "Ctrl")}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
