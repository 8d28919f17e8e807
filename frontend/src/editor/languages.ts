/** Highlighting, completion and hover help. All that is known of a machine comes from its vocabulary. */

import { type Completion, type CompletionContext, completeAnyWord } from "@codemirror/autocomplete";
import { cpp, cppLanguage } from "@codemirror/lang-cpp";
import { HighlightStyle, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { lastGood, vocabulary } from "../state/building";
import { tokenAt, tokens, WORD, words } from "./tokens";

const MAX_FORMS = 6;

export const highlighting = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.comment, class: "token-comment" },
    { tag: [tags.string, tags.character], class: "token-string" },
    { tag: tags.number, class: "token-number" },
    { tag: tags.keyword, class: "token-instruction" },
    { tag: tags.meta, class: "token-directive" },
    { tag: [tags.typeName, tags.atom], class: "token-register" },
    { tag: [tags.labelName, tags.function(tags.definition(tags.variableName))], class: "token-label" },
  ]),
);

export function languageOf(path: string, isSource: boolean): Extension {
  if (/\.[ch]$/i.test(path)) {
    return [cpp(), indentUnit.of("    "), cppLanguage.data.of({ autocomplete: completeAnyWord })];
  }
  return isSource || /\.(s|asm|inc)$/i.test(path) ? assembly() : [];
}

function assembly(): Extension {
  const language = StreamLanguage.define({
    token(stream) {
      const [length, kind] = tokenAt(stream.string, stream.pos);
      stream.pos += length;
      return kind;
    },
    tokenTable: {
      instruction: tags.keyword,
      directive: tags.meta,
      register: tags.atom,
      label: tags.labelName,
    },
    languageData: { commentTokens: { line: vocabulary.value.comment }, autocomplete: complete },
  });
  return [language, indentUnit.of("        "), hover];
}

function helpBox(forms: string[], help: string) {
  const box = document.createElement("div");
  box.className = "help-box";
  const add = (tag: string, textContent: string) =>
    box.append(Object.assign(document.createElement(tag), { textContent }));
  add("pre", [...forms.slice(0, MAX_FORMS), ...(forms.length > MAX_FORMS ? ["…"] : [])].join("\n"));
  help.split("`").forEach((part, index) => add(index % 2 ? "code" : "span", part));
  return box;
}

/** Instructions where a statement starts; registers and labels after it. */
function complete(context: CompletionContext) {
  const typed = context.matchBefore(/[+.$]?[\w.$]*/);
  if (!typed || (typed.from === typed.to && !context.explicit)) return null;
  const line = context.state.doc.lineAt(context.pos);
  const kinds = [...tokens(line.text.slice(0, context.pos - line.from))].map(([, kind]) => kind);
  if (["comment", "string", "number"].includes(kinds.at(-1) ?? "")) return null;
  const isOperand = kinds.slice(0, -1).some((kind) => kind === "instruction" || kind === "directive");
  const options: Completion[] = vocabulary.value.words
    .filter(({ kind }) => (kind === "register") === isOperand)
    .map(({ name, kind, forms, help }) => ({
      label: name,
      detail: kind === "register" ? "" : forms[0]?.slice(name.length),
      info: () => helpBox(forms, help),
    }));
  if (isOperand) options.push(...Object.keys(lastGood.value?.labels ?? {}).map((label) => ({ label })));
  return { from: typed.from, options, validFor: /^[+.$]?[\w.$]+$/ };
}

const hover = hoverTooltip((view, position) => {
  const line = view.state.doc.lineAt(position);
  let end = line.from;
  for (const [text, kind] of tokens(line.text)) {
    if ((end += text.length) <= position) continue;
    if (kind === "comment" || kind === "string" || !WORD.test(text)) return null;
    const word = words.value.get(text.toLowerCase());
    const labels = lastGood.value?.labels ?? {};
    const help = Object.hasOwn(labels, text) ? labels[text] : word?.help;
    const forms = help === word?.help ? (word?.forms ?? []) : [text];
    return help ? { pos: end - text.length, end, create: () => ({ dom: helpBox(forms, help) }) } : null;
  }
  return null;
});
