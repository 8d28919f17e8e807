/** A handle between two flexible neighbours, which moves room from one to the other. */

const KEY_STEP = 32;
const KEYS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export function Splitter({ isBetweenRows = false }) {
  function shift(handle: HTMLElement, pixels: number) {
    const sides = [handle.previousElementSibling, handle.nextElementSibling] as HTMLElement[];
    const sizes = sides.map((each) => each.getBoundingClientRect()[isBetweenRows ? "height" : "width"]);
    const shares = sides.map((each) => Number(getComputedStyle(each).flexGrow));
    const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b);
    const first = Math.min(0.92, Math.max(0.08, ((sizes[0] ?? 0) + pixels) / sum(sizes)));
    sides.forEach((each, index) => (each.style.flexGrow = String(sum(shares) * (index ? 1 - first : first))));
  }
  return (
    <div
      class="splitter"
      role="separator"
      aria-label="Resize"
      aria-orientation={isBetweenRows ? "horizontal" : "vertical"}
      tabIndex={0}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        if (!currentTarget.hasPointerCapture(pointerId)) return;
        const { x, y } = currentTarget.getBoundingClientRect();
        shift(currentTarget, isBetweenRows ? clientY - y : clientX - x);
      }}
      onKeyDown={({ currentTarget, key }) => KEYS[key] && shift(currentTarget, KEYS[key] * KEY_STEP)}
    />
  );
}
