/** The address space, filling up one loader's step at a time, and then as the program runs. */

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { Button, classes, Prose } from "../chrome/widgets";
import type { Loading } from "../protocol";
import { snapshot } from "../state/running";
import { choose } from "../state/workspace";

export function Load() {
  /** Null follows the latest step. */
  const chosen = useSignal<number | null>(null);
  const map = useRef<HTMLOListElement>(null);
  const loading = snapshot.value?.load;
  const last = (loading?.steps.length ?? 0) - 1;
  const index = Math.min(chosen.value ?? last, last);
  useEffect(() => map.current?.querySelector(".active")?.scrollIntoView({ block: "nearest" }), [index]);
  if (!loading) return null;
  const step = loading.steps[index];
  const go = (to: number) => (chosen.value = to < last ? to : null);
  return (
    <>
      <div class="load-step">
        <div class="line">
          <Button
            icon="left"
            label="Previous load step"
            disabled={index <= 0}
            onClick={() => go(index - 1)}
          />
          <input
            type="range"
            aria-label="Load step"
            max={last}
            value={index}
            onInput={({ currentTarget }) => go(currentTarget.valueAsNumber)}
          />
          <Button
            icon="right"
            label="Next load step"
            disabled={index >= last}
            onClick={() => go(index + 1)}
          />
          <span class="count">
            {index + 1} of {last + 1}
          </span>
        </div>
        <p aria-live="polite">
          <strong>{step?.title}</strong> <Prose text={step?.detail ?? ""} />
        </p>
      </div>
      <ol
        class="address-space"
        ref={map}
        aria-label="The address space, highest addresses first"
        tabIndex={0}
      >
        {loading.regions.toReversed().map((region, position, all) => (
          <Region
            key={region.start}
            region={region}
            index={index}
            showsPages={index === last}
            isActive={!!step && step.start < region.end && region.start < step.end}
            isAfterGap={position > 0 && all[position - 1]?.start !== region.end}
          />
        ))}
      </ol>
      <Slots slots={loading.slots} />
      {loading.hasPages && (
        <label class="footnote">
          <input
            type="checkbox"
            checked={loading.isPaged}
            onChange={({ currentTarget }) => choose({ demand_paging: currentTarget.checked })}
          />
          Bring pages in on demand
          {loading.isPaged && (
            <span class="muted">
              <span class="page" /> is a page that has been touched
            </span>
          )}
        </label>
      )}
    </>
  );
}

interface RegionProps {
  region: Loading["regions"][number];
  index: number;
  showsPages: boolean;
  isActive: boolean;
  isAfterGap: boolean;
}

function Region({ region, index, showsPages, isActive, isAfterGap }: RegionProps) {
  const { name, extent, permissions, since, contents, pages } = region;
  const band = permissions.includes("x") ? "band-0" : permissions.includes("w") ? "band-1" : "band-2";
  const copied = contents.filter((each) => each.since <= index);
  return (
    <li class={classes({ [band]: true, unborn: since > index, active: isActive, "after-gap": isAfterGap })}>
      <span class="extent">{extent}</span>
      <span class="name">{name}</span>
      <span class="pages">
        {showsPages &&
          pages.map((page) => <span class="page" role="img" aria-label={`page ${page}`} title={page} />)}
      </span>
      <span class="permissions">{permissions}</span>
      {copied.length > 0 && (
        <span class="contents">
          {copied.map((each) => (
            <span class={classes({ chip: true, fresh: each.since === index })}>{each.name}</span>
          ))}
        </span>
      )}
    </li>
  );
}

function Slots({ slots }: Pick<Loading, "slots">) {
  if (!slots.length) return null;
  return (
    <div class="slots">
      <table>
        <caption>Slots that the dynamic loader fills</caption>
        {slots.map(({ symbol, place, value, provider }) => (
          <tr class={provider === null ? "unbound" : "bound"}>
            <td class="cell-address">{place}</td>
            <th scope="row">{symbol}</th>
            <td class={provider === null ? "" : "cell-after"}>{value}</td>
            <td>{provider === null ? "not called yet" : `in ${provider}`}</td>
          </tr>
        ))}
      </table>
    </div>
  );
}
