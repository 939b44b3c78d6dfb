/** Completes the names of the standard library and of the games, which are read from their pages of the manual. */

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";

import listing from "../../docs/reference/games.md";
import reference from "../../docs/reference/stdlib.md";
import type { Dialect, State } from "./state";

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

/** Each function in the list of games, with its game. */
const OF_GAMES = listing.split("\n\n").flatMap((section) => {
  const game = /^([\w-]+): /m.exec(section)?.[1] ?? "";
  return [...section.matchAll(/^ {2}\(?([\w?-]+)[( ](.*)\)\n {6}(.*)$/gm)].map(([, name = "", detail, info]) => {
    return { game, label: name.replaceAll("_", "-"), detail, info };
  });
});

const words = (list: string): Completion[] => list.split(/\s+/).map((label) => ({ label }));

function names(dialect: Dialect, { games, rules, source }: State): Completion[] {
  if (dialect === "anydice") return words(ANYDICE);
  if (dialect === "isometry") return [];
  const defined = [...`${rules}\n${source}`.matchAll(/\(define(?:-syntax|-roll)? \(?([^\s()]+)/g)].map(
    ([, label = ""]) => ({
      label,
    }),
  );
  const known: Completion[] = [...STANDARD, ...OF_GAMES.filter(({ game }) => games.includes(game)), ...defined];
  if (dialect === "scheme") return [...known, ...words(FORMS)];
  const spelt = known.map((entry) => ({ ...entry, label: entry.label.replaceAll("-", "_") }));
  return [...spelt.filter(({ label }) => /^\w+$/.test(label)), ...words(FUNCTIONS)];
}

export function complete(context: CompletionContext, dialect: Dialect, state: State): CompletionResult | null {
  const word = context.matchBefore(dialect === "scheme" ? /[^\s()'`,"]*/ : /\w*/);
  // `4d6kh` and `d20` are dice, and a short name is as likely to be a variable.
  if (!word || /^d?\d/.test(word.text) || (word.text.length < 3 && !context.explicit)) return null;
  const options = names(dialect, state).filter(({ label }) => label.startsWith(word.text));
  return { from: word.from, options: [...new Map(options.map((option) => [option.label, option])).values()] };
}
