/** Completes the names that the library says are loaded, and those in the manual's page on the standard library. */

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { Help } from "lambdice";

import reference from "../../docs/reference/stdlib.md";
import type { Language } from "./highlight";

const FORMS = `define lambda let let* if cond else case when unless and or begin do map apply for-each list length
  append reverse assoc member equal? quotient remainder modulo min max abs floor ceiling round`;
const FUNCTIONS = "abs ceil floor max min pow round";
const ANYDICE = `output named function result loop over if else set absolute contains count explode highest lowest
  middle maximum reverse sort`;

/** Each procedure in a row of the reference. */
const STANDARD = [...reference.matchAll(/^\| (`\(.*?) \| (.*) \|$/gm)].flatMap(([, calls = "", meaning = ""]) =>
  [...calls.matchAll(/`\(([^\s()`]+) ?([^`]*)\)`/g)].map(([, label = "", detail]) => {
    return { label, detail, info: meaning.replaceAll("`", "") };
  }),
);

const words = (list: string): Completion[] => list.split(/\s+/).map((label) => ({ label }));

function names(dialect: Language, help: Help[], text: string): Completion[] {
  if (dialect === "anydice") return words(ANYDICE);
  if (dialect === "isometry" || dialect === "markdown") return [];
  const loaded = help.flatMap(({ name, usage, text }) =>
    name === usage || usage.startsWith('table("') ? [] : [{ label: name, detail: usage, info: text ?? undefined }],
  );
  // What the text itself defines is not loaded while it is half typed.
  const defined = [...text.matchAll(/\(define(?:-syntax|-roll)? \(?([^\s()]+)/g)].map(([, label = ""]) => ({ label }));
  const known: Completion[] = [...STANDARD, ...defined, ...loaded];
  if (dialect === "scheme") return [...known, ...words(FORMS)];
  const spelt = known.map((entry) => ({ ...entry, label: entry.label.replaceAll("-", "_") }));
  return [...spelt.filter(({ label }) => /^\w+$/.test(label)), ...words(FUNCTIONS)];
}

export function complete(context: CompletionContext, dialect: Language, help: Help[]): CompletionResult | null {
  const word = context.matchBefore(dialect === "scheme" ? /[^\s()'`,"]*/ : /\w*/);
  // `4d6kh` and `d20` are dice, and a short name is as likely to be a variable.
  if (!word || /^d?\d/.test(word.text) || (word.text.length < 3 && !context.explicit)) return null;
  const options = names(dialect, help, context.state.doc.toString()).filter(({ label }) => label.startsWith(word.text));
  return { from: word.from, options: [...new Map(options.map((option) => [option.label, option])).values()] };
}
