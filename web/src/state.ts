/** All that the user has set, and how it is written as a link. */

export const DIALECTS = {
  d20: "d20 (Avrae)",
  roll20: "Roll20",
  foundry: "Foundry",
  anydice: "AnyDice",
  pcgen: "PCGen",
  isometry: "Isometry",
  scheme: "Scheme",
};
export const VIEWS = {
  mean: "Mean",
  chance: "Chance",
  median: "Median",
  deviation: "Deviation",
  exactly: "Exactly",
  "at-least": "At least",
  "at-most": "At most",
  summary: "Summary",
};
export const EDGES = { none: "No advantage", advantage: "Advantage", disadvantage: "Disadvantage" };

export type Dialect = keyof typeof DIALECTS;
export type View = keyof typeof VIEWS;
export type Pane = "source" | "rules" | "tables";
/** A name and its text. They are not an object, since a name may be anything, `__proto__` too. */
export type Pairs = [string, string][];

export interface State extends Record<Pane, string> {
  dialect: Dialect;
  games: string[];
  vars: Pairs;
  sweeps: Pairs;
  /** For each query among those, the question that was answered. */
  asked: Pairs;
  /** The names that the user has made inputs, where the library could not tell them from mistakes. */
  added: string[];
  edge: keyof typeof EDGES;
  comments: boolean;
  markers: boolean;
  /** `best` leaves the choice to the library. */
  view: View | "best";
  /** The total whose chance is drawn along a sweep. */
  target: string;
}

export const BLANK: State = {
  dialect: "d20",
  source: "",
  rules: "",
  tables: "",
  games: [],
  vars: [],
  sweeps: [],
  asked: [],
  added: [],
  edge: "none",
  comments: false,
  markers: false,
  view: "best",
  target: "",
};

/** The start of a link's fragment. Fields may be added under it; a format that changes any would get another. */
const VERSION = "#1.";

const isText = (field: unknown) => typeof field === "string";
const isPair = (pair: unknown) => Array.isArray(pair) && pair.length === 2 && pair.every(isText);

/** The state that these fields give. It throws if one is not of its type. */
export function completed(given: Partial<State>): State {
  const fields = Object.entries(BLANK).map(([name, blank]) => {
    const field = given[name as keyof State] ?? blank;
    const isItem = ["games", "added"].includes(name) ? isText : isPair;
    if (Array.isArray(blank) ? !(field as unknown[]).every(isItem) : typeof field !== typeof blank)
      throw new TypeError();
    return [name, field];
  });
  const state: State = Object.fromEntries(fields);
  const isView = state.view === "best" || Object.hasOwn(VIEWS, state.view);
  if (!isView || !Object.hasOwn(DIALECTS, state.dialect) || !Object.hasOwn(EDGES, state.edge)) throw new TypeError();
  // An editor has one kind of line end, and errors must point into the text that it holds.
  for (const pane of ["source", "rules", "tables"] as const) state[pane] = state[pane].replace(/\r\n?/g, "\n");
  // Unless a link says otherwise, each variable that it gives a Scheme program is an input.
  if (!given.added && state.dialect === "scheme") state.added = state.vars.map(([name]) => name);
  return state;
}

export function toFragment(state: State, name?: string): string {
  const isSet = ([key, field]: [string, unknown]) =>
    (key === "added" && state.dialect === "scheme") ||
    JSON.stringify(field) !== JSON.stringify(BLANK[key as keyof State]);
  const json = JSON.stringify({ ...Object.fromEntries(Object.entries(state).filter(isSet)), name: name || undefined });
  const bytes = Array.from(new TextEncoder().encode(json), (byte) => String.fromCharCode(byte));
  return VERSION + btoa(bytes.join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Nothing if the link is damaged. */
export function fromFragment(fragment: string): { name: string; state: State } | undefined {
  try {
    const bytes = atob(fragment.slice(VERSION.length).replaceAll("-", "+").replaceAll("_", "/"));
    const json = new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.from(bytes, (c) => c.charCodeAt(0)));
    if (!fragment.startsWith(VERSION) || !json.startsWith("{")) return undefined;
    const { name, ...fields } = JSON.parse(json);
    return { name: isText(name) ? name : "", state: completed(fields) };
  } catch {
    return undefined;
  }
}

/** Whether two states differ in nothing but how their odds are looked at. */
export function isSameWork(one: State, other: State): boolean {
  const work = (state: State) => toFragment({ ...state, view: "best", target: "", asked: [] });
  return work(one) === work(other);
}

export function withPair(pairs: Pairs, name: string, text: string | undefined): Pairs {
  const all = new Map(pairs);
  if (text === undefined) all.delete(name);
  else all.set(name, text);
  return [...all];
}

/** What is left of the inputs once the answers to these queries are forgotten. */
export function withoutAnswers(state: State, prompts: string[]): Pick<State, "vars" | "sweeps" | "asked"> {
  const others = (pairs: Pairs) => pairs.filter(([name]) => !prompts.includes(name));
  return { vars: others(state.vars), sweeps: others(state.sweeps), asked: others(state.asked) };
}

/** Whether what is stored under a name was given for this question, and not for another with the same prompt. */
export const isAnswerTo = ({ asked }: State, name: string, question?: string): boolean =>
  (new Map(asked).get(name) ?? question) === question;
