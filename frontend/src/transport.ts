/** The only code that knows there is a server. To run on Pyodide, replace `call`. */

import { signal } from "@preact/signals";
import type { Methods } from "./protocol";

/** The workbench said no, in words for the user. */
export class Refusal extends Error {}

export const connection = signal<"open" | "lost" | "unauthorised">("open");

const TOKEN = "stepdown.token";
const session = crypto.randomUUID();

// A fragment reaches no server or log. Once stored, it also revives tabs left from an earlier start.
function takeToken() {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (token) {
    localStorage.setItem(TOKEN, token);
    history.replaceState(null, "", location.pathname);
  }
}
takeToken();
addEventListener("hashchange", takeToken);

export async function call<Name extends keyof Methods>(
  method: Name,
  ...[parameters]: Parameters<Methods[Name]>
): Promise<ReturnType<Methods[Name]>> {
  const response = await fetch(`api/${method}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${localStorage.getItem(TOKEN)}`, "Stepdown-Session": session },
    body: JSON.stringify(parameters ?? {}),
  }).catch(() => null);
  connection.value = !response ? "lost" : response.status === 401 ? "unauthorised" : "open";
  if (!response || response.status === 401) throw new Refusal();
  if (!response.ok) throw new Refusal(await response.text());
  const token = response.headers.get("Stepdown-Token");
  if (token) localStorage.setItem(TOKEN, token);
  return (await response.json()) as ReturnType<Methods[Name]>;
}
