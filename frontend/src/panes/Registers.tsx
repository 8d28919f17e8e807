import { Select } from "../chrome/widgets";
import type { Format } from "../protocol";
import { format } from "../state/layout";
import { snapshot } from "../state/running";
import { Value } from "./Value";

const FORMATS: [Format, string][] = [
  ["hex", "Hex"],
  ["decimal", "Decimal"],
  ["unsigned", "Unsigned"],
  ["character", "Character"],
  ["float", "Float"],
];
const BANK = 32;
const OPEN_GROUPS = ["status", "general"];

export function FormatMenu() {
  return (
    <Select
      label="Number format"
      value={format.value}
      options={FORMATS}
      onChange={(f) => (format.value = f)}
    />
  );
}

export function Registers() {
  const all = snapshot.value?.registers ?? [];
  // A bank of 32 falls into tidy columns once its hangers-on, such as hi and lo, stand with the status.
  const extras = all.find(({ group }) => group === "general")?.registers.slice(BANK) ?? [];
  const groups = all.map(({ group, registers }) => ({
    group,
    registers:
      group === "status" ? [...registers, ...extras] : registers.filter((each) => !extras.includes(each)),
  }));
  const rank = (group: string) =>
    OPEN_GROUPS.includes(group) ? OPEN_GROUPS.indexOf(group) : OPEN_GROUPS.length;
  return (
    <div class="registers scrolls">
      {groups
        .toSorted((a, b) => rank(a.group) - rank(b.group))
        .map(({ group, registers }) => {
          const list = (
            <dl>
              {registers.map((held) => (
                <div key={held.name}>
                  <dt>{held.name}</dt>
                  <dd>
                    <Value held={held} />
                  </dd>
                </div>
              ))}
            </dl>
          );
          if (OPEN_GROUPS.includes(group)) return list;
          return (
            <details key={group}>
              <summary>
                {group}
                {registers.some((each) => each.isChanged) && <span class="badge changed">changed</span>}
              </summary>
              {list}
            </details>
          );
        })}
    </div>
  );
}
