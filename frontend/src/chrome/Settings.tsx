/** The command line's options, as a form. A machine's own options come from its declaration. */

import type { Choices, Machine, OptionValue } from "../protocol";
import { lastGood, machineName } from "../state/building";
import { choices, choose, machines } from "../state/workspace";
import { closeDialog, Dialog } from "./Dialog";
import { Prose, Select } from "./widgets";

const SWITCHES = [
  ["strict", "Strict", "refuse what the dialect's own tool would"],
  ["delay_slots", "Delay slots", "MIPS jumps take effect one instruction late"],
  ["demand_paging", "Demand paging", "bring each page in when it is first touched"],
  ["bind_now", "Bind now", "bind shared libraries' functions before starting"],
  ["boot", "Boot", "start from reset, in the bootstrap loader or the operating system"],
] as const;

const TEXTS = [
  ["arguments", "Arguments", "the program's own, with spaces between"],
  ["load_address", "Load address", "for a relocatable program, as in `0x4000`"],
  ["devices", "Devices", "each SIC device's file, as in `F1=records.txt 05=-`"],
] as const;

interface SettingProps {
  name: string;
  help: string;
  value: OptionValue;
  options?: [string, string][];
  onChange: (value: OptionValue) => void;
}

function Setting({ name, help, value, options, onChange }: SettingProps) {
  const isAddress = typeof value === "number" && value > 0x1000;
  return (
    <label class="setting">
      <span>{name}</span>
      {options?.length ? (
        <Select label={name} value={String(value)} options={options} onChange={onChange} />
      ) : typeof value === "boolean" ? (
        <input
          type="checkbox"
          checked={value}
          onChange={({ currentTarget }) => onChange(currentTarget.checked)}
        />
      ) : (
        <input
          defaultValue={isAddress ? `0x${value.toString(16)}` : String(value)}
          spellcheck={false}
          onChange={({ currentTarget }) => onChange(currentTarget.value.trim())}
        />
      )}
      <small>
        <Prose text={help} />
      </small>
    </label>
  );
}

const shown = (): Choices => ({ ...lastGood.value?.settings, ...choices.value });

/** The options whose names `pattern` matches. */
export function MachineOptions({ machine, pattern = /./ }: { machine: Machine; pattern?: RegExp }) {
  const values = { ...lastGood.value?.settings.options, ...choices.value.options };
  return machine.options
    .filter(({ name }) => pattern.test(name))
    .map((option) => (
      <Setting
        key={option.name}
        name={option.name}
        help={option.help}
        value={values[option.name] ?? option.default}
        options={option.choices.map((each) => [each, each])}
        onChange={(value) => choose({ options: { ...choices.value.options, [option.name]: value } })}
      />
    ));
}

export const currentMachine = () => machines.value.find((each) => each.name === machineName.value);

export function Settings() {
  const machine = currentMachine();
  const inferred = !choices.value.dialect && lastGood.value?.dialect;
  return (
    <Dialog title="Settings for this program">
      <Setting
        name="Dialect"
        help="whose rules to follow"
        value={choices.value.dialect ?? ""}
        options={[
          ["", inferred ? `automatic (${inferred})` : "automatic"],
          ...(machine?.dialects.map((each): [string, string] => [each, each]) ?? []),
        ]}
        onChange={(dialect) => choose({ dialect: String(dialect) || undefined })}
      />
      {[...SWITCHES, ...TEXTS].map(([key, name, help], index) => (
        <Setting
          key={key}
          name={name}
          help={help}
          value={shown()[key] ?? (index < SWITCHES.length ? false : "")}
          onChange={(value) => choose({ [key]: value })}
        />
      ))}
      {machine && <h3>{machine.title}</h3>}
      {machine && <MachineOptions machine={machine} />}
      <div class="line">
        <p class="muted">A course's stepdown.toml sets whatever you leave alone.</p>
        <span class="spacer" />
        <button
          onClick={() => {
            choices.value = {};
            closeDialog();
          }}
        >
          Reset all
        </button>
      </div>
    </Dialog>
  );
}
