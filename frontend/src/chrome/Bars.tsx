/** The three bars: commands, the way down, and the run's timeline. */

import { built, machineName } from "../state/building";
import { MACHINE_PANES, type Pane, PANES, panes, STAGES, togglePane, toggleTheme } from "../state/layout";
import * as running from "../state/running";
import { choices, choose, hasC, machines } from "../state/workspace";
import { COMMANDS } from "./commands";
import { dialog } from "./Dialog";
import { Button, Icon, Select } from "./widgets";

const SPEED_NAMES = running.SPEEDS.map(
  (each) =>
    [each, each ? `${each.toLocaleString("en", { notation: "compact" })} a second` : "Full speed"] as const,
);
const STEP_SIZES: [boolean, string][] = [
  [true, "By line"],
  [false, "By instruction"],
];

export function Toolbar() {
  const isMoving = running.isMoving.value;
  return (
    <header class="toolbar">
      <div class="group">
        <h1>
          <img src="icon.svg" alt="" />
          <span class="beside">stepdown</span>
        </h1>
        <Button icon="folder" text="Files" {...COMMANDS.files} />
        <Button
          icon="examples"
          text="Examples"
          label="Examples"
          onClick={() => (dialog.value = "examples")}
        />
      </div>
      <div class="group" role="group" aria-label="Run and step">
        <button class="primary run" title="Run or pause (Ctrl+Enter)" onClick={running.runOrPause}>
          <Icon name={isMoving ? "pause" : "run"} />
          {isMoving ? "Pause" : "Run"}
        </button>
        <Button icon="reset" disabled={!running.hasBegun.value} {...COMMANDS.reset} />
        <span class="divider" />
        <Button icon="into" text="Step" {...COMMANDS.into} />
        <Button icon="over" text="Over" {...COMMANDS.over} />
        <Button icon="out" text="Out" disabled={!running.hasBegun.value} {...COMMANDS.out} />
        <Button icon="back" text="Back" disabled={!running.hasBegun.value} {...COMMANDS.back} />
        <Button icon="reverse" disabled={!running.hasBegun.value} {...COMMANDS.reverse} />
      </div>
      <div class="group">
        <Target />
        <Button icon="settings" label="Settings" onClick={() => (dialog.value = "settings")} />
        <Button icon="theme" label="Light or dark" onClick={toggleTheme} />
        <Button icon="help" {...COMMANDS.help} />
      </div>
    </header>
  );
}

function Target() {
  const { machine, optimise } = choices.value;
  const found = !machine && machines.value.find((each) => each.name === machineName.value)?.title;
  return (
    <>
      {hasC.value && (
        <Select
          label="Optimisation level"
          value={optimise ?? (built.value?.isBuilt ? built.value.settings.optimise : 0)}
          options={[0, 1, 2].map((level) => [level, `-O${level}`])}
          onChange={(optimise) => choose({ optimise })}
        />
      )}
      <Select
        label="Machine"
        value={machine}
        options={[
          [undefined, found ? `${found} (auto)` : "Automatic"],
          ...machines.value.map(({ name, title }) => [name, title] as const),
        ]}
        onChange={(machine) => choose({ machine, dialect: undefined, options: undefined })}
      />
    </>
  );
}

function Toggle({ pane }: { pane: Pane }) {
  const { title, hint } = PANES[pane];
  return (
    <button aria-pressed={panes.value.includes(pane)} title={hint} onClick={() => togglePane(pane)}>
      {title}
    </button>
  );
}

export function Stairs() {
  return (
    <nav class="stairs" aria-label="Panes">
      <div class="group way-down" role="group" aria-label="The way down">
        <span class="caption">{hasC.value ? "C source" : "Source"}</span>
        {STAGES.filter((each) => each !== "assembly" || hasC.value).map((each) => (
          <>
            <Icon name="right" />
            <Toggle pane={each} />
          </>
        ))}
      </div>
      <div class="group" role="group" aria-label="The machine">
        <span class="caption">Machine</span>
        {MACHINE_PANES.map((each) => (
          <Toggle pane={each} />
        ))}
      </div>
    </nav>
  );
}

function status(): [tone: string, text: string] {
  const now = running.hasBegun.value ? running.snapshot.value : null;
  if (running.isWaiting.value) return ["busy", "Waiting for input"];
  if (running.isPolling.value) return ["good", "Running, ready for input"];
  if (running.isMoving.value) return ["good", "Running"];
  if (now) {
    const hasFailed = now.diagnostics.some((each) => each.severity === "error");
    return [hasFailed ? "bad" : now.status === "ended" ? "idle" : "busy", now.message || "Paused"];
  }
  if (!built.value) return ["idle", "Building"];
  return built.value.isBuilt ? ["good", "Ready"] : ["bad", "Does not build"];
}

export function Timeline() {
  const [tone, text] = status();
  const { steps = 0, furthest = 0 } = (running.hasBegun.value && running.snapshot.value) || {};
  const count = steps.toLocaleString("en") + (steps < furthest ? ` of ${furthest.toLocaleString("en")}` : "");
  return (
    <footer class="timeline">
      <span class={`status ${tone}`} role="status">
        {text}
      </span>
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={`${count} instructions`}
        max={furthest}
        value={steps}
        disabled={!furthest}
        onInput={({ currentTarget }) => running.seek(currentTarget.valueAsNumber)}
      />
      <span class="count">
        {count} {furthest === 1 ? "instruction" : "instructions"}
      </span>
      <label title="Stop at broken calling conventions, uninitialised values and bad uses of memory">
        <input
          type="checkbox"
          checked={running.checks.value}
          onChange={({ currentTarget }) => (running.checks.value = currentTarget.checked)}
        />
        Check
      </label>
      <Select
        label="Step size"
        value={running.byLine.value}
        options={STEP_SIZES}
        onChange={(value) => (running.byLine.value = value)}
      />
      <Select
        label="Speed"
        value={running.speed.value}
        options={SPEED_NAMES}
        onChange={(value) => (running.speed.value = value)}
      />
    </footer>
  );
}
