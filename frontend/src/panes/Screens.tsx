/** The machine's screens. While they have the focus, keys go to the guest. */

import { useComputed, useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { currentMachine, MachineOptions } from "../chrome/Settings";
import { Empty } from "../chrome/widgets";
import type { Screen } from "../protocol";
import { isMoving, screens, snapshot } from "../state/running";
import { sendKey } from "./Console";

const SCREEN_OPTIONS = /bitmap|screen|video|^text-|^keyboard|^timer$|pennsim/;

export function Screens() {
  const box = useRef<HTMLDivElement>(null);
  const machine = currentMachine();
  const isRunning = useComputed(() => isMoving.value && snapshot.value?.status === "running");
  useSignalEffect(() => void (isRunning.value && box.current?.focus({ preventScroll: true })));
  return (
    <div class="scrolls">
      <div class="screens" ref={box} tabIndex={0} role="application" aria-label="Screens" onKeyDown={sendKey}>
        {screens.value.map((screen) =>
          "text" in screen ? <pre aria-label={screen.name}>{screen.text}</pre> : <Picture {...screen} />,
        )}
        {!screens.value.length && <Empty>No screen is switched on.</Empty>}
      </div>
      {machine && (
        <details class="screen-options" open={!screens.value.length}>
          <summary>Screen settings</summary>
          <MachineOptions machine={machine} pattern={SCREEN_OPTIONS} />
        </details>
      )}
    </div>
  );
}

function Picture({ name, width, height, pixels }: Extract<Screen, { pixels: string }>) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const rgb = atob(pixels);
    const image = new ImageData(width, height);
    const rgba = image.data.fill(255);
    for (let from = 0, to = 0; from < rgb.length; from += 3, to += 4) {
      rgba[to] = rgb.charCodeAt(from);
      rgba[to + 1] = rgb.charCodeAt(from + 1);
      rgba[to + 2] = rgb.charCodeAt(from + 2);
    }
    canvas.current?.getContext("2d")?.putImageData(image, 0, 0);
  }, [pixels, width, height]);
  return (
    <canvas
      ref={canvas}
      width={width}
      height={height}
      role="img"
      aria-label={`The ${name} screen`}
      style={{ maxWidth: `${(48 * width) / height}vh` }}
    />
  );
}
