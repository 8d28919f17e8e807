/** The toolchain's messages, each with links to its places. */

import { Empty, Prose } from "../chrome/widgets";
import type { Diagnostic } from "../protocol";
import { problems } from "../state/running";
import { goTo } from "../state/selection";

/** Advice is worded for the command line. This says where the page keeps the same choice. */
function whereToChoose(help: string) {
  if (help.includes("`-m ")) return " (here, the menu at the top right)";
  return /`--(set|dialect|device|strict|boot)\b/.test(help) ? " (here, in Settings)" : "";
}

export function Problem({ severity, code, message, labels, notes, help }: Diagnostic) {
  return (
    <article class={`problem has-${severity}`}>
      <h3>
        <span class="severity" title={code}>
          {severity}
        </span>{" "}
        <Prose text={message} />
      </h3>
      {labels.map(({ file, line, column, text }) => (
        <p>
          <button class="link" onClick={() => goTo(file, line, column)}>
            {file}:{line}:{column}
          </button>{" "}
          <Prose text={text} />
        </p>
      ))}
      {notes.map((note) => (
        <p class="muted">
          <Prose text={note} />
        </p>
      ))}
      {help && (
        <p>
          <b>Help:</b> <Prose text={help + whereToChoose(help)} />
        </p>
      )}
    </article>
  );
}

export function Problems() {
  return (
    <div class="problems scrolls" tabIndex={0}>
      {problems.value.map((each) => (
        <Problem {...each} />
      ))}
      {!problems.value.length && <Empty>No problems.</Empty>}
    </div>
  );
}
