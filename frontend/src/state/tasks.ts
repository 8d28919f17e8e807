/** Running asynchronous work from event handlers, and telling the user when it fails. */

import { signal } from "@preact/signals";

export const notice = signal("");

export function attempt(work: Promise<unknown>) {
  work.catch((problem: Error) => {
    notice.value = problem.message;
  });
}

/** One run of `work` at a time. Calls made in the meantime add up to one more run, after it. */
export function coalesced(work: () => Promise<void>): () => void {
  let isBusy = false;
  let isWanted = false;
  function request() {
    isWanted = isBusy;
    if (isBusy) return;
    isBusy = true;
    attempt(
      Promise.resolve()
        .then(work)
        .finally(() => {
          isBusy = false;
          if (isWanted) request();
        }),
    );
  }
  return request;
}

export function sleep(milliseconds: number) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
