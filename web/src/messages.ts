/** What the page and its workers say to each other. */

import type { Chart, Drawing, Help, Input, Outcome, Span, Table } from "lambdice";

import type { Dialect, Pane, State } from "./state";

export interface Problem {
  severity: "error" | "warning";
  kind: string;
  message: string;
  hint: string | null;
  /** Where to underline it, if it lies in what the user wrote. */
  place?: { pane: Pane; span: Span };
  /** The fields of a request that would each mend it. */
  remedies: Record<string, unknown>[];
}

/** A variable or a query, and what the rolls are given for it. */
export interface Field extends Input {
  /** What a query asks, in full. An answer to any other question is not used for it. */
  question?: string;
  /** What it is until the user says otherwise. */
  fallback: string;
  value?: string;
  sweep?: string;
}

/** What the library made of the text, before any solving. */
export interface Reading {
  /** Nothing if the text could not be read far enough to tell. */
  fields?: Field[];
  help: Help[];
}

/** How to look at the odds that a worker holds. */
export interface Look extends Pick<State, "view" | "target"> {
  hidden: string[];
  part: number;
}

export interface Shown {
  charts: Chart[];
  chart: Chart;
  /** Whether that chart runs along a sweep. */
  isAlong: boolean;
  drawing?: Drawing;
  /** Why there is no drawing. */
  problem?: Problem;
  tables: Table[];
}

export interface Rolled extends Pick<Outcome, "crit" | "text" | "notes" | "pools"> {
  name?: string;
  total: string;
  fields: [string, string][];
}

/** A text that the library wrote, or why it could not. */
export interface Written {
  text?: string;
  problems: Problem[];
}

/** Each task that a worker does, by its name. */
export interface Tasks {
  solve(state: State, look: Look, seed?: number): { shown: Shown; warnings: Problem[]; printed: string };
  show(look: Look): Shown;
  write(format: "csv" | "svg", look: Look): string;
  roll(state: State): { message?: string; rolls: Rolled[]; more: number; given: string[]; printed: string };
  export(state: State): string;
  describe(state: State): { words: Written; notations: [Dialect, Written][]; scheme: Written };
  test(state: State): { passed: number; failures: Problem[] };
}

export type Reply<T> = { is: "done"; result: T } | { is: "failed"; problem: Problem; printed?: string };
export type Progress = { is: "read"; reading: Reading } | { is: "progress"; share: number };
export type News = { is: "ready"; games: string[] } | Progress | Reply<unknown>;
